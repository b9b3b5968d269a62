"""Seeded choices that stay the same when other steps are removed from a history."""

from hashlib import blake2b
from random import Random


class StepNotApplicable(Exception):
    """The step has no valid argument in the current state. It is raised before any file is changed."""


class Chooser:
    """The source of one step's arguments.

    A candidate's rank depends only on the seed and on the candidate. Removing other candidates, as shrinking does,
    therefore leaves the choice unchanged.
    """

    def __init__(self, seed):
        self._seed = seed
        self._call_count = 0
        self.random = Random(seed)

    def shuffle_candidates(self, candidates):
        self._call_count += 1
        prefix = f"{self._seed} {self._call_count} "
        return sorted(candidates, key=lambda candidate: blake2b(f"{prefix}{candidate}".encode()).digest())

    def choose_several(self, candidates, count):
        """Return up to `count` distinct candidates. Raise `StepNotApplicable` if there is none."""
        ranked_candidates = self.shuffle_candidates(candidates)
        if not ranked_candidates:
            raise StepNotApplicable
        return ranked_candidates[:count]

    def choose_one(self, candidates):
        [candidate] = self.choose_several(candidates, 1)
        return candidate

    def choose_pair(self, candidates):
        pair = self.choose_several(candidates, 2)
        if len(pair) < 2:
            raise StepNotApplicable
        return pair

    def choose_boolean(self, probability=0.5):
        return self.random.random() < probability

    def generate_name(self, prefix):
        """Return one word that is unique to this call of this step."""
        self._call_count += 1
        return f"{prefix}{self._seed}{self._call_count}"
