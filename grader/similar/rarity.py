"""Weighs traits by how few submissions have them, and pairs by the traits that they share.

Weights are natural logarithms: a trait that one submission in twenty has weighs about 3.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.similar.traits import WORDS, Kind, Trait

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# Traits come in bundles: who solves a task one way has all the steps of that way. So a trait
# counts only for what it adds to the next commoner one of its bundle, plus this share of its
# own weight, by which a long match outweighs a short one.
SHARE_OF_BUNDLED = 0.06
# Text leaves far more choice than code does, so each further word in a row says more.
SHARE_OF_BUNDLED_WORDS = 0.2
# So many of a trait's holders are asked what else they have in common.
_ASKED_HOLDERS = 10
# Each submission looks through so many holders of its rarest traits, and is compared with the
# likeliest few. This keeps the time linear in the size of the class.
_LOOKED_AT = 4_000
_COMPARED = 8
# The chance that someone who copies takes any one exercise.
CHANCE_OF_COPYING = 0.5
POWER = 1.0
# Submissions with so many lines of code, all the same, count as one. Else a solution that went
# round the whole class would pass for the usual one.
_LINES_OF_TWINS = 15
# A tiny class cannot show what is usual, so a few others are imagined who have none of its traits.
_UNSEEN_OTHERS = 5


class Profile(NamedTuple):
    """One submission's traits, each once, in arrays that take little memory."""

    keys: Integers
    whats: Integers
    kinds: NDArray[np.int8]
    topics: NDArray[np.int32]
    # How many lines have a trait: of any kind, and of code.
    lines: int
    code_lines: int
    code_hash: int


class Topics(dict[str, int]):
    """Numbers the topics as they come."""

    def __missing__(self, topic: str) -> int:
        self[topic] = len(self)
        return self[topic]

    def profile(self, traits: Iterable[Trait]) -> Profile:
        once = {trait.key: trait for trait in traits}.values()
        code = [trait for trait in once if trait.topic != WORDS and trait.line]
        return Profile(
            np.array([trait.key for trait in once], np.int64),
            np.array([trait.what for trait in once], np.int64),
            np.array([trait.kind for trait in once], np.int8),
            np.array([self[trait.topic] for trait in once], np.int32),
            lines=len({(trait.passage, trait.line) for trait in once if trait.line}),
            code_lines=len({(trait.passage, trait.line) for trait in code}),
            code_hash=hash(frozenset(trait.key for trait in code)),
        )


class Rarity:
    """Traits are numbered by topic, and within one from the commonest to the rarest."""

    def __init__(self, profiles: Sequence[Profile], topics: Topics) -> None:
        self.size, self.topics = len(profiles), list(topics)
        twins = Counter(one.code_hash for one in profiles if one.code_lines >= _LINES_OF_TWINS)
        votes = np.array([1 / twins.get(profile.code_hash, 1) for profile in profiles])
        sizes = [len(profile.keys) for profile in profiles]
        owners = np.repeat(np.arange(self.size), sizes)
        keys, whats, kinds, topic = (np.concatenate([p[at] for p in profiles]) for at in range(4))
        keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        held = np.bincount(inverse, votes[owners]).round(6)

        order = np.lexsort((first, kinds[first], -held, topic[first]))
        numbers, first = np.argsort(order)[inverse], first[order]
        self._keys, self._whats, self._topic = keys[order], whats[first], topic[first]
        self._traits = [np.sort(own) for own in np.split(numbers, np.cumsum(sizes)[:-1])]
        self._holders = owners[np.argsort(numbers, kind="stable")]
        self._counts = np.bincount(numbers)
        self._starts = np.concatenate([[0], np.cumsum(self._counts)])

        alone = np.log((votes.sum() + _UNSEEN_OTHERS) / np.maximum(held[order], 1))
        is_words = self._topic == topics.get(WORDS, -1)
        share = np.where(is_words, SHARE_OF_BUNDLED_WORDS, SHARE_OF_BUNDLED)
        self._weights = self._added_weights(alone) + share * alone
        self._method = np.where(kinds[first] == Kind.METHOD, alone, 0)
        self._methods = np.array([self._by_topic(own, self._method) for own in self._traits])

    def holders(self, trait: int) -> Integers:
        return self._holders[self._starts[trait] : self._starts[trait + 1]]

    def holders_of_all(self, traits: Iterable[int]) -> int:
        rarest_first = sorted(map(self.holders, traits), key=len)
        return len(
            reduce(lambda few, more: few if len(few) < 3 else _both(few, more), rarest_first)
        )

    def shared_by_key(self, first: int, second: int) -> dict[int, int]:
        shared = _both(self._traits[first], self._traits[second])
        return dict(zip(self._keys[shared].tolist(), shared.tolist(), strict=True))

    def likely_pairs(self, among: int) -> Iterator[tuple[int, int]]:
        """For each of the first `among` submissions, those that share most of its rare traits."""
        for one, traits in enumerate(self._traits[:among]):
            traits = traits[self._counts[traits] > 1]
            traits = traits[np.argsort(self._counts[traits], kind="stable")]
            traits = traits[np.cumsum(self._counts[traits]) - self._counts[traits] < _LOOKED_AT]
            counts = self._counts[traits]
            places = np.repeat(self._starts[traits] - np.cumsum(counts) + counts, counts)
            others, inverse = np.unique(
                self._holders[places + np.arange(len(places))], return_inverse=True
            )
            sums = np.bincount(inverse, np.repeat(self._weights[traits], counts))
            for other in others[np.argsort(-sums, kind="stable")[: _COMPARED + 1]].tolist():
                if other != one:
                    yield min(one, other), max(one, other)

    def evidence(self, first: int, second: int) -> Floats:
        """For each topic, how much likelier a pair's likeness is by copying than by chance."""
        shared = _both(self._traits[first], self._traits[second])
        # A habit, or code that a student uses in two exercises, is evidence once.
        once = shared[np.unique(self._whats[shared], return_index=True)[1]]
        weight = self._by_topic(once, self._weights)
        # Any two long answers share something rare. A copy has nearly all of the shorter one.
        shorter = np.minimum(self._methods[first], self._methods[second])
        covered = (self._by_topic(shared, self._method) + 1e-9) / (shorter + 1e-9)
        weight *= covered**POWER
        chance = CHANCE_OF_COPYING
        evidence: Floats = np.logaddexp(np.log(1 - chance), np.log(chance) + weight)
        return evidence

    def _by_topic(self, traits: Integers, weights: Floats) -> Floats:
        return np.bincount(self._topic[traits], weights[traits], len(self.topics)).astype(float)

    def _added_weights(self, alone: Floats) -> Floats:
        weights = alone.copy()
        ends = np.searchsorted(self._topic, np.arange(len(self.topics) + 1))
        bundles: dict[tuple[int, bytes], Integers] = {}
        for trait in np.flatnonzero(self._counts > 1).tolist():
            topic, holders = self._topic[trait], self.holders(trait)
            asked = holders[:: -(-len(holders) // _ASKED_HOLDERS)]
            if (bundle := bundles.get(key := (topic, asked.tobytes()))) is None:
                theirs = [self._traits[one] for one in asked]
                theirs = [own[slice(*own.searchsorted(ends[topic : topic + 2]))] for own in theirs]
                traits, counts = np.unique(np.concatenate(theirs), return_counts=True)
                bundle = bundles[key] = traits[counts == len(asked)]
            if position := bundle.searchsorted(trait):
                weights[trait] -= alone[bundle[position - 1]]
        return weights


def _both(first: Integers, second: Integers) -> Integers:
    return np.intersect1d(first, second, assume_unique=True)
