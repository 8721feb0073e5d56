"""What a researcher does to a study of any type, from draft to closed. Pages, the API and commands all come here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.http import HttpRequest

from annotation.completion_codes import design_for_clone
from annotation.models import Kind, Link, Place, Study
from annotation.study_types import type_for
from d2s_eval.accounts.models import User, Workspace
from d2s_eval.design.protocol import MAX_PLACES, BaseDesign
from d2s_eval.design.translating import in_its_language
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import new_code
from d2s_eval.identifiers.names import check_name
from d2s_eval.web.addresses import absolute_url

Status = Study.Status
PROLIFIC_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


def create_study(workspace: Workspace, name: str, design: BaseDesign, *, by: User | None = None) -> Study:
    """Create a draft, of the type of study that the design is for."""
    study_type, settings = type_for(design), in_its_language(design).model_dump(mode="json")
    with transaction.atomic():
        try:
            study = workspace.studies.create(name=check_name(name), task=study_type.name, settings=settings)
        except IntegrityError:
            raise Refusal(f"There is already a study or a labelling project named {name}.") from None
        Link.objects.bulk_create(Link(study=study, kind=kind) for kind in Kind)
        study.log("create", "Created it.", by)
        study_type.create(study)
    return study


def clone_study(study: Study, name: str, *, by: User | None = None) -> Study:
    """Create a draft with the same design, no raters, and new completion codes in place of generated ones."""
    return create_study(study.workspace, name, design_for_clone(study, name), by=by)


def redesign(study: Study, design: BaseDesign, *, by: User | None = None) -> None:
    study.type.redesign(study, in_its_language(design, study.design.language), by)


def delete_study(study: Study) -> None:
    with transaction.atomic():
        lock(study)
        if study.raters.filter(kind=Kind.REAL).exists():
            raise Refusal("People have taken this study, so it cannot be deleted. Close it instead.")
        Place.objects.filter(plan__study=study).update(
            plan=None
        )  # Their rounds are too many for one transaction.
        # On PostgreSQL, a simulated rater could otherwise store a round between the cascade's steps.
        list(study.raters.select_for_update().values_list("pk"))
        study.delete()
    study.type.clear_up()


def open_study(study: Study, *, by: User | None = None) -> None:
    """Admit raters. The first opening freezes the design and all that they see."""
    if not study.is_frozen:
        study.type.open(study, by)
        return
    with changing(study, "opened", Status.PAUSED, Status.CLOSED):
        study.type.reopen(study)
        study.status = Status.OPEN
        study.log("reopen", "Opened it again.", by)


def pause_study(study: Study, *, by: User | None = None) -> None:
    """Stop admitting raters. Those at work can finish."""
    with changing(study, "paused", Status.OPEN):
        study.status = Status.PAUSED
        study.log("pause", "Paused it.", by)


def close_study(study: Study, *, by: User | None = None) -> None:
    """Stop admitting raters and taking answers."""
    with changing(study, "closed", Status.OPEN, Status.PAUSED):
        study.status = Status.CLOSED
        study.log("close", "Closed it.", by)


def make_personal_links(study: Study, labels: Sequence[str]) -> list[Link]:
    """Make one link for each label, such as a name or an address. Each admits one rater."""
    if study.design.recruitment != "personal":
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
    """Return the link by which a researcher sees what a rater would."""
    study.type.prepare_preview(study)
    return shared_link(study, Kind.PREVIEW)


def shared_link(study: Study, kind: Kind) -> Link:
    return study.links.get(kind=kind, is_personal=False)


def recruiting_url(study: Study, request: HttpRequest | None = None) -> str:
    """Return the link to publish, with Prolific's placeholders if the study recruits there."""
    url = absolute_url(shared_link(study, Kind.REAL).get_absolute_url(), request)
    return url + PROLIFIC_QUERY if study.design.recruitment == "prolific" else url


def lock(study: Study) -> None:
    """Reread the study, and make other writers wait until the transaction ends, as SQLite's always do."""
    fields = [field.attname for field in Study._meta.fields]
    study.refresh_from_db(fields=fields, from_queryset=Study.objects.select_for_update(no_key=True))


@contextmanager
def changing(study: Study, done: str, *allowed: Status) -> Iterator[None]:
    """Lock a study, refuse unless its status is allowed, and save it after the block. `done` is for the refusal."""
    with transaction.atomic():
        lock(study)
        require_status(study, done, *allowed)
        yield
        study.save()


def require_status(study: Study, done: str, *allowed: Status) -> None:
    if study.status not in allowed:
        message = f"The study's status is {study.status}, so it cannot be {done}."
        if Status.DRAFT in allowed and study.is_frozen:
            message += " Opening froze its design: clone it to change anything."
        raise Refusal(message)
