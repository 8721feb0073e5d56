from collections import Counter, defaultdict
from dataclasses import replace
from hashlib import sha256
from itertools import combinations, islice, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.design import subsets
from d2s_eval.design.assignment import Planner, plan_places
from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import from_settings
from d2s_eval.design.presets import default_design
from d2s_eval.design.sampling import build_frame
from d2s_eval.design.subsets import THOROUGH_ROUNDS
from tests.design.test_assignment import corpus, spread

quick = settings(max_examples=60, derandomize=True, deadline=None)
EIGHT = list("abcdefgh")


def plan(design, candidates, count):
    return list(islice(plan_places(design, build_frame(design, candidates)), count))


def shown(round_):
    return [system for system, _ in round_.outputs]


@st.composite
def designs(draw):
    systems = [f"s{n:02}" for n in range(draw(st.integers(3, 14)))]
    size = draw(st.integers(2, min(6, len(systems) - 1)))
    rounds, seed = draw(st.integers(1, 12)), draw(st.integers(0, 1000))
    return default_design("corpus", systems, systems_per_round=size, rounds=rounds, seed=seed)


@quick
@given(designs(), st.integers(12, 40))
def test_every_prefix_is_balanced(design, items):
    assert_balanced(design, plan(design, corpus([1] * items, design.systems), 30))


def assert_balanced(design, places):
    systems, size = design.systems, design.round_size
    overall, pairs, positions, by_item = Counter(), Counter(), Counter(), defaultdict(Counter)
    for place in places:
        for each in place:
            assert len(set(shown(each))) == len(each.outputs) == size
            overall.update(shown(each))
            pairs.update(combinations(sorted(shown(each)), 2))
            positions.update(enumerate(shown(each)))
            by_item[each.item].update(shown(each))
        assert spread(overall, systems) <= 1
        assert spread(Counter(system for each in place for system in shown(each)), systems) <= 1
        assert spread(pairs, list(combinations(systems, 2))) <= 5
        assert all(spread(positions, list(product(range(size), [system]))) <= 3 for system in systems)
        assert all(spread(by_item[each.item], systems) <= 4 for each in place)


def test_eight_systems_on_81_papers_give_each_output_about_the_ratings_asked_for():
    design = default_design("corpus", EIGHT, systems_per_round=4, ratings_per_item=3)
    candidates = corpus([1] * 81, EIGHT)
    count = build_frame(design, candidates).places_for(3, design.round_size)
    rounds = [each for place in plan(design, candidates, count) for each in place]
    ratings = Counter(Counter((each.item, system) for each in rounds for system in shown(each)).values())
    pairs = Counter(pair for each in rounds for pair in combinations(sorted(shown(each)), 2))

    assert count == 61  # 3 ratings of 8 outputs for 81 papers, at 32 a rater
    assert (set(ratings), ratings.total()) == ({2, 3, 4}, 81 * 8)
    assert ratings[3] > 0.8 * 81 * 8
    assert spread(pairs, list(combinations(EIGHT, 2))) <= 3


@quick
@given(designs(), st.integers(0, 1000))
def test_an_item_that_lacks_systems_shows_as_many_as_it_can_of_its_own(design, seed):
    random, systems = Random(seed), design.systems
    candidates = [
        replace(item, writers=dict.fromkeys(random.sample(systems, random.randint(2, len(systems))), ("",)))
        for item in corpus([1] * 20, systems)
    ]
    for place in plan(design.model_copy(update={"practice": True}), candidates, 10):
        for each in place:
            written = candidates[each.item].writers.keys()
            assert set(shown(each)) <= written
            assert len(set(shown(each))) == min(design.round_size, len(written))


def test_a_system_that_a_fifth_of_the_items_lack_catches_up_on_the_others():
    candidates = corpus([1] * 40, EIGHT)
    for item in candidates[::5]:
        del item.writers["a"]
    places = plan(default_design("corpus", EIGHT, systems_per_round=4), candidates, 30)
    assert spread(Counter(s for place in places for each in place for s in shown(each)), EIGHT) <= 1


@pytest.mark.parametrize("rounds", [2, 8])
def test_every_rater_sees_the_anchor_and_does_the_checks(rounds):
    design = default_design(
        "corpus", EIGHT, systems_per_round=2, anchor_system="h", rounds=rounds, attention_checks=2
    )
    for place in plan(design, corpus([6] * 8, EIGHT, anchored=2), 40):
        assert any("h" in shown(each) for each in place)
        assert sum(each.attention_score is not None for each in place) == 2


def test_the_order_in_which_a_database_returns_an_items_systems_does_not_change_the_plan():
    design, candidates = default_design("corpus", EIGHT, systems_per_round=3), corpus([1] * 12, EIGHT)
    reordered = [replace(item, writers=dict(reversed(item.writers.items()))) for item in candidates]
    assert plan(design, reordered, 9) == plan(design, candidates, 9)


@pytest.mark.parametrize("size", [None, 5, 6])
def test_with_room_for_all_a_seed_gives_the_places_that_stored_plans_have(size):
    design = default_design(
        "c", list("abcde"), rounds=4, practice=True, attention_checks=1, anchor_system="e", seed=7
    ).model_copy(update={"systems_per_round": size})
    places = plan(design, corpus([5, 6, 7, 4], "abcde", anchored=2), 30)
    assert sha256(repr(places).encode()).hexdigest().startswith("553a81d78bb84548")


def test_more_than_ten_systems_need_subsets():
    many = {"corpus": "corpus", "systems": [f"s{n}" for n in range(30)]}
    assert from_settings(many | {"systems_per_round": 5}).round_size == 5
    with pytest.raises(DesignError, match="systems_per_round: a round cannot show all 30 systems"):
        from_settings(many)


@pytest.mark.parametrize(("count", "size", "rounds"), [(10, 4, 20), (6, 2, 20), (9, 3, 8)])
def test_the_quicker_draws_of_a_long_plan_stay_balanced(monkeypatch, count, size, rounds):
    monkeypatch.setattr(subsets, "THOROUGH_ROUNDS", 40)
    systems = [f"s{n}" for n in range(count)]
    design = default_design("corpus", systems, systems_per_round=size, rounds=rounds)
    assert_balanced(design, plan(design, corpus([1] * 60, systems), 1_500 // rounds))


def test_a_replay_with_subsets_gives_the_places_that_stored_plans_have():
    design = default_design("c", EIGHT, systems_per_round=3, rounds=40, anchor_system="h", seed=7)
    planner = Planner(design, build_frame(design, corpus([20] * 6, EIGHT, anchored=6)), is_replay=True)
    places = [planner.place() for _ in range(THOROUGH_ROUNDS // design.rounds + 5)]
    assert sha256(repr(places).encode()).hexdigest().startswith("f2f03ffcac3549df")
