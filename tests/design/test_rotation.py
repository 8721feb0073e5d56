"""Plans that show one output a round."""

from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.design.presets import default_design
from d2s_eval.design.sampling import build_frame
from tests.design.test_assignment import corpus, spread
from tests.design.test_subsets import plan, shown

quick = settings(max_examples=40, derandomize=True, deadline=None)


@st.composite
def designs(draw):
    systems = [f"s{n:02}" for n in range(draw(st.integers(1, 14)))]
    numbers = {"rounds": (1, 12), "seed": (0, 1000), "ratings_per_item": (1, 3)}
    drawn = {name: draw(st.integers(*ends)) for name, ends in numbers.items()}
    return default_design("corpus", systems, systems_per_round=1, **drawn)


def full_plan(design, candidates):
    return plan(design, candidates, build_frame(design, candidates).places_for(design.ratings_per_item, 1))


@quick
@given(designs(), st.integers(12, 25))
def test_systems_and_outputs_are_even_after_every_place(design, items):
    systems, overall, outputs = design.systems, Counter(), Counter()
    for place in full_plan(design, corpus([items], systems, papers=False)):
        assert len({each.item for each in place}) == len(place) == design.rounds
        own = Counter(system for each in place for system in shown(each))
        overall += own
        outputs.update((each.item, *shown(each)) for each in place)
        assert own.total() == design.rounds
        assert spread(own, systems) <= 1
        assert spread(overall, systems) <= 1
        assert all(spread(outputs, list(product([each.item], systems))) <= 1 for each in place)
    assert min(outputs[each] for each in product(range(items), systems)) == design.ratings_per_item


@quick
@given(designs(), st.lists(st.integers(4, 9), min_size=3, max_size=5))
def test_every_output_gets_its_ratings_where_items_have_papers_and_lack_systems(design, sizes):
    random, systems = Random(design.seed), design.systems
    candidates = [
        replace(item, writers=dict.fromkeys(random.sample(systems, random.randint(1, len(systems))), ("",)))
        for item in corpus(sizes, systems)
    ]
    rated = Counter((each.item, *shown(each)) for place in full_plan(design, candidates) for each in place)
    assert set(rated) == {(item.id, system) for item in candidates for system in item.writers}
    assert min(rated.values()) >= design.ratings_per_item


def test_a_rater_cannot_tell_the_system_from_the_rounds_number():
    design = default_design("corpus", list("abcd"), systems_per_round=1, rounds=8)
    places = plan(design, corpus([40], "abcd", papers=False), 20)
    assert not any(list(map(shown, place[:4])) == list(map(shown, place[4:])) for place in places[:4])
    assert {shown(place[0])[0] for place in places} == set("abcd")
