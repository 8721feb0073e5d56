"""Pre-registrations: a design and its hash, recorded before a study opens and held against it afterwards."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version

from django.db import transaction
from django.template.loader import render_to_string

from analysis.datasheet import question_settings
from analysis.models import Preregistration
from annotation.lifecycle import lock
from annotation.models import Study
from annotation.rating.checks import check_design
from annotation.rating.checks.findings import Finding
from annotation.rating.checks.stored import current_check
from annotation.rating.planning import resolve_systems
from annotation.rating.tasks import has_worker
from d2s_eval.accounts.models import User
from d2s_eval.design.files import revised, to_toml
from d2s_eval.design.protocol import Design
from d2s_eval.design.quality import attention_failures_allowed
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.stats.report.stopping import SPENDING_NAMES
from d2s_eval.stats.sequential.rule import SPENDING
from generation.models import SystemVersion

TOO_LATE = "The study has opened, so it is too late to pre-register it."


@dataclass(frozen=True)
class Standing:
    """A study's design as it is now, which opening froze, beside the last pre-registration."""

    is_open: bool
    design_toml: str
    latest: Preregistration | None
    changes: list[str]  # What differs from `latest`.

    @property
    def sha256(self) -> str:
        return _hash(self.design_toml)

    def verify(self, claimed: str) -> str:
        """Confirm that a hash is that of the design, or refuse."""
        claimed = claimed.strip().lower()
        whose = (
            "The study opened with a design whose"
            if self.is_open
            else "The study has not opened. Its design's"
        )
        is_registered = self.latest is not None and claimed == self.latest.sha256
        changed = f" Changed since that pre-registration: {', '.join(self.changes)}." if is_registered else ""
        if claimed != self.sha256:
            raise Refusal(f"That is another hash. {whose} hash is {self.sha256}.{changed}")
        return f"The hash matches. {whose} hash is {self.sha256}.{changed if self.changes else ''}"


def public_design(design: Design) -> Design:
    """Leave out what must not be published, or would name the researchers to a reviewer."""
    return revised(design, {"completion_codes": {}, "contact": ""})


def standing_of(study: Study) -> Standing:
    design = public_design(study.design_as(Design))
    if (latest := study.preregistrations.last()) is None:
        return Standing(study.is_frozen, to_toml(design), None, [])
    registered = Design.model_validate(latest.settings)
    changes = [name for name in Design.model_fields if getattr(registered, name) != getattr(design, name)]
    # A later release may write the same design with more settings, so the registered text stands for it.
    design_toml = to_toml(design) if changes else latest.design_toml
    with suppress(Refusal):  # A draft may name a system that has no outputs, which its check reports.
        changes += [
            f"the outputs of {name}"
            for name, each in _versions(study).items()
            if latest.versions.get(name, each.number) != each.number
        ]
    return Standing(study.is_frozen, design_toml, latest, changes)


def preregister(study: Study, *, by: User | None = None) -> Preregistration:
    """Record the design of a study that has not opened. While nothing changes, this returns the same record."""
    if study.is_frozen:
        raise Refusal(TOO_LATE)
    settings, design = study.settings, public_design(study.design_as(Design))
    findings, versions = _findings(study), _versions(study)
    record = Preregistration(
        study=study,
        settings=design.model_dump(mode="json"),
        versions={name: each.number for name, each in versions.items()},
        design_toml=to_toml(design),
    )
    record.sha256 = _hash(record.design_toml)
    record.text = _write(record, design, versions, findings)
    with transaction.atomic():
        lock(study)
        if study.is_frozen:
            raise Refusal(TOO_LATE)
        if study.settings != settings:
            raise Refusal("The design has just been changed. Look at it, and try again.")
        last = study.preregistrations.last()
        if last and (last.sha256, last.versions) == (record.sha256, record.versions):
            return last
        record.save()
        study.log("preregister", f"Exported a pre-registration, with the hash {record.sha256}.", by)
    return record


def _hash(design_toml: str) -> str:
    return hashlib.sha256(design_toml.encode()).hexdigest()


def _versions(study: Study) -> dict[str, SystemVersion]:
    if study.is_frozen and study.plan_id:
        return study.plans.defer("frame").get(pk=study.plan_id).versions_by_name()
    design = study.design_as(Design)
    return resolve_systems(find(study.workspace.corpora.all(), design.corpus), design)


def _findings(study: Study) -> list[Finding]:
    if has_worker():
        check = current_check(study)
        if check.job:
            raise Refusal("The design's check has not finished. The study's overview shows how far it is.")
        findings = check.findings
    else:
        findings = check_design(study).findings
    if all(each.level == "error" for each in findings):  # No place could be planned.
        raise Refusal(" ".join(each.text for each in findings))
    return [each for each in findings if each.level != "error"]


def _write(
    record: Preregistration, design: Design, versions: dict[str, SystemVersion], findings: list[Finding]
) -> str:
    context = {
        "record": record,
        "design": design,
        "systems": versions.values(),
        "questions": [(each, list(question_settings(each))) for each in design.asked],
        "findings": findings,
        "has_scores": any(each.table.analysed_as in ("ratings", "spans") for each in design.compared),
        "tables": {each.table.analysed_as for each in design.asked},
        "failures_allowed": attention_failures_allowed(design),
        "spending": SPENDING_NAMES[SPENDING],
        "pilots": record.study.raters.filter(kind="pilot").count(),
        "release": version("d2s-eval"),
    }
    return render_to_string("publishing/preregistration.md", context)
