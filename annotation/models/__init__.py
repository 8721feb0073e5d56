from annotation.models.raters import Identity, Rank, Rater, Rating, Submission
from annotation.models.studies import Event, Kind, Link, Place, Plan, Round, Slot, Study, StudyType

__all__ = [
    "Event",
    "Identity",
    "Kind",
    "Link",
    "Place",
    "Plan",
    "Rank",
    "Rater",
    "Rating",
    "Round",
    "Slot",
    "Study",
    "StudyType",
    "Submission",
]
