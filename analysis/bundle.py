"""The reproducibility bundle: what a reviewer needs to get the same numbers, and nothing that names anyone."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from zipfile import ZIP_DEFLATED, ZipFile

from django.template.loader import render_to_string

from analysis import exports
from analysis.models import Analysis
from annotation.models import Identity, Plan
from annotation.monitoring import progress
from d2s_eval.tables import Cell, Export, Format, encode
from design.files import revised, to_toml


def build_bundle(analysis: Analysis, plan: Plan) -> bytes:
    design = revised(plan.design, {"completion_codes": {}, "contact": ""})
    exclusions = _without_names(analysis.exclusions, plan)
    tables = {
        "ratings": _anonymous(exports.ratings(analysis.raters, analysis.last_submission), analysis),
        "rankings": _anonymous(exports.rankings(analysis.raters, analysis.last_submission), analysis),
        "exclusions": (("rater", "reason"), iter(exclusions.items())),
    }
    software = {"d2s-eval": version("d2s-eval")} | analysis.result["versions"]
    versions = plan.versions_by_name()
    systems = {
        name: {"version": v.number, "kind": v.kind, "note": v.note, "settings": v.settings}
        for name, v in versions.items()
    }
    provenance = {"data": analysis.kind, "seed": design.seed, "software": software, "systems": systems}
    datasheet = {
        "analysis": analysis,
        "result": analysis.result,
        "design": design,
        "systems": versions.values(),
        "progress": progress(plan, analysis.kind),
        "exclusions": exclusions,
        "background": _background(analysis, plan),
        "events": plan.study.events.reverse(),
        "looks": plan.study.events.filter(action="look").count(),
        "software": software,
    }

    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as bundle:
        for name, (header, rows) in tables.items():
            with bundle.open(f"{name}.csv", "w") as file:
                file.writelines(encode(Export(name, header, rows), Format.CSV))
        bundle.writestr("datasheet.md", render_to_string("analysis/datasheet.md", datasheet))
        bundle.writestr("design.toml", to_toml(design))
        bundle.writestr("provenance.json", json.dumps(provenance, indent=2))
        bundle.writestr("results.json", json.dumps(analysis.result, indent=2))
        bundle.writestr("reproduce.R", files("stats").joinpath("reproduce.R").read_bytes())
    return content.getvalue()


def _anonymous(table: exports.Table, analysis: Analysis) -> exports.Table:
    """With writers numbered, and with the exclusions as they were when the analysis was made."""
    header, rows = table
    writer, excluded = header.index("writer"), header.index("excluded")

    def rewritten() -> Iterator[Sequence[Cell]]:
        numbers: dict[Cell, str] = {"": ""}
        for row in map(list, rows):
            row[writer] = numbers.setdefault(row[writer], f"writer{len(numbers)}")
            row[excluded] = row[0] in analysis.exclusions
            yield row

    return header, rewritten()


def _without_names(reasons: dict[str, str], plan: Plan) -> dict[str, str]:
    """A researcher may well have pasted a Prolific ID or a name into a reason."""
    names = [
        *Identity.objects.filter(study=plan.study).values_list("prolific_id", flat=True),
        *plan.study.links.exclude(label="").values_list("label", flat=True),
    ]
    if not names:
        return reasons
    pattern = re.compile(
        rf"(?<!\w)({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)", re.I
    )
    return {rater: pattern.sub("[a rater]", reason) for rater, reason in reasons.items()}


def _background(analysis: Analysis, plan: Plan) -> list[tuple[str, list[tuple[str, int]]]]:
    """Counts only, and only of fixed options: typed answers could identify someone."""
    raters = analysis.raters.filter(submissions__pk__lte=analysis.last_submission).distinct()
    answers = [rater.answers for rater in raters if str(rater) not in analysis.exclusions]
    return [
        (question.text, [(option, counts[option]) for option in question.options])
        for question in plan.design.background
        if question.options
        for counts in [Counter(given.get(question.text) for given in answers)]
    ]
