import gettext
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command
from django.test import override_settings

from d2s_eval.languages import LANGUAGES, LOCALE_DIR, catalogue_folder, ngettext, worded_in
from d2s_eval.questions.spans import CHECK_TEXT, CHECK_WORD
from tests.installation import ROOT
from tests.services import require

TRANSLATED = LANGUAGES[1:]
DOMAINS = ("django", "djangojs")
PLACEHOLDER = re.compile(r"%\(\w+\)s|\{\w+\}|<[^>]+>")
COUNTS = {"{count}", "%(minutes)s"}


def messages(path):
    """Map each message, or each pair of a message and a plural form, to its translation."""
    with path.open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def singulars(catalogue):
    return {key[0] if isinstance(key, tuple) else key for key in catalogue}


@pytest.fixture(scope="module")
def in_source(tmp_path_factory):
    """Extract the messages of each domain from a copy of the source."""
    folder, found = tmp_path_factory.mktemp("source"), {}
    for package in ("analysis", "annotation", "d2s_eval", "generation", "templates"):
        for path in (ROOT / package).rglob("*"):
            if path.suffix in (".py", ".js", ".html") and re.search(
                r"gettext|translate|_\(\"", path.read_text()
            ):
                shutil.copy(path, folder / "-".join(path.relative_to(ROOT).parts))
    (folder / "locale").mkdir()
    with pytest.MonkeyPatch.context() as patch, override_settings(LOCALE_PATHS=[folder / "locale"]):
        patch.chdir(folder)
        for domain in DOMAINS:
            call_command("makemessages", domain=domain, locale=["de"], verbosity=0)
            written = folder / "locale" / "de" / "LC_MESSAGES" / f"{domain}.po"
            english = subprocess.run([require("msgen"), written], capture_output=True, check=True).stdout
            subprocess.run([require("msgfmt"), "-o", "found.mo", "-"], input=english, check=True)
            found[domain] = singulars(messages(Path("found.mo")))
    return found


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("language", TRANSLATED)
def test_a_catalogue_is_complete_and_current(language, domain, in_source, tmp_path):
    """If this fails, run `make messages`, and translate what is new."""
    folder = catalogue_folder(language)
    compiling = [require("msgfmt"), "--check", "-o", tmp_path / "fresh.mo", folder / f"{domain}.po"]
    subprocess.run(compiling, check=True)
    shipped = messages(folder / f"{domain}.mo")
    assert shipped == messages(tmp_path / "fresh.mo")
    assert singulars(shipped) == in_source[domain]


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("language", TRANSLATED)
def test_translations_keep_their_placeholders_and_tags(language, domain):
    for key, text in messages(catalogue_folder(language) / f"{domain}.mo").items():
        is_plural = isinstance(key, tuple)
        wanted, given = (set(PLACEHOLDER.findall(each)) for each in (key[0] if is_plural else key, text))
        # Arabic says "one round" and "two rounds" without a numeral.
        assert given in (wanted, wanted - COUNTS if is_plural and language == "ar" else wanted), text
        assert not set(PLACEHOLDER.sub("", text)) & set('"<>&%'), "Templates do not escape translations."


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_sentence_of_an_attention_check_has_four_words_to_mark(language):
    text = messages(catalogue_folder(language) / "django.mo")[CHECK_TEXT]
    assert [text.count(word) for word in CHECK_WORD.findall(text)] == [1, 1, 1, 1]
    assert not text.startswith("[")


def test_every_catalogue_is_of_a_listed_language():
    assert set(LOCALE_DIR.glob("*/LC_MESSAGES")) == set(map(catalogue_folder, TRANSLATED))


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["1 round", "2 rounds", "3 rounds", "1,200 rounds"]),
        ("de", ["1 Runde", "2 Runden", "3 Runden", "1200 Runden"]),
        ("ar", ["جولة واحدة", "جولتان", "3 جولات", "1200 جولة"]),
    ],
)
def test_plural_forms(language, expected):
    with worded_in(language):
        assert [ngettext("{count} round", "{count} rounds", n) for n in (1, 2, 3, 1200)] == expected
