"""What a study pays. Every sum is in whole cents, or pence."""

from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Annotated

from pydantic import Field, PlainSerializer, StringConstraints

from d2s_eval.design.parts import Part

PROLIFIC_MINIMUM = {"GBP": 600, "USD": 800}  # An hour. Prolific pays in no other currency.
SCREENING_QUESTIONS_A_MINUTE = 4
MOST_REWARD, MOST_MINUTES = 100_000, 1_440

Amount = Annotated[
    Decimal, Field(gt=0, le=MOST_REWARD, decimal_places=2), PlainSerializer(float, return_type=float)
]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]


class Pay(Part):
    """What one person gets for finishing, and how long that should take."""

    reward: Amount  # In whole units of the currency, such as 4.50.
    currency: Currency
    minutes: int = Field(ge=1, le=MOST_MINUTES)

    def __str__(self) -> str:
        return money(self.cents, self.currency)

    @property
    def cents(self) -> int:
        return to_cents(self.reward)

    def hourly(self, minutes: float) -> int:
        return int(self.cents * 60 / minutes)

    def for_share(self, share: Fraction) -> int:
        """Return the pay for a share of the work, rounded in the rater's favour."""
        return ceil(self.cents * min(share, Fraction(1)))

    def for_screening(self, questions: int) -> int:
        """Return the pay of someone who is screened out, at the study's rate or else at Prolific's minimum."""
        minutes = max(1, ceil(questions / SCREENING_QUESTIONS_A_MINUTE))
        least = ceil(Fraction(PROLIFIC_MINIMUM.get(self.currency, 0) * minutes, 60))
        return min(self.cents, max(least, self.for_share(Fraction(minutes, self.minutes))))


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)


def in_units(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def money(cents: int, currency: str) -> str:
    return f"{in_units(cents):,} {currency}".strip()
