import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from annotation import lifecycle
from annotation.authoring import commissioning
from annotation.authoring.blinding import desk_of, reading_for
from annotation.authoring.forms import MAX_TEXT
from annotation.authoring.models import Draft, WritingTask
from annotation.rating.models import Rating
from d2s_eval.accounts.models import Workspace
from d2s_eval.design.presets import default_design
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import AuthorSlide, ExpertSlide, Paper, Section, Talk
from generation.importing import import_outputs, import_talks
from generation.models import Output
from generation.versions import people_version, written_versions
from tests.building import finish, join, make_rows


def make_talk(key):
    paper = Paper(key, f"Paper {key}", "An abstract.", (Section("1", "Method", (f"The body of {key}.",)),))
    deck = [
        AuthorSlide(str(n), f"Title {key}{n}", (f"SECRET author {n}",), (n,), ("SECRET figure",))
        for n in (1, 2)
    ]
    pictures = AuthorSlide("3", "Only pictures", (), (3,))
    return Talk(paper, "test", (*deck, pictures), (ExpertSlide("1", "S1", "SECRET expert"),))


@pytest.fixture
def corpus(workspace):
    return import_talks(workspace, "talks", [make_talk("a"), make_talk("b")])


@pytest.fixture
def task(corpus):
    return commissioning.create_task(corpus)


@pytest.fixture
def ada(task):
    return commissioning.add_writers(task, ["Ada"])[0]


class Sheet:
    """A writer's page, as opened on one device."""

    def __init__(self, writer, number=1):
        self.url = reverse("write-item", args=[writer.code, number])
        self.page = Client().get(self.url).text
        self.hidden = {"opened_at": re.search(r'name="opened_at" value="(.*?)"', self.page)[1]}

    def type(self, text, order=None):
        sent = self.hidden | {"text": text}
        if order:
            sent["changes"] = json.dumps({"text": {"page": "one", "order": order, "age": 0}})
        return Client().post(f"{self.url}draft/", sent).status_code

    def finish(self, text, **changes):
        return Client().post(self.url, self.hidden | {"text": text, "is_final": "on"} | changes)


def written(writer):
    return list(Output.objects.filter(writer=writer.name).values_list("text", flat=True))


def test_a_researcher_makes_a_task_and_links_and_sees_progress(corpus, researcher):
    start = reverse("authoring", args=["talks"])
    assert start in researcher.get(corpus.get_absolute_url()).text
    page = researcher.post(start, {"system": "human", "papers": "b", "instructions": "Be brief."})["Location"]
    researcher.post(page, {"names": "Ada\n\n  Grace   H "})
    ada, grace = WritingTask.objects.get().writers.all()
    assert grace.name == "Grace H"
    assert [prompt.title for prompt in desk_of(ada).prompts] == ["Title b1", "Title b2"]
    assert "Be brief." in Client().get(ada.get_absolute_url()).text

    Sheet(ada, 1).finish("Done")
    Sheet(ada, 2).type("Begun")
    shown = " ".join(researcher.get(page).text.split())
    assert "1 of 2 finished, 1 in draft" in shown
    assert "0 of 2 finished · not started" in shown
    assert f"http://testserver/write/{grace.code}/" in shown


def test_a_writer_is_sent_the_paper_and_nobody_elses_words(workspace, corpus, task, ada):
    row = replace(make_rows(1)[0], paper="a", key="1", source="", reference="", outputs={"SECRET": "SECRET"})
    import_outputs(workspace, "talks", [row], "outputs.csv")
    (grace,) = commissioning.add_writers(task, ["SECRET colleague"])
    Sheet(grace, 1).finish("SECRET finished")
    Sheet(grace, 2).type("SECRET draft")

    sheet = Sheet(ada)
    assert "The body of a." in sheet.page
    pages = [sheet.page, Sheet(ada, 2).page, sheet.finish("").text, Client().get(ada.get_absolute_url()).text]
    sheet.finish("Mine")
    pages.append(Client().get(sheet.url).text)
    given = [asdict(desk_of(ada)), *(asdict(reading_for(item.pk)) for item in task.items.all())]
    for seen in (*pages, repr(given)):
        assert "Title a" in seen
        assert not re.search(f"SECRET|human|{grace.code}", seen)


def test_a_draft_is_resumed_elsewhere_and_a_stale_tab_cannot_overwrite_it(ada):
    laptop = Sheet(ada)
    assert [laptop.type("One"), laptop.type("\nOne <b>\r\ntwo\x00")] == [204, 204]
    phone = Sheet(ada)
    assert "\n\nOne &lt;b&gt;\ntwo</textarea>" in phone.page
    assert phone.type("Newer") == 204
    assert laptop.type("Older") == 409
    assert laptop.finish("Older")["Location"].endswith("?sent")
    assert (Draft.objects.get().text, written(ada)) == ("Newer", [])
    page = Sheet(ada).page
    assert (page.count(">Older</blockquote>"), "Newer</textarea>" in page) == (1, True)


def test_a_slow_request_cannot_replace_what_the_same_page_typed_later(ada):
    sheet = Sheet(ada)
    assert [sheet.type("All of it", order=2), sheet.type("All of it", order=2)] == [200, 200]
    sheet.type("All o", order=1)
    assert Draft.objects.get().text == "All of it"


def test_a_text_set_aside_is_swapped_in_once_however_often_the_button_is_pressed(ada):
    laptop, phone = Sheet(ada), Sheet(ada)
    phone.type("From the phone")
    laptop.type("From the lap")
    laptop.type("From the laptop")
    (key,) = Draft.objects.get().set_aside
    for _ in range(2):
        Client().post(laptop.url, {"use": key})
    draft = Draft.objects.get()
    assert (draft.text, list(draft.set_aside.values())) == ("From the laptop", ["From the phone"])
    assert phone.type("From the phone") == 409


def test_a_slide_is_stored_and_shown_with_the_lines_that_were_typed(ada):
    typed = "  Avg. F1 of 0.9; std. dev. 0.1\n\n- 4 degrees\n42. That is **six** times seven."
    sheet = Sheet(ada)
    sheet.finish(typed)
    shown = re.findall(r"(?s)<li .*?</li>", Client().get(sheet.url).text)
    assert written(ada) == ["\n".join(map(strip_tags, shown))] == [typed]


def test_finishing_makes_one_output_that_never_changes(workspace, ada):
    sheet = Sheet(ada)
    assert "I cannot change it afterwards" in sheet.page
    sheet.finish("First\r\nSecond ")
    sheet.finish("Changed")
    assert sheet.type("Changed") == 409
    output = Output.objects.get(writer="Ada")
    assert (output.version, output.item.title) == (people_version(workspace), "Title a1")
    assert output.text == "First\nSecond"
    assert "<textarea" not in Client().get(sheet.url).text
    assert Client().get(ada.get_absolute_url()).text.count(">Finished<") == 1


@pytest.mark.django_db(transaction=True)
def test_finishing_from_many_requests_at_once_makes_one_output():
    corpus = import_talks(Workspace.objects.create(name="default"), "talks", [make_talk("a")])
    (ada,) = commissioning.add_writers(commissioning.create_task(corpus), ["Ada"])
    sheet = Sheet(ada)

    def send(number):
        try:
            return sheet.finish(f"Version {number}").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(send, range(8))) == {302}
    assert written(ada) == [Draft.objects.get().text]


@pytest.mark.parametrize(
    ("text", "changes", "message", "kept"),
    [
        (" • \n", {}, "Write something first.", [" • \n"]),
        ("Unconfirmed", {"is_final": ""}, "confirm that it is final", ["Unconfirmed"]),
        ("x" * (MAX_TEXT + 1), {}, "at most 10000 characters", []),
    ],
    ids=["empty", "unconfirmed", "long"],
)
def test_a_slide_that_cannot_be_finished_says_why_and_stays_on_the_page(ada, text, changes, message, kept):
    page = Sheet(ada).finish(text, **changes).text
    assert message in page
    assert f"{text}</textarea>" in page
    assert [draft.text for draft in Draft.objects.all()] == kept
    assert not written(ada)


@pytest.mark.parametrize("number", [0, 5, 10**30])
def test_only_the_tasks_items_can_be_opened(ada, number):
    assert Client().get(reverse("write-item", args=[ada.code, number])).status_code == 404


def test_a_revoked_link_stops_at_once_and_a_new_one_finds_the_drafts(researcher, task, ada):
    sheet = Sheet(ada)
    sheet.type("Kept")
    researcher.post(reverse("writer-action", args=[task.pk, ada.pk, "revoke"]))
    assert sheet.type("Lost") == 409
    for response in (sheet.finish("Lost"), Client().get(sheet.url), Client().get(ada.get_absolute_url())):
        assert response.status_code == 410
        assert "Title" not in response.text

    researcher.post(reverse("writer-action", args=[task.pk, ada.pk, "renew"]))
    ada.refresh_from_db()
    assert Client().get(sheet.url).status_code == 404
    assert "Kept</textarea>" in Sheet(ada).page


@pytest.mark.parametrize("names", [["S1"], ["s1"], ["ADA"], ["New", " new"]])
def test_a_name_stands_for_one_writer_of_a_system_in_a_corpus(corpus, ada, names):
    second = commissioning.create_task(corpus)
    with pytest.raises(Refusal, match="already names a writer"):
        commissioning.add_writers(second, names)
    assert not second.writers.exists()
    assert commissioning.add_writers(commissioning.create_task(corpus, system="students"), names[:1])


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"system": "bartsumm"}, "one of the models"),
        ({"system": "Zebra"}, "already has outputs named “zebra”"),
        ({"system": "two words"}, "cannot be a name"),
        ({"papers": ["p0", "p9"]}, "no paper p9"),
        ({"papers": ["p0"], "items": ["i0", "p1/i1"]}, "no item p1/i1"),
    ],
)
def test_a_task_that_would_mislead_is_refused(workspace, choice, message):
    corpus = import_outputs(workspace, "news", make_rows(papers=2), "outputs.csv").corpus
    with pytest.raises(Refusal, match=message):
        commissioning.create_task(corpus, **choice)
    assert not WritingTask.objects.exists()


def test_writers_need_something_to_read(workspace):
    corpus = import_outputs(workspace, "bare", [replace(make_rows()[0], source="")], "outputs.csv").corpus
    with pytest.raises(Refusal, match="nothing to read"):
        commissioning.create_task(corpus)


def test_an_upload_that_takes_the_name_later_is_pointed_out(workspace, researcher):
    task = commissioning.create_task(import_outputs(workspace, "news", make_rows(), "outputs.csv").corpus)
    assert "has since taken" not in researcher.get(task.get_absolute_url()).text
    import_outputs(workspace, "news", make_rows(systems=["human"]), "later.csv")
    assert "has since taken" in researcher.get(task.get_absolute_url()).text


def test_a_task_is_deleted_only_while_nothing_is_written(corpus, task, ada):
    commissioning.delete_task(commissioning.create_task(corpus))
    Sheet(ada).type("Work")
    with pytest.raises(Refusal, match="cannot be deleted"):
        commissioning.delete_task(task)
    assert list(WritingTask.objects.all()) == [task]


def test_a_study_spreads_the_writers_evenly(workspace):
    corpus = import_outputs(workspace, "news", make_rows(4), "outputs.csv").corpus
    for writer in commissioning.add_writers(commissioning.create_task(corpus), ["Ada", "Grace", "Mary"]):
        assert "Source 0." in Sheet(writer).page
        for number in range(1, 5):
            Sheet(writer, number).finish(f"Words on {number}, {timezone.now()}.")
    assert "human" in written_versions(corpus)

    design = default_design("news", ["human", "zebra"], rounds=2, ratings_per_item=6)
    lifecycle.open_study(study := lifecycle.create_study(workspace, "trial", design))
    for _ in range(12):
        finish(join(study))
    ratings = Rating.objects.filter(dimension="readability").exclude(slot__output__writer="")
    counts = Counter(ratings.values_list("slot__output__item", "slot__output__writer"))
    assert (len(counts), set(counts.values())) == (4 * 3, {2})
