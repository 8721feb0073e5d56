"""The files of a finished analysis, by name."""

import mimetypes

from django.http import Http404, HttpResponseBase
from django.utils.text import slugify

from analysis.analyses import bring_up_to_date
from analysis.bundle import build_bundle
from analysis.documents import html_report
from analysis.models import Analysis
from d2s_eval.stats.latex import latex_tables
from d2s_eval.web.downloads import attachment


class Unfinished(Http404):
    """The analysis has no result of this release yet, so the file cannot be made."""


def download(analysis: Analysis, filename: str) -> HttpResponseBase:
    """Send report.html, tables.tex, results.json, bundle.zip, or a figure's name with .svg, .pdf or .png.

    earlier-results.json is the result that an earlier release stored.
    """
    content_type = mimetypes.guess_type(filename)[0] or "application/octet-stream"
    return attachment([_content(analysis, filename)], f"{slugify(analysis.name)}-{filename}", content_type)


def _content(analysis: Analysis, filename: str) -> bytes:
    bring_up_to_date(analysis)
    stored = {"results.json": analysis.result_json, "earlier-results.json": analysis.first_json}
    if text := stored.get(filename):
        return text.encode()
    if not analysis.is_ready:
        raise Unfinished(
            "The analysis is not finished. Ask for the analysis itself to see how its job stands."
        )
    match filename.rsplit(".", 1):
        case ["report", "html"]:
            return html_report(analysis.name, analysis.report, analysis.figures).encode()
        case ["tables", "tex"]:
            return latex_tables(analysis.report).encode()
        case ["bundle", "zip"] if analysis.plan:
            return build_bundle(analysis, analysis.plan)
        case [name, "svg"] if name in analysis.figures:
            return str(analysis.figures[name]).encode()
        case [name, "pdf" | "png" as suffix] if name in analysis.figures:
            # Imported here, since matplotlib is slow to load.
            from d2s_eval.stats.figures import render_figure

            return render_figure(
                analysis.result, name, "pdf" if suffix == "pdf" else "png", labels=analysis.labels
            )
    raise Http404
