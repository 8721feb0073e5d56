"""Who may do what, for every address and method. A new page or endpoint needs a row in `TABLE`."""

import re
from collections import defaultdict
from copy import deepcopy
from urllib.parse import urlsplit

from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from d2s_eval.accounts.access import create_token
from d2s_eval.engine.presenting.theme import default_template
from d2s_eval.engine.systems import RETRIEVERS
from d2s_eval.identifiers.codes import new_code
from tests.api.client import LABELS, NOTES, OUTPUTS, RATINGS, as_body, as_form
from tests.api.world import MARK, World, scores_of, undone
from tests.prolific.people import add_to_world

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
OK, INVALID, SIGN_IN, DENIED, HIDDEN, NO_SUCH_METHOD, GONE = 200, 400, 401, 403, 404, 405, 410
READING_VERBS = {"SELECT", "SAVEPOINT", "RELEASE", "ROLLBACK"}

ROLES = ("owner", "member", "outsider", "rater", "anonymous")  # The outsider owns another workspace.
ANYONE = (OK, OK, OK, OK, OK)  # Where the address has a code: anyone who has that code.
RESEARCHERS = (OK, OK, OK, SIGN_IN, SIGN_IN)  # Each in their own workspace.
OWNERS = (OK, DENIED, OK, SIGN_IN, SIGN_IN)
TEAM = (OK, OK, HIDDEN, SIGN_IN, SIGN_IN)
TEAM_BY_FIELD = (OK, OK, INVALID, SIGN_IN, SIGN_IN)  # A field, not the path, names what the outsider lacks.
TEAM_OWNER = (OK, DENIED, HIDDEN, SIGN_IN, SIGN_IN)
SELF = (OK, HIDDEN, HIDDEN, SIGN_IN, SIGN_IN)

DESIGN = {"corpus": "{draft}", "systems": ["{system}", "{rival}"]}
DESIGN_FILE = ("design.toml", 'corpus = "{draft}"\nsystems = ["{system}", "{rival}"]')
READING = {
    "title": "New",
    "abstract": "",
    "split": "",
    "sections": [{"number": "", "heading": "", "sentences": ["Words."]}],
    "figures": [],
    "slides": [],
}
DRAFT = {"text": "Words", "opened_at": "{now}"}

# Who; methods and an address, with names from `World` between braces; and perhaps a body that succeeds.
TABLE = [
    # Accounts and jobs
    (ANYONE, "GET POST /sign-in/"),
    (ANYONE, "POST /sign-out/"),
    (ANYONE, "GET POST /forgotten/"),
    (ANYONE, "GET POST /enter/{access_code}/"),
    (RESEARCHERS, "GET POST /account/"),
    (RESEARCHERS, "GET POST /account/tokens/", {"name": "New"}),
    (SELF, "POST /account/tokens/{token}/revoke/"),
    (RESEARCHERS, "GET /people/"),
    (OWNERS, "POST /people/", {"role": "owner"}),
    (OWNERS, "POST /people/revoke/"),
    (TEAM_OWNER, "POST /people/{colleague}/reset/"),
    (TEAM_OWNER, "POST /people/{colleague}/remove/"),
    (ANYONE, "GET HEAD /health/"),
    (RESEARCHERS, "GET /jobs/"),
    *((TEAM, f"POST /jobs/{{job}}/{each}/") for each in ("cancel", "retry")),
    # Corpora and systems
    (RESEARCHERS, "GET POST /upload/", {"file": ("new.csv", OUTPUTS)}),
    (RESEARCHERS, "GET /corpora/"),
    (TEAM, "GET /corpora/{talks}/"),
    (TEAM, "POST /corpora/{unused}/delete/"),
    (TEAM, "GET /papers/{paper}/"),
    (TEAM, "GET /items/{item}/"),
    (
        RESEARCHERS,
        "GET POST /systems/",
        {"system": "bartsumm", "corpus": "{talks}", "retriever": RETRIEVERS[0]},
    ),
    (RESEARCHERS, "GET POST /systems/trainings/", {"model": "bartsumm", "recipe": "light", "seed": 1}),
    (TEAM, "GET /systems/trainings/{training}/"),
    (RESEARCHERS, "POST /systems/trainings/use/retriever/0/"),
    (RESEARCHERS, "GET /systems/trainings/shipped/retriever/"),
    # Papers and decks
    (RESEARCHERS, "GET POST /upload/papers/", {"file": ("new.md", NOTES), "corpus": "new"}),
    *((TEAM, f"GET /corpora/{{uploaded}}/{each}") for each in ("documents/", "sciduet.zip")),
    (TEAM, "GET POST /documents/{document}/"),
    (TEAM, "GET /documents/{document}/file"),
    (TEAM, "POST /documents/{lone_deck}/pair/", {"paper": f"{MARK}-notes"}),
    (TEAM, "POST /documents/{notes}/remove/"),
    (TEAM, "GET /pictures/{picture}/"),
    (TEAM, "GET /renderings/{rendering}/1/image/"),
    (TEAM, "GET /upload/{upload}/"),
    (TEAM, "GET POST /corpora/{uploaded}/whole-decks/", {"author": "on", "into": "new"}),
    # Making slides
    *((RESEARCHERS, f"GET /slides/{each}") for each in ("", "new/")),
    (TEAM, "GET POST /slides/new/{paper}/", {"titles": "Aim", "system": "bartsumm-untrained"}),
    (TEAM, "GET /slides/{deck}/"),
    (TEAM, "POST /slides/{deck}/change/", {"slide": "{slide}", "do": "delete"}),
    (TEAM, "GET POST /slides/{deck}/deck.pptx"),
    (TEAM, "POST /slides/{deck}/delete/"),
    # Authoring
    (TEAM, "GET POST /corpora/{talks}/authoring/", {"system": "people"}),
    (TEAM, "GET POST /authoring/{task}/", {"names": "New"}),
    (TEAM, "POST /authoring/{task}/delete/"),
    *((TEAM, f"POST /authoring/{{task}}/writers/{{writer}}/{action}/") for action in ("revoke", "renew")),
    (ANYONE, "GET /write/{writer_code}/"),
    (ANYONE, "GET POST /write/{writer_code}/1/", DRAFT | {"is_final": "on"}),
    (ANYONE, "POST /write/{writer_code}/1/draft/", DRAFT),
    # Studies
    (RESEARCHERS, "GET /"),
    (RESEARCHERS, "GET POST /new-study/", {"name": "new", "corpus": "{open}", "preset": "default"}),
    (TEAM, "GET /studies/{open}/"),
    (TEAM, "GET POST /studies/{draft}/design/"),
    (TEAM, "GET POST /studies/{draft}/design/preview/"),
    (TEAM, "GET POST /studies/{draft}/design.toml", {"config": DESIGN_FILE}),
    (TEAM, "GET /studies/{draft}/links.csv"),
    (TEAM, "GET POST /studies/{draft}/recruit/", {"people": "New"}),
    *(
        (TEAM, f"POST /studies/{{draft}}/do/{each}/")
        for each in ("preview", "generate", "pilot", "open", "delete")
    ),
    *((TEAM, f"POST /studies/{{open}}/do/{each}/") for each in ("pause", "close")),
    (TEAM, "POST /studies/{open}/do/clone/", {"name": "new"}),
    (TEAM, "POST /studies/{open}/do/add-places/", {"count": 1}),
    (TEAM, "POST /studies/{open}/links/replace/"),
    (TEAM, "POST /studies/{draft}/links/{personal}/replace/"),
    (TEAM, "GET /studies/{open}/raters/"),
    (TEAM, "POST /studies/{open}/raters/{rater}/exclude/", {"reason": "Why"}),
    *(
        (TEAM, f"POST /studies/{{open}}/raters/{{rater}}/{each}/")
        for each in ("include", "release", "revoke", "restore")
    ),
    (TEAM, "GET POST /studies/{open}/raters/{rater}/withdraw/"),
    # Prolific
    (TEAM, "GET /studies/{paid}/recruit/"),
    (TEAM, "GET /studies/{paid}/prolific/bonuses.txt"),
    (TEAM, "POST /studies/{paid}/prolific/pay/", {"raters": "r001"}),
    (TEAM, "GET POST /api/studies/{paid}/prolific/"),
    *((TEAM, f"GET /api/studies/{{paid}}/prolific/{each}/") for each in ("review", "paste")),
    *(
        (TEAM, f"POST /api/studies/{{paid}}/prolific/{each}/")
        for each in ("publish", "places", "pause", "resume", "refresh", "payouts/{payout}/give-up")
    ),
    (TEAM, "POST /api/studies/{paid}/prolific/pay/", {"raters": ["r001"]}),
    # Rating
    (ANYONE, "GET POST /join/{link_code}/", {"nonce": "1"}),
    (ANYONE, "GET POST /join/{link_code}/no/"),
    (ANYONE, "GET POST /rate/{rater_code}/", {"step": "{step}"}),
    (ANYONE, "POST /rate/{rater_code}/draft/", {"step": "{step}"}),
    *((ANYONE, f"POST /rate/{{rater_code}}/{each}/") for each in ("back", "heartbeat")),
    (ANYONE, "GET /rate/{rater_code}/source/1/"),
    (ANYONE, "GET /rate/{viewer_code}/pages/0-0/1/1/image"),
    *((ANYONE, f"GET /rate/{{reader_code}}/source/1/{each}") for each in ("paper.pdf", "pages/1")),
    (ANYONE, "GET POST /rate/{rater_code}/withdraw/"),
    # Results
    (TEAM, "GET POST /studies/{open}/results/"),
    (TEAM, "GET /studies/{marked}/spans/"),
    (TEAM, "POST /studies/{open}/simulate/"),
    (TEAM, "GET /studies/{open}/export/"),
    (TEAM, "GET /studies/{open}/export/payment.csv"),
    (TEAM, "GET POST /studies/{draft}/paper/"),
    (TEAM, "GET /studies/{draft}/paper/preregistration-{registered}.md"),
    (TEAM, "GET POST /api/studies/{draft}/preregistrations/"),
    (TEAM, "GET /api/studies/{open}/design/hash/"),
    (RESEARCHERS, "GET POST /analyses/", {"file": ("new.csv", RATINGS)}),
    (TEAM, "GET /analyses/{table}/"),
    (TEAM, "POST /analyses/{table}/retry/"),
    (TEAM, "POST /analyses/{table}/delete/"),
    (TEAM, "GET POST /analyses/{analysis}/errors/", {"output": "{output}", "tags": "new"}),
    (TEAM, "GET /analyses/{analysis}/files/results.json"),
    (RESEARCHERS, "GET /power/"),
    (TEAM, "GET /analyses/{analysis}/power/"),
    (TEAM, "GET POST /corpora/{talks}/leaderboard/?split=train"),
    (TEAM, "GET POST /corpora/{talks}/statistics/"),
    (TEAM, "GET POST /studies/{closed}/judges/", {"judge": "{judge}", "requests": 1000}),
    (TEAM, "GET /studies/{closed}/judges/replies/{judge}/"),
    (TEAM, "GET /studies/{closed}/judges/export/replies.csv"),
    # Labelling and the filter
    (RESEARCHERS, "GET POST /labelling/", {"name": "new", "corpus": "{talks}"}),
    *((TEAM, f"GET /labelling/{{project}}/{each}") for each in ("", "annotators/", "export/labels.csv")),
    (TEAM, "GET POST /labelling/{unopened}/design/"),
    (TEAM, "GET POST /labelling/{project}/lines/?show=all", {"line": "{line}", "verdict": "derivable"}),
    *(
        (TEAM, f"POST /labelling/{{unopened}}/do/{each}/")
        for each in ("evidence", "preview", "open", "delete")
    ),
    *((TEAM, f"POST /labelling/{{project}}/do/{each}/") for each in ("pause", "close")),
    (RESEARCHERS, "GET POST /filter/", {"feature_set": "paper"}),
    (TEAM, "GET /filter/1/"),
    (TEAM, "POST /filter/1/promote/"),
    (TEAM, "GET /filter/1/labels.csv"),
    (TEAM, "POST /filter/labels/{labels}/remove/"),
    (TEAM, "POST /corpora/{talks}/filter/"),
    *((TEAM, f"GET /training-sets/{{training_set}}/{each}") for each in ("", "slides.jsonl")),
    # The API: accounts and jobs
    (RESEARCHERS, "GET /api/"),
    (RESEARCHERS, "GET /api/openapi.json"),
    (RESEARCHERS, "GET /api/me/"),
    (RESEARCHERS, "GET POST /api/tokens/", {"name": "New"}),
    (SELF, "DELETE /api/tokens/{token}/"),
    (RESEARCHERS, "GET /api/people/"),
    (OWNERS, "POST DELETE /api/invitations/", {"role": "owner"}),
    (TEAM_OWNER, "POST /api/people/{colleague}/reset/"),
    (TEAM_OWNER, "DELETE /api/people/{colleague}/"),
    (RESEARCHERS, "GET /api/jobs/"),
    (TEAM, "GET /api/jobs/{job}/"),
    *((TEAM, f"POST /api/jobs/{{job}}/{each}/") for each in ("cancel", "retry")),
    (RESEARCHERS, "GET /api/queues/"),
    # The API: corpora and systems
    (RESEARCHERS, "POST /api/uploads/preview/", {"file": ("new.csv", OUTPUTS)}),
    (RESEARCHERS, "POST /api/uploads/", {"file": ("new.csv", OUTPUTS)}),
    (TEAM, "GET /api/uploads/{upload}/"),
    (TEAM, "POST /api/corpora/{uploaded}/whole-decks/", {"author": True}),
    *((TEAM, f"GET /api/renderings/{{rendering}}/pages/{each}") for each in ("", "1/")),
    (RESEARCHERS, "GET /api/corpora/"),
    (TEAM, "GET /api/corpora/{talks}/"),
    (TEAM, "GET /api/corpora/{talks}/papers/"),
    *((TEAM, f"GET /api/corpora/{{open}}/{each}/") for each in ("items", "systems", "outputs")),
    (TEAM, "POST /api/corpora/{unused}/delete/"),
    (TEAM, "GET /api/papers/{paper}/"),
    (TEAM, "GET /api/items/{item}/"),
    (TEAM_BY_FIELD, "GET /api/outputs.jsonl?system={system}"),
    (RESEARCHERS, "GET /api/systems/"),
    (RESEARCHERS, "GET /api/trainings/"),
    (RESEARCHERS, "POST /api/trainings/use/", {"model": "retriever"}),
    (TEAM_BY_FIELD, "POST /api/runs/generation/", {"system": "bartsumm", "corpus": "{talks}"}),
    (TEAM_BY_FIELD, "POST /api/runs/training/", {"system": "bertsummext", "corpus": "{talks}"}),
    # The API: papers and decks
    (RESEARCHERS, "POST /api/documents/", {"file": ("new.md", NOTES)}),
    *((TEAM, f"GET /api/corpora/{{uploaded}}/{each}") for each in ("documents/", "sciduet.zip")),
    (TEAM, "GET DELETE /api/documents/{notes}/"),
    (TEAM, "GET PUT /api/documents/{notes}/reading/", READING),
    *((TEAM, f"GET /api/documents/{{document}}/{each}") for each in ("file", "pictures/1")),
    (TEAM, "POST /api/documents/{lone_deck}/pair/", {"paper": f"{MARK}-notes"}),
    # The API: making slides
    (TEAM, "GET /api/papers/{paper}/outline/"),
    (RESEARCHERS, "GET /api/decks/"),
    (TEAM_BY_FIELD, "POST /api/decks/", {"paper": "{paper}", "system": "bartsumm-untrained"}),
    (TEAM, "GET DELETE /api/decks/{deck}/"),
    (TEAM, "GET POST /api/decks/{deck}/deck.pptx", {"file": ("look.potx", default_template())}),
    *((TEAM, f"POST /api/decks/{{deck}}/{each}/") for each in ("write", "slides", "slides/{slide}/move")),
    (
        TEAM,
        "PUT DELETE /api/decks/{deck}/slides/{slide}/",
        {"title": "New", "bullets": ["New"], "figure": ""},
    ),
    # The API: authoring
    (RESEARCHERS, "GET /api/authoring/"),
    (TEAM_BY_FIELD, "POST /api/authoring/", {"corpus": "{talks}"}),
    (TEAM, "GET DELETE /api/authoring/{task}/"),
    (TEAM, "GET POST /api/authoring/{task}/writers/", {"names": ["New"]}),
    *((TEAM, f"POST /api/authoring/{{task}}/writers/{{writer}}/{each}/") for each in ("revoke", "renew")),
    # The API: studies
    (RESEARCHERS, "GET /api/studies/"),
    (TEAM_BY_FIELD, "POST /api/studies/", {"name": "new", "design": DESIGN}),
    (TEAM, "GET DELETE /api/studies/{draft}/"),
    (TEAM, "GET PUT /api/studies/{draft}/design/", DESIGN),
    (TEAM, "GET PUT /api/studies/{draft}/design.toml", {"file": DESIGN_FILE}),
    *(
        (TEAM, f"GET /api/studies/{{open}}/{each}/")
        for each in ("check", "log", "links", "progress", "raters", "trials")
    ),
    *((TEAM, f"POST /api/studies/{{draft}}/{each}/") for each in ("preview", "generate", "pilot", "open")),
    *((TEAM, f"POST /api/studies/{{open}}/{each}/") for each in ("pause", "close")),
    *((TEAM, f"POST /api/studies/{{open}}/{each}/", {"count": 1}) for each in ("places", "bots")),
    (TEAM, "POST /api/studies/{open}/clone/", {"name": "new"}),
    (TEAM, "GET POST /api/studies/{draft}/personal-links/", {"people": ["New"]}),
    (TEAM, "GET /api/studies/{draft}/personal-links/export/"),
    (TEAM, "POST /api/studies/{open}/links/replace/"),
    (TEAM, "POST /api/studies/{draft}/personal-links/{personal}/replace/"),
    (TEAM, "GET /api/studies/{open}/raters/{rater}/"),
    (TEAM, "POST /api/studies/{open}/raters/{rater}/exclude/", {"reason": "Why"}),
    *(
        (TEAM, f"POST /api/studies/{{open}}/raters/{{rater}}/{each}/")
        for each in ("include", "release", "revoke", "restore", "withdraw")
    ),
    # The API: results
    (TEAM, "GET /api/studies/{open}/export/?table=payment"),
    (TEAM, "GET POST /api/studies/{open}/results/"),
    (TEAM, "GET /api/studies/{marked}/spans/"),
    (RESEARCHERS, "GET POST /api/analyses/", {"file": ("new.csv", RATINGS)}),
    (TEAM, "GET DELETE /api/analyses/{table}/"),
    (TEAM, "POST /api/analyses/{table}/retry/"),
    (TEAM, "GET /api/analyses/{analysis}/files/results.json"),
    (TEAM, "GET /api/analyses/{analysis}/errors/?under=11"),
    (TEAM, "PUT /api/analyses/{analysis}/errors/{output}/", {"tags": ["new"]}),
    (TEAM, "GET /api/analyses/{analysis}/tags/"),
    (RESEARCHERS, "GET /api/power/"),
    *(
        (TEAM, f"GET POST /api/corpora/{{talks}}/{each}/")
        for each in ("leaderboard", "retrieval", "statistics")
    ),
    (TEAM, "GET /api/corpora/{open}/scores/?system={system}"),
    (TEAM, "POST /api/studies/{closed}/metrics/"),
    (TEAM, "GET POST /api/studies/{closed}/judges/", {"judge": "{judge}", "requests": 1000}),
    *((TEAM, f"GET /api/studies/{{closed}}/judges/{each}/") for each in ("report", "export")),
    (TEAM, "GET POST /api/studies/{closed}/judges/tables/", {"file": ("new.csv", scores_of("new"))}),
    (TEAM, "DELETE /api/studies/{closed}/judges/tables/{scores}/"),
    # The API: labelling and the filter
    (RESEARCHERS, "GET /api/labelling/"),
    (TEAM_BY_FIELD, "POST /api/labelling/", {"name": "new", "design": {"corpus": "{talks}"}}),
    (TEAM, "GET PUT /api/labelling/{unopened}/design/", {"corpus": "{talks}", "seed": 1}),
    *((TEAM, f"POST /api/labelling/{{unopened}}/{each}/") for each in ("evidence", "preview", "open")),
    *(
        (TEAM, f"GET /api/labelling/{{project}}/{each}/")
        for each in ("progress", "annotators", "agreement", "lines", "export")
    ),
    (TEAM, "PUT /api/labelling/{project}/lines/{line}/verdict/", {"verdict": "derivable"}),
    (RESEARCHERS, "GET /api/filter/versions/"),
    (TEAM_BY_FIELD, "POST /api/filter/versions/"),
    *((TEAM, f"GET /api/filter/versions/1/{each}") for each in ("", "labels.csv")),
    (TEAM, "POST /api/filter/versions/1/promote/"),
    (RESEARCHERS, "GET POST /api/filter/labels/", {"file": ("new.csv", LABELS)}),
    (TEAM, "DELETE /api/filter/labels/{labels}/"),
    (TEAM, "POST /api/corpora/{talks}/filter/"),
    (RESEARCHERS, "GET /api/training-sets/"),
    (TEAM, "GET /api/training-sets/{training_set}/slides.jsonl"),
]


def addresses():
    """Map each address of the table to who may use each listed method, and with what body."""
    found = defaultdict(dict)
    for who, request, *body in TABLE:
        *methods, address = request.split()
        found[address] |= {method: (who, body[0] if body and method != "GET" else {}) for method in methods}
    return found


def routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            yield f"{prefix}{each.pattern}", each.callback


def resolved(address):
    return resolve(re.sub(r"{\w+}", "1", re.sub(r"{\w+_code}", new_code(), urlsplit(address).path)))


def is_api(view):
    return hasattr(view, "cls")


def test_the_table_has_every_address_and_every_method_of_the_api():
    listed = defaultdict(set)
    for address, methods in addresses().items():
        listed[resolved(address).route] |= methods.keys()
    missing = []
    for route, view in routes(get_resolver().url_patterns):
        served = set(view.cls().allowed_methods) - {"OPTIONS"} if is_api(view) else set()
        if route not in listed or served - listed[route]:
            missing.append(route)
    assert not missing, "Add rows for these to TABLE."


class Visitor:
    """A client that sends every credential of its role with every request."""

    def __init__(self, world, role):
        self.client = Client()
        if role == "rater":
            self.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {world.rater.code}"
            self.client.cookies["sessionid"] = world.rater.code
        elif role != "anonymous":
            user = getattr(world, role)
            self.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(user, 'Tests')[1]}"
            self.client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        self.cookies = self.client.cookies

    def send(self, method, path, body):
        """Return the outcome and the text of the answer."""
        self.client.cookies = deepcopy(self.cookies)
        encode = as_body if path.startswith("/api/") else as_form
        response = self.client.generic(method, path, *encode(body))
        text = response.getvalue().decode(errors="replace") + response.get("Location", "")
        if response.get("Location", "").startswith("/sign-in/?next="):
            return SIGN_IN, ""
        return OK if response.status_code < 400 else response.status_code, text


def all_rows():
    with connection.cursor() as cursor:
        rows = set()
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            rows |= {(table, repr(row)) for row in cursor.fetchall()}
    return rows


def test_each_role_can_do_what_the_table_says_and_no_more(
    db, small_filter, subtests, monkeypatch, prolific, settings
):
    monkeypatch.setattr("d2s_eval.web.guards.MISSES_A_MINUTE", 10**6)  # These visitors try many wrong codes.
    world = World()
    add_to_world(world, prolific, settings)
    visitors = {role: Visitor(world, role) for role in ROLES}
    before = all_rows()

    def check(role, method, address, body, allowed):
        path, body = world.fill(address), world.fill(body)
        verbs = set()

        def note_verb(execute, sql, *arguments):
            verbs.add(sql.split(maxsplit=1)[0])
            return execute(sql, *arguments)

        with undone():
            with connection.execute_wrapper(note_verb):
                outcome, text = visitors[role].send(method, path, body)
            after = before if verbs <= READING_VERBS else all_rows()  # Reading every row is slow.
        what = f"{method} as {role}"
        assert outcome in allowed, f"{what}: {text[:300]}"
        assert outcome == OK or after == before, f"{what} was refused, but changed something"
        if role not in ("owner", "member") and "_code}" not in address:
            for named in re.findall(rf"{MARK}-\w+", f"{path} {body}"):
                text = text.replace(named, "")  # An answer may repeat what was asked for.
            assert MARK not in re.sub(r"\w{64}", "", text), f"{what} leaked"
            assert {table for table, _ in before - after} <= {"django_session"}, f"{what} changed our rows"
            assert not [row for row in after - before if MARK in row[1]], f"{what} used our data"

    for address, methods in addresses().items():
        with subtests.test(address):
            for index, role in enumerate(ROLES):
                usual = {who[index] for who, _ in methods.values()}
                for method in METHODS:
                    if method in methods:
                        who, body = methods[method]
                        check(role, method, address, body, {who[index]})
                    else:
                        check(role, method, address, {}, usual | {NO_SUCH_METHOD})

                # Neither an account nor another kind of code stands in for the right code.
                if "_code}" in address:
                    other = "{writer_code}" if address.startswith("/rate/") else "{rater_code}"
                    for method, (_, body) in methods.items():
                        check(role, method, re.sub(r"{\w+_code}", other, address), body, {HIDDEN, GONE})
