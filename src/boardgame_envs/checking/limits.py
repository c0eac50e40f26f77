"""Whether a position's fields are within the limits that they declare."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from boardgame_envs.authoring.layout import Layout, is_enum, limits_of
from boardgame_envs.authoring.position import Record
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.support.errors import brief


def outside_limits(rules: Rules[Any], layout: Layout, view: Record) -> Iterator[str]:
    for member in layout.own_members():
        value = getattr(view, member.name)
        if isinstance(member.kind, Layout):
            for record in value if member.shape else [value]:
                yield from outside_limits(rules, member.kind, record)
        elif not is_enum(member.kind):
            low, high = limits_of(member, rules)
            values = value.ravel().tolist() if member.shape else [value]
            is_low = low is not None and min(values, default=low) < low
            if is_low or (high is not None and max(values, default=high) > high):
                shown = brief(np.array(value).tolist())
                yield f"the field {member.name} is {shown}, outside its limits of {low} to {high}"
