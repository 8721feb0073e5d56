"""Habits of writing by which a rater could tell systems apart, since nothing evens out their style."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from d2s_eval.design.protocol import Display, Unit
from d2s_eval.design.slides import BULLETS, DASHES, lay_out, split_lines

FEWEST_TEXTS = 3
USUALLY = 0.6
RARELY = 0.2
PATTERNS = {
    "Markdown": r"\*\*\S[^*\n]*\*\*|^#{1,6} \S|^```",
    "marks before lines": rf"^[ \t]*(?:[{DASHES}*+·] |[{BULLETS}])",
    "numbered lines": r"^[ \t]*\(?\d{1,2}[.)] ",
    "more than one line": r"\S\s*\n\s*\S",
    "a final full stop": r"[.。]\s*\Z",
    "no capital letters": r"\A(?=[^a-z]*[a-z])[^A-Z]*\Z",
    "spaces before commas and full stops": r"\w [,.](?:\s|\Z)",
    "a model's own tokens, such as <n>": r"<(?:n|/?s|unk|pad)>|<\|\w+\|>",
    "emoji": r"[\U0001F300-\U0001FAFF✅❌✨⭐]",
    "a chat assistant's opening": r"\A\s*(?:Sure|Certainly|Of course|Here(?:'s|’s| is| are))\b",
}
HABITS = {name: re.compile(pattern, re.MULTILINE) for name, pattern in PATTERNS.items()}
# What raters see of a habit once Markdown is drawn.
DRAWN = {"Markdown": "bold, headings or blocks of code", "marks before lines": "bulleted lists"}


@dataclass(frozen=True)
class Giveaway:
    habit: str
    usually: list[str]  # The systems that have the habit.
    rarely: list[str]  # Those that lack it.


def find_giveaways(
    texts: Mapping[str, Sequence[str]], unit: Unit, display: Display = "written"
) -> Iterator[Giveaway]:
    """Find the habits that some systems usually have and others rarely, given each system's outputs."""
    shown = {system: [_as_seen(text, unit) for text in own if text.strip()] for system, own in texts.items()}
    for habit, pattern in HABITS.items():
        shares = {
            system: sum(bool(pattern.search(text)) for text in own) / len(own)
            for system, own in shown.items()
            if len(own) >= FEWEST_TEXTS
        }
        usually = [system for system, share in shares.items() if share >= USUALLY]
        rarely = [system for system, share in shares.items() if share <= RARELY]
        if usually and rarely:
            yield Giveaway(DRAWN.get(habit, habit) if display == "markdown" else habit, usually, rarely)


def _as_seen(text: str, unit: Unit) -> str:
    return "\n".join(line.text for line in lay_out(split_lines(text))) if unit == "slide" else text
