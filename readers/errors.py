"""The one error that every reader raises."""


class InputError(ValueError):
    """A user's file cannot be read. The message names the file, the row where there is one, and the cause."""

    def __init__(self, file: object, cause: str, *, row: int | None = None) -> None:
        place = str(file) if row is None else f"{file}, row {row}"
        super().__init__(f"{place}: {cause}")
