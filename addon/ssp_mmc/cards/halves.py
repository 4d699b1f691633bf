"""Splits the notes into the two halves of a trial, by chance.

A note's half follows from its id and one seed. So only the seed is stored, every computer finds the
same halves, and a note that is added later gets a half too. Changing the rule would swap the halves
of trials that are running.
"""

import numpy as np

from ..memory.arrays import Array, hashed

_SEEDS_TRIED = 400


def is_in_our_half(note_ids: Array, seed: int) -> Array:
    # Note ids are times, and often follow one another. Hashing twice removes any pattern.
    scrambled = (hashed(note_ids) * 2**24).astype(np.int64) << 32
    return hashed(scrambled ^ note_ids ^ seed) < 0.5


def matched_seed(note_ids: Array, costs: Array, rng: np.random.Generator) -> int:
    """Returns the random seed, among many, whose halves are most alike.

    `costs` has a column for each note, and a row for each thing that the halves should match on.
    """
    scaled = costs / np.maximum(np.linalg.norm(costs, axis=1, keepdims=True), 1e-9)

    def imbalance(seed: int) -> float:
        sides = np.where(is_in_our_half(note_ids, seed), 1.0, -1.0)
        return float(np.square(scaled @ sides).sum())

    return min(rng.integers(2**32, size=_SEEDS_TRIED).tolist(), key=imbalance)
