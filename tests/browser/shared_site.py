"""One running server, for the browser tests that need no installation of their own."""

import csv
import io
import json
from urllib.request import Request, urlopen

from tests.browser.actions import press
from tests.browser.site_data import EMAIL
from tests.building import PASSWORD


class Site:
    def __init__(self, installation):
        script = "from tests.browser.site_data import build; build()"
        built = json.loads(installation.run("shell", "--no-imports", "-c", script).stdout.splitlines()[-1])
        self.url = installation.serve().url
        self.token, self.paths = built["token"], built["paths"]

    def __getitem__(self, name):
        """Return the address of one of the pages that `site_data` made."""
        return self.url + self.paths[name]

    def sign_in(self, page, url=None):
        """Open one of a researcher's pages, by way of the sign-in form."""
        page.goto(url or self.url)
        page.get_by_label("Email").fill(EMAIL)
        page.get_by_label("Password").fill(PASSWORD)
        with page.expect_navigation():
            press(page, "Sign in")
        return page

    def export(self, study, table):
        url = f"{self.url}/api/studies/{study}/export/?table={table}&format=csv"
        with urlopen(Request(url, headers={"Authorization": f"Bearer {self.token}"})) as response:
            return list(csv.DictReader(io.StringIO(response.read().decode("utf-8-sig"))))

    def last_raters_rows(self, study, table):
        rows = self.export(study, table)
        return [row for row in rows if row["rater"] == rows[-1]["rater"]]
