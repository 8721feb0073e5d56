import io
import resource
import subprocess
import time
import zipfile

import pytest
from django.test import Client
from django.urls import reverse

from annotation import lifecycle, moderation
from d2s_eval.accounts import access
from d2s_eval.identifiers.codes import new_code
from d2s_eval.web import guards
from tests.building import finish, join, link_of, make_study
from tests.installation import COMMAND


def test_guessing_is_slowed_and_the_classroom_behind_that_address_carries_on(workspace, client, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    study = make_study(workspace)
    at_work = join(study).get_absolute_url()
    client.get(at_work)

    statuses = [client.get(f"/rate/{new_code()}/").status_code for _ in range(70)]
    assert statuses == [404] * 60 + [429] * 10
    assert client.get("/api/me/", headers={"Authorization": f"Bearer {new_code()}"}).status_code == 429
    assert waits == [guards.SECONDS_A_TRY] * 10

    assert (client.get(at_work).status_code, len(waits)) == (200, 10)
    assert "Round 1" in client.post(link_of(study), {"nonce": "newcomer"}, follow=True).text
    assert client.get(f"/rate/{new_code()}/", REMOTE_ADDR="127.0.0.2").status_code == 404
    monkeypatch.setattr(time, "monotonic", lambda: 61)
    assert client.get(f"/rate/{new_code()}/").status_code == 404


def test_every_kind_of_link_can_be_revoked(workspace, owner, client):
    shared, personal = (
        make_study(workspace, "shared"),
        make_study(workspace, "personal", recruitment="personal"),
    )
    (link,) = lifecycle.make_personal_links(personal, ["Someone"])
    leaked, honest = join(shared), join(shared)
    holder = client.post(link.get_absolute_url(), {"nonce": "n"})["Location"]
    old = [
        link_of(shared),
        link.get_absolute_url(),
        holder,
        access.invite(workspace, "member"),
    ]

    lifecycle.replace_links(shared)
    lifecycle.replace_links(personal, link)
    moderation.revoke(leaked)
    access.revoke_links(by=owner)
    assert [client.get(url).status_code for url in old] == [404, 404, 404, 410]
    assert "can no longer use this link" in client.get(leaked.get_absolute_url()).text

    assert finish(honest).status == "complete"
    assert join(shared).place == leaked.place
    link.refresh_from_db()
    assert "Round 1" in client.get(link.get_absolute_url(), follow=True).text
    assert personal.raters.count() == 1


def test_a_raters_page_cannot_leak_its_address(workspace, client):
    response = client.get(join(make_study(workspace)).get_absolute_url())
    assert response["Referrer-Policy"] == "same-origin"
    assert "no-store" in response["Cache-Control"]
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]


def test_too_large_a_request_is_refused_before_it_is_read(workspace, researcher):
    class Unreadable:
        def read(self, *_):
            pytest.fail("The body was read.")

        readline = read

    def send(client, path, size):
        environment = {"CONTENT_LENGTH": str(size), "CONTENT_TYPE": "multipart/form-data; boundary=x"}
        return client.request(
            REQUEST_METHOD="POST", PATH_INFO=path, **environment, **{"wsgi.input": Unreadable()}
        )

    rater = join(make_study(workspace))
    assert "the limit is 200 MB" in send(researcher, reverse("upload"), 300_000_000).text
    assert send(researcher, "/api/uploads/", 300_000_000).json()["detail"].endswith("200 MB.")
    assert send(Client(), "/api/uploads/", 100_000_000).status_code == 401
    for path in (reverse("upload"), rater.get_absolute_url()):
        assert send(Client(), path, 3_000_000).status_code == 413


def zip_bomb():
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(300):
            sheet.write(b" " * 1_000_000)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("bomb.xlsx", zip_bomb, "unpack"),
        ("long.csv", lambda: b"item,system,text\n" + b"1,a,b\n" * 2_100_000, "2,000,000 rows"),
        ("wide.csv", lambda: b"item,system,text" + b",x" * 100_000 + b"\n1,a,b\n", "1,000 columns"),
        ("deep.jsonl", lambda: b'{"item": ' + b"[" * 1_000_000, "deep.jsonl, row 1"),
        ("huge.csv", None, "200 MB"),
    ],
)
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(installation, name, make, cause):
    with (installation.folder / name).open("wb") as file:
        file.write(make()) if make else file.truncate(5_000_000_000)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000,) * 2)

    result = subprocess.run(
        [*COMMAND, "outputs", "import", installation.folder / name],
        env=installation.environment | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert result.stderr.startswith("Error: ")
    assert cause in result.stderr
