"""What each metric of a slide is called, in data and for people. Imports no numerical library."""

ROUGES = {"paper": "ROUGE as the D2S paper computes it", "google": "ROUGE as rouge-score computes it"}
ROUGE_TYPES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}
ROUGE_PARTS = {"precision": "P", "recall": "R", "f": "F"}
NOVELTY = {
    "novel_1grams": "Novel unigrams",
    "novel_2grams": "Novel bigrams",
    "novel_3grams": "Novel trigrams",
}
WORDS = "words"

METRICS = (
    *(f"{rouge}_{type_}_{part}" for rouge in ROUGES for type_ in ROUGE_TYPES for part in ROUGE_PARTS),
    *NOVELTY,
    WORDS,
)
