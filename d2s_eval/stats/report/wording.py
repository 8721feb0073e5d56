"""Numbers in APA style, and the few phrases that every part of a report needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from d2s_eval.stats.schema import FTest, Pair, Sources, TStatistic

Data = Mapping[str, Any]  # The JSON behind the reports of other packages.

UNDEFINED = "–"
MOST_LISTED = 30


@dataclass(frozen=True)
class Names:
    """The systems' display names."""

    labels: Mapping[str, str]

    def __call__(self, system: str) -> str:
        return self.labels.get(system, system)

    def pair(self, row: Pair) -> str:
        return f"{self(row['a'])} − {self(row['b'])}"


def number(value: float | None, digits: int = 2) -> str:
    # Two methods that give 2.625 must show it alike, whatever the last digits of their arithmetic.
    return UNDEFINED if value is None else f"{round(value, 9):z.{digits}f}"


def fraction(value: float | None, digits: int = 2) -> str:
    """Format a statistic that cannot exceed 1, without its leading zero."""
    text = number(value, digits)
    return text.replace("0.", ".", 1) if text.startswith(("0.", "-0.")) else text


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share:.0%}"


def degrees(df: float | None) -> str:
    return number(df).removesuffix(".00")


def p_cell(p: float | None) -> str:
    if p is None:
        return UNDEFINED
    if p < 0.001:
        return "< .001"
    if p > 0.999:
        return "> .999"
    # A significant value must not be rounded up to the threshold.
    return "< .050" if 0.0495 <= p < 0.05 else fraction(p, 3)


def p_value(p: float | None) -> str:
    cell = p_cell(p)
    return f"p {cell}" if cell[0] in "<>" else f"p = {cell}"


def interval(low: float | None, high: float | None) -> str:
    return UNDEFINED if low is None else f"[{number(low)}, {number(high)}]"


def f_test(f: float, test: FTest) -> str:
    return f"F({degrees(test['df1'])}, {degrees(test['df2'])}) = {number(f)}, {p_value(test['p'])}"


def t_test(test: TStatistic, sign: int = 1) -> str:
    return f"t({degrees(test['df'])}) = {number(sign * test['t'], 3)}, {p_value(test['p'])}"


def listing(parts: Iterable[str]) -> str:
    words = list(parts)
    if len(words) > MOST_LISTED + 1:
        words[MOST_LISTED:] = [f"{len(words) - MOST_LISTED:,} others"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def capitalized(text: str) -> str:
    """Capitalise a name, unless it has capitals of its own, as "mBLEU" does."""
    return text.capitalize() if text.islower() else text


def source_noun(data: Sources) -> str:
    """Name what findings should carry over to."""
    return "item" if data["n_papers"] is None else "paper"


def these(data: Sources) -> str:
    """Name what was rated, as in "on these slides"."""
    if data["n_papers"] is None:
        return "these items"
    if data["n_papers"] == data["n_items"]:
        return "these papers"
    # Only the D2S study's type of question suggests slides. `data` is one dimension, or a whole result.
    dimensions = cast(Data, data).get("dimensions", {"": data}).values()
    return "these slides" if all(each.get("type") == "scale" for each in dimensions) else "these items"
