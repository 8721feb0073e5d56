import pytest
from django.urls import reverse

from annotation import lifecycle
from d2s_eval.accounts.access import create_token
from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import from_toml, revised, to_toml
from d2s_eval.design.labelling import Labelling
from d2s_eval.design.presets import AGREEMENT, d2s_design, default_design, preset_design
from d2s_eval.design.published import PROTOCOLS
from d2s_eval.design.translating import in_its_language
from d2s_eval.languages import LANGUAGES
from tests.building import SYSTEMS, make_study
from tests.rating.test_designing import fields

DESIGNS = [
    Labelling(corpus="c"),
    d2s_design("c"),
    *(default_design("c", SYSTEMS[:n], unit) for n in (1, 2) for unit in ("text", "summary", "poster")),
    *(preset_design(name, "c", SYSTEMS, "slide") for name in PROTOCOLS),
]


def switched(design, language):
    return in_its_language(design.model_copy(update={"language": language}), design.language)


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_preset_goes_into_a_language_and_comes_back_the_same(language):
    for design in DESIGNS:
        translated = switched(design, language)
        assert all(getattr(translated, x) != getattr(design, x) for x in ("title", "consent", "instructions"))
        assert switched(translated, language).model_dump() == translated.model_dump()
        assert switched(switched(translated, "fr"), "en").model_dump() == design.model_dump()


def test_a_text_that_the_researcher_changed_is_left_whole():
    plain = default_design("c", SYSTEMS)
    own = {"consent": f"{plain.consent}\n\nApproved by our board.", "scale": (*AGREEMENT[:5], "Of course")}
    design = switched(revised(plain, own), "de")
    assert (design.consent, design.scale) == tuple(own.values())
    assert design.title == "Textfassungen bewerten"
    assert [each.name for each in design.dimensions] == [each.name for each in plain.dimensions]


def test_an_english_design_keeps_a_researchers_german_words():
    design = default_design("c", SYSTEMS, title="Textfassungen bewerten")
    assert in_its_language(design) == design


def test_a_file_names_its_language():
    design = from_toml("d.toml", b'corpus = "c"\nsystems = ["a", "b"]\nlanguage = "zh"')
    assert 'language = "zh-hans"' in to_toml(design)
    with pytest.raises(DesignError, match=r"language.*'de'"):
        revised(design, {"language": "tlh"})


def test_the_design_page_translates_on_saving_and_the_plan_records_it(workspace, researcher):
    study = make_study(workspace, open=False, comment=True)
    url = reverse("design", args=[study.name])
    page = researcher.get(url, headers={"Accept-Language": "ar"})
    assert '<html lang="en">' in page.text
    assert "Arabic (model-translated)" in page.text
    assert researcher.post(url, fields(page) | {"language": "de"}).status_code == 302
    study.refresh_from_db()
    lifecycle.open_study(study)
    stored = study.plan.settings
    assert "Die Teilnahme ist freiwillig." in stored["consent"]
    assert (stored["scale"][0], stored["comment"], stored["questions"]) == ("Stimme gar nicht zu", True, [])
    assert study.design.asked[0].summary()["labels"] == AGREEMENT


def test_the_api_takes_a_language(workspace, owner, client):
    make_study(workspace, open=False)
    design = {"corpus": "trial", "systems": SYSTEMS, "language": "es"}
    token = {"Authorization": f"Bearer {create_token(owner, 'Tests')[1]}"}
    response = client.post(
        "/api/studies/", {"name": "spanish", "design": design}, "application/json", headers=token
    )
    assert response.status_code == 201, response.text
    assert workspace.studies.get(name="spanish").design.title == "Evaluación de redacciones"
