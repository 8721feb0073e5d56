"""Finding outputs that raters saw otherwise than as written. Release 0.1.0 evened out the style of what it froze."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from annotation.models import Plan
from annotation.rating.models import Slot
from annotation.rating.planning import in_parts
from d2s_eval.design.protocol import Design, Unit
from d2s_eval.design.slides import lay_out, split_lines
from generation.models import Output, SystemVersion


@dataclass(frozen=True)
class AlteredOutput:
    paper: str
    item: str
    system: str
    writer: str
    written: str
    shown: str


def lines_to_freeze(text: str, unit: Unit) -> list[str]:
    """Return what a slot stores of an output: a slide's lines, or any other text whole."""
    return split_lines(text) if unit == "slide" else [text]


def turns_to_freeze(
    items: Collection[int], versions: Iterable[SystemVersion]
) -> dict[int, list[dict[str, str]]]:
    """Return what a slot stores of these items' conversations, by the output's id: who spoke, and what they said."""
    conversations = Output.objects.filter(version__in=list(versions)).exclude(turns=[]).order_by()
    return {
        output: [{"role": turn["role"], "text": turn["text"]} for turn in turns]
        for part in in_parts(items)
        for output, turns in conversations.filter(item__in=part).values_list("pk", "turns")
    }


def altered_outputs(plan: Plan) -> Iterator[AlteredOutput]:
    """List each output whose frozen text differs from what was written, once for each way that it was shown."""
    unit = plan.design_as(Design).unit
    slots = Slot.objects.filter(round__place__plan=plan).order_by("output")
    about = (
        "output__item__paper__key",
        "output__item__key",
        "output__version__system__name",
        "output__writer",
    )
    rows = slots.values_list("output", "lines", "output__text", *about).distinct()
    for _, lines, written, paper, item, system, writer in rows:
        shown = "\n".join(lines)
        if shown != written and not _reads_as_written(lines, written, unit):
            yield AlteredOutput(paper or "", item, system, writer, written, shown)


def _reads_as_written(lines: Sequence[str], written: str, unit: Unit) -> bool:
    """Space at the ends cannot be seen, and a list's marks are still drawn as our own bullets."""
    if unit == "slide":
        return lay_out(split_lines("\n".join(lines).strip())) == lay_out(split_lines(written.strip()))
    return split_lines("\n".join(lines).strip()) == split_lines(written.strip())
