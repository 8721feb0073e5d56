"""The files of a finished analysis, by name."""

import mimetypes

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from analysis.analyses import bring_up_to_date
from analysis.bundle import build_bundle
from analysis.documents import html_report
from analysis.models import Analysis
from analysis.publishing.heds import write_heds
from analysis.publishing.procedure import report_of
from annotation.models import Study
from d2s_eval.stats.latex import latex_tables
from d2s_eval.stats.report.manuscript import methods_of
from d2s_eval.web.downloads import attachment


class Unfinished(Http404):
    """The analysis has no result of this release yet, so the file cannot be made."""


def download(analysis: Analysis, filename: str) -> HttpResponseBase:
    content_type = mimetypes.guess_type(filename)[0] or "application/octet-stream"
    return attachment([content_of(analysis, filename)], f"{slugify(analysis.name)}-{filename}", content_type)


def download_preregistration(study: Study, pk: int) -> HttpResponseBase:
    record = get_object_or_404(study.preregistrations, pk=pk)
    return attachment([record.text.encode()], f"{study}-preregistration.md", "text/markdown; charset=utf-8")


def content_of(analysis: Analysis, filename: str) -> bytes:
    """Make report.html, tables.tex, methods.md, results.json, or a figure's name with .svg, .pdf or .png.

    A study also has heds.md and bundle.zip. earlier-results.json is the result that an earlier release stored.
    """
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
            return html_report(analysis.name, report_of(analysis), analysis.figures).encode()
        case ["tables", "tex"]:
            return latex_tables(report_of(analysis)).encode()
        case ["methods", "md"] if text := methods_of(report_of(analysis)):
            return f"{text}\n".encode()
        case ["heds", "md"] if analysis.plan:
            return write_heds(analysis).encode()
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
