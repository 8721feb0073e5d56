from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.design.labelling import OpenLine, next_batch

rows = st.lists(
    st.tuples(st.integers(0, 3), st.booleans(), st.booleans(), st.floats(0, 1)), min_size=1, max_size=80
)


@settings(derandomize=True)
@given(rows, st.integers(1, 20), st.floats(0.1, 1))
def test_a_batch_is_one_papers_and_the_model_has_no_say_in_its_random_lines(rows, size, share):
    lines = [
        OpenLine(n, paper, n, is_random, is_started, p)
        for n, (paper, is_random, is_started, p) in enumerate(rows)
    ]
    batch = next_batch(lines, size, share)
    assert len({line.paper for line in batch}) == 1
    assert len(set(batch)) == min(size, sum(line.paper == batch[0].paper for line in lines))

    fresh = [replace(line, is_started=False) for line in lines]
    other_model = [replace(line, probability=line.probability**3) for line in fresh]
    drawn, redrawn = (
        [line.id for line in next_batch(each, size, share) if line.is_random] for each in (fresh, other_model)
    )
    assert drawn == redrawn
    assert bool(drawn) == any(line.is_random for line in lines)


def test_the_rest_of_a_batch_is_where_the_model_is_least_sure():
    picked = [OpenLine(n, 1, n, False, False, p) for n, p in enumerate([0.9, 0.45, 0.1, 0.6, 0.5])]
    drawn = [OpenLine(n, 1, n, True, False, 0.99) for n in (5, 6, 7)]
    assert [line.id for line in next_batch(picked + drawn, 4, 0.25)] == [5, 4, 1, 3]
