"""Every page's number of queries. It must not grow with the raters, items or lines on the page."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models import Study
from generation.importing import import_outputs
from tests.api.world import World, undone
from tests.building import finish, join, make_rows
from tests.prolific.people import add_to_world, finisher
from tests.test_permissions import Visitor, addresses

QUERIES = {
    "/sign-in/": 2,
    "/forgotten/": 2,
    "/enter/{access_code}/": 4,
    "/account/": 4,
    "/account/tokens/": 2,
    "/people/": 5,
    "/health/": 3,
    "/jobs/": 10,
    "/upload/": 2,
    "/upload/{upload}/": 5,
    "/renderings/{rendering}/1/image/": 5,
    "/corpora/{uploaded}/whole-decks/": 7,
    "/corpora/": 5,
    "/corpora/{talks}/": 10,
    "/papers/{paper}/": 5,
    "/items/{item}/": 6,
    "/systems/": 9,
    "/systems/trainings/": 7,
    "/systems/trainings/shipped/retriever/": 2,
    "/systems/trainings/{training}/": 4,
    "/upload/papers/": 2,
    "/corpora/{uploaded}/documents/": 9,
    "/corpora/{uploaded}/sciduet.zip": 11,
    "/documents/{document}/": 12,
    "/documents/{document}/file": 5,
    "/pictures/{picture}/": 5,
    "/slides/": 5,
    "/slides/new/": 5,
    "/slides/new/{paper}/": 6,
    "/slides/{deck}/": 9,
    "/slides/{deck}/deck.pptx": 5,
    "/corpora/{talks}/authoring/": 7,
    "/authoring/{task}/": 7,
    "/write/{writer_code}/": 6,
    "/write/{writer_code}/1/": 8,
    "/": 6,
    "/new-study/": 9,
    "/studies/{open}/": 15,
    "/studies/{draft}/design/": 8,
    "/studies/{draft}/design/preview/": 14,
    "/studies/{draft}/design.toml": 4,
    "/studies/{draft}/links.csv": 5,
    "/studies/{draft}/recruit/": 8,
    "/studies/{paid}/recruit/": 29,
    "/studies/{paid}/prolific/bonuses.txt": 11,
    "/studies/{open}/raters/": 9,
    "/studies/{open}/raters/{rater}/withdraw/": 11,
    "/join/{link_code}/": 6,
    "/join/{link_code}/no/": 4,
    "/rate/{rater_code}/": 3,
    "/rate/{rater_code}/source/1/": 5,
    "/rate/{viewer_code}/pages/0-0/1/1/image": 5,
    "/rate/{reader_code}/source/1/paper.pdf": 5,
    "/rate/{reader_code}/source/1/pages/1": 5,
    "/rate/{rater_code}/withdraw/": 3,
    "/studies/{open}/results/": 30,
    "/studies/{draft}/paper/": 10,
    "/studies/{draft}/paper/preregistration-{registered}.md": 5,
    "/studies/{marked}/spans/": 19,
    "/studies/{open}/export/": 11,
    "/studies/{open}/export/payment.csv": 11,
    "/analyses/": 5,
    "/analyses/{table}/": 4,
    "/analyses/{analysis}/errors/": 10,
    "/analyses/{analysis}/files/results.json": 4,
    "/power/": 2,
    "/analyses/{analysis}/power/": 5,
    "/corpora/{talks}/leaderboard/?split=train": 34,
    "/corpora/{talks}/statistics/": 10,
    "/studies/{closed}/judges/": 23,
    "/studies/{closed}/judges/export/replies.csv": 7,
    "/studies/{closed}/judges/replies/{judge}/": 8,
    "/labelling/": 8,
    "/labelling/{project}/": 8,
    "/labelling/{project}/annotators/": 10,
    "/labelling/{project}/export/labels.csv": 6,
    "/labelling/{unopened}/design/": 6,
    "/labelling/{project}/lines/?show=all": 7,
    "/filter/": 12,
    "/filter/1/": 6,
    "/filter/1/labels.csv": 4,
    "/training-sets/{training_set}/": 8,
    "/training-sets/{training_set}/slides.jsonl": 7,
}


def count_queries(world, client):
    counts = {}
    for address, methods in addresses().items():
        if "GET" in methods and not address.startswith("/api/"):
            path = world.fill(address)
            client.get(path).getvalue()  # This fills the caches of the process.
            with undone(), CaptureQueriesContext(connection) as queries:
                client.get(path).getvalue()
            counts[address] = len(queries)
    return counts


def differences(counts):
    changed = [each for each in sorted(counts | QUERIES) if counts.get(each) != QUERIES.get(each)]
    return "; ".join(f"{each} makes {counts.get(each)}, not {QUERIES.get(each)}" for each in changed)


def test_every_page_has_its_pinned_number_of_queries(db, small_filter, prolific, settings):
    world = World()
    add_to_world(world, prolific, settings)
    client = Visitor(world, "owner").client
    import_outputs(world.workspace, world.names["talks"], make_rows(1, papers=3), "outputs.csv")
    assert not (found := differences(count_queries(world, client))), found

    finish(join(Study.objects.get(name=world.names["open"])))
    finisher(prolific)
    join(Study.objects.get(name=world.names["project"]))
    import_outputs(world.workspace, world.names["talks"], make_rows(9, papers=3), "outputs.csv")
    assert not (found := differences(count_queries(world, client))), found
