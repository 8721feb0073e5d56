"""Finding the slide in a chat model's answer, among its reasoning, its greeting and its sign-off."""

import re
from textwrap import dedent

from d2s_eval.engine.lines import as_lines, is_list_item

_TAG = "(?:think|thinking|thought|reasoning)"
# A tag in backticks is one that the slide speaks of.
_OPENING = rf"(?<!`)(?:<{_TAG}>|\[THINK\]|<\|channel\|>analysis)"
_CLOSING = rf"(?:</{_TAG}>|\[/THINK\]|<\|channel\|>final<\|message\|>)(?!`)"
_REASONING = (
    re.compile(rf"{_OPENING}.*?{_CLOSING}", re.I | re.S),
    re.compile(rf"\A.*{_CLOSING}", re.I | re.S),  # Some chat templates put the opening tag in the prompt.
    re.compile(rf"(?:^|(?<=[.!?:]))[ \t]*{_OPENING}.*", re.I | re.S | re.M),  # It was never closed.
)

_GREETING = re.compile(
    r"""\A\s*(?:
        (?:sure(?:\ thing)?|certainly|of\ course|absolutely|okay|ok|alright|hello|hi|hey|got\ it|no\ problem
           |great\ question)(?:\ there)?(?:[!,.:](?=\s)|[ \t]*(?=\n))
      | (?:here(?:['’]s|\ is|\ are)|below\ (?:is|are))\b[^\n]*?
        \b(?:slides?|points?|bullets?|summary|list|draft|content|text)\b[^\n]*?(?:[:!.](?=\s|\Z)|(?=\n))
      | (?:here\ you\ go|here\ (?:it\ is|they\ are)|(?:i['’]d\ be\ |i['’]m\ )?(?:happy|glad)\ to\ help|i\ can\ help)
        [^\n.!:]*[.!:]?
    )[ \t]*""",
    re.I | re.X,
)
_SIGN_OFF = re.compile(
    r"""(?:^|(?<=[.!?])\ )[ \t*_]*(?:
        (?:please\ |just\ )?let\ me\ know | (?:i\ )?hope\ (?:this|that|these|it|you) | feel\ free\ to
      | (?:would|do)\ you\ (?:like|want|need)\ (?:me|any|a|more|it|them) | (?:want\ me\ to|shall\ i|i\ can\ also)\b
      | if\ you(?:['’]d|\ would)?\ (?:like|want|need|have),?\ (?:i|me|any|more|further) | is\ there\ anything
      | good\ luck | happy\ (?:presenting|to) | (?:best|kind)\ regards
    )\b.*""",
    re.I | re.X,
)
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)(.+?)(?<=\S)\*\*(?![\w*])")
_HEADING = re.compile(r"#{1,6} +")
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,})\s*")
_WRAPPING = re.compile(r"^```(?:markdown|md|text|plaintext)?\n(.*)\n```$", re.S | re.M)
_TITLE_LABEL = re.compile(r"^(?:slide(?: \d+| title)?|title):", re.I)


def without_reasoning(answer: str) -> str:
    for pattern in _REASONING:
        answer = pattern.sub("", answer)
    return answer


def slide_in(answer: str, title: str) -> str:
    """Return the slide's lines, or nothing where the answer holds none."""
    text = _BOLD.sub(r"\1", without_reasoning(answer).replace("\r\n", "\n"))
    while greeting := _GREETING.match(text):
        text = text[greeting.end() :]
    if (wrapped := _WRAPPING.search(text)) and sum(map(is_list_item, wrapped[1].splitlines())) > 1:
        text = wrapped[1]
    lines = ["" if _RULE.fullmatch(line) else line for line in text.splitlines()]
    lines = _without_sign_off(_without_opening(_around_the_list(lines), title))
    return as_lines(dedent("\n".join(_without_heading_mark(line) for line in lines)))


def _around_the_list(lines: list[str]) -> list[str]:
    """Drop the paragraphs before and after a list. In any language, they speak to the user."""
    items = [at for at, line in enumerate(lines) if is_list_item(line)]
    if len(items) < 2:
        return lines
    blanks = [at for at, line in enumerate(lines) if not line.strip()]
    start = max((at for at in blanks if at < items[0]), default=0)
    end = min((at for at in blanks if at > items[-1]), default=len(lines))
    has_subheadings = any(line[:1].strip() and not is_list_item(line) for line in lines[items[0] : items[-1]])
    if has_subheadings and start == items[0] - 1:  # The first subheading is a paragraph of its own.
        start = max((at for at, line in enumerate(lines[:start]) if line.strip()), default=start)
    return lines[start:end]


def _without_opening(lines: list[str], title: str) -> list[str]:
    """Drop the slide's own title, and a line that only announces the rest."""
    lines = [line for line in lines if line.strip()]
    while len(lines) > 1 and not is_list_item(lines[0]):
        first = _without_heading_mark(lines[0]).strip()
        is_title = _TITLE_LABEL.match(first) or first.strip('"“”*_:').casefold() == title.strip().casefold()
        has_like = any(line.rstrip().endswith(":") and not is_list_item(line) for line in lines[1:])
        if not (is_title or (first.endswith((":", "：")) and not has_like)):
            break
        lines = lines[1:]
    return lines


def _without_sign_off(lines: list[str]) -> list[str]:
    while lines and (sign_off := _SIGN_OFF.search(lines[-1])):
        kept = lines[-1][: sign_off.start()]
        # A list item that only sounds like a sign-off stays.
        if is_list_item(lines[-1]) and not any(map(str.isalpha, kept)):
            break
        lines = [*lines[:-1], kept] if kept.strip() else lines[:-1]
    return lines


def _without_heading_mark(line: str) -> str:
    mark = _HEADING.match(line)
    return line[mark.end() :] if mark and line[mark.end() :][:1].isupper() else line
