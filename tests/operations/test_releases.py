"""Data that an earlier release stored opens whole, and works. `make_release` says what it holds."""

import json
import re

import pytest

from d2s_eval.jobs.registry import TASKS
from tests.installation import Installation
from tests.operations.databases import contents, query, unpack
from tests.operations.make_release import RELEASES, TINY, TRAINED

STORED = sorted(path for path in RELEASES.glob("*/*"))
# Django keeps these in step with the models.
BOOKKEEPING = {"auth_permission", "django_content_type"}
# What a migration rewrites on purpose. The tests below show that each still means the same.
CONVERTED = {
    "annotation_rater.place_id",
    "jobs_job.task",
    "jobs_job.fingerprint",
    "filtering_filterversion.model",
    *(f"annotation_place.{name}" for name in ("id", "number", "plan_id")),
}

# Tables and columns that hold the same values under a new name.
RENAMED = {
    "authoring_task": "authoring_writingtask",
    "authoring_task_items": "authoring_writingtask_items",
    "authoring_task_items.task_id": "writingtask_id",
}


class Upgrade:
    """A stored database is upgraded in place, and a stored backup is restored into PostgreSQL."""

    def __init__(self, stored, folder, tiny_folder, postgres):
        self.original = unpack(stored.with_name("d2s.sqlite3.xz"), folder / "original")
        installation = Installation(folder, empty=True)
        if stored.suffix == ".zip":
            sqlite, installation = installation, Installation(folder, DATABASE_URL=postgres.new_database())
            installation.run("restore", stored)
            installation.run("backup", "again.zip")
            sqlite.run("restore", "again.zip")  # This is only to compare what PostgreSQL holds.
        else:
            unpack(stored, folder / "data")
            installation.run("migrate")
        self.contents = contents(installation.database)
        (folder / TINY).symlink_to(tiny_folder)
        script = "from tests.operations.use_release import main; main()"
        self.seen = json.loads(installation.run("shell", "--no-imports", "--command", script).stdout)

    def column(self, table, name):
        columns = self.contents.get(RENAMED.get(table, table), {})
        return columns.get(RENAMED.get(f"{table}.{name}", name))

    def stored(self, sql):
        return query(self.original, sql)


@pytest.fixture(scope="module", params=STORED, ids=lambda path: f"{path.parent.name}-{path.name}")
def upgrade(request, tmp_path_factory, tiny_folder):
    postgres = request.getfixturevalue("postgres") if request.param.suffix == ".zip" else None
    return Upgrade(request.param, tmp_path_factory.mktemp("upgrade"), tiny_folder, postgres)


def test_every_stored_value_and_file_is_still_there(upgrade):
    changed = {
        f"{table}.{column}"
        for table, columns in contents(upgrade.original).items()
        for column, values in columns.items()
        if values and table not in BOOKKEEPING and upgrade.column(table, column) != values
    }
    assert changed - CONVERTED == set()


def test_only_the_empty_places_of_annotators_are_gone(upgrade):
    rating = "(SELECT id FROM annotation_plan WHERE task = 'rating')"
    kept = upgrade.stored(
        f"SELECT id, number, plan_id FROM annotation_place WHERE plan_id IN {rating} ORDER BY id"
    )
    assert (
        list(
            zip(
                *(upgrade.column("annotation_place", name) for name in ("id", "number", "plan_id")),
                strict=True,
            )
        )
        == kept
    )
    held = upgrade.stored(
        f"SELECT CASE WHEN plan_id IN {rating} THEN place_id END FROM annotation_rater ORDER BY id"
    )
    assert upgrade.column("annotation_rater", "place_id") == [place for (place,) in held]
    assert (None,) in held


def test_every_stored_job_names_a_task_that_exists(upgrade):
    assert set(upgrade.column("jobs_job", "task")) <= TASKS.keys()


def test_the_queued_jobs_run_on_the_trained_weights(upgrade):
    queue = upgrade.seen["queue"]
    assert (queue["jobs"], set(queue["written"])) == (3, set(TRAINED[1:]))
    assert all(queue["written"].values())


def test_each_saved_filter_predicts_what_it_did(upgrade):
    assert sorted(upgrade.seen["filters"]) == ["filter version 1", "filter version 2"]
    for name, predicted in upgrade.seen["filters"].items():
        rows = upgrade.stored(
            "SELECT probabilities FROM generation_filteredslide WHERE training_set_id = "
            f"(SELECT max(id) FROM generation_trainingset WHERE filter = '{name}') ORDER BY item_id"
        )
        expected = [each for (slide,) in rows for each in json.loads(slide)]
        assert len(set(expected)) > 2
        assert predicted == pytest.approx(expected)


def test_the_deck_downloads_with_its_edit_and_its_bullets(upgrade):
    ((content,),) = upgrade.stored("SELECT content FROM decks_slide WHERE title = 'Edited by hand'")
    for text in ["Edited by hand", *(bullet["text"] for bullet in json.loads(content))]:
        assert text in upgrade.seen["deck"]


def test_the_analyses_of_studies_and_of_uploads_open(upgrade):
    reports = upgrade.seen["reports"]
    assert sorted(reports) == ["qqq-open", "qqq.csv", "ratings.csv", "styled"]
    for title, result in upgrade.stored("SELECT title, result_json FROM analysis_analysis"):
        assert "<table" in reports[title]["html"]
        assert not result or reports[title]["earlier"] == json.loads(result)
    assert all(system in reports["styled"]["html"] for system in ("listed", "prose"))


def test_raters_find_their_drafts_and_the_text_that_the_study_froze_and_finish(upgrade):
    raters = upgrade.seen["raters"]
    for (lines,) in upgrade.stored("SELECT lines FROM annotation_slot ORDER BY id DESC LIMIT 2"):
        assert ">" + "\n".join(json.loads(lines)) + "<" in raters["round"]
    assert re.findall(r'name="(model-\d-\d)" value="(\d)"[^>]* checked', raters["round"]) == [
        ("model-2-1", "4")
    ]
    drafted = re.findall(r'type="hidden" name="(label-\d+)" value="not derivable"', raters["batch"])
    assert drafted == ["label-1", "label-2"]
    assert (raters["is_recognised"], raters["statuses"]) == (True, ["complete", "complete"])
