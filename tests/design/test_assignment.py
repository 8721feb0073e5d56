from collections import Counter, defaultdict
from itertools import islice, pairwise
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from d2s_eval.design.assignment import plan_places
from d2s_eval.design.balancing import WilliamsOrders
from d2s_eval.design.errors import DesignError
from d2s_eval.design.presets import d2s_design, default_design
from d2s_eval.design.protocol import PRACTICE
from d2s_eval.design.sampling import Candidate, build_frame

quick = settings(max_examples=150, derandomize=True, deadline=None)


def corpus(sizes, systems, *, anchored=0, papers=True):
    """The last system is on only the first `anchored` papers, where it has three writers, or else on all."""
    candidates = []
    for paper, size in enumerate(sizes):
        writers = dict.fromkeys(systems[:-1], ("",))
        if not anchored or paper < anchored:
            writers[systems[-1]] = ("S1", "S2", "S3") if anchored else ("",)
        candidates += [
            Candidate(len(candidates) + n, f"{paper}-{n}", f"p{paper}" * papers, "test", writers)
            for n in range(size)
        ]
    return candidates


def spread(counts, among):
    return max(counts[key] for key in among) - min(counts[key] for key in among)


@st.composite
def studies(draw):
    systems = [f"s{n}" for n in range(draw(st.integers(2, 10)))]
    sizes = draw(st.lists(st.integers(1, 12), min_size=1, max_size=9))
    papers = draw(st.booleans())
    anchored = draw(st.integers(0, len(sizes))) if papers and len(systems) > 2 else 0
    per_rater = draw(st.none() | st.integers(1, 3)) if papers else None
    design = default_design(
        "corpus",
        systems,
        rounds=draw(st.integers(1, 4)) * (per_rater or draw(st.integers(1, 3))),
        papers_per_rater=per_rater,
        anchor_system=systems[-1] if anchored else "",
        ratings_per_item=draw(st.integers(1, 4)),
        seed=draw(st.integers(0, 1000)),
    )
    try:
        return design, build_frame(design, corpus(sizes, systems, anchored=anchored, papers=papers))
    except DesignError:
        assume(False)


@quick
@given(studies(), st.integers(1, 60))
def test_any_number_of_places_is_balanced(study, count):
    design, frame = study
    places = list(islice(plan_places(design, frame), count))
    items = Counter(each.item for place in places for each in place)

    for pool in frame.pools:
        ids = [frozenset(item.id for item in group) for group in pool.groups]
        visits = Counter(
            group for place in places for group in ids if any(each.item in group for each in place)
        )
        assert spread(visits, ids) <= 1
        assert all(spread(items, group) <= 1 for group in ids)

    positions = defaultdict(Counter)
    writers = defaultdict(Counter)
    for place in places:
        assert len({each.item for each in place}) == len(place) == design.rounds
        for each in place:
            order = [system for system, _ in each.outputs]
            positions[frozenset(order)].update(enumerate(order))
            writers[each.item].update(writer for _, writer in each.outputs if writer)
    for systems, counts in positions.items():
        assert (
            spread(counts, [(position, system) for position in range(len(systems)) for system in systems])
            <= 1
        )
    assert all(spread(counts, ["S1", "S2", "S3"]) <= 1 for counts in writers.values())


@quick
@given(studies())
def test_the_places_that_follow_from_ratings_an_item_give_every_item_that_many(study):
    design, frame = study
    places = islice(plan_places(design, frame), frame.places_for(design.ratings_per_item))
    ratings = Counter(each.item for place in places for each in place)
    assert min(ratings[item.id] for item in frame.candidates) >= design.ratings_per_item


def test_no_more_places_than_needed():
    design = default_design("corpus", ["a", "b"], rounds=8)
    assert (
        build_frame(design, corpus([100], ["a", "b"], papers=False)).places_for(3) == 38
    )  # 300 / 8, rounded up


@pytest.mark.parametrize("size", range(2, 11))
def test_in_a_williams_cycle_each_system_follows_each_other_equally_often(size):
    rows = size * (2 if size % 2 else 1)
    williams = WilliamsOrders(Random(size))
    orders = (williams.draw([f"s{n}" for n in range(size)]) for _ in range(rows))
    followers = Counter(pair for order in orders for pair in pairwise(order))
    assert len(followers) == size * (size - 1)
    assert set(followers.values()) == {rows // size}


def test_the_papers_protocol_gives_one_paper_with_experts_and_another_from_the_test_split():
    design = d2s_design("corpus")
    candidates = corpus([9, 11, 8, 7, 20, 8], design.systems, anchored=2)
    candidates += [Candidate(100 + n, str(n), "train", "train", candidates[-1].writers) for n in range(12)]
    papers = {item.id: item.paper for item in candidates}

    for place in islice(plan_places(design, build_frame(design, candidates)), 23):
        seen = Counter((papers[each.item], len(each.outputs)) for each in place)
        (expert, four), (other, three) = sorted(seen)
        assert (four, three, list(seen.values())) == (4, 3, [4, 4])
        assert expert in {"p0", "p1"}
        assert other in {"p2", "p4", "p5"}  # p3 has seven slides.
        experts_at = [
            [system for system, _ in each.outputs].index("human") for each in place if len(each.outputs) == 4
        ]
        assert sorted(experts_at) == [0, 1, 2, 3]


def test_practice_is_on_an_item_that_the_rater_does_not_rate_and_checks_are_in_real_rounds():
    design = default_design("corpus", ["a", "b"], rounds=4, practice=True, attention_checks=2)
    for practice, *rounds in islice(plan_places(design, build_frame(design, corpus([5], ["a", "b"]))), 20):
        assert (practice.number, practice.attention_score) == (PRACTICE, None)
        assert practice.item not in {each.item for each in rounds}
        assert sum(each.attention_score in range(1, 7) for each in rounds) == 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rounds": 7}, "cannot do 7 rounds on 6 items"),
        ({"rounds": 3, "papers_per_rater": 3}, "needs 3 papers"),
        ({"split": "val"}, "No item is left"),
    ],
)
def test_an_impossible_design_says_why(changes, cause):
    with pytest.raises(DesignError, match=cause):
        build_frame(default_design("corpus", ["a", "b"], **changes), corpus([3, 3], ["a", "b"]))
