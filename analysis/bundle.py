"""The reproducibility bundle: what a reviewer needs to get the same numbers, and nothing that names anyone."""

import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from zipfile import ZIP_DEFLATED, ZipFile

from django.template.loader import render_to_string

from analysis import exports
from analysis.alterations import count_altered
from analysis.looks import early_looks
from analysis.models import Analysis
from annotation.anonymity import hide_names, hide_names_in_reason
from annotation.models import Plan
from annotation.rating.models import Slot
from annotation.rating.monitoring import progress
from d2s_eval.design.files import revised, to_toml
from d2s_eval.design.protocol import Design
from d2s_eval.web.downloads import Cell, Export, Format, encode
from generation.models import Output


def build_bundle(analysis: Analysis, plan: Plan) -> bytes:
    design = revised(plan.design_as(Design), {"completion_codes": {}, "contact": ""})
    cohort, mask = analysis.cohort, hide_names(plan.study)
    exclusions = {rater: hide_names_in_reason(reason, mask) for rater, reason in analysis.exclusions.items()}
    tables = {
        "ratings": _anonymous(exports.ratings(cohort, analysis.last_submission), analysis),
        "rankings": _anonymous(exports.rankings(cohort, analysis.last_submission), analysis),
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
        "cohort": cohort,
        "result": analysis.result,
        "design": design,
        "systems": versions.values(),
        "progress": progress(plan, analysis.kind),
        "exclusions": exclusions,
        "background": _background(analysis, plan),
        "scale": _scale(design),
        "altered": count_altered(plan),
        "empty": _count_empty(plan),
        "moved": cohort.raters.filter(moves__gt=0).count(),
        "events": plan.study.events.reverse(),
        "early_looks": set(early_looks(plan.study)),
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
        bundle.writestr("reproduce.R", files("d2s_eval.stats").joinpath("reproduce.R").read_bytes())
    return content.getvalue()


def _anonymous(table: exports.Table, analysis: Analysis) -> exports.Table:
    """Number a table's writers, and mark the raters who were excluded when the analysis was made."""
    header, rows = table
    writer, excluded = header.index("writer"), header.index("excluded")

    def rewritten() -> Iterator[Sequence[Cell]]:
        numbers: dict[Cell, str] = {"": ""}
        for row in map(list, rows):
            row[writer] = numbers.setdefault(row[writer], f"writer{len(numbers)}")
            row[excluded] = row[0] in analysis.exclusions
            yield row

    return header, rewritten()


def _scale(design: Design) -> str:
    """Say which numbers the tables hold, and what raters saw for them."""
    values = design.scale_values
    return f"from {values[0]} to {values[-1]} ({', '.join(design.scale)})"


def _count_empty(plan: Plan) -> int:
    shown = Slot.objects.filter(round__place__plan=plan).values("output")
    return Output.objects.filter(pk__in=shown, text__regex=r"^\s*$").count()


def _background(analysis: Analysis, plan: Plan) -> list[tuple[str, list[tuple[str, int]]]]:
    """Count the raters who chose each background option. Typed answers could identify someone, so are left out."""
    raters = analysis.raters.filter(submissions__pk__lte=analysis.last_submission).distinct()
    answers = [rater.answers for rater in raters if str(rater) not in analysis.exclusions]
    return [
        (question.text, [(option, counts[option]) for option in question.options])
        for question in plan.design.background
        if question.options
        for counts in [Counter(given.get(question.text) for given in answers)]
    ]
