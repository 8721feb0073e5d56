"""Gathering rows into items. Rows that contradict each other are refused."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from d2s_eval.readers.documents import ItemOutputs, Turn
from d2s_eval.readers.errors import Advice
from d2s_eval.readers.messages import first_prompt, transcript
from d2s_eval.readers.outputs.rows import DETAILS, Row
from d2s_eval.wording import counted

NO_TURNS: list[
    Turn
] = []  # Shared by every plain output: a list for each would keep the garbage collector busy.


def identity(row: Row) -> tuple[str, str]:
    """Identify a row's item. Its number may have been saved as 1 on one row and as 1.0 on another."""
    is_float = row.key.endswith(".0") and row.key[:-2].isdecimal()
    return row.paper, row.key[:-2] if is_float else row.key


def gather(rows: Iterable[Row]) -> tuple[list[ItemOutputs], list[str]]:
    """Return the items in the order that they first appear, and notes on what raters will not see."""
    items: dict[tuple[str, str], _Item] = {}
    spellings: dict[str, str] = {}
    systems: dict[str, str] = {}
    for row in rows:
        item = items.get(key := identity(row)) or items.setdefault(key, _Item(row))
        if row.title or row.source or row.reference:
            item.describe(row)
        for name, output in row.outputs.items():
            if name not in systems:
                plain = unicodedata.normalize("NFKC", name).replace(" ", "").rstrip(".").casefold()
                systems[name] = spellings.setdefault(plain, name)
            item.add_output(systems[name], output, row)
    _share_sources(list(items.values()))
    varying = {name for item in items.values() for name in item.varying_metadata()}
    hidden: Counter[str] = Counter()
    finished = [item.finish(varying, hidden) for item in items.values()]
    return finished, [
        f"Raters will not see {what}, in {counted(count, 'item')}." for what, count in hidden.items()
    ]


@dataclass(slots=True)
class _Output:
    row: Row
    text: str
    turns: list[Turn]
    instructions: str  # The system message.

    def answered_turns(self) -> int:
        """Count the user's turns that the system answered. After a given history, that is only the last."""
        if any(turn["role"] == "assistant" for turn in self.row.context):
            return 1
        return sum(turn["role"] == "user" for turn in self.turns)

    def is_one_exchange(self) -> bool:
        return [turn["role"] for turn in self.turns] == ["user", "assistant"]


@dataclass(slots=True)
class _Item:
    first: Row
    details: dict[str, Row] = field(default_factory=dict)
    outputs: dict[str, _Output] = field(default_factory=dict)

    def describe(self, row: Row) -> None:
        for role in DETAILS:
            if text := getattr(row, role):
                earlier = self.details.setdefault(role, row)
                if text != self.detail(role) and text.split() != self.detail(role).split():
                    advice = Advice("if it is meant to differ, leave it out", "columns", f"{role}=")
                    raise row.error(f"item {row.key!r} has another {role} {_place(earlier, row)}", advice)

    def add_output(self, system: str, said: str | list[Turn], row: Row) -> None:
        output = _compose(row, said)
        earlier = self.outputs.setdefault(system, output)
        if earlier is not output and (earlier.text, earlier.turns) != (output.text, output.turns):
            advice = Advice(
                "if another column tells them apart, name it", "columns", "system=NAME or item=NAME"
            )
            cause = f"item {row.key!r} has another text from {system!r} {_place(earlier.row, row)}"
            raise row.error(cause, advice)

    def detail(self, role: str) -> str:
        return str(getattr(self.details[role], role)) if role in self.details else ""

    def reference(self) -> str:
        """Return the reference. A list with an entry for each turn that the systems answered says which is which."""
        entries = self.details["reference"].reference_entries if "reference" in self.details else ()
        if len(entries) < 2 or all(each.answered_turns() != len(entries) for each in self.outputs.values()):
            return self.detail("reference")
        return "\n\n".join(
            f"Turn {number}:\n{text}" for number, text in enumerate(entries, 1) if text.strip()
        )

    def varying_metadata(self) -> set[str]:
        first, *others = (each.row.metadata for each in self.outputs.values())
        return {name for other in others if other != first for name, _ in other.items() ^ first.items()}

    def finish(self, varying: set[str], hidden: Counter[str]) -> ItemOutputs:
        title, source, reference = self.detail("title"), self.detail("source"), self.reference()
        outputs = self.outputs.values()
        asked = {first_prompt(each.turns) for each in outputs if each.turns}
        if len(asked) == 1 and not title:
            title = self.first.checked("title", next(iter(asked)))
        instructions = {each.instructions for each in outputs}
        if len(instructions) == 1 and not source:
            source = self.first.checked("source", instructions.pop())
        if any(instructions):
            hidden["the system message, since it differs between systems or there is a source"] += 1
        # A single exchange is a plain output, once the item shows what was asked.
        plain = {
            name
            for name, each in self.outputs.items()
            if each.turns and each.is_one_exchange() and (title or source)
        }
        if any(first_prompt(self.outputs[name].turns) != title for name in plain):
            hidden["each system's own wording of the prompt"] += 1
        turns = {name: each.turns for name, each in self.outputs.items() if each.turns and name not in plain}
        metadata = {name: value for name, value in self.first.metadata.items() if name not in varying}
        for each in outputs:
            metadata |= each.row.item_metadata
        return ItemOutputs(
            *(self.first.key, self.first.paper, title, source, reference),
            {
                name: transcript(turns[name]) if name in turns else each.text
                for name, each in self.outputs.items()
            },
            metadata=metadata,
            turns=turns,
            output_metadata={
                name: own
                for name, each in self.outputs.items()
                if each.row.metadata
                and (
                    own := {
                        key: value for key, value in each.row.metadata.items() if metadata.get(key) != value
                    }
                )
            },
            files={name: each.row.file for name, each in self.outputs.items()},
            keyed_by=self.first.keyed_by,
        )


def _compose(row: Row, said: str | list[Turn]) -> _Output:
    """Put an output's turns together with those of its prompt."""
    if isinstance(said, str) and not row.context:
        return _Output(row, row.checked("text", said), NO_TURNS, "")
    own = [Turn(role="assistant", text=said)] if isinstance(said, str) else said
    instructions = dict.fromkeys(turn["text"] for turn in [*row.context, *own] if turn["role"] == "system")
    context, turns = ([turn for turn in each if turn["role"] != "system"] for each in (row.context, own))
    if not turns or turns[-1]["role"] == "user":  # The system gave no last answer.
        turns.append(Turn(role="assistant", text=""))
    for turn in turns:
        row.checked("title" if turn["role"] == "user" else "text", turn["text"])
    if not any(turn["role"] == "user" for turn in turns):
        turns = _answered(row, context, turns)
    return _Output(row, turns[-1]["text"], turns if len(turns) > 1 else [], "\n\n".join(instructions))


def _answered(row: Row, context: list[Turn], replies: list[Turn]) -> list[Turn]:
    if len(context) < 2 or any(turn["role"] != "user" for turn in context):
        return [*context, *replies]
    if len(context) != len(replies):
        counts = f"{counted(len(context), 'turn')} from the user, but {counted(len(replies), 'answer')}"
        raise row.error(f"item {row.key!r} has {counts}")
    return [turn for pair in zip(context, replies, strict=True) for turn in pair]


def _place(earlier: Row, row: Row) -> str:
    return f"on row {earlier.number}" + ("" if earlier.file == row.file else f" of {earlier.file}")


def _share_sources(items: Sequence[_Item]) -> None:
    """Give an item with no source that of its paper."""
    sources: dict[str, dict[str, Row]] = defaultdict(dict)
    for item in items:
        if item.first.paper and item.detail("source"):
            sources[item.first.paper][item.detail("source")] = item.details["source"]
    for item in items:
        if not item.detail("source") and (of_paper := sources.get(item.first.paper)):
            if len(of_paper) > 1:
                row = item.first
                raise row.error(f"item {row.key!r} has no source, and paper {row.paper!r} has several")
            (item.details["source"],) = of_paper.values()
