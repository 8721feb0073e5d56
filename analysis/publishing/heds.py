"""The Human Evaluation Datasheet, with the numbering of Shimorina and Belz (2022), and questions in our own words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from django.template.loader import render_to_string

from analysis.models import Analysis
from analysis.publishing import protocol
from analysis.publishing.instruments import instrument_of
from analysis.publishing.procedure import Procedure
from annotation.rating.models import Slot
from d2s_eval.design.protocol import PICTURED
from d2s_eval.questions import RoundQuestion, shorthand
from d2s_eval.stats.report.checks import alpha_phrase
from d2s_eval.stats.report.methods import analysis_paragraphs, paragraph, summaries
from d2s_eval.stats.report.wording import Names, listing

NOT_APPLICABLE = "N/A"
TASKS = {
    "summary": "Summarisation: a summary of a whole research paper.",
    "slide": "Summarisation: the text of one slide, from a paper and the slide's title.",
}


@dataclass(frozen=True)
class Entry:
    """One question of the sheet. `missing` says what the authors have to add, since the platform cannot know it."""

    number: str
    question: str
    answer: str = ""
    missing: str = ""


def write_heds(analysis: Analysis) -> str:
    told = Procedure(analysis)
    sections = {
        "1. Paper and resources": list(_paper()),
        "2. Systems": list(_systems(told)),
        "3.1 The sample of outputs": list(_sample(told)),
        "3.2 Evaluators": list(_evaluators(told)),
        "3.3 Experimental design": list(_design(told)),
        **{f"4. Quality criterion: {each.name}": list(_criterion(told, each)) for each in told.design.asked},
        "5. Ethics": list(_ethics(told)),
    }
    entries = [entry for section in sections.values() for entry in section]
    context = {
        "analysis": analysis,
        "sections": sections.items(),
        "total": len(entries),
        "unfinished": sum(bool(entry.missing) for entry in entries),
    }
    return render_to_string("publishing/heds.md", context)


def _paper() -> Iterator[Entry]:
    yield Entry("1.1", "Which paper reports the experiment?", missing="a link to the paper")
    bundle = "The study's reproducibility bundle has its design, the answers and a script for the analysis."
    yield Entry("1.2", "Where are its resources?", bundle, "where you publish the bundle and the outputs")
    yield Entry(
        "1.3", "Who filled this in, and who is the contact?", missing="names, affiliations and addresses"
    )


def _systems(told: Procedure) -> Iterator[Entry]:
    design = told.design
    task = TASKS.get(design.unit, "")
    is_ours = task and all(each.kind != "upload" for each in told.plan.versions.all())
    if is_ours:
        yield Entry("2.1", "What do the systems take in?", "Text: a document.")
    else:
        yield Entry(
            "2.1", "What do the systems take in?", missing="the type of input, since outputs were uploaded"
        )
    if design.unit in PICTURED:
        yield Entry("2.2", "What do they put out?", f"Visual: {protocol.plural(design)}.")
    else:
        yield Entry(
            "2.2",
            "What do they put out?",
            "Text.",
            "whether it is a sentence, several, a document or a dialogue",
        )
    yield Entry("2.3", "What is their task?", task if is_ours else "", "" if is_ours else "the task")
    yield Entry("2.4", "In which languages is the input?", missing="the languages")
    yield Entry("2.5", "In which languages is the output?", missing="the languages")


def _sample(told: Procedure) -> Iterator[Entry]:
    shown = Slot.objects.filter(round__submissions__in=told.analysis.counted_submissions).order_by()
    counts = Counter(
        name for name, _ in shown.values_list("output__version__system__name", "output").distinct()
    )
    sizes = listing(f"{counts[name]:,} of {name}" for name in told.design.systems)
    yield Entry("3.1.1", "How many outputs of each system were judged?", f"{sizes}.")
    sampling = paragraph(["By an automatic random process."], protocol.sampling(told.design))
    yield Entry("3.1.2", "How were they chosen?", sampling, "how the corpus's own items were chosen")
    power = "a calculation of power, such as that of `d2s-eval power`"
    yield Entry("3.1.3", "What power does the sample give?", paragraph(told.stages()), power)


def _evaluators(told: Procedure) -> Iterator[Entry]:
    design = told.design
    yield Entry("3.2.1", "How many evaluators were there?", f"{len(told.analysed):,} in the analysis.")
    kinds = "whether they were experts, were known to you, or included any author"
    if design.pay and told.is_real:
        yield Entry("3.2.2", "What kind of people were they?", paragraph(["Paid."], told.pay()), kinds)
    else:
        yield Entry("3.2.2", "What kind of people were they?", missing=f"whether they were paid, and {kinds}")
    channel = (
        "any filters set on Prolific" if design.recruitment == "prolific" else "who was sent a link, and how"
    )
    yield Entry("3.2.3", "How were they recruited?", paragraph(told.recruitment()), channel)
    training = paragraph(protocol.training(design)) or "None on the platform."
    if design.instructions:
        training += " The instructions were:\n\n" + "\n".join(
            f"> {line}" for line in design.instructions.splitlines()
        )
    yield Entry("3.2.4", "What training or practice did they get?", training)
    traits = (
        paragraph(protocol.screening(design), told.background())
        or "The study recorded nothing that it can count."
    )
    yield Entry("3.2.5", "What else is known about them?", traits)


def _design(told: Procedure) -> Iterator[Entry]:
    design = told.design
    if registration := paragraph(told.registration()):
        yield Entry(
            "3.3.1", "Was the design pre-registered?", registration, "whether and where it was deposited"
        )
    else:
        none = "No pre-registration was exported from the platform."
        yield Entry("3.3.1", "Was the design pre-registered?", none, "any that was made elsewhere")
    yield Entry("3.3.2", "How were answers collected?", "Online, in the web pages of d2s-eval.")
    flags = ["Speeding, straight-lining and rankings that contradict ratings were flagged automatically."]
    quality = paragraph(protocol.checks(design), flags, told.exclusions())
    yield Entry("3.3.3", "How was quality assured?", quality, "any checks that you made by hand")
    yield Entry(
        "3.3.4", "What did evaluators see?", paragraph(protocol.rounds(design)), "a screenshot of a round"
    )
    pace = "No assessment had a time limit, and work was saved, so that evaluators could stop and come back."
    if design.recruitment != "personal":
        pace += f" After {design.place_minutes:,} minutes of silence, their place could go to someone else."
    limit = "Prolific's own time limit" if design.recruitment == "prolific" else ""
    yield Entry("3.3.5", "How free were they in their timing?", pace, limit)
    contact = "They were given a contact." if design.contact else "The pages gave no contact."
    comments = "had a" if any(each.type == "text" for each in design.asked) else "had no"
    yield Entry(
        "3.3.6",
        "Could they ask questions, or give feedback?",
        f"{contact} The rounds {comments} box for free text.",
    )
    where = "whether that was at a place of their own choosing, or in a laboratory"
    yield Entry("3.3.7", "In what setting did they work?", "In a web browser.", where)
    yield Entry(
        "3.3.8",
        "If the setting was not their own choice, what was it like?",
        missing="the conditions, or N/A",
    )


def _criterion(told: Procedure, question: RoundQuestion) -> Iterator[Entry]:
    design = told.design
    asks = instrument_of(question, protocol.noun(design), design.round_size)
    yield Entry("4.1.1", "What type of quality is it?", missing="correctness, goodness or a feature")
    yield Entry("4.1.2", "Which aspect of an output is it about?", missing="form, content or both")
    frame = "The question was asked only where there was a reference." if question.needs_reference else ""
    yield Entry(
        "4.1.3", "What is an output judged against?", frame, "nothing else, the input, or something external"
    )
    is_test = question.asks_item_questions
    yield Entry(
        "4.2.1", "Is the judgement objective or subjective?", "Objective." if is_test else "Subjective."
    )
    mode = (
        "Absolute: one output was shown."
        if design.round_size == 1
        else "Relative: several outputs were shown."
    )
    yield Entry("4.2.2", "Is it absolute or relative?", mode)
    yield Entry("4.2.3", "Is it intrinsic or extrinsic?", "Extrinsic." if is_test else "Intrinsic.")
    unnamed = f"{NOT_APPLICABLE}: evaluators saw the question, and not its name."
    yield Entry("4.3.1", "What was the criterion called, for evaluators?", unnamed)
    yield Entry(
        "4.3.2", "How was it defined for them?", "By the question in 4.3.7, and the instructions in 3.2.4."
    )
    yield Entry("4.3.3", "How many values does the instrument have?", asks.size or NOT_APPLICABLE)
    yield Entry("4.3.4", "What are they?", asks.values[:1].upper() + asks.values[1:] or NOT_APPLICABLE)
    yield Entry("4.3.5", "How was the instrument presented?", asks.control or NOT_APPLICABLE)
    task = NOT_APPLICABLE if asks.control else f"Evaluators {asks.task}."
    yield Entry("4.3.6", "Without an instrument, what did evaluators do?", task)
    yield Entry("4.3.7", "What exactly were they asked?", f"“{question.text}”")
    yield Entry("4.3.8", "In what form was the answer elicited?", asks.elicitation)
    scores, tests, agreement = _statistics(told, question)
    yield Entry("4.3.9", "How did answers become scores?", scores)
    yield Entry("4.3.10", "How were effects sized and tested?", tests)
    yield Entry("4.3.11", "Was agreement measured, and how high was it?", agreement)


def _statistics(told: Procedure, question: RoundQuestion) -> tuple[str, str, str]:
    """Say how one question's answers were summarised and tested, and how far raters agreed."""
    result, name = told.result, Names(told.analysis.labels)
    if isinstance(question, shorthand.OverallRanking) and result["rankings"]:
        is_fitted = result["rankings"]["status"] == "ok"
        model = "A Bradley–Terry model of the pairs in each ranking, with errors clustered both ways."
        return (
            "Each system's mean rank.",
            model if is_fitted else "See `rankings` in the results.",
            "Not measured.",
        )
    if (data := result["dimensions"].get(question.name)) is None:
        return "No scores are reported.", "None.", "Not measured."
    own = result | {"dimensions": {question.name: data}, "rankings": None}
    alpha = data["krippendorff"]
    if alpha["alpha"] is None:
        agreement = "The answers allow no estimate of agreement between evaluators."
    else:
        agreement = f"Between evaluators, Krippendorff's {alpha['level']} {alpha_phrase(alpha)}."
    scores = paragraph(summaries(own, name))  # type: ignore[arg-type]
    tests = " ".join(analysis_paragraphs(own, name)).removeprefix(scores).strip()  # type: ignore[arg-type]
    return scores, tests, f"{agreement} Agreement within an evaluator was not measured."


def _ethics(told: Procedure) -> Iterator[Entry]:
    consent = "Evaluators agreed to the consent text in `design.toml`, and could withdraw, which erased their answers."
    yield Entry(
        "5.1", "Did an ethics committee approve the study?", consent, "the committee, or that there was none"
    )
    held = {
        "prolific": "Prolific IDs were stored apart from the answers.",
        "personal": "The name or address on each personal link was stored apart from the answers.",
        "open": "No name, identifier or network address of an evaluator was stored.",
    }
    personal = (
        f"{held[told.design.recruitment]} In the bundle, evaluators are numbered, and free text is left out."
    )
    yield Entry("5.2", "Is there personal data?", personal, "whether the outputs or typed answers hold any")
    yield Entry(
        "5.3", "Is there data of a special category?", missing="whether the outputs or answers hold any"
    )
    yield Entry("5.4", "Was the study's impact assessed?", missing="any assessment, and its outcome")
