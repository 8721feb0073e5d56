from d2s_eval.engine.presenting.focusing import Focus
from d2s_eval.engine.presenting.outline import topics_named
from d2s_eval.engine.presenting.slides import Bullet
from d2s_eval.readers.documents import Paper, Section

TEXTS = {
    "Introduction": ("We study how cats sleep.",),
    "Method": ("We filmed ten cats.", "We scored every minute of film.", "We weighed the cats daily."),
    "Proof": ("Let x_i = 2 y.",),
    "Related Work": ("Dogs have been filmed before.",),
    "Conclusion": ("Cats sleep most of the day.",),
}
PAPER = Paper("p", "", "Cats are lazy.", tuple(Section("", name, text, 1) for name, text in TEXTS.items()))
FILMED, SCORED, WEIGHED = (Bullet(text, text) for text in TEXTS["Method"])
LAZY, AIM, DOGS = (
    Bullet(text, text) for text in (PAPER.abstract, *TEXTS["Introduction"], *TEXTS["Related Work"])
)


def whole_paper(paper):
    return tuple(Bullet(text, text) for section in paper.sections for text in section.sentences)


def focused(title, *bullets):
    [topic] = topics_named(PAPER, [title])
    return Focus(PAPER).applied(bullets, topic, whole_paper)


def test_a_slide_that_names_a_section_loses_the_bullets_of_other_sections():
    assert focused("Method", LAZY, AIM, SCORED, DOGS) == (LAZY, AIM, SCORED)


def test_nothing_is_lost_on_a_guess_or_where_nothing_could_replace_it():
    guessed = Bullet("Filming pets", DOGS.evidence, is_closest=True)
    assert focused("Method", guessed) == (guessed,)
    assert focused("Why pets?", SCORED, DOGS) == focused("Proof", SCORED, DOGS) == (SCORED, DOGS)


def test_a_thin_slide_is_topped_up_from_its_own_section_in_the_papers_order():
    assert focused("Method", LAZY, WEIGHED, DOGS) == (LAZY, FILMED, WEIGHED)
    assert focused("Method", LAZY, FILMED, DOGS) == (LAZY, FILMED, SCORED)
