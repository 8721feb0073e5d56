from django import template

from d2s_eval.design import pay

register = template.Library()


@register.filter
def money(cents: int | None, currency: str) -> str:
    return "–" if cents is None else pay.money(cents, currency)
