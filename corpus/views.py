from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from corpus.models import Paper
from d2s_eval.pages import ResearcherRequest


def paper(request: ResearcherRequest, pk: int) -> HttpResponse:
    papers = Paper.objects.filter(corpus__workspace=request.user.workspace, content__isnull=False)
    found = get_object_or_404(papers, pk=pk)
    return render(request, "corpus/paper.html", {"corpus": found.corpus, "paper": found.document})
