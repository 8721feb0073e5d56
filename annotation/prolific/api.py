"""Publishing and paying on Prolific. A call that would spend money answers with the amount, until it is confirmed."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.lookups import get_any_study
from annotation.prolific import drafting, following, listings, paying
from annotation.prolific.confirming import Unconfirmed
from annotation.prolific.forms import MOST_EXTRA
from annotation.prolific.models import Listing, Payout
from annotation.prolific.pasting import Paste, download_paste
from annotation.prolific.review import Row, review
from annotation.prolific.standing import Standing, standing
from d2s_eval.api.inputs import Input, OptionalText, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.design.protocol import MAX_PLACES
from d2s_eval.jobs.api import JobSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Prolific")


class ListingSerializer(serializers.ModelSerializer[Listing]):
    id = serializers.CharField(source="remote_id")

    class Meta:
        model = Listing
        fields = ["id", "status", "places", "places_taken", "pause_reason", "read_at"]


class PayoutSerializer(serializers.ModelSerializer[Payout]):
    total_cents = serializers.IntegerField(source="total", help_text="With Prolific's fee.")

    class Meta:
        model = Payout
        fields = ["id", "state", "cents", "total_cents", "problem"]


class ProlificStandingSerializer(serializers.Serializer[Standing]):
    is_connected = serializers.BooleanField(help_text="Whether the server has a token for this workspace.")
    listing = ListingSerializer(allow_null=True, help_text="The study on Prolific, as it was last read.")
    places_wanted = serializers.IntegerField(help_text="The total that Prolific needs, to fill every place.")
    payouts = PayoutSerializer(many=True, help_text="The batches of bonuses.")
    warnings = Texts()


class ReviewRowSerializer(serializers.Serializer[Row]):
    rater = serializers.CharField()
    outcome = serializers.CharField(source="rater.status")
    prolific_status = serializers.CharField(source="status")
    minutes = serializers.FloatField(source="rater.minutes")
    flags = Texts()
    needs_a_look = serializers.BooleanField()
    earned_cents = serializers.IntegerField(source="earned", allow_null=True)
    approval_due = serializers.BooleanField()
    bonus_due_cents = serializers.IntegerField(source="bonus_due")
    return_due = serializers.BooleanField()
    is_being_paid = serializers.BooleanField()


class SpendingSerializer(serializers.Serializer[Any]):
    is_done = serializers.BooleanField(
        help_text="If false, nothing was spent: send `amount` back as `confirm`."
    )
    amount = serializers.DecimalField(14, 2, allow_null=True, default=None)
    currency = serializers.CharField(default="")
    lines = Texts(default=list, help_text="What the amount is for.")
    job = JobSerializer(allow_null=True, default=None, help_text="The job that sends payments.")


class ProlificDraftInput(Input):
    description = OptionalText(max_length=10_000)
    project = OptionalText(max_length=64, help_text="A project's id on Prolific.")
    screen_outs = serializers.IntegerField(required=False, min_value=1, max_value=10 * MAX_PLACES)


class ConfirmInput(Input):
    confirm = serializers.DecimalField(
        14, 2, required=False, help_text="The `amount` that this call answered with."
    )


class ProlificPlacesInput(ConfirmInput):
    total = serializers.IntegerField(required=False, min_value=1, help_text="By default, `places_wanted`.")


class PaymentInput(ConfirmInput):
    raters = Texts(required=False, help_text="Such as r001. By default, all who need no look.")
    flagged = serializers.BooleanField(
        default=False, help_text="With no `raters`, pay those who need a look too."
    )
    extra = serializers.DecimalField(
        6,
        2,
        required=False,
        min_value=Decimal(0),
        max_value=Decimal(MOST_EXTRA),
        help_text="A bonus for each.",
    )
    in_full = serializers.BooleanField(default=False, help_text="Approve unfinished work too.")


class PasteQuery(Input):
    kind = serializers.ChoiceField([each.value for each in Paste], default=Paste.APPROVALS.value)


def _spend(action: Callable[[], Job | None]) -> dict[str, Any]:
    try:
        return {"is_done": True, "job": action()}
    except Unconfirmed as asked:
        return {"is_done": False, "amount": asked.amount, "currency": asked.currency, "lines": asked.lines}


@api.get("studies/<slug:name>/prolific/", returns=ProlificStandingSerializer)
def read_prolific(request: ResearcherRequest, name: str) -> Standing:
    return standing(get_any_study(request, name))


@api.post("studies/<slug:name>/prolific/", takes=ProlificDraftInput, returns=ProlificStandingSerializer)
def create_on_prolific(request: ResearcherRequest, name: str, **options: Any) -> Standing:
    """Create an open study on Prolific, unpublished. This spends nothing, and a repeat makes no second one."""
    drafting.create(study := get_any_study(request, name), **options, by=request.user)
    return standing(study)


@api.post("studies/<slug:name>/prolific/publish/", takes=ConfirmInput, returns=SpendingSerializer)
def publish_on_prolific(request: ResearcherRequest, name: str, **options: Any) -> dict[str, Any]:
    return _spend(partial(listings.publish, get_any_study(request, name), **options, by=request.user))


@api.post("studies/<slug:name>/prolific/places/", takes=ProlificPlacesInput, returns=SpendingSerializer)
def raise_places_on_prolific(request: ResearcherRequest, name: str, **options: Any) -> dict[str, Any]:
    """Offer more of the study's places on Prolific, such as those of a new stage."""
    return _spend(partial(listings.raise_places, get_any_study(request, name), **options, by=request.user))


@api.post("studies/<slug:name>/prolific/pause/", returns=ProlificStandingSerializer)
def pause_on_prolific(request: ResearcherRequest, name: str) -> Standing:
    listings.pause(study := get_any_study(request, name), by=request.user)
    return standing(study)


@api.post("studies/<slug:name>/prolific/resume/", returns=ProlificStandingSerializer)
def resume_on_prolific(request: ResearcherRequest, name: str) -> Standing:
    listings.resume(study := get_any_study(request, name), by=request.user)
    return standing(study)


@api.post("studies/<slug:name>/prolific/refresh/", returns=ProlificStandingSerializer)
def refresh_from_prolific(request: ResearcherRequest, name: str) -> Standing:
    """Read Prolific now, without waiting for the next poll."""
    following.follow_study(study := get_any_study(request, name))
    return standing(study)


@api.get("studies/<slug:name>/prolific/review/", lists=ReviewRowSerializer)
def list_what_is_due(request: ResearcherRequest, name: str) -> list[Row]:
    return review(get_any_study(request, name))


@api.post("studies/<slug:name>/prolific/pay/", takes=PaymentInput, returns=SpendingSerializer)
def pay_on_prolific(request: ResearcherRequest, name: str, **options: Any) -> dict[str, Any]:
    """Approve finished work, and pay other work as bonuses. Nobody is paid twice, and nobody is rejected."""
    return _spend(partial(paying.pay, get_any_study(request, name), **options, by=request.user))


@api.post("studies/<slug:name>/prolific/payouts/<int:pk>/give-up/", returns=ProlificStandingSerializer)
def give_up_payout(request: ResearcherRequest, name: str, pk: int) -> Standing:
    """Make a batch's bonuses due again, if it was never sent or Prolific shows no trace of it after 30 minutes."""
    study = get_any_study(request, name)
    paying.give_up(study, get_object_or_404(Payout, listing__study=study, pk=pk), by=request.user)
    return standing(study)


@api.get("studies/<slug:name>/prolific/paste/", takes=PasteQuery, streams=True)
def export_for_prolific(request: ResearcherRequest, name: str, kind: str) -> HttpResponseBase:
    """Download what is due, as Prolific's pages take it for bulk approval or for bulk bonuses. This needs no token."""
    return download_paste(get_any_study(request, name), Paste(kind))


urlpatterns = api.urlpatterns()
