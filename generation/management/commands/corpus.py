from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.corpus.exporting import export_corpus
from d2s_eval.corpus.models import Document, Split, Status
from d2s_eval.corpus.uploading import DEFAULT_CORPUS, upload_documents
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import JsonOption, WorkspaceOption, open_workspace, print_json
from d2s_eval.readers.filenames import Kind, find_documents
from d2s_eval.readers.isolation import Request, read_isolated
from d2s_eval.readers.limits import MAX_BYTES
from generation.importing import import_talks

app: Typer[..., None] = Typer(help="Import, inspect and export papers and decks.")


@app.command(name="import")
def import_corpus(
    paths: Annotated[
        list[Path],
        typer.Argument(help="Papers, decks and folders of them, or a clone of IBM/document2slides."),
    ],
    name: Annotated[
        str, typer.Option(help=f"The corpus's name. By default, {DEFAULT_CORPUS} or sciduet.")
    ] = "",
    split: Annotated[Split | None, typer.Option(help="The split to put the papers in.")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Import papers, each with the deck whose file has the same name. Importing twice changes nothing.

    A file that cannot be read is reported, and the others go in. The exit status is then 1.
    """
    if not any((path / inner / "paper_jsons").is_dir() for path in paths for inner in ("", "SciDuet-ACL")):
        _import_documents(paths, name or DEFAULT_CORPUS, split or "", as_json, workspace)
    elif split or len(paths) > 1:
        raise Refusal("A clone of SciDuet has its own splits. Import it by itself, and without --split.")
    else:
        _import_sciduet(paths[0], name or "sciduet", as_json, workspace)


@app.command()
def inspect(
    file: Annotated[Path, typer.Argument(help="A paper or a deck.")],
    kind: Annotated[Kind | None, typer.Option("--as", help="What a PDF is, if that is told wrongly.")] = None,
    paper: Annotated[
        Path | None, typer.Option(help="A deck's paper, to look for its figures on the slides.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print what is read from a file. Nothing is stored."""
    figures = read_isolated(Request(paper, Kind.PAPER)).images if paper else {}
    reading = read_isolated(Request(file, kind, figures))
    summary = reading.summary
    if as_json:
        print_json({"kind": reading.kind} | summary)
        return
    print(
        f"{summary['title']}\nA {reading.kind}"
        + (f" of {summary['pages']} pages" if summary["pages"] else "")
    )
    if reading.paper:
        print(f"\n{reading.paper.abstract or 'No abstract was found.'}\n")
        for section in reading.paper.sections:
            heading = f"{section.number} {section.heading}".strip() or "No heading"
            print(f"{heading} ({len(section.sentences)} sentences)")
        print("", *(figure.caption for figure in reading.paper.figures), sep="\n")
    for slide in filter(lambda slide: slide.title, reading.slides):
        print(
            f"\n{slide.title} ({', '.join([f'page {slide.pages[0]}', *slide.figures])})",
            *slide.lines,
            sep="\n- ",
        )


@app.command()
def export(
    name: Annotated[str, typer.Argument(help="The corpus.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A new folder, or a name that ends in .zip.")
    ],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Write the papers, decks, splits and figures in SciDuet's layout."""
    export_corpus(find(open_workspace(workspace).corpora.all(), name), output)
    print(f"Wrote {output}.")


@app.command(name="list")
def list_corpora(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the corpora."""
    for corpus in open_workspace(workspace).corpora.all():
        print(f"{corpus}\t{corpus.papers.count():,} papers\t{corpus.items.slides().count():,} items")


def _import_sciduet(path: Path, name: str, as_json: bool, workspace: str) -> None:
    from d2s_eval.readers.sciduet import read_sciduet  # Imported here, since it loads pandas.

    talks = read_sciduet(path)
    corpus = import_talks(open_workspace(workspace), name, talks)
    slides = sum(len(talk.deck) for talk in talks)
    experts = sum(len(talk.expert_slides) for talk in talks)
    if as_json:
        print_json({"corpus": corpus.name, "papers": len(talks), "slides": slides, "expert_slides": experts})
    else:
        print(f"The corpus {corpus} has {len(talks):,} papers, {slides:,} slides and {experts:,} by experts.")


def _import_documents(paths: Sequence[Path], name: str, split: str, as_json: bool, workspace: str) -> None:
    files = [file for path in paths for file in find_documents(path)]
    unopened: list[str] = []
    upload = upload_documents(open_workspace(workspace), name, _contents(files, unopened), split)
    if upload.job:
        see_through(upload.job)
    corpus, documents = upload.corpus, upload.documents
    pairs = _pairs(documents)
    refused = [*unopened, *(each.note for each in documents if each.status == Status.FAILED)]
    unused = [f"{each}: {each.note}" for each in documents if each.status in (Status.UNPAIRED, Status.SPARE)]
    totals = {"papers": corpus.papers.count(), "slides": corpus.items.filter(in_deck=True).count()}
    if as_json:
        print_json({"corpus": corpus.name} | totals | {"pairs": pairs, "unused": unused, "refused": refused})
    else:
        for pair in pairs:
            deck = f"with {pair['deck']} ({pair['slides']} slides)" if pair["deck"] else "with no deck"
            within = f", in the {pair['split']} split" if pair["split"] else ""
            print(f"{pair['key']}: {pair['paper']}, {deck}{within}. {pair['note']}".strip())
        for line in unused:
            print(f"Kept, but not in the corpus: {line}")
        print(f"The corpus {corpus} has {totals['papers']:,} papers and {totals['slides']:,} slides.")
    if refused:
        raise Refusal(
            "\n".join([f"{len(refused):,} of {len(files):,} files could not be imported.", *refused])
        )


def _contents(files: Sequence[Path], unopened: list[str]) -> Iterator[tuple[str, bytes]]:
    for path in files:
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            unopened.append(f"{path}: cannot be opened ({error.strerror})")
        else:
            yield path.name, content


def _pairs(documents: Sequence[Document]) -> list[dict[str, Any]]:
    pairs = []
    for paper in dict.fromkeys(document.paper for document in documents if document.paper):
        deck = paper.documents.decks().first()
        pairs.append(
            {
                "key": paper.key,
                "paper": paper.documents.papers().get().name,
                "split": paper.split,
                "deck": deck and deck.name,
                "slides": paper.items.filter(in_deck=True).count(),
                "note": deck.note if deck else "",
            }
        )
    return pairs
