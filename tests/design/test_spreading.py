import json
from collections import Counter, defaultdict
from hashlib import sha256
from itertools import islice

import pytest

from d2s_eval.design.assignment import Planner, plan_places
from d2s_eval.design.presets import d2s_design, default_design, preset_design
from d2s_eval.design.resuming import restored, saved
from d2s_eval.design.sampling import Repeats, build_frame
from d2s_eval.design.sizing import fixed_places, stage_sizes, stopping_rule, with_repeats
from tests.design.test_assignment import corpus

SIX = list("abcdef")
KINDS = {
    "all": lambda **changes: default_design("c", SIX, **changes),
    "subsets": lambda **changes: default_design("c", SIX, systems_per_round=3, **changes),
    "one": lambda **changes: default_design("c", SIX, systems_per_round=1, **changes),
    "pairs": lambda **changes: preset_design("pairwise", "c", SIX, **changes),
}


def framed(design, sizes=(400,), **options):
    return with_repeats(design, build_frame(design, corpus(sizes, SIX, papers=len(sizes) > 1, **options)))


def ratings(places):
    return Counter((each.item, system) for place in places for each in place for system, _ in each.outputs)


@pytest.mark.parametrize("sizes", [(400,), (4,) * 100])
@pytest.mark.parametrize("kind", ["all", "one"])
def test_most_items_are_rated_once_and_a_tenth_twice(kind, sizes):
    count = 180 if kind == "one" else 30
    design = KINDS[kind](places=count)
    places = list(islice(plan_places(design, framed(design, sizes)), count))
    times = Counter(ratings(places).values())
    assert times.keys() == {1, 2}
    assert 0.08 < times[2] / times.total() <= 0.1
    assert all(len({each.item for each in place}) == design.rounds for place in places)


def test_a_repeated_item_shows_mostly_the_same_subset_again():
    design = KINDS["subsets"](places=40)
    subsets = defaultdict(list)
    for place in islice(plan_places(design, framed(design)), 40):
        for each in place:
            subsets[each.item].append(set(each.outputs))
    shared = [len(each[0] & each[1]) for each in subsets.values() if len(each) == 2]
    assert len(shared) > 20
    assert sum(shared) / len(shared) > 2  # By chance it would be 1.5.


def test_the_others_catch_up_with_the_repeated_items():
    design = KINDS["all"](places=2)
    assert set(ratings(islice(plan_places(design, framed(design, (40,))), 15)).values()) == {3}


@pytest.mark.parametrize(("items", "places"), [(16, 6), (100, 20), (800, 110)])
def test_only_a_corpus_with_items_to_spare_gets_fewer_than_three_ratings(items, places):
    design = KINDS["all"]()
    assert fixed_places(design, framed(design, (items,))) == places
    assert fixed_places(KINDS["all"](ratings_per_item=3), framed(design, (items,))) >= items * 3 / 8


def test_the_papers_preset_keeps_its_design():
    design = d2s_design("c")
    frame = build_frame(design, corpus([9] * 90, design.systems, anchored=4))
    assert with_repeats(design, frame) == frame


@pytest.mark.parametrize(
    ("kind", "digest"),
    [
        ("all", "32ec299a70a5"),
        ("subsets", "f447f87d15b2"),
        ("one", "eac6593dcd08"),
        ("pairs", "647665f5a835"),
    ],
)
def test_a_stored_plan_continues_as_earlier_releases_drew_it(kind, digest):
    design = KINDS[kind](ratings_per_item=3, rounds=4, practice=True, attention_checks=1)
    frame = build_frame(design, corpus([5, 6, 4, 7], SIX, anchored=2))
    assert sha256(repr(list(islice(plan_places(design, frame), 30))).encode()).hexdigest()[:12] == digest


@pytest.mark.parametrize("ratings_per_item", [None, 3])
@pytest.mark.parametrize("sizes", [(60,), (6,) * 10])
@pytest.mark.parametrize("kind", KINDS)
def test_a_planner_that_is_saved_after_every_place_plans_the_same(kind, sizes, ratings_per_item):
    design = KINDS[kind](
        places=3, rounds=4, practice=True, attention_checks=1, ratings_per_item=ratings_per_item
    )
    frame = framed(design, sizes, anchored=len(sizes) // 2)
    assert (frame.repeats is None) == bool(ratings_per_item)
    planner = Planner(design, frame)
    for expected in islice(plan_places(design, frame), 20):
        planner = restored(Planner(design, frame), json.loads(json.dumps(saved(planner))))
        assert planner.place() == expected


@pytest.mark.parametrize("kind", KINDS)
def test_stages_share_no_item_and_leave_retired_systems_out(kind):
    design = KINDS[kind](difference=0.3, budget=60)
    frame = framed(design)
    assert frame.repeats == Repeats(0.1, 2)
    planner = Planner(design, frame)
    first = ratings(planner.stage(12))
    planner.keep_only("abcd")
    second = ratings(planner.stage(12))
    assert not {item for item, _ in first} & {item for item, _ in second}
    counts = Counter(system for _, system in second.elements())
    assert counts.keys() == set("abcd")
    assert max(counts.values()) - min(counts.values()) <= 2


@pytest.mark.parametrize("kind", ["all", "one"])
def test_stages_fill_the_budget_and_make_a_valid_rule(kind):
    frame = framed(KINDS[kind]())
    block = 6 if kind == "one" else 1
    for budget in (12, 13, 29, 50, 333, 5000):
        for stages in (2, 5, 20):
            design = KINDS[kind](difference=0.3, budget=budget, stages=stages)
            for needed in (None, 3, 40, 9000):
                sizes = stage_sizes(design, frame, needed)
                assert sum(sizes) == budget - budget % block
                assert min(sizes) >= 5
                assert not any(size % block for size in sizes)
                assert 2 <= len(stopping_rule(design, sizes).looks) <= stages


def test_a_generous_budget_does_not_make_the_first_stage_large():
    design = KINDS["all"](difference=0.3, budget=500, stages=5)
    assert stage_sizes(design, framed(design), 50)[0] == 10
