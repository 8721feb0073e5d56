"""The one error that every reader raises, and how each interface words its advice."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

# The parameters of a reading, as Python and the API call them.
PARAMETERS = {
    name: f"the parameter “{name}”" for name in ("columns", "systems", "scale", "missing", "encoding")
}


@dataclass(frozen=True)
class Advice:
    """A remedy for an error, and its parameter, which a page, a command and the API each name differently."""

    action: str
    parameter: str
    value: str = ""

    def worded(self, name: str) -> str:
        """Word the advice for a parameter's name: a phrase, an option such as "--scale", or Python's "scale="."""
        if name.endswith("="):
            return f"{self.action} with {' or '.join(name + value for value in self._in_python())}"
        if not self.value:
            return f"{self.action} with {name}"
        separator = " " if name.startswith("--") else ", as "
        return f"{self.action} with {name}{separator}{self.value}"

    def _in_python(self) -> list[str]:
        if self.parameter == "columns" and self.value:
            pairs = (choice.partition("=") for choice in self.value.split(" or "))
            return [repr({role: column}) for role, _, column in pairs]
        return [repr(self.value) if self.value else "..."]


class InputError(ValueError):
    """A user's file cannot be read. The message names the file, the row where there is one, and the cause."""

    def __init__(
        self, file: object, cause: str, *, row: int | None = None, advice: Sequence[Advice] = ()
    ) -> None:
        place = str(file) if row is None else f"{file}, row {row}"
        super().__init__(f"{place}: {cause}")
        self.advice = advice
        self.names: Mapping[str, str] = PARAMETERS

    def __str__(self) -> str:
        offered = [
            each.worded(self.names[each.parameter]) for each in self.advice if each.parameter in self.names
        ]
        return "; ".join([super().__str__(), *offered])


@contextmanager
def advice_naming(names: Mapping[str, str]) -> Iterator[None]:
    """Make errors call parameters by these names. Advice about any other is left out, as it cannot be taken."""
    try:
        yield
    except InputError as error:
        error.names = names
        raise
