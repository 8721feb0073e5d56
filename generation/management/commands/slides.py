from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer
from rich.console import Console
from rich.progress import track

from d2s_eval.accounts.models import DEFAULT_WORKSPACE, Workspace
from d2s_eval.corpus.models import Paper
from d2s_eval.engine.files import written_whole
from d2s_eval.engine.presenting.powerpoint import write_pptx
from d2s_eval.engine.presenting.templates import MAX_BYTES, Template
from d2s_eval.errors import Refusal
from d2s_eval.management.common import WorkspaceOption, open_workspace
from d2s_eval.readers import documents, isolation
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import Kind
from d2s_eval.readers.pdfs import read_bytes
from d2s_eval.readers.titles import read_titles
from generation.decks.editing import checked_byline, checked_titles, proposed_titles
from generation.decks.making import illustrated
from generation.decks.systems import DEFAULT_SYSTEM, deck_version, load_drafter

app: Typer[..., None] = Typer()


@app.command()
def slides(
    paper: Annotated[str, typer.Argument(help="A PDF, TEI, JSON or Markdown file, or a stored paper's key.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .pptx file to write.")],
    titles: Annotated[Path | None, typer.Option(help="One title a line, in place of our outline.")] = None,
    system: Annotated[str, typer.Option(help="`d2s-eval systems list` has them all.")] = DEFAULT_SYSTEM,
    template: Annotated[Path | None, typer.Option(help="A .pptx or .potx file whose look to take.")] = None,
    byline: Annotated[str, typer.Option(help="Names, or the occasion, for the title slide.")] = "",
    corpus: Annotated[str, typer.Option(help="Where the key is, if several corpora have it.")] = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Make an editable PowerPoint deck from a paper."""
    _check_output(output, Path(paper), titles, template)
    outline, byline = _titles_in(titles) if titles else None, checked_byline(byline)
    look = Template(template.name, read_bytes(template, MAX_BYTES)) if template else None
    space = open_workspace(workspace)
    version = deck_version(space, system)
    document, images = _read(Path(paper)) if Path(paper).is_file() else _stored(space, paper, corpus)
    outline = outline or proposed_titles(document)

    drafting = load_drafter(version).write(document, outline, range(len(outline)))
    console = Console(stderr=True)
    drafts = track(drafting, "Writing", len(outline), console=console, disable=not console.is_terminal)
    deck = illustrated(document, drafts, images, version)
    content = write_pptx(document.title or document.key, deck, images, byline=byline, template=look)
    try:
        with written_whole(output) as unfinished:
            unfinished.write_bytes(content)
    except OSError as error:
        raise Refusal(f"Cannot write {output}: {error.strerror}.") from None
    print(f"Wrote {output} with {version}:")
    for slide in deck:
        print(f"  {slide.title}" + (f" ({slide.figure.name})" if slide.figure else ""))


def _check_output(output: Path, *inputs: Path | None) -> None:
    if output.exists() and any(each and each.exists() and output.samefile(each) for each in inputs):
        raise Refusal(f"{output} is an input, so it is not overwritten. Choose another name.")
    if output.suffix.lower() != ".pptx" or output.is_dir():
        raise Refusal(f"Cannot write {output}: name a file that ends in .pptx.")


def _titles_in(path: Path) -> list[str]:
    try:
        return checked_titles(read_titles(path, tell=print))
    except Refusal as refusal:
        raise InputError(path.name, str(refusal)) from None


def _read(path: Path) -> tuple[documents.Paper, dict[str, bytes]]:
    reading = isolation.read_isolated(isolation.Request(path, Kind.PAPER))
    assert reading.paper
    return reading.paper, reading.images


def _stored(workspace: Workspace, key: str, corpus: str) -> tuple[documents.Paper, dict[str, bytes]]:
    papers = Paper.objects.filter(corpus__workspace=workspace, key=key, content__isnull=False)
    found = list(papers.filter(corpus__name=corpus) if corpus else papers)
    if not found:
        raise Refusal(f"{key} is neither a file nor the key of a paper in {corpus or 'any corpus'}.")
    if len(found) > 1:
        raise Refusal(
            f"Choose with --corpus, since {key} is in: {', '.join(str(each.corpus) for each in found)}."
        )
    return found[0].document, found[0].figure_images()
