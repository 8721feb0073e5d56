"""Papers and items are added but never changed, so a study that points at them cannot shift under its raters."""

from functools import partial
from typing import Any, Literal, Self, get_args

from django.core.files.base import ContentFile
from django.db import models, transaction
from django.db.models import Count, Q
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from d2s_eval.accounts.models import Workspace
from d2s_eval.jobs.models import Job
from d2s_eval.readers.documents import AuthorSlide
from d2s_eval.readers.documents import Paper as PaperContent
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import Kind

PageSize = Literal["image", "thumbnail", "large"]
PAGE_SIZES = get_args(PageSize)


class Split(models.TextChoices):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"


class Task(models.TextChoices):
    """What an item asks for. Whatever is not a whole paper's summary counts as a slide, uploaded texts too."""

    SLIDE = "slide"
    SUMMARY = "summary"

    def count_of(self, count: int) -> str:
        return f"{count:,} {self.value if count == 1 else self.plural}"

    @property
    def plural(self) -> str:
        return {self.SLIDE: "slides", self.SUMMARY: "summaries"}[self]


class CorpusQuerySet(models.QuerySet["Corpus"]):
    def counted(self) -> Self:
        """Add an `item_count`, which leaves out the papers' summaries."""
        return self.annotate(item_count=Count("items", filter=Q(items__task=Task.SLIDE))).order_by("name")

    def with_documents(self) -> Self:
        """Keep the corpora that have whole papers, which models and annotators need."""
        return self.filter(papers__content__isnull=False).distinct()


class Corpus(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="corpora")
    name = models.SlugField()
    # Each import of outputs raises it, so that another that was planned meanwhile can tell.
    revision = models.PositiveIntegerField(default=0)

    objects = CorpusQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "corpora"
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="corpus_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.name])


class Paper(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="papers")
    key = models.CharField(max_length=200)
    title = models.TextField(blank=True)
    split = models.CharField(max_length=5, choices=Split, blank=True)
    content = models.JSONField(null=True)  # A `documents.Paper`. None where an upload only names the paper.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="paper_keys_are_unique")]

    def __str__(self) -> str:
        return self.title or self.key

    @property
    def document(self) -> PaperContent:
        return PaperContent.from_dict(self.content or {})

    def figure_image(self, name: str) -> bytes | None:
        """Return the PNG of one of `document.figures`. Only papers that were read from a PDF have any."""
        picture = self.figure_pictures().filter(name=name).first()
        return picture.read() if picture else None

    def figure_images(self) -> dict[str, bytes]:
        names = [figure.name for figure in self.document.figures]
        return {picture.name: picture.read() for picture in self.figure_pictures().filter(name__in=names)}

    def figure_pictures(self) -> models.QuerySet["Picture"]:
        return Picture.objects.filter(document__paper=self, document__kind=Kind.PAPER)


class Rendering(models.Model):
    """A deck, a poster or a paper as pictures of its pages. Nothing points at one until it has them all."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="renderings")
    checksum = models.CharField(max_length=64)  # Of the files that it was made from.
    page_count = models.PositiveIntegerField(default=0)  # 0 until the last page is stored.
    notes = models.JSONField(default=list)  # What the pictures lack, such as hidden slides.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "checksum"], name="a_file_is_rendered_once")]

    def __str__(self) -> str:
        return self.checksum


class Page(models.Model):
    """One page of a rendering, as WebP with no metadata. Each of its sizes has one width, whatever the file was."""

    rendering = models.ForeignKey(Rendering, models.CASCADE, related_name="pages", db_index=False)
    number = models.PositiveIntegerField()  # From 1.
    width = models.PositiveIntegerField()  # Of `image`, in pixels.
    height = models.PositiveIntegerField()
    text = models.TextField(blank=True)  # For the design check and for text judges. Raters never get it.
    image = models.FileField(upload_to="pages")
    thumbnail = models.FileField(upload_to="pages")
    large = models.FileField(upload_to="pages", blank=True)  # Only a poster has one, to zoom into.

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["rendering", "number"], name="page_numbers_are_unique")
        ]

    def __str__(self) -> str:
        return f"page {self.number}"

    def read(self, size: PageSize = "image") -> bytes:
        """Return the picture in one of its sizes. A page with no large size gives its usual one."""
        with (getattr(self, size) or self.image).open("rb") as file:
            return bytes(file.read())


class ItemQuerySet(models.QuerySet["Item"]):
    def slides(self) -> Self:
        return self.filter(task=Task.SLIDE)

    def to_write(self, task: str = Task.SLIDE) -> Self:
        """Keep a task's items, less the slides that hold only pictures, which give nothing to compare with."""
        return self.filter(task=task).exclude(in_deck=True, reference="")

    def with_document(self, task: str = Task.SLIDE) -> Self:
        """Keep the items that a model can write, since their paper's text is known."""
        return self.to_write(task).filter(paper__content__isnull=False)


class Item(models.Model):
    """One thing to be written: a source, a prompt and, optionally, a reference."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="items")
    paper = models.ForeignKey(Paper, models.CASCADE, null=True, related_name="items")
    key = models.CharField(max_length=200)
    task = models.CharField(max_length=10, choices=Task, default=Task.SLIDE)
    title = models.TextField(blank=True)
    source = models.TextField(blank=True)  # Plain text, for an item whose source is not a whole paper.
    # The pages of a source that is a PDF. `source` then holds their text.
    source_rendering = models.ForeignKey(Rendering, models.RESTRICT, null=True, related_name="+")
    reference = models.TextField(blank=True)
    in_deck = models.BooleanField(default=False)  # The reference is a slide of the author's deck.
    pages = models.JSONField(default=list)
    figures = models.JSONField(default=list)
    metadata = models.JSONField(
        default=dict
    )  # Short texts by name, to split results by. Raters never see them.

    objects = ItemQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]  # The order of the deck, or of the file.
        constraints = [
            models.UniqueConstraint(fields=["paper", "key"], name="item_keys_are_unique_in_a_paper"),
            models.UniqueConstraint(
                fields=["corpus", "key"], condition=Q(paper=None), name="item_keys_are_unique_without_one"
            ),
        ]

    def __str__(self) -> str:
        return self.title or self.key

    @property
    def slide(self) -> AuthorSlide:
        lines = tuple(self.reference.split("\n")) if self.reference else ()
        return AuthorSlide(self.key, self.title, lines, tuple(self.pages), tuple(self.figures))


class QuizQuestion(models.Model):
    """A question about an item's source, with its right answer. An item gets its questions once, all together."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="quiz", db_index=False)
    number = models.PositiveIntegerField()  # From 1.
    text = models.TextField()
    options = models.JSONField()  # Two or more different texts.
    answer = models.PositiveSmallIntegerField()  # The index of the right option, from 0.

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="quiz_numbers_are_unique")]

    def __str__(self) -> str:
        return self.text


class Status(models.TextChoices):
    """What has become of an uploaded file."""

    WAITING = "waiting", "To be read"
    ADDED = "added", "In the corpus"
    UNPAIRED = "unpaired", "Needs its paper"
    SPARE = "spare", "Not needed"
    FAILED = "failed", "Refused"


class HasFile(models.Model):
    """A row that owns a file, which is deleted with it."""

    file = models.FileField(upload_to="documents", max_length=255, blank=True)

    class Meta:
        abstract = True

    def read(self) -> bytes:
        with self.file.open("rb") as file:
            return bytes(file.read())


class DocumentQuerySet(models.QuerySet["Document"]):
    def in_workspace(self, workspace: Workspace) -> Self:
        return self.filter(corpus__workspace=workspace).select_related("corpus")

    def papers(self) -> Self:
        return self.filter(kind=Kind.PAPER, status=Status.ADDED)

    def decks(self) -> Self:
        return self.filter(kind=Kind.DECK, status=Status.ADDED)

    def without_deck(self) -> Self:
        return self.papers().exclude(paper__documents__kind=Kind.DECK)


class Document(HasFile):
    """The uploaded file of a paper or of a deck. Files with the same key belong together."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents")
    key = models.CharField(max_length=200)
    name = models.CharField(max_length=200)
    checksum = models.CharField(max_length=64)
    split = models.CharField(max_length=5, choices=Split, blank=True)  # The split that the upload asked for.
    kind = models.CharField(max_length=5, blank=True)  # A `Kind`, once it is known.
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    note = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    paper = models.ForeignKey(Paper, models.CASCADE, null=True, related_name="documents")
    pages = models.PositiveIntegerField(null=True)
    slides = models.JSONField(default=list)  # Each is an `AuthorSlide`. Only those with a title are items.

    objects = DocumentQuerySet.as_manager()

    class Meta:
        ordering = ["key", "-kind", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["corpus", "key", "checksum"], name="a_file_is_uploaded_once"),
            models.UniqueConstraint(fields=["paper", "kind"], name="a_paper_has_one_file_and_one_deck"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("document", args=[self.pk])

    @property
    def is_deck(self) -> bool:
        return self.kind == Kind.DECK

    @property
    def is_pdf(self) -> bool:
        """Tell whether the file has been read as a PDF, and so is known to be one."""
        return self.status == Status.ADDED and self.name.lower().endswith(".pdf")

    @property
    def is_interrupted(self) -> bool:
        """Tell whether the file is unread, and no job is going to read it."""
        return self.status == Status.WAITING and not (self.job and self.job.is_active)

    def sibling(self, kind: Kind) -> "Document | None":
        """Find the file with this key that is in the corpus as the paper, or as the deck."""
        return Document.objects.filter(
            corpus=self.corpus_id, key=self.key, kind=kind, status=Status.ADDED
        ).first()

    def refuse(self, error: InputError) -> None:
        self.status, self.note = Status.FAILED, str(error)

    def add_picture(self, name: str, content: bytes) -> None:
        self.pictures.create(name=name, file=ContentFile(content, f"{self.pk}-{name}"))


class Picture(HasFile):
    """A paper's figure, as PNG, or a deck's page, as WebP."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="pictures")
    name = models.CharField(max_length=200)  # The figure's name, or the page's number.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["document", "name"], name="picture_names_are_unique")]

    def __str__(self) -> str:
        return self.name


@receiver(post_delete, sender=Document)
@receiver(post_delete, sender=Picture)
@receiver(post_delete, sender=Page)
def delete_files(instance: models.Model, **_: Any) -> None:
    """Delete the files of a row that was deleted, once that is committed."""
    for field in instance._meta.fields:
        if isinstance(field, models.FileField) and (name := getattr(instance, field.name).name):
            transaction.on_commit(partial(field.storage.delete, name))
