"""A report as files to take away."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from d2s_eval.stats.blocks import Figure, Report
from d2s_eval.stats.report import build_report
from d2s_eval.web.pages import data_url


def draw_figures(result: Mapping[str, Any], labels: Mapping[str, str]) -> dict[str, str]:
    from d2s_eval.stats.figures import render_figure  # Imported here, since matplotlib is slow to load.

    names = figure_names(build_report(result))
    return {name: render_figure(result, name, "svg", labels=labels).decode() for name in names}


def figure_names(report: Report) -> list[str]:
    return [
        block.name for section in report.sections for block in section.blocks if isinstance(block, Figure)
    ]


def html_report(title: str, report: Report, figures: Mapping[str, str]) -> str:
    """Render a report as one file, with its styles and figures inside it, which asks the network for nothing."""
    context = {
        "title": title,
        "report": report,
        "figures": [(name, data_url(svg)) for name, svg in figures.items()],
        "stylesheet": "".join(
            (settings.PACKAGE_DIR / "static" / name).read_text(encoding="utf-8")
            for name in ("style.css", "pages.css")
        ),
    }
    return render_to_string("analysis/standalone.html", context)
