"""A stand-in for the sentence embedder that needs no model: texts are close if they share words."""

import re
import zlib

import numpy as np


def embed(_, texts):
    vectors = np.full((len(texts), 64), 0.01, dtype=np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % 64] += 1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
