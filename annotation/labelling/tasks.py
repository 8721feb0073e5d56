"""The job that finds each line's evidence, so that no annotator waits for it."""

from importlib.util import find_spec

from annotation.labelling.models import Line
from annotation.labelling.signals import evidence_found
from annotation.models import Plan
from d2s_eval.corpus.models import Paper
from d2s_eval.corpus.storing import BATCH
from d2s_eval.jobs.queueing import Progress


def find_evidence(progress: Progress, plan_id: int) -> str:
    # Imported here, since only a worker should pay for loading the scientific stack.
    from d2s_eval.engine import embedder, evidence
    from d2s_eval.filter import matching

    by_meaning = embedder.MINILM if find_spec("torch") else None
    waiting = Line.objects.filter(plan=plan_id, evidence__isnull=True)
    papers = list(waiting.order_by("paper").values_list("paper", flat=True).distinct())
    for done, paper_id in enumerate(papers):
        progress(done, len(papers))
        paper, lines = Paper.objects.get(pk=paper_id).document, list(waiting.filter(paper=paper_id))
        texts = [line.text for line in lines]
        found = zip(
            evidence.find_evidence(paper, texts, by_meaning),
            matching.match_sentences(paper, texts),
            strict=True,
        )
        for line, (sentences, matches) in zip(lines, found, strict=True):
            line.evidence, line.matches = [sentence.index for sentence in sentences], matches
        Line.objects.bulk_update(lines, ["evidence", "matches"], BATCH)
    progress(len(papers), len(papers))
    if plan := Plan.objects.filter(pk=plan_id).first():  # A redesign may have replaced it.
        evidence_found.send(Plan, plan=plan)
    return "" if by_meaning else "By shared words alone, since this worker has no models."
