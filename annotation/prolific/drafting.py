"""From a design to a draft on Prolific. Nothing here spends money."""

from dataclasses import dataclass
from typing import Any

from annotation import lifecycle
from annotation.completion_codes import all_codes
from annotation.models import Study
from annotation.prolific import listings
from annotation.prolific.models import Listing, current_listing
from annotation.prolific.service import PROMPT, Fields, NoAnswer, require_connection
from d2s_eval.accounts.models import User
from d2s_eval.design.files import validated
from d2s_eval.design.pay import Pay
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import new_code
from d2s_eval.languages import gettext, worded_in

LEAST_SCREEN_OUTS = 10


@dataclass(frozen=True)
class Project:
    id: str
    title: str
    workspace: str

    def __str__(self) -> str:
        return self.title


def set_up(study: Study, pay: dict[str, Any], *, by: User | None = None) -> None:
    """Make a draft recruit on Prolific, with this pay and a code for each way of leaving."""
    design = study.design
    changes = {"recruitment": "prolific", "pay": pay, "completion_codes": all_codes(study)}
    lifecycle.redesign(study, validated(type(design), design.model_dump() | changes), by=by)


def projects(study: Study) -> list[Project]:
    require_connection(study)
    return [
        Project(project["id"], f"{workspace.get('title', '')}: {project.get('title', '')}", workspace["id"])
        for workspace in PROMPT.rows("workspaces/")
        for project in PROMPT.rows(f"workspaces/{workspace['id']}/projects/")
    ]


def default_description(study: Study) -> str:
    design = study.design
    with worded_in(design.language):
        text = gettext("{title}. {length}, in your browser. You need no account, and download nothing.")
        return text.format(title=design.title, length=design.length)


def default_screen_outs(study: Study) -> int:
    return max(LEAST_SCREEN_OUTS, study.type.people_wanted(study)) if study.design.screening else 0


def create(
    study: Study,
    *,
    description: str = "",
    project: str = "",
    screen_outs: int | None = None,
    by: User | None = None,
) -> Listing:
    """Create the study on Prolific, unpublished. Asking again, as after a lost reply, makes no second one."""
    require_connection(study)
    if (listing := current_listing(study)) and not listing.is_stranded:
        return listing
    pay, people = _pay(study), study.type.people_wanted(study)
    if not people:
        raise Refusal("The study has no free place to offer.")
    _check_currency(study, pay, project)
    url, codes = listings.public_url(study), all_codes(study)
    if len(set(codes.values())) < len(codes):
        raise Refusal(
            "Two ways of leaving have the same completion code, so Prolific cannot tell them apart."
        )
    listing, is_new = study.listings.get_or_create(
        remote_id="", defaults={"internal_name": f"{study} (d2s-eval {new_code()[:8]})", "codes": codes}
    )
    slots = (screen_outs or default_screen_outs(study)) if study.design.screening else 0
    draft = {
        "name": study.design.title,
        "internal_name": listing.internal_name,
        "description": description or default_description(study),
        "external_study_url": url,
        "prolific_id_option": "url_parameters",
        "total_available_places": people,
        "estimated_completion_time": pay.minutes,
        "reward": pay.cents,
        "completion_codes": _completion_codes(study, listing.codes, slots),
        "device_compatibility": ["desktop", "tablet", "mobile"],
    } | ({"project": project} if project else {})
    found = None if is_new else _find(listing)
    if not found:
        listing.change(screen_outs=slots)
        found = _post(listing, draft)
    if study.listings.filter(pk=listing.pk, remote_id="").update(remote_id=found["id"]):
        study.log("prolific", "Created it on Prolific, unpublished.", by)
    listing.refresh_from_db()
    listings.read(listing)
    return listing


def _post(listing: Listing, draft: Fields) -> Fields:
    for _ in range(2):
        try:
            return dict(PROMPT.call("POST", "studies/", draft, is_repeatable=False))
        except NoAnswer:
            if found := _find(listing):
                return found
    raise NoAnswer("Prolific did not answer. Try again: that makes no second study.")


def _find(listing: Listing) -> Fields | None:
    return next(
        (row for row in PROMPT.rows("studies/") if row.get("internal_name") == listing.internal_name), None
    )


def _pay(study: Study) -> Pay:
    pay = study.design.pay
    if not (pay and study.is_on_prolific()):
        advice = "Clone it to change that." if study.is_frozen else "Set both, and open it."
        raise Refusal(f"The design must recruit on Prolific, and say what it pays. {advice}")
    listings.require_open(study)
    return pay


def _check_currency(study: Study, pay: Pay, project: str) -> None:
    """Refuse another currency than the account's, since a reward is sent as a bare number."""
    path = "users/me/"
    if project:
        known = {each.id: each for each in projects(study)}
        if project not in known:
            listed = ", ".join(f"{each.id} ({each})" for each in known.values())
            raise Refusal(f"Prolific has no such project. It has: {listed or 'none'}.")
        path = f"workspaces/{known[project].workspace}/balance/"
    currency = PROMPT.get(path).get("currency_code")
    if currency and currency != pay.currency:
        raise Refusal(
            f"The design pays in {pay.currency}, but Prolific would pay in {currency}. "
            "Choose a project in another workspace, or clone the study and change its pay."
        )


def _completion_codes(study: Study, codes: dict[str, str], screen_outs: int) -> list[Fields]:
    """Say what Prolific does with each code. None approves or rejects, and only the screened-out are paid at once."""
    design, review = study.design, {"action": "MANUALLY_REVIEW"}
    kinds: dict[str, tuple[str, Fields]] = {
        "complete": ("COMPLETED", review),
        "no_consent": ("NO_CONSENT", _ask_return("You did not consent to take part.")),
        "failed_comprehension": (
            "OTHER",
            _ask_return("You did not pass the comprehension check in two attempts."),
        ),
        "failed_attention": ("FAILED_ATTENTION_CHECK", review),
    }
    if design.pay and screen_outs:
        payment = {
            "fixed_screen_out_reward": design.pay.for_screening(len(design.screening)),
            "slots": screen_outs,
        }
        kinds["screened_out"] = ("FIXED_SCREENOUT", {"action": "FIXED_SCREEN_OUT_PAYMENT", **payment})
    return [
        {"code": codes[outcome], "code_type": kind, "actions": [action]}
        for outcome, (kind, action) in kinds.items()
    ]


def _ask_return(reason: str) -> Fields:
    return {"action": "REQUEST_RETURN", "return_reason": reason}
