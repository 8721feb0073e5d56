from annotation.models.batches import Batch, StageLook
from annotation.models.raters import Identity, Rater
from annotation.models.studies import Event, Kind, Link, Place, Plan, StoredCheck, Study

__all__ = [
    "Batch",
    "Event",
    "Identity",
    "Kind",
    "Link",
    "Place",
    "Plan",
    "Rater",
    "StageLook",
    "StoredCheck",
    "Study",
]
