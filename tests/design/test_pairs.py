"""Plans in which raters choose between two outputs."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.design.presets import preset_design
from d2s_eval.design.sampling import build_frame
from tests.design.test_assignment import corpus, spread
from tests.design.test_subsets import plan, shown

quick = settings(max_examples=40, derandomize=True, deadline=None)


@st.composite
def designs(draw):
    systems = [f"s{n:02}" for n in range(draw(st.integers(2, 9)))]
    rounds, seed = draw(st.integers(1, 12)), draw(st.integers(0, 1000))
    return preset_design("pairwise", "corpus", systems, rounds=rounds, seed=seed)


@quick
@given(designs(), st.integers(12, 30))
def test_pairs_and_their_sides_are_even_after_every_place(design, items):
    pairs, sides = list(combinations(design.systems, 2)), Counter()
    for place in plan(design, corpus([items], design.systems, papers=False), 20):
        assert len({each.item for each in place}) == len(place)
        sides.update(tuple(shown(each)) for each in place)
        assert spread({(a, b): sides[a, b] + sides[b, a] for a, b in pairs}, pairs) <= 1
        assert all(abs(sides[a, b] - sides[b, a]) <= 1 for a, b in pairs)
        assert spread(Counter(system for each in place for system in shown(each)), design.systems) <= 4


@quick
@given(designs())
def test_an_item_that_lacks_systems_shows_two_of_its_own(design):
    random, systems = Random(design.seed), design.systems
    candidates = [
        replace(item, writers=dict.fromkeys(random.sample(systems, random.randint(2, len(systems))), ("",)))
        for item in corpus([20], systems, papers=False)
    ]
    for place in plan(design, candidates, 8):
        assert all(len(set(shown(each)) & candidates[each.item].writers.keys()) == 2 for each in place)


def test_items_get_different_pairs_and_repeat_one_for_agreement():
    design, candidates = (
        preset_design("pairwise", "corpus", list("abcdef")),
        corpus([40], "abcdef", papers=False),
    )
    places = plan(design, candidates, build_frame(design, candidates).places_for(3, 2))
    met = Counter((each.item, frozenset(shown(each))) for place in places for each in place)
    assert len({item for (item, _), times in met.items() if times > 1}) == 40
    assert len(met) > 0.95 * 40 * 8  # Each item has nine rounds.


def test_every_rater_sees_the_anchor():
    design = preset_design("pairwise", "corpus", list("abcde"), anchor_system="e", rounds=2)
    for place in plan(design, corpus([6] * 8, "abcde", anchored=2), 20):
        assert any("e" in shown(each) for each in place)
