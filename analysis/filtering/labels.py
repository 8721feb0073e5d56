"""The labels that the filter learns from: those of the workspace's projects, and imported ones."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter

from analysis.filtering.models import LabelSet
from annotation.labelling.lookups import labelling_projects
from annotation.labelling.models import Label
from annotation.labelling.results import voted_lines
from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Split
from d2s_eval.corpus.storing import papers_of
from d2s_eval.filter.examples import Example
from d2s_eval.filter.matching import examples_from
from d2s_eval.identifiers.codes import digest
from d2s_eval.readers import labels
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.tables import parse_table
from d2s_eval.readers.tables.reading import Reading

LINES = TypeAdapter(list[labels.LabelledLine])
D2S_CREDIT = "Edward Sun, Yufang Hou, Dakuo Wang, Yunfeng Zhang and Nancy X.R. Wang, “D2S”, NAACL 2021"


@dataclass(frozen=True)
class Labels:
    examples: list[Example]
    sources: list[str]


def read_label_set(
    name: str, content: bytes, credit: str = "", encoding: str | None = None
) -> tuple[LabelSet, Reading]:
    """Read a table into a `LabelSet` that is not yet saved, and say which columns were used."""
    table = parse_table(name, content, expected=labels.LABEL_COLUMNS, encoding=encoding)
    lines = [asdict(line) for line in labels.read_labels(table)]
    is_the_d2s_sheet = all(map(table.column, labels.MATCH_COLUMNS))
    if is_the_d2s_sheet and not credit:
        credit = D2S_CREDIT
    label_set = LabelSet(name=name, credit=credit, fingerprint=digest(lines), size=len(lines), lines=lines)
    return label_set, labels.describe_labels(table)


def import_labels(workspace: Workspace, label_set: LabelSet) -> LabelSet:
    """Store a label set once, and refuse it if it has a line that no training could use."""
    known = set(papers_of(workspace).values_list("key", flat=True))
    for line in LINES.validate_python(label_set.lines):
        if line.majority is not None and not line.sentences and line.paper not in known:
            cause = f"paper {line.paper!r} is not imported; import it, or give the line's 'sentences'"
            raise InputError(label_set.name, cause, row=line.row)
    details = {field: getattr(label_set, field) for field in ("name", "credit", "size", "lines")}
    return workspace.label_sets.get_or_create(fingerprint=label_set.fingerprint, defaults=details)[0]


def labels_of(workspace: Workspace, label_sets: Sequence[LabelSet]) -> Labels:
    examples, sources = [], []
    for label_set in label_sets:
        lines = LINES.validate_python(label_set.lines)
        wanted = {line.paper for line in lines if not line.sentences}
        papers = papers_of(workspace).filter(key__in=wanted)
        found = examples_from(lines, {paper.key: paper.document for paper in papers})
        examples += found
        by = f", by {label_set.credit}" if label_set.credit else ""
        sources.append(f"{len(found):,} lines from {label_set}{by}")
    return Labels(examples, sources)


def all_labels(workspace: Workspace) -> Labels:
    """Gather the imported labels and every project's. A repeated line counts once, with its latest decision."""
    imported = labels_of(workspace, list(workspace.label_sets.all()))
    examples, sources = imported.examples, imported.sources
    for project in labelling_projects(workspace).order_by("pk"):
        fields = ("text", "decision", "paper__key", "matches", "is_random", "is_gold")
        decided = voted_lines(project, "decided").exclude(matches=[]).order_by("order").values_list(*fields)
        found = [
            # A researcher picks gold lines for being clear, so they are no random sample.
            Example(
                text, decision == Label.DERIVABLE, paper, tuple(matches), random=is_random and not is_gold
            )
            for text, decision, paper, matches, is_random, is_gold in decided
        ]
        examples += found
        if found:
            sources.append(f"{len(found):,} lines from the project {project}")
    distinct = list({(each.group, each.line): each for each in examples}.values())
    held_out = set(
        papers_of(workspace).filter(split__in=[Split.VAL, Split.TEST]).values_list("key", flat=True)
    )
    if repeats := len(examples) - len(distinct):
        sources.append(f"{repeats:,} of these are repeats, and count once")
    if unseen := sum(each.group in held_out for each in distinct):
        sources.append(f"{unseen:,} are lines of val or test papers")
    return Labels(distinct, sources)
