from annotation.models.raters import Identity, Rater
from annotation.models.studies import Event, Kind, Link, Place, Plan, Study

__all__ = ["Event", "Identity", "Kind", "Link", "Place", "Plan", "Rater", "Study"]
