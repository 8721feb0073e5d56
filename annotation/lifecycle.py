"""What a researcher does to a study, from draft to closed. Pages, the API and commands all come here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.db import IntegrityError, transaction
from django.http import HttpRequest

from annotation.models import Kind, Link, Plan, Study, StudyType
from annotation.rating.checks import check_design
from annotation.rating.planning import DraftPlan, resolve_systems
from d2s_eval.accounts.models import User, Workspace
from d2s_eval.design.protocol import MAX_PLACES, BaseDesign, Design
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import new_code
from d2s_eval.identifiers.names import check_name, find
from d2s_eval.jobs.models import Job
from d2s_eval.web.addresses import absolute_url

Status = Study.Status
PROLIFIC_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


def create_study(workspace: Workspace, name: str, design: Design, *, by: User | None = None) -> Study:
    resolve_systems(find(workspace.corpora.all(), design.corpus), design)
    return add_study(workspace, name, StudyType.RATING, design, by=by)


def add_study(
    workspace: Workspace, name: str, task: StudyType, terms: BaseDesign, *, by: User | None
) -> Study:
    settings = terms.model_dump(mode="json")
    try:
        with transaction.atomic():
            study = workspace.studies.create(name=check_name(name), task=task, settings=settings)
            Link.objects.bulk_create(Link(study=study, kind=kind) for kind in Kind)
            study.log("create", "Created it.", by)
    except IntegrityError:
        raise Refusal(f"There is already a study or a labelling project named {name}.") from None
    return study


def clone_study(study: Study, name: str, *, by: User | None = None) -> Study:
    """A new draft with the same design, and no raters."""
    return create_study(study.workspace, name, study.design, by=by)


def redesign(study: Study, design: Design, *, by: User | None = None) -> None:
    resolve_systems(find(study.workspace.corpora.all(), design.corpus), design)
    with changing(study, "redesigned", Status.DRAFT, Status.PILOT):
        if design != study.design:
            study.settings, study.status, study.plan = design.model_dump(mode="json"), Status.DRAFT, None
            study.log("redesign", "Changed the design.", by)


def delete_study(study: Study) -> None:
    with transaction.atomic():
        lock(study)
        if study.raters.filter(kind=Kind.REAL).exists():
            raise Refusal("People have taken this study, so it cannot be deleted. Close it instead.")
        study.delete()


def generate_missing(study: Study) -> list[Job]:
    """Have our models write the outputs that the study's places need, and no others."""
    return [] if study.is_frozen else DraftPlan.of(study).generate()


def start_pilot(study: Study, *, by: User | None = None) -> None:
    draft_plan = _ready_draft_plan(study)
    with changing(study, "piloted", Status.DRAFT):
        study.status, study.plan = Status.PILOT, _freeze(study, draft_plan)
        study.log("pilot", "Started a pilot.", by)


def open_study(study: Study, *, by: User | None = None) -> None:
    """The first opening freezes the design and all that raters see."""
    if study.is_frozen:
        with changing(study, "opened", Status.PAUSED, Status.CLOSED):
            study.status = Status.OPEN
            study.log("reopen", "Opened it again.", by)
        return
    draft_plan = _ready_draft_plan(study)
    with changing(study, "opened", Status.DRAFT, Status.PILOT):
        study.status, study.plan = Status.OPEN, _freeze(study, draft_plan)
        study.log("open", f"Opened the study, with {len(draft_plan.numbers):,} places.", by)


def pause_study(study: Study, *, by: User | None = None) -> None:
    """Nobody new can join. Those at work can finish."""
    with changing(study, "paused", Status.OPEN):
        study.status = Status.PAUSED
        study.log("pause", "Paused it.", by)


def close_study(study: Study, *, by: User | None = None) -> None:
    """Nobody can join or answer."""
    with changing(study, "closed", Status.OPEN, Status.PAUSED):
        study.status = Status.CLOSED
        study.log("close", "Closed it.", by)


def add_places(study: Study, count: int, *, by: User | None = None) -> list[Job]:
    """Adds the places or, where they need new outputs, returns the jobs that write them: add them after those."""
    if not 1 <= count <= MAX_PLACES:
        raise Refusal(f"Add between 1 and {MAX_PLACES:,} places.")
    with changing(study, "given more places", Status.OPEN, Status.PAUSED, Status.CLOSED):
        plan = Plan.objects.get(pk=study.plan_id or 0)
        draft_plan = DraftPlan.extending(plan, count)
        if draft_plan.unwritten:
            return draft_plan.generate()
        draft_plan.store_places(plan)
        study.log("add_places", f"Added {count:,} places, making {draft_plan.numbers.stop:,}.", by)
    return []


def make_personal_links(study: Study, labels: Sequence[str]) -> list[Link]:
    """One link for each label, such as a name or an address. Each admits one rater."""
    if study.terms.recruitment != "personal":
        raise Refusal("This study's design does not recruit by personal links.")
    if not 1 <= len(labels) <= MAX_PLACES or max(map(len, labels)) > 200:
        raise Refusal(f"Give between 1 and {MAX_PLACES:,} names, of at most 200 characters each.")
    return Link.objects.bulk_create(
        Link(study=study, kind=Kind.REAL, is_personal=True, label=label) for label in labels
    )


@transaction.atomic
def replace_links(study: Study, personal: Link | None = None, *, by: User | None = None) -> None:
    """Revoke the shared links, or one personal link, and put new ones in their place.

    Those who came by a shared link carry on. The holder of a personal link needs the new one to get back in,
    and it lets them in even if the old one was revoked.
    """
    for link in [personal] if personal else study.links.filter(is_personal=False):
        Link.objects.filter(pk=link.pk).update(code=new_code())
        study.raters.filter(link=link).update(code=new_code(), is_revoked=False)
    study.log("replace_links", "Replaced a personal link." if personal else "Replaced the shared links.", by)


def prepare_preview(study: Study) -> Link:
    """The link by which a researcher sees what a rater would. A draft gets a plan of one place for it."""
    if study.plan_id is None:
        draft_plan = replace(DraftPlan.of(study), numbers=range(1))
        with changing(study, "previewed", Status.DRAFT):
            _freeze(study, draft_plan)
    return shared_link(study, Kind.PREVIEW)


def shared_link(study: Study, kind: Kind) -> Link:
    return study.links.get(kind=kind, is_personal=False)


def recruiting_url(study: Study, request: HttpRequest | None = None) -> str:
    """The one link to publish, with the placeholders that Prolific fills in where the study recruits there."""
    url = absolute_url(shared_link(study, Kind.REAL).get_absolute_url(), request)
    return url + PROLIFIC_QUERY if study.terms.recruitment == "prolific" else url


def lock(study: Study) -> None:
    """Within a transaction: reread the study, and make other writers wait. SQLite's transactions already do."""
    fields = [field.attname for field in Study._meta.fields]
    study.refresh_from_db(fields=fields, from_queryset=Study.objects.select_for_update(no_key=True))


@contextmanager
def changing(study: Study, done: str, *allowed: Status) -> Iterator[None]:
    with transaction.atomic():
        lock(study)
        if study.status not in allowed:
            hint = " Opening froze its design: clone it to change anything." * (
                Status.DRAFT in allowed and study.is_frozen
            )
            raise Refusal(f"The study's status is {study.status}, so it cannot be {done}.{hint}")
        yield
        study.save()


def _ready_draft_plan(study: Study) -> DraftPlan:
    check = check_design(study)
    if check.errors or check.draft_plan is None:
        raise Refusal(" ".join(check.errors))
    return check.draft_plan


def _freeze(study: Study, draft_plan: DraftPlan) -> Plan:
    if draft_plan.design != study.design:  # Planning is slow, so it was done before the study was locked.
        raise Refusal("The design has just been changed. Look at it, and try again.")
    study.raters.filter(kind=Kind.PREVIEW).delete()
    study.plans.filter(raters=None).only("pk").delete()
    return draft_plan.freeze(study)
