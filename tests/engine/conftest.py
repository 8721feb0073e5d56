import pytest

from d2s_eval.readers.documents import Figure, Paper, Section


@pytest.fixture(autouse=True)
def _tiny(tiny_systems):
    pass


@pytest.fixture
def paper():
    def section(number, heading, topic, count):
        sentences = tuple(f"Remark{index} concerns {topic} {topic}{index}." for index in range(count))
        return Section(number, heading, sentences)

    return Paper(
        key="moss",
        title="Growing Moss",
        abstract="We grow moss on walls. It thrives in shade.",
        sections=(
            section("1", "Introduction", "history", 9),
            section("2", "Experiments", "design", 0),
            section("2.1", "Watering", "rain", 14),
            section("2.1.1", "Fog", "mist", 4),
            section("2.2", "Lighting", "lamps", 11),
            section("10", "Conclusion", "outlook", 3),
        ),
        figures=(Figure("Figure 1", "Figure 1: A green wall."),),
    )
