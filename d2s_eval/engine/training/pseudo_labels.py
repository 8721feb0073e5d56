"""Labels from abstracts alone, as in section 3 of Mehta, Arora and Majumder."""

from collections.abc import Iterable, Sequence
from random import Random

from sklearn.feature_extraction.text import TfidfVectorizer

from d2s_eval.engine.words import STOP_WORDS
from d2s_eval.readers.sentences import split_sentences

TF_IDF_FLOOR = 0.05
NEGATIVES_PER_POSITIVE = 4


class PseudoLabeller:
    def __init__(self, training_sentences: Iterable[str], threshold: float) -> None:
        self._tf_idf = TfidfVectorizer(stop_words=sorted(STOP_WORDS)).fit(training_sentences)
        self._threshold = threshold

    def label(self, body: Sequence[str], abstract: str, random: Random) -> dict[int, bool]:
        """Return the indices of the sentences to learn from, and whether each belongs in the abstract."""
        sentences = self._tf_idf.transform(body)
        cosines = (self._tf_idf.transform(split_sentences(abstract)) @ sentences.T).toarray()
        matches = {int(row.argmax()) for row in cosines if row.max() >= self._threshold}

        # The paper does not define a sentence's tf-idf score. Here it is the cosine with the whole body.
        scores = (sentences @ self._tf_idf.transform([" ".join(body)]).T).toarray()[:, 0]
        kept = [place for place, score in enumerate(scores) if score >= TF_IDF_FLOOR]
        positives = [place for place in kept if place in matches]
        others = [place for place in kept if place not in matches]
        negatives = random.sample(others, min(len(others), NEGATIVES_PER_POSITIVE * len(positives)))
        return dict.fromkeys(positives, True) | dict.fromkeys(negatives, False)
