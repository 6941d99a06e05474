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
# own weight, by which a long match outweighs a short one. Spelling follows a few habits.
_SHARE_OF_BUNDLED = {Kind.METHOD: 0.1, Kind.SPELLING: 0, Kind.TEXT: 0.03, Kind.MISTAKE: 0.1}
# Text leaves far more choice than code does, so each further word in a row says more.
_SHARE_OF_BUNDLED_WORDS = 0.2
# So many of a trait's holders are asked what else they have in common.
_ASKED_HOLDERS = 10
# Each submission looks through so many holders of its rarest traits, and is compared with the
# likeliest few. This keeps the time linear in the size of the class.
_LOOKED_AT = 4_000
_COMPARED = 8
# Two answers count as the same by the share that they have in common, to this power.
_STRICTNESS = 4
# Submissions with so many lines of code, all the same, count as one. Else a solution that went
# round the whole class would pass for the usual one.
_LINES_OF_TWINS = 15
# A paragraph may be one line, so text is measured by its phrases.
_PHRASES_A_LINE = 5
# A tiny class cannot show what is usual, so a few others are imagined who have none of its traits.
_UNSEEN_OTHERS = 5


class Profile(NamedTuple):
    """One submission's traits, each once, in arrays that take little memory."""

    keys: Integers
    whats: Integers
    kinds: NDArray[np.int8]
    topics: NDArray[np.int32]
    # How many lines of code have a trait, with and without the text.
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
        code_lines = len({(trait.passage, trait.line) for trait in code})
        return Profile(
            np.array([trait.key for trait in once], np.int64),
            np.array([trait.what for trait in once], np.int64),
            np.array([trait.kind for trait in once], np.int8),
            np.array([self[trait.topic] for trait in once], np.int32),
            lines=code_lines + sum(trait.topic == WORDS for trait in once) // _PHRASES_A_LINE,
            code_lines=code_lines,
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
        self._is_words = np.array([name == WORDS for name in topics])
        share = np.array([_SHARE_OF_BUNDLED[kind] for kind in Kind])[kinds[first]]
        share[self._is_words[self._topic]] = _SHARE_OF_BUNDLED_WORDS
        self._weights = self._added_weights(alone) + share * alone
        self._alone = alone
        self._cell = kinds[first].astype(np.int64) * len(topics) + self._topic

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
        weights = self._summed(once, self._weights)
        # Any two long answers share something rare. A copy has nearly all of the shorter one.
        shorter = np.minimum(*(self._summed(self._traits[n], self._alone) for n in (first, second)))
        covered = (self._summed(shared, self._alone) + 1e-9) / (shorter + 1e-9)
        is_same = covered**_STRICTNESS
        # Among many exercises, two students do some alike by chance. Copiers do most alike.
        has_method = shorter[Kind.METHOD] > 0
        alike = (is_same[Kind.METHOD, has_method].sum() + 1) / (has_method.sum() + 1)
        # Text may be copied without the code, and in part.
        alike = np.where(self._is_words, np.maximum(alike, covered[Kind.TEXT]), alike)
        is_same[Kind.METHOD] = is_same[Kind.TEXT, self._is_words] = 1
        weight = (weights * is_same).sum(axis=0) * covered[Kind.METHOD] ** 2
        # Someone who copies takes any one exercise with a chance of one half.
        evidence: Floats = alike * (np.logaddexp(0, weight) - np.log(2)).clip(0)
        return evidence

    def _summed(self, traits: Integers, weights: Floats) -> Floats:
        """A row for each kind, and a column for each topic."""
        sums = np.bincount(self._cell[traits], weights[traits], len(Kind) * len(self.topics))
        return sums.astype(float).reshape(len(Kind), -1)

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
