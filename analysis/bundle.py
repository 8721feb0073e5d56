"""The reproducibility bundle: what a reviewer needs to get the same numbers, and nothing that names anyone."""

import io
import json
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.answer_tables import Table, answer_table, answer_tables, available_tables
from analysis.datasheet import write_datasheet
from analysis.judges.exports import export_judges, judged_tables, uploaded_tables
from analysis.models import Analysis
from analysis.publishing.heds import write_heds
from analysis.publishing.preregistration import public_design, standing_of
from analysis.publishing.procedure import report_of
from annotation.anonymity import hide_names, hide_names_in_reason
from annotation.models import Kind, Plan
from d2s_eval.design.files import to_toml
from d2s_eval.design.protocol import Design
from d2s_eval.stats.report.manuscript import methods_of
from d2s_eval.web.downloads import Cell, Export, Format, encode


def build_bundle(analysis: Analysis, plan: Plan) -> bytes:
    design = public_design(plan.design_as(Design))
    standing = standing_of(plan.study) if analysis.kind == Kind.REAL else None
    cohort, mask = analysis.cohort, hide_names(plan.study)
    exclusions = {rater: hide_names_in_reason(reason, mask) for rater, reason in analysis.exclusions.items()}
    tables = {
        name: _anonymous(answer_table(cohort, name, analysis.last_submission, analysis.split_by), analysis)
        for name in available_tables(design)
        if answer_tables()[name].analysed_as  # Free text could identify someone, and gives no number.
    }
    software = {"d2s-eval": version("d2s-eval")} | analysis.result["versions"]
    versions = plan.versions_by_name()
    systems = {
        name: {"version": v.number, "kind": v.kind, "note": v.note, "settings": v.settings}
        for name, v in versions.items()
    }
    provenance = {"data": analysis.kind, "seed": design.seed, "software": software, "systems": systems}
    datasheet = write_datasheet(analysis, plan, design, list(tables), exclusions, software)
    tables["exclusions"] = (("rater", "reason"), iter(exclusions.items()))
    if plan.judge_replies.exists():  # In a folder of their own, so that nothing reads them as raters'.
        for name in judged_tables(plan):
            judged = export_judges(cohort, name)
            tables[f"judges/{name}"] = judged.header, iter(judged.rows)
    tables |= {f"judges/{each.name}": (each.header, iter(each.rows)) for each in uploaded_tables(plan)}

    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as bundle:
        for name, (header, rows) in tables.items():
            with bundle.open(f"{name}.csv", "w") as file:
                file.writelines(encode(Export(name, header, rows), Format.CSV))
        bundle.writestr("datasheet.md", datasheet)
        bundle.writestr("methods.md", f"{methods_of(report_of(analysis))}\n")
        bundle.writestr("heds.md", write_heds(analysis))
        bundle.writestr("design.toml", standing.design_toml if standing else to_toml(design))
        if standing and standing.latest:
            bundle.writestr("preregistration.md", standing.latest.text)
        bundle.writestr("provenance.json", json.dumps(provenance, indent=2))
        bundle.writestr("results.json", json.dumps(analysis.result, indent=2))
        bundle.writestr("reproduce.R", files("d2s_eval.stats").joinpath("reproduce.R").read_bytes())
    return content.getvalue()


def _anonymous(table: Table, analysis: Analysis) -> Table:
    """Number a table's writers, and mark the raters who were excluded when the analysis was made."""
    header, rows = table
    writer, excluded = header.index("writer") if "writer" in header else None, header.index("excluded")

    def rewritten() -> Iterator[Sequence[Cell]]:
        numbers: dict[Cell, str] = {"": ""}
        for row in map(list, rows):
            if writer is not None:
                row[writer] = numbers.setdefault(row[writer], f"writer{len(numbers)}")
            row[excluded] = row[0] in analysis.exclusions
            yield row

    return header, rewritten()
