"""Saying what is wrong with a design."""

from collections.abc import Iterable

from pydantic import ValidationError


class DesignError(ValueError):
    """A design is not valid, or its items cannot supply what it asks for. The message says why."""


def problems(error: ValidationError) -> Iterable[tuple[tuple[int | str, ...], str]]:
    """List where each problem is, and what it is, in words for a researcher."""
    details = error.errors()
    for detail in details:
        where, limits = detail["loc"], detail.get("ctx", {})
        match detail["type"]:
            case "too_short" if any(other["loc"][:-1][: len(where)] == where for other in details):
                continue  # The list is only short of valid entries, and each of those has its own message.
            case "too_short":
                yield where, f"give at least {limits['min_length']}"
            case "too_long":
                yield where, f"give at most {limits['max_length']}"
            case "string_too_short" if limits["min_length"] == 1:
                yield where, "this cannot be empty"
            case "extra_forbidden":
                yield where, "there is no such setting"
            case "string_pattern_mismatch":
                yield where, "use up to 40 letters and digits"
            case "tuple_type":
                yield where, "should be a list"
            case _:
                yield where, detail["msg"].removeprefix("Value error, ")


def explain(error: ValidationError) -> str:
    """Put all the problems in one sentence, with the entries of lists counted from 1."""
    return "; ".join(
        f"{' '.join(str(step + 1 if isinstance(step, int) else step) for step in where) or 'design'}: {what}"
        for where, what in problems(error)
    )
