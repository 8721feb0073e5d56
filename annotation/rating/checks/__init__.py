"""The design check: what a study can and cannot show, in plain words, before anyone is paid."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, Q

from annotation.models import Study
from annotation.rating.checks.display import check_display
from annotation.rating.checks.duration import check_duration, minutes_a_place
from annotation.rating.checks.findings import Finding, some
from annotation.rating.checks.outputs import check_outputs
from annotation.rating.checks.pay import check_pay
from annotation.rating.checks.size import check_size
from annotation.rating.checks.stages import check_stages
from annotation.rating.checks.style import check_style
from annotation.rating.checks.viewing import check_viewing
from annotation.rating.planning import DraftPlan
from d2s_eval.design.protocol import MAX_SYSTEMS, Design
from d2s_eval.design.quality import attention_failures_allowed
from d2s_eval.errors import USER_ERRORS
from d2s_eval.wording import counted
from generation.versions import written_versions


@dataclass(frozen=True)
class DesignCheck:
    findings: list[Finding]
    draft_plan: DraftPlan | None = None  # None where no place can be planned.

    @property
    def errors(self) -> list[str]:
        return [finding.text for finding in self.findings if finding.level == "error"]


def check_design(study: Study) -> DesignCheck:
    try:
        draft_plan = DraftPlan.of(study)
        minutes = minutes_a_place(draft_plan)
        findings = [
            *_readiness(draft_plan),
            *check_size(draft_plan),
            *check_stages(draft_plan, minutes),
            *check_duration(draft_plan, minutes),
            *check_pay(study, draft_plan),
            *_left_out(draft_plan),
            *check_outputs(draft_plan),
            *check_style(draft_plan),
            *check_display(draft_plan),
            *check_viewing(draft_plan),
            *_attention(draft_plan.design),
        ]
    except USER_ERRORS as error:
        return DesignCheck([Finding("error", str(error))])
    return DesignCheck(
        sorted(findings, key=lambda each: ("error", "warning", "note").index(each.level)), draft_plan
    )


def _readiness(draft_plan: DraftPlan) -> Iterator[Finding]:
    yield from (Finding("error", obstacle) for obstacle in draft_plan.design.obstacles)
    if draft_plan.unwritten:
        parts = (
            f"{len(items):,} by {draft_plan.versions[name]}" for name, items in draft_plan.unwritten.items()
        )
        yield Finding(
            "error", f"{draft_plan.task.plural.capitalize()} have yet to be generated: {', '.join(parts)}."
        )


def _attention(design: Design) -> Iterator[Finding]:
    checks, allowed = design.attention_checks, attention_failures_allowed(design)
    if 0 < checks <= allowed:
        yield Finding(
            "warning",
            f"With {counted(checks, 'attention check')} and {counted(allowed, 'failure')} allowed, "
            "the checks can never "
            "exclude anyone: a rater who fails is only flagged. Add a check, or allow fewer failures.",
        )


def _left_out(draft_plan: DraftPlan) -> Iterator[Finding]:
    """Report whatever the design names, or the corpus holds, that no rater can be given."""
    design, items = draft_plan.design, draft_plan.frame.candidates
    known = {"paper": {item.paper for item in items}}
    known["item"] = {name for item in items for name in (item.key, f"{item.paper}/{item.key}")}
    for noun, named in (("paper", design.papers), ("item", design.items)):
        if unused := [name for name in named if name not in known[noun]]:
            yield Finding("warning", f"The design names {some(unused, noun)} that cannot be found or rated.")
    if others := [
        name for name in written_versions(draft_plan.corpus, design.task) if name not in design.systems
    ]:
        if len(design.systems) == MAX_SYSTEMS:
            yield Finding(
                "warning",
                f"A study can compare {MAX_SYSTEMS} systems, so it leaves out {some(others, 'system')}.",
            )
        else:
            yield Finding(
                "note", f"The design leaves out {some(others, 'system')} with outputs in this corpus."
            )
    if not (design.papers or design.items or design.split):
        yield from _undrawn(draft_plan)


def _undrawn(draft_plan: DraftPlan) -> Iterator[Finding]:
    stored, drawn = draft_plan.corpus.items.to_write(draft_plan.task), draft_plan.frame.candidates
    if (total := stored.count()) == len(drawn):
        return
    ids, fewest = {item.id for item in drawn}, 1 if draft_plan.design.round_size == 1 else 2
    theirs = Q(outputs__version__in=draft_plan.versions.values())
    rows = stored.annotate(systems=Count("outputs__version", filter=theirs, distinct=True))
    too_few = (
        f"there are outputs from {'none of the systems' if fewest == 1 else 'fewer than two systems'} for"
    )
    causes = defaultdict(list)
    for pk, paper, key, systems in rows.values_list("pk", "paper__key", "key", "systems"):
        if pk not in ids:
            cause = (
                too_few if systems < fewest else "nothing can be asked, or the paper has too few items, for"
            )
            causes[cause].append(f"{paper}/{key}" if paper else key)
    named = "; ".join(f"{cause} {some(names, 'item')}" for cause, names in causes.items())
    yield Finding(
        "warning", f"{total - len(drawn):,} of the corpus's {total:,} items cannot be drawn: {named}."
    )
