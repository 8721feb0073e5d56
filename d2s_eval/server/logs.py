"""Whoever has a link's code or a token can act as its owner, so they stay out of the log."""

import logging
import re

from d2s_eval.identifiers.codes import CODE_PATTERN


class CodeHidingFormatter(logging.Formatter):
    """A formatter that blanks codes. A filter could not, since it never sees the text of a traceback."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(CODE_PATTERN, "<code>", super().format(record), flags=re.IGNORECASE)
