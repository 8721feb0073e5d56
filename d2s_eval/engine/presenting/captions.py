"""A caption that is short enough to stand under a figure on a slide."""

import re
from textwrap import shorten

from d2s_eval.engine.presenting.slides import one_line
from d2s_eval.readers.documents import Figure
from d2s_eval.readers.papers.captions import LABEL
from d2s_eval.readers.prose import sentences_of

MIN_CAPTION, MAX_CAPTION = 36, 130  # Characters.
CLAUSE_END = re.compile(r"[,;] | (?:using|with|for|when|where|which|that) ")
PANEL = re.compile(r"\(?[a-fA-F]\) |\(?(?:Left|Right|Top|Middle|Bottom)\b[:,)]")


def short_caption(figure: Figure) -> str:
    """Keep a caption's label and first sentence, or the first clause if that sentence is too long."""
    caption = one_line(figure.caption) or one_line(figure.name)
    start = label.end() if (label := LABEL.match(caption)) else 0
    first, *later = sentences_of(caption[start:]) or [""]
    if PANEL.match(first):  # It tells of one panel only.
        first = " ".join([first, *filter(PANEL.match, later)])
    text = caption[:start] + first.removesuffix(".")
    if len(text) <= MAX_CAPTION:
        return text
    clauses = (text[: end.start()] for end in CLAUSE_END.finditer(text, MIN_CAPTION, MAX_CAPTION))
    whole = (clause for clause in clauses if clause.count("(") == clause.count(")"))
    return next(whole, shorten(text, MAX_CAPTION, placeholder="…"))
