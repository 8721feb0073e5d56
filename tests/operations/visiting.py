"""Using a running server as a researcher's program, and as a rater."""

import json
import re

from tests.api.client import as_body
from tests.building import PASSWORD
from tests.services import fetch, wait_until


def first_token(installation):
    """Make a researcher, owner@example.org, and return their API token."""
    script = (
        "from d2s_eval.management.common import open_workspace; from d2s_eval.accounts import access, models\n"
        "user = models.User(email='owner@example.org', workspace=open_workspace(), role='owner')\n"
        f"user.set_password({PASSWORD!r}); user.save(); print(access.create_token(user, 'Tests')[1])"
    )
    return installation.run("shell", "--no-imports", "--command", script).stdout.strip()


class RemoteApi:
    def __init__(self, server, token):
        self.url, self.headers = f"{server.url}/api/", {"Authorization": f"Bearer {token}"}

    def get(self, path):
        return self._answer(fetch(self.url + path, **self.headers))

    def post(self, path, **fields):
        body, kind = as_body(fields)
        body = body.encode() if isinstance(body, str) else body
        return self._answer(fetch(self.url + path, body, **self.headers, **{"Content-Type": kind}))

    def result_of(self, analysis):
        return wait_until(lambda: self.get(f"analyses/{analysis['id']}/")["result"])

    def _answer(self, response):
        assert response[0] < 300, response
        return json.loads(response[1])


def rate_round(address):
    """Answer the round that a rater's page shows, and return the next page."""
    page = fetch(address)[1]
    scores = dict.fromkeys(re.findall(r'name="(model-(\d)-\d)"', page))
    answers = {name: 4 for name, _ in scores} | {"step": re.search(r'name="step" value="(.*?)"', page)[1]}
    ranking = ",".join(sorted({position for _, position in scores}))
    status, text, _ = fetch(address, answers | {"ranking": ranking, "ranked": "on"})
    assert status == 200, text
    return text
