"""Marks the functions that compiled code may call. From Python, they stay as they are."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Lets a game's rules call this function. Their own methods need no mark."""
    vars(function)["is_kernel"] = True
    return function


def unchecked(function: Function) -> Function:
    """For code that is known to be right: neither it nor what it calls is guarded."""
    vars(function)["is_unchecked"] = True
    return kernel(function)


def compiled_as(intrinsic: Any) -> Callable[[Function], Function]:
    """Compiled code runs a Numba intrinsic in this function's place."""

    def mark(function: Function) -> Function:
        vars(function)["intrinsic"] = intrinsic
        return function

    return mark
