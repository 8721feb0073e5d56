"""Where a study stands on Prolific, as pages, the API and commands show it."""

from dataclasses import dataclass

from annotation.models import Study
from annotation.prolific import listings
from annotation.prolific.models import Listing, Payout, Submission, current_listing
from annotation.prolific.service import is_connected
from d2s_eval.wording import counted


@dataclass(frozen=True)
class Standing:
    is_connected: bool
    listing: Listing | None
    places_wanted: int  # The total that Prolific needs, for every place here to be filled.
    most_places: int  # That total, if nobody who was asked to return does.
    payouts: list[Payout]
    warnings: list[str]


def standing(study: Study) -> Standing:
    listing = current_listing(study)
    return Standing(
        is_connected=is_connected(study),
        listing=listing,
        places_wanted=listings.places_wanted(listing) if listing else 0,
        most_places=listings.places_wanted(listing, count_returns=True) if listing else 0,
        payouts=list(Payout.objects.filter(listing__study=study)),
        warnings=_warnings(study, listing) if listing else [],
    )


def _warnings(study: Study, listing: Listing) -> list[str]:
    found = []
    if not is_connected(study):
        found.append(
            "The server has no Prolific token for this workspace now, so the study is not being followed."
        )
    if listing.problem:
        found.append(f"The last try to read Prolific failed. {listing.problem}")
    if listing.is_stranded:
        found.append(
            "Prolific's link no longer leads here, so it sends nobody. It resumes once Prolific has a link that "
            "works. If Prolific will not take the new one, create the study there again, for the places that are left."
        )
    if listing.status == Listing.ACTIVE and (spare := listings.spare_places(listing)):
        found.append(
            f"Prolific has {counted(spare, 'place')} more than the study needs, as when someone finishes here and "
            "times out there. It is paused for you once every place here is taken."
        )
    if 0 < listing.screen_outs <= listing.submissions.filter(status=Submission.SCREENED_OUT).count():
        found.append("The funds for screening people out are used up. Add to them on Prolific's pages.")
    if strays := sum(each.strays_to_review for each in study.listings.all()):
        found.append(
            f"Submissions that await review with no rater here: {strays:,}. Those people withdrew or never consented. "
            "Decide about them on Prolific, which otherwise pays them after 21 days."
        )
    return found
