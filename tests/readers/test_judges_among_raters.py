import pandas as pd
import pytest

from d2s_eval.python_api.tables import read_sources
from d2s_eval.readers.errors import InputError


def scores(column, who, **more):
    return pd.DataFrame({column: who, "item": ["i1", "i2"], "system": "a", "score": [2, 4], **more})


@pytest.mark.parametrize(("judge", "rater"), [("judge", "rater"), ("Judge_ID", "WorkerId")])
def test_a_table_of_judges_is_refused_beside_one_of_raters(judge, rater):
    with pytest.raises(InputError, match=f"data frame 2: its answers are by “{judge}”.*--judges"):
        read_sources([scores(rater, "ann"), scores(judge, "model")], {})


@pytest.mark.parametrize("columns", [("judge", "judge"), ("rater", "annotator")])
def test_people_may_all_be_called_judges(columns):
    tables = [scores(columns[0], "ann"), scores(columns[1], "bo", note="fine")]
    assert set(read_sources(tables, {}).frames["ratings"].rater) == {"ann", "bo"}
