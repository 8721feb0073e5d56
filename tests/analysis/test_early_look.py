"""The results of a study that shows one output at a time, before its raters have finished."""

import pytest
from django.urls import reverse

from tests.analysis.mixed import taken
from tests.analysis.reading import results
from tests.building import work
from tests.questions.asking import question


@pytest.mark.usefixtures("no_figures")
def test_an_early_look_blames_no_column_and_its_methods_describe_the_task(workspace, researcher):
    study = taken(workspace, question("spans"), systems_per_round=1, places=6, finished=1)
    researcher.post(reverse("results", args=[study.name]))
    work()
    page = results(researcher, study)

    assert "Too few raters have finished" in page
    assert "item column" not in page
    assert "Outputs were shown one at a time." in page
