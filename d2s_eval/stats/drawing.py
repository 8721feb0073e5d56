"""What all figures share: colours, panels, text that stays text, and saving."""

import io
import math
import textwrap
import threading
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from d2s_eval.stats.fonts import fonts_for
from d2s_eval.stats.schema import Interval
from d2s_eval.stats.scripts import JOINERS, is_right_to_left

Format = Literal["svg", "pdf", "png"]

# Paul Tol's "bright" and "muted" colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREY = "#004488", "#b35806", "#666666"
SYSTEM_COLOURS = (
    *("#332288", "#88ccee", "#117733", "#ddcc77", "#cc6677"),
    *("#44aa99", "#882255", "#999933", "#aa4499", "#bbbbbb"),
)

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "d2s-eval",
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_STYLE_LOCK = threading.Lock()  # Matplotlib's settings are global.


def render(draw: Callable[[], Figure], format: Format, stamp: str = "") -> bytes:
    """Draw and save a figure. The same figure always gives the same bytes."""
    if format not in _UNDATED:
        raise ValueError(f"A figure can be svg, pdf or png, not {format!r}.")
    output = io.BytesIO()
    with _STYLE_LOCK, mpl.rc_context(mpl.rcParamsDefault | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = draw()
        fonts = fonts_for("".join(each.get_text() for each in figure.findobj(Text)))
        if (
            fonts.fallbacks
        ):  # Labels are made as they are needed, so the fonts must be set before the figure is.
            mpl.rcParams.update({"font.family": fonts.families, "pdf.fonttype": fonts.pdf_type})
            figure = draw()
        if fonts.missing and format == "svg":  # Left as text, it is drawn in the reader's own fonts.
            mpl.rcParams["svg.fonttype"] = "none"
        elif fonts.missing:
            advice = (
                f"No font here has U+{ord(min(fonts.missing)):04X}. Install the Noto fonts, or use the SVG."
            )
            figure.text(0, -0.02, advice, color=ORANGE, va="top")
        if stamp:
            figure.text(0, 1.02, stamp, color=ORANGE, fontweight="bold")
        figure.savefig(output, format=format, dpi=200, bbox_inches="tight", metadata=_UNDATED[format])
    return output.getvalue()


def wrap(text: str, width: int = 24) -> str:
    """Wrap a label. Long text loses its middle, since names tend to differ, or be qualified, at the end."""
    text = " ".join("".join(c if c.isprintable() or c in JOINERS else " " for c in text).split())
    if len(text) > 3 * width:
        text = f"{text[: width + width // 2]}…{text[-width:]}"
    # A qualifier such as "(not fine-tuned)" reads best on a line of its own.
    name, bracket, qualifier = text.rpartition(" (")
    parts = [name, f"({qualifier}"] if bracket and len(text) > width else [text]
    if is_right_to_left(text):  # On one line, the two names of a difference could change places.
        parts = text.replace(" − ", "\n− ").splitlines()
    letters = max(1, width * len(text) // max(1, _columns(text)))
    return "\n".join(line for part in parts for line in textwrap.wrap(part, letters))


def _columns(text: str) -> int:
    """Measure a text in Latin letters. A Chinese or Japanese character is as wide as two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def row_panels(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[Figure, list[Axes]]:
    """Make a panel for each title, with its own labelled rows 0, 1, ... from the top.

    Where every panel has the same rows, only the leftmost panels show the labels.
    """
    labels = [label for panel in rows for label in panel]
    are_shared = all(panel == rows[0] for panel in rows)
    row_height = max(0.3, 0.05 + 0.15 * max(label.count("\n") + 1 for label in labels))  # Inches.
    label_width = 0.075 * max(_columns(line) for label in labels for line in label.split("\n"))
    if are_shared:
        across = min(len(titles), 2 if len(titles) == 4 else 3)
        width = label_width + max(4.5, 2.4 * across)
    else:
        across, widest_label = (3, 1.3) if len(titles) == 3 else (2, 1.8)  # Three never wrap as two and one.
        across = across if label_width < widest_label else 1
        width = across * label_width + max(4.8, 2.1 * across)
    down = math.ceil(len(titles) / across)
    figure = Figure(figsize=(width, down * (max(map(len, rows)) * row_height + 1) + 0.45))
    figure.set_layout_engine("constrained", hspace=0.06)
    panels = [figure.add_subplot(down, across, place + 1) for place in range(len(titles))]
    for place, (axes, title, own) in enumerate(zip(panels, titles, rows, strict=True)):
        axes.set_title(wrap(title))
        axes.set_yticks(range(len(own)), own)
        axes.set_ylim(len(own) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0, labelleft=place % across == 0 or not are_shared)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
    return figure, panels


def draw_interval(axes: Axes, place: int, row: Interval, colour: str, width: float) -> None:
    if row["ci_low"] is not None and row["ci_high"] is not None:
        axes.hlines(place, row["ci_low"], row["ci_high"], color=colour, linewidth=width)
