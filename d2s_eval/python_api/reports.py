"""What the results of `analyze` and `plan_power` share: a report, its figures, and ways to save them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from json import dumps
from os import PathLike
from pathlib import Path
from typing import Any, Literal, cast

from d2s_eval.python_api.html import report_fragment, report_page
from d2s_eval.stats.blocks import Figure, Report
from d2s_eval.stats.latex import latex_tables

FilePath = str | PathLike[str]
ImageFormat = Literal["svg", "pdf", "png"]


@dataclass(frozen=True)
class Plot:
    """One figure of a report. A notebook shows it."""

    caption: str
    render: Callable[[ImageFormat], bytes] = field(repr=False)

    def save(self, path: FilePath) -> None:
        """Write the figure in the format that the path's suffix names: .svg, .pdf or .png."""
        file = Path(path)
        file.write_bytes(self.render(cast(ImageFormat, file.suffix.lower().removeprefix("."))))

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()


class Reportable(ABC):
    """A result that has a report. A notebook shows that report."""

    def __init__(
        self, title: str, json: dict[str, Any], report: Report, sources: Sequence[Path] = ()
    ) -> None:
        self.title = title
        self.json = json
        self.report = report
        self.sources = sources  # The files that were read, which are never written over.

    @abstractmethod
    def _draw(self, name: str, format: ImageFormat) -> bytes:
        """Draw the report's figure of that name."""

    @cached_property
    def figures(self) -> dict[str, Plot]:
        """The report's figures, by name."""
        blocks = (block for section in self.report.sections for block in section.blocks)
        return {
            block.name: Plot(block.caption, partial(self._draw, block.name))
            for block in blocks
            if isinstance(block, Figure)
        }

    def to_json(self, path: FilePath | None = None) -> str:
        """Return what the command prints with `--json`, and write it to `path` if one is given."""
        return self._write(path, dumps(self.json, indent=2, allow_nan=False))

    def to_latex(self, path: FilePath | None = None, *, details: bool = False) -> str:
        """Return the report's tables for booktabs, and write them to `path` if one is given.

        With more than eight systems, the tables of single pairs are left out unless `details` is true.
        """
        return self._write(path, latex_tables(self.report, details=details))

    def to_html(self, path: FilePath | None = None) -> str:
        """Return the report as one page with its figures inside, and write it to `path` if one is given."""
        return self._write(path, report_page(self.title, self.report, self._svgs))

    def _repr_html_(self) -> str:
        return report_fragment(self.report, self._svgs)

    @cached_property
    def _svgs(self) -> dict[str, bytes]:
        return {name: plot.render("svg") for name, plot in self.figures.items()}

    def _write(self, path: FilePath | None, text: str) -> str:
        if path is not None:
            file = Path(path)
            if file.resolve() in self.sources:
                raise ValueError(f"{file} is the input, so it is not overwritten. Choose another name.")
            file.write_text(text, encoding="utf-8")
        return text
