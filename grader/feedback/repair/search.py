"""Tries small edits to the student's code, one on top of another while each is a gain."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.assignment import Reveal
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import arguments_of
from grader.feedback.evidence.secrecy import has_empty_argument
from grader.feedback.evidence.student_code import OwnDefinition
from grader.feedback.judged import NoAnswer
from grader.feedback.repair.candidates import Trouble, candidates
from grader.feedback.repair.edit import Edit, edited
from grader.feedback.repair.tester import RIGHT, EditTester, Marks

_MOST_NODES = 900
_MOST_SLIPS = 4
# The share of the effort for the line of a known mistake, by the statements to choose from.
_PLACE_SHARES = (0, 0, 0.03, 0.3)
# The student's own code gets this many batches of edits, before several slips count as its story.
_HEAD_START = 3

# Edits that do not make code better by chance, as turning a condition round does.
_PLAIN_SLIPS = {"empty input", "emptiness", "equality", "call brackets", "fixed size"}

Slip = tuple[OwnDefinition, Edit]


@dataclass(frozen=True)
class Repair:
    slips: tuple[Slip, ...]
    # With all of them mended, the code agrees with the reference. Otherwise it only does better.
    is_whole: bool


@dataclass(eq=False)
class _Variant:
    codes: list[OwnDefinition]
    slips: tuple[Slip, ...]
    marks: Marks
    # The variant with the lowest gets the next batch of edits.
    turn: float = 0
    children: int = 0
    waiting: Iterator[Slip] | None = None

    @property
    def trees(self) -> list[ast.stmt]:
        return [code.tree for code in self.codes]

    def after(self, slip: Slip) -> "_Variant":
        own, edit = slip
        codes = [
            replace(code, tree=edited(code, code.tree, edit.changes))
            if code.statement is own.statement
            else code
            for code in self.codes
        ]
        return _Variant(codes, (*self.slips, slip), self.marks)


def find_repair(evidence: Evidence, *, is_for_place: bool) -> Repair | None:
    """Call it last: it spoils the session's guest. To find a line only, it tries less hard."""
    sizes = itertools.accumulate(len(code.nodes) for code in evidence.definitions)
    codes = evidence.definitions[: sum(size <= _MOST_NODES for size in sizes)]
    statements = min(sum(len(code.parts) - 1 for code in codes), len(_PLACE_SHARES) - 1)
    share = _PLACE_SHARES[statements] if is_for_place else 1
    if not (codes and share and _is_allowed(evidence)):
        return None
    tester = EditTester(evidence, codes, share)
    return _Search(tester, codes, is_for_place).run()


class _Search:
    def __init__(self, tester: EditTester, codes: list[OwnDefinition], is_for_place: bool) -> None:
        self._tester, self._is_for_place = tester, is_for_place
        self._root = _Variant(codes, (), self._tester.start)
        self._open = [self._root]
        self._gains: list[_Variant] = []

    def run(self) -> Repair | None:
        tester, root = self._tester, self._root
        # If the code passes as it is, so would any edit that changes nothing.
        if root.marks.each in ([], tester.full):
            return None
        whole = None
        while self._open and not (whole or tester.is_spent or self._has_enough):
            whole = self._advance(min(self._open, key=lambda variant: variant.turn))
        while whole and whole.slips[1:] and root in self._open and root.turn < _HEAD_START:
            whole = self._advance(root) or whole
        if whole:
            shortest = whole if self._is_for_place else self._shortest(whole)
            return Repair(shortest.slips, is_whole=True)
        if self._is_for_place:
            return None
        gains = sorted(filter(self._is_plain_gain, self._gains), key=_merit, reverse=True)
        best = next((each for each in gains[:2] if tester.loses_nothing(each.trees)), None)
        return Repair(best.slips, is_whole=False) if best else None

    @property
    def _has_enough(self) -> bool:
        """A plain slip explains all that the checks found, and the likeliest edits are tried."""
        passing = (each for each in self._gains if each.marks.each == self._tester.full)
        return self._root.turn >= _HEAD_START and any(map(self._is_plain_gain, passing))

    def _advance(self, parent: _Variant) -> _Variant | None:
        """Try its next edits. Gives the first with which the code is right."""
        tester, before = self._tester, parent.marks
        parent.waiting = parent.waiting or candidates(parent.codes, self._trouble(before))
        children = [*map(parent.after, itertools.islice(parent.waiting, tester.batch_size))]
        parent.turn += 1
        if not children:
            self._open.remove(parent)
        gains = []
        all_marks = tester.marks([child.trees for child in children], before) if children else []
        for child, marks in zip(children, all_marks, strict=True):
            child.marks = marks
            is_further = marks.line > before.line > 0
            if not marks.each or (marks.each == before.each and not is_further):
                continue
            if any(old & ~new for old, new in zip(before.each, marks.each, strict=True)):
                continue
            if self._right_items(marks) & ~self._right_items(before) and self._is_right(child):
                return child
            self._gains.append(child)
            # To take out what raises makes new slips, which are not the student's.
            is_evasive = before.line and child.slips[-1][1].kind.startswith("surplus")
            gains += [child] * (marks.each != tester.full and not is_evasive)
        for child in sorted(gains, key=_merit, reverse=True)[
            : 2 * (len(parent.slips) + 1 < _MOST_SLIPS)
        ]:
            is_strong = _merit(child)[0] > _merit(parent)[0]
            child.turn = parent.turn - (1.5 if is_strong else 0.5) + 2 * parent.children
            parent.children += 1
            self._open.append(child)
        return None

    def _is_right(self, variant: _Variant) -> bool:
        tester = self._tester
        # An edit that is never shown only has to point at the line.
        if self._is_for_place:
            return variant.marks.each == tester.full
        return tester.passes_checks(variant.trees) and tester.holds_widely(variant.trees)

    def _right_items(self, marks: Marks) -> int:
        """The bits of the items that are right on every probe."""
        items = RIGHT
        for mark, full in zip(marks.each, self._tester.full, strict=True):
            items &= mark | ~full
        return items & max(self._tester.full)

    def _trouble(self, marks: Marks) -> Trouble:
        wrong = [
            p
            for p, m, f in zip(self._tester.probes, marks.each, self._tester.full, strict=False)
            if m != f
        ]
        right = self._right_items(marks)
        return Trouble(
            line=marks.line,
            undefined=marks.undefined,
            right_items={item for item in range(8) if right >> 3 + 3 * item & 1},
            is_empty=any(has_empty_argument(probe.recorded.call) for probe in wrong),
        )

    def _shortest(self, whole: _Variant) -> _Variant:
        """Without the edits that a later one makes needless."""
        for slip in whole.slips[:-1]:
            shorter = self._root
            for code, edit in (other for other in whole.slips if other is not slip):
                own = next(each for each in shorter.codes if each.statement is code.statement)
                if all(node in own.parents for node in edit.changes):
                    shorter = shorter.after((code, edit))
            if shorter.slips and self._is_right(shorter):
                return self._shortest(shorter)
        return whole

    def _is_plain_gain(self, variant: _Variant) -> bool:
        """Whether chance cannot explain it. Chance often makes a few yes/no answers right."""
        tester, start, marks = self._tester, self._root.marks, variant.marks
        kinds = {edit.kind for _, edit in variant.slips}
        # Anything that gets past an exception may make an item right that the slip never touched.
        is_new = self._right_items(marks) & ~self._right_items(start) and not start.line
        if is_new and marks.each != tester.full:
            return tester.holds_widely(variant.trees)
        # A case of its own would also hide any other slip that shows on an empty input.
        marked = zip(tester.probes, start.each, strict=False)
        raises = any(has_empty_argument(probe.recorded.call) for probe, mark in marked if not mark)
        if "empty input" in kinds and not (raises and any(mark & RIGHT for mark in start.each)):
            return False
        is_cured = (start.line and not marks.line) or marks.each == tester.full
        is_better = is_cured or _merit(variant)[0] - _merit(self._root)[0] >= 2
        return bool(is_better) and kinds <= _PLAIN_SLIPS


def _merit(variant: _Variant) -> tuple[int, int, int]:
    marks = variant.marks.each
    right = sum((mark & RIGHT).bit_count() for mark in marks)
    return right, -len(variant.slips), sum(mark.bit_count() for mark in marks)


def _is_allowed(evidence: Evidence) -> bool:
    """Public examples alone are too few to vouch for an edit, and none may give an answer away."""
    if evidence.reference is None or evidence.reveal is Reveal.SCORE:
        return False
    if evidence.judged.holds_secret or evidence.session.is_elusive:
        return False
    if any(isinstance(verdict.error, NoAnswer) for verdict in evidence.verdicts):
        return False
    # A function without arguments is a question in all but name.
    return any(arguments_of(call) for verdict in evidence.verdicts for call in verdict.calls)
