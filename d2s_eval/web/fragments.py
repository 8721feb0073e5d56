"""The `remember` tag, for the parts of a busy page that are the same for many requests. Every template has it."""

from functools import lru_cache
from typing import Any

from django.template import Context, Library, Node, NodeList, TemplateSyntaxError
from django.template.base import FilterExpression, Parser, Token, token_kwargs

from d2s_eval.languages import current_language

KEPT = 1024  # For each tag, in each process.

register = Library()


@register.tag
def remember(parser: Parser, token: Token) -> Node:
    """Draw `{% remember name=value ... %}...{% endremember %}` once for each language and each set of values.

    The fragment sees those values and nothing else, so it cannot keep anything of another request. They must be
    hashable, and must never change.
    """
    _, *words = token.split_contents()
    values = token_kwargs(words, parser)
    if words:
        raise TemplateSyntaxError(f"remember takes only name=value, not {words[0]}.")
    fragment = parser.parse(("endremember",))
    parser.delete_first_token()
    return Remembered(fragment, values)


class Remembered(Node):
    def __init__(self, fragment: NodeList, values: dict[str, FilterExpression]) -> None:
        self.nodelist, self.values = fragment, values
        self.place_for = lru_cache(KEPT, typed=True)(_new_place)

    def render(self, context: Context) -> str:
        values = {name: value.resolve(context) for name, value in self.values.items()}
        place = self.place_for(current_language(), context.use_l10n, context.autoescape, *values.values())
        if not place:
            place.append(self.nodelist.render(context.new(values)))
        return place[0]


def _new_place(*_: Any) -> list[str]:
    """Return an empty list, in which the caller keeps the fragment for these arguments."""
    return []
