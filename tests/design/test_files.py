import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.design.files import from_toml, revised, to_toml
from d2s_eval.design.presets import d2s_design
from d2s_eval.readers.errors import InputError

texts = st.text(
    st.characters(codec="utf-8", exclude_characters="\x00") | st.sampled_from("\"'\\\n\r"), max_size=30
)


@settings(max_examples=200, derandomize=True)
@given(texts)
def test_a_design_survives_toml(text):
    question = {"text": f"Q{text}", "options": [f"a{text}", "b"], "accepted": ["b"]}
    design = revised(
        d2s_design("c"), {"consent": f"I\n{text}", "instructions": text, "screening": [question]}
    )
    assert from_toml("design.toml", to_toml(design).encode()) == design


def test_a_file_needs_only_the_corpus_and_the_systems():
    design = from_toml("d.toml", b'\xef\xbb\xbfcorpus = "news"\r\nsystems = ["a", "b"]\r\npapers = [960]')
    assert (design.rounds, design.ratings_per_item, design.papers, len(design.scale)) == (
        8,
        None,
        ("960",),
        6,
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("round = 3", "round: there is no such setting"),
        ("rounds = 0", "rounds: Input should be greater than or equal to 1"),
        ("rounds = true", "rounds: cannot be true or false"),
        ("rounds = 7\npapers_per_rater = 2", "7 rounds cannot be shared equally among 2 papers"),
        ('scale = ["Bad", "Bad"]', "scale: “Bad” appears twice"),
        ('scale = ["Bad"]', "scale: give at least 2$"),
        ('[[dimensions]]\nname = "x"', "d.toml: dimensions 1 statement: Field required$"),
        (
            '[[screening]]\ntext = "?"\noptions = ["y", "n"]\naccepted = ["yes"]',
            "“yes” is not one of the options",
        ),
        ("rounds = ", r"not valid TOML.*line 3"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(InputError, match=message):
        from_toml("d.toml", f'corpus = "c"\nsystems = ["a", "b"]\n{line}\n'.encode())
