"""Two ways to tell whether rules are the same as others."""

from typing import Any

from boardgame_envs.authoring.rules import Rules
from boardgame_envs.compiler.hooks import CompiledRules, classes_of
from boardgame_envs.compiler.sources import AuthorsSources, Sources, is_ours

_RULES = (
    *("prepare", "set_up", "is_legal", "legal_actions", "apply_action", "win", "next_seat"),
    *("outcomes", "chance_weights", "apply_outcome", "observe_vector", "observe_planes"),
    *("teams", "max_moves", "apply_actions", "announced"),
)
_TABLE = (
    *("start", "agents", "teams", "team_names", "action_names", "num_outcomes", "max_moves"),
    *("return_range", "vector_names", "plane_grid", "plane_highs", "slot_groups", "cache_shape"),
)


def of_authors_code(rules: Rules[Any]) -> str:
    """For stored files. It is the same under any options, and on any machine."""
    owner = type(rules)
    theirs = {name for base in owner.__mro__ if not is_ours(base) for name in vars(base)}
    roots = [(name, getattr(owner, name)) for name in _RULES if name in theirs]
    return AuthorsSources(roots, [owner, *classes_of(rules.layout)]).digest[:32]


def of_play(compiled: CompiledRules) -> str:
    """For this process: the machine code, all that it reads, and the class's other methods."""
    rules = compiled.rules
    read = [getattr(rules, name) for name in (*_TABLE, *compiled.attributes_read)]
    bases = (base for base in type(rules).__mro__ if not is_ours(base))
    methods = {name: each for base in bases for name, each in sorted(vars(base).items())}
    codes = {name: each.__code__ for name, each in methods.items() if hasattr(each, "__code__")}
    return Sources([compiled.digest, read, codes]).digest
