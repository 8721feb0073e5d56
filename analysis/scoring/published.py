"""Table 1 of Mehta, Arora and Majumder: ROUGE-1 to -4 precision on 2,801 papers of the ACL Anthology."""

TABLE_1 = {
    "topicsum": [0.266, 0.055, 0.020, 0.012],
    "lsa": [0.302, 0.065, 0.027, 0.018],
    "lexrank": [0.354, 0.087, 0.037, 0.020],
    "textrank": [0.305, 0.074, 0.030, 0.018],
    "freqsum": [0.331, 0.088, 0.034, 0.018],
    "submodular": [0.360, 0.087, 0.036, 0.022],
    "ilp": [0.350, 0.082, 0.0355, 0.021],
    "attention-extractor": [0.344, 0.090, 0.042, 0.027],
}
TABLE_1["attention-extractor-faithful"] = TABLE_1["attention-extractor"]
