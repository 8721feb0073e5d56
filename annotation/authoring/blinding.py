"""The data that a writer's page is given. It holds no reference, no one else's output, and no way to reach one."""

from dataclasses import dataclass
from itertools import groupby

from django.db.models.functions import Left
from django.utils.text import Truncator

from annotation.authoring.models import Writer
from d2s_eval.corpus.models import Item
from d2s_eval.design.protocol import Unit
from d2s_eval.design.slides import SlideLine, lay_out, split_lines
from d2s_eval.readers.documents import Paper

EXCERPT_LENGTH = 90  # An item with no title is named by this many characters of its source.


@dataclass(frozen=True)
class Prompt:
    number: int  # Counted from 1, in the task's order.
    title: str
    paper: str  # The paper's title, or else its key. Empty if the item has no paper.
    text: str  # The writer's own draft or finished text.
    is_finished: bool
    set_aside: dict[str, str]  # The writer's other texts, sent by pages that were out of date.

    @property
    def slide(self) -> list[SlideLine]:
        return lay_out(split_lines(self.text))


@dataclass(frozen=True)
class Desk:
    """One writer's view of a task."""

    writer: str
    code: str
    instructions: str
    unit: Unit
    prompts: list[Prompt]

    @property
    def finished(self) -> int:
        return sum(prompt.is_finished for prompt in self.prompts)

    @property
    def by_paper(self) -> list[tuple[str, list[Prompt]]]:
        return [(paper, list(prompts)) for paper, prompts in groupby(self.prompts, lambda each: each.paper)]

    def unfinished_after(self, number: int) -> Prompt | None:
        """Find the next unfinished prompt, wrapping round to the start."""
        others = self.prompts[number:] + self.prompts[: max(0, number - 1)]
        return next((prompt for prompt in others if not prompt.is_finished), None)


@dataclass(frozen=True)
class Reading:
    paper: Paper | None
    source: str


def desk_of(writer: Writer) -> Desk:
    saved = writer.drafts.values_list("item", "text", "output", "set_aside")
    drafts = {item: (text, bool(output), set_aside) for item, text, output, set_aside in saved}
    items = writer.task.items.annotate(excerpt=Left("source", EXCERPT_LENGTH + 1))
    rows = items.values_list("pk", "title", "excerpt", "paper__title", "paper__key")
    prompts = [
        Prompt(
            number,
            title or Truncator(excerpt).chars(EXCERPT_LENGTH),
            paper_title or paper_key or "",
            *drafts.get(pk, ("", False, {})),
        )
        for number, (pk, title, excerpt, paper_title, paper_key) in enumerate(rows, start=1)
    ]
    are_slides = items.filter(paper__isnull=False).exclude(title="").exists()
    return Desk(
        writer.name, writer.code, writer.task.instructions, "slide" if are_slides else "text", prompts
    )


def reading_for(item_id: int) -> Reading:
    content, source = Item.objects.values_list("paper__content", "source").get(pk=item_id)
    return Reading(Paper.from_dict(content) if content else None, source)
