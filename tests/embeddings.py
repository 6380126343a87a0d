"""Made-up image embeddings that are as alike as those of interfaces."""

import numpy as np


def embeddings(count):
    """Unit vectors in families of about 20. Strangers are about 0.75 alike and relatives 0.9; one in 20 is a copy."""
    chance = np.random.default_rng(0)
    spread = np.arange(1, 769, dtype=np.float32) ** -0.55
    spread /= np.linalg.norm(spread)

    def scatter(rows, length):
        return length * spread * chance.standard_normal((rows, 768), np.float32)

    families = scatter(count // 20 + 1, 0.4) + 0.85 * np.eye(768, dtype=np.float32)[-1]
    vectors = chance.choice(families, count) + scatter(count, 0.33)
    vectors[1::20] = vectors[:-1:20] + scatter(len(vectors[1::20]), 0.2)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
