import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.ratings import EXPECTED_COLUMNS, read_ratings
from d2s_eval.readers.tables import parse_table

HEADER = "rater,item,system,dimension,score\n"
TIDY = [
    ("r1", "i1", "a", "fluency", 1),
    ("r1", "i1", "a", "clarity", 2),
    ("r1", "i1", "b", "fluency", 3),
    ("r1", "i1", "b", "clarity", 4),
]


def read(text, **options):
    return read_ratings(parse_table("ratings.csv", text.encode(), expected=EXPECTED_COLUMNS), **options)


def frame(text, **options):
    (only,) = read(text, **options).frames.values()
    return only


def rows(text, **options):
    return sorted(frame(text, **options).itertuples(index=False, name=None))


def with_scores(*scores):
    return HEADER + "".join(f'r1,i{n},a,q,"{score}"\n' for n, score in enumerate(scores))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (HEADER + "r1,i1,a,fluency,1\nr1,i1,a,clarity,2\nr1,i1,b,fluency,3\nr1,i1,b,clarity,4", {}),
        (
            "Pilot\n\nParticipant;ITEM;Model;Criterion;Rating;Seconds\n"
            "r1;i1;a;fluency;1,0;9\nr1 ;i1;A;clarity;2;9\nR1;i1;b;Fluency; 3;9\nr1;i1;b;clarity;4;9",
            {},
        ),
        ("rater,item,dimension,a,b,notes\nr1,i1,fluency,1,3,odd\nr1,i1,clarity,2,4,", {}),
        ("rater,item,system,fluency,clarity,response time (s)\nr1,i1,a,1,2,40\nr1,i1,b,3,4,17", {}),
        ("rater,item,a_fluency,a_clarity,Fluency (b),Clarity (b)\nr1,i1,1,2,3,4", {}),
        (
            "who,item,system,fluency,clarity,words\nr1,i1,a,1,2,40\nr1,i1,b,3,4,70",
            {"columns": {"rater": "WHO", "score": "fluency,clarity"}},
        ),
        ("rater,item,dimension,a,b,c\nr1,i1,fluency,1,3,5\nr1,i1,clarity,2,4,5", {"systems": ["a", "b"]}),
    ],
)
def test_every_layout_gives_the_same_ratings(text, options):
    assert rows(text, **options) == sorted(TIDY)


def test_a_column_a_system_with_gaps_and_no_dimension():
    assert rows("rater,item,bart,human\nr1,i1,3,\nr1,i2,4,5") == [
        ("r1", "i1", "bart", "score", 3),
        ("r1", "i2", "bart", "score", 4),
        ("r1", "i2", "human", "score", 5),
    ]


def test_our_own_export():
    text = (
        "rater,paper,item,system,dimension,score,position,excluded\n"
        "r1,p1,s1,'=best,q,'-1,2,false\nr2,,s1,'tis,q,3,,TRUE\nr1,p2,s1,'=best,q,2,1,false"
    )
    found = frame(text)
    assert found.loc[2].tolist() == ["r1", "p1", "s1", "=best", "q", -1, 2, False]
    assert found.loc[3, ["paper", "system", "excluded"]].tolist() == ["", "'tis", True]


@pytest.mark.parametrize(
    ("cells", "scores", "points"),
    [
        (["3,5", "4,125", " ２ ", "1e1"], [3.5, 4.125, 2, 10], None),
        (["5 - Agree", "Disagree (2)", "1 (very poor)"], [5, 2, 1], None),
        (["Disagree", "somewhat disagree", "SOMEWHAT AGREE", "Agree", "Strongly agree"], [2, 3, 4, 5, 6], 6),
        (["Strongly disagree", "Disagree", "Neutral", "Agree"], [1, 2, 3, 4], 5),
        (["disagree", "slightly disagree", "neutral", "slightly agree", "agree"], [2, 3, 4, 5, 6], 7),
    ],
)
def test_ways_to_write_scores(cells, scores, points):
    found = read(with_scores(*cells))
    assert found.frames["ratings"].score.tolist() == scores
    assert (found.scale and len(found.scale)) == points


def test_a_given_scale_wins_over_the_spellings_of_missing():
    found = read(with_scores("None", "all", "2", "NA"), scale=["none", "some", "all"])
    assert found.frames["ratings"].score.fillna(0).tolist() == [1, 3, 2, 0]


def test_labels():
    found = read("Annotator,item,label\nr1,i1,yes\nr2,i1,Yes\nr3,i1,\nr1,i2,None")
    assert found.frames["labels"].to_dict("list") == {
        "annotator": ["r1", "r2", "r1"],
        "item": ["i1", "i1", "i2"],
        "label": ["yes", "yes", "None"],
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (HEADER, {}, "no rows"),
        (with_scores("", "NA"), {}, "has no scores"),
        (with_scores(1, "4/6"), {}, "ratings.csv, row 3: the score '4/6' in column 'score' is not a number"),
        (with_scores(1, "inf"), {}, "row 3: the score 'inf'"),
        (with_scores(1, "3-4"), {}, "row 3: the score '3-4'"),
        (with_scores("1,000"), {}, "decimal comma or a thousands separator"),
        (with_scores("Agree", "Strongly agree"), {}, "no single known scale"),
        (with_scores(1, 3), {"scale": ["bad", "good"]}, "row 3: the score '3' .* is not on the scale"),
        (with_scores(1), {"scale": ["bad", "Bad"]}, "different words"),
        (HEADER + "r1,i1,a,q,1\n,i2,a,q,1", {}, "row 3: the rater .* is empty"),
        (
            "rater,item,system,kind,score\nr1,i1,a,x,1\nr1,i1,a,y,1",
            {},
            "differ in 'kind'.*dimension=kind",
        ),
        ("who,item,system,score\nr1,i1,a,1", {}, "“columns”, as rater=NAME"),
        ("rater,item,engine,score\nr1,i1,a,1", {}, "system=NAME"),
        ("rater,item,fluency,coherence\nr1,i1,1,2", {}, "systems or dimensions"),
        ("rater,item,a_q1,a_q2,b_q1,b_q2\nr1,i1,1,2,3,4", {}, "systems or dimensions"),
        ("rater,item,a,b,words\nr1,i1,1,2,120", {}, "'words' may or may not hold scores"),
        ("rater,item,a,b,bert_sum\nr1,i1,1,2,3", {}, "'bert_sum' may or may not hold scores"),
        ("rater,item,a,b\nr1,i1,1,2\nr1,i2,1,x", {}, "row 3: the score 'x' in column 'b'"),
        (with_scores(1), {"columns": {"rater": "nobody"}}, "has no column 'nobody'"),
        (with_scores(1), {"columns": {"grade": "score"}}, "'grade' is not a role"),
        (
            "rater,item,system,score,excluded\nr1,i1,a,1,perhaps",
            {},
            "row 2: 'excluded' must be true or false",
        ),
        ("rater,item,system,score,position\nr1,i1,a,1,left", {}, "row 2: the position 'left'"),
        ("annotator,item,label\nr1,i1,yes\nr1,i1,no", {}, "row 3: repeats row 2"),
        ("annotator,item,label\nr1,i1,\nr2,i1,NA", {}, "has no labels"),
        ("annotator,item,label\nr1,1,1\nr2,1,0\nTotal,2,1", {}, "row 4: the rater 'Total' seems to sum up"),
        ("rater,item,a,b\nr1,i1,1,2\nr1,i2,2,2\nr1,Mean,1.5,2", {}, "row 4: the item 'Mean' seems to sum up"),
        (with_scores(1, 5, 6), {"scale": ["1", "5"]}, "row 4: the score 6 is not on the scale 1 to 5"),
        (
            "rater item system score\nr1\ti1\ta\t2\nr1\ti1\tb\t3",
            {},
            "row 1: the header has another separator",
        ),
        ("rater,item,system,score,ok,no\nr1,i1,a,1", {}, "row 2: .* give every row all its cells"),
    ],
)
def test_bad_files_are_refused_with_the_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


LIKERT = [1, 2, 3, 4, 5, 3, 4, 2] * 4
SLIDER = [0, 12, 35, 48, 55, 61, 77, 88, 93, 100] * 3


@pytest.mark.parametrize(
    ("scores", "code"),
    [
        *((LIKERT, code) for code in (99, -99, 55, 34, 999, 9, -1)),
        (SLIDER, 999),
        (SLIDER, -99),
        ([2, 4, 5], 99),
    ],
)
def test_a_score_far_off_the_scale_is_refused_with_its_rows_until_it_is_declared(scores, code):
    text = with_scores(code, *scores, code)
    with pytest.raises(InputError, match=f"rows 2 and {len(scores) + 3}: the score {code} is far from"):
        read(text)
    found = read(text, missing=[f"{code}.0"])
    assert found.frames["ratings"].score.dropna().tolist() == scores
    assert f"Left out for having no score: 2 cells (2 “{code}”)." in found.reading.sentences


@pytest.mark.parametrize(
    "scores",
    [
        [*SLIDER, 99],
        [*LIKERT, 7],
        [*range(1, 10)] * 4,
        [-3, -2, -1, 0, 1, 2, 3] * 4,
        [0, 0, 0, 0, 0, 1, 1, 5, 0.1, 2] * 4 + [25],
    ],
    ids=["slider", "rare top", "nine points", "around zero", "penalties"],
)
def test_real_scales_hold_nothing_far_off(scores):
    assert frame(with_scores(*scores)).score.tolist() == scores


@pytest.mark.parametrize(
    ("scale", "scores", "labels"),
    [("0,1,2,3", [0, 1, 3], ("0", "1", "2", "3")), ("0,3", [0, 1, 3], None), ("3,2,1,0", [4, 3, 1], None)],
)
def test_a_scale_of_numbers_keeps_them_unless_it_falls(scale, scores, labels):
    found = read(with_scores(0, 1, 3), scale=scale.split(","))
    assert (found.frames["ratings"].score.tolist(), found.scale) == (scores, labels)


def test_a_declared_scale_admits_a_far_score():
    assert frame(with_scores(*LIKERT, 55), scale=["0", "100"]).score.max() == 55


def wide(extra, cell):
    return f"rater,item,a,b,{extra}\n" + "".join(
        f"r{n % 2},i{n},{n % 5 + 1},{n % 3 + 2},{cell(n)}\n" for n in range(12)
    )


@pytest.mark.parametrize(
    ("name", "cell"),
    [("done", lambda n: 1), ("confidence", lambda n: n % 4 + 1), ("xq", lambda n: n % 3 % 2)],
)
def test_a_column_that_may_not_be_a_system_is_asked_about_and_the_answer_wins(name, cell):
    with pytest.raises(InputError, match=f"{name!r} may or may not hold scores.*score=a,b$"):
        read(wide(name, cell))
    assert set(frame(wide(name, cell), columns={"score": "a,b"}).system) == {"a", "b"}
    assert set(frame(wide(name, cell), systems=["a", name]).system) == {"a", name}


def test_a_system_that_was_mostly_skipped_does_not_vanish():
    text = wide("c", lambda n: "skip" if n < 10 else n - 7)
    with pytest.raises(InputError, match="row 2: the score 'skip' in column 'c'"):
        read(text)
    assert frame(text, missing=["Skip"]).system.value_counts().to_dict() == {"a": 12, "b": 12, "c": 2}


def test_a_chosen_column_is_not_guessed_for_another_role():
    text = "rater,slide,model,condition,rating\nr1,s1,m1,a,3\nr1,s1,m2,a,4"
    assert rows(text, columns={"item": "model", "paper": "slide"}) == [
        ("r1", "s1", "m1", "a", "score", 3),
        ("r1", "s1", "m2", "a", "score", 4),
    ]


def test_a_whole_number_is_one_label_however_it_was_saved():
    assert frame("annotator,item,label\na,1,1\nb,1.0,1.0\na,2,1.5").label.tolist() == ["1", "1", "1.5"]


def test_items_that_are_numbered_in_each_paper_stay_apart():
    assert frame("annotator,paper,item,label\na,p,1,y\na,q,1,n").item.tolist() == ["p/1", "q/1"]


def test_a_number_that_describes_the_rater_is_not_taken_for_a_system():
    text = "rater,item,a,b,experience\n" + "".join(
        f"r{n % 2},i{n},{n % 5},{n % 3},{n % 2}\n" for n in range(20)
    )
    with pytest.raises(InputError, match="'experience' may or may not hold scores"):
        read(text)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1, 6), min_size=8, max_size=8), st.sampled_from(["system", "dimension"]))
def test_wide_equals_long(scores, across):
    names = {"rater": ["r1", "r2"], "item": ["i1"], "system": ["a", "b"], "dimension": ["x", "y"]}
    long = pd.Series(scores, pd.MultiIndex.from_product(names.values(), names=list(names)), name="score")
    assert rows(long.unstack(across).to_csv()) == rows(long.to_csv())


def test_the_reference_files_read_as_pandas_reads_them(shared):
    for path in (shared / "statistics").glob("*.csv"):
        assert rows(path.read_text()) == sorted(
            pd.read_csv(path, dtype={"item": str}).itertuples(False, None)
        )
