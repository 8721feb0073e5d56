"""Nothing is spent until its amount has been shown and sent back."""

from collections.abc import Sequence
from decimal import Decimal

from d2s_eval.design.pay import in_units, money
from d2s_eval.errors import Refusal


class Unconfirmed(Refusal):
    """An action would spend money. Asking again with `confirm=amount` carries it out."""

    def __init__(self, cents: int, currency: str, lines: Sequence[str], *, has_changed: bool) -> None:
        self.amount, self.currency, self.lines = in_units(cents), currency, list(lines)
        self.cost, self.has_changed = money(cents, currency), has_changed
        super().__init__(f"{' '.join(lines)} This costs {self.cost}.")


def require_confirmation(confirm: Decimal | None, cents: int, currency: str, lines: Sequence[str]) -> None:
    if confirm != in_units(cents):
        raise Unconfirmed(cents, currency, lines, has_changed=confirm is not None)
