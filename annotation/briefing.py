"""What every page of a rater is told about the study. No page is given the design itself."""

from dataclasses import dataclass

from annotation.models import Kind
from d2s_eval.design.protocol import BaseDesign


@dataclass(frozen=True)
class Briefing:
    """The parts of a design that are meant for raters."""

    title: str
    consent: str
    instructions: str
    contact: str
    length: str
    place_minutes: int
    keeps_place: bool  # True where no silence loses the rater their place.
    on_prolific: bool
    pay: str  # Empty if the design has none, and for trial raters, to whom it is not promised.
    minutes: int | None
    trial: str  # "pilot", "simulated" or "preview"; empty for a real rater.


def brief(design: BaseDesign, kind: str) -> Briefing:
    trial = "" if kind == Kind.REAL else kind
    return Briefing(
        title=design.title,
        consent=design.consent,
        instructions=design.instructions,
        contact=design.contact,
        length=design.length,
        place_minutes=design.place_minutes,
        keeps_place=design.recruitment == "personal" or kind in (Kind.PILOT, Kind.SIMULATED),
        on_prolific=design.recruitment == "prolific" and kind == Kind.REAL,
        pay=str(design.pay) if design.pay and kind == Kind.REAL else "",
        minutes=design.pay.minutes if design.pay else None,
        trial=trial,
    )
