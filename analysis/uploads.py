"""How uploaded tables are stored. An analysis has one file, so several are kept as one archive."""

import io
import zipfile
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from d2s_eval.readers.table_files import name_files

if TYPE_CHECKING:
    from d2s_eval.readers.ratings import Judgements

_NAMES = "files"  # The option that lists an archive's files.
JUDGES = "judges"  # The option that says how many of the last files are judges' tables.
_LONGEST_TITLE = 255


def pack(files: Sequence[tuple[str, bytes]], options: dict[str, Any]) -> tuple[str, bytes, dict[str, Any]]:
    """Return the title, content and options to store. The same files always give the same content."""
    if len(files) == 1:
        return *files[0], options
    names = [name for name, _ in files]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, (_, content) in enumerate(files):
            archive.writestr(zipfile.ZipInfo(str(number)), content)
    return name_files(names)[-_LONGEST_TITLE:], packed.getvalue(), options | {_NAMES: names}


def read_stored(title: str, content: bytes, options: dict[str, Any]) -> "Judgements":
    from d2s_eval.python_api.tables import read_uploads  # Imported here, since pandas is slow to load.

    return read_uploads(unpack(title, content, options)[0], cast(Any, options))


def unpack(
    title: str, content: bytes, options: dict[str, Any]
) -> tuple[list[tuple[str, bytes]], list[tuple[str, bytes]]]:
    """Return the raters' files and the judges', each with its name."""
    files = [(title, content)]
    if _NAMES in options:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = [(name, archive.read(str(number))) for number, name in enumerate(options[_NAMES])]
    raters = len(files) - options.get(JUDGES, 0)
    return files[:raters], files[raters:]
