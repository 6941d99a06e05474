"""Automatic changes to the reference, each like a mistake that a student could make."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.assignment import Assignment
from grader.assignment.author_files import read_bytes
from grader.assignment.native.hand_cells import find_hand_cells
from grader.assignment.native.master import Master, bound_names, read_master
from grader.assignment.native.regions import Region, find_regions
from grader.authoring import blind_spots, small_edits
from grader.authoring.own_submissions import Files

_DISTORTIONS = "verified_distortions"


@dataclass(frozen=True, kw_only=True)
class Change:
    # The function, class or variable that it is in.
    exercise: str
    place: str
    # The statement, the head of a compound one, or a parameter.
    before: str
    after: str
    files: Files
    # The kind of check that would catch it.
    remedy: str = "a check"
    # Loses points just if the change meets a value of its kind, such as an array to cut short.
    probe: Files | None = None


def find_changes(assignment: Assignment) -> Iterator[Change]:
    for path, source in assignment.masters.items():
        master = read_master(source)
        seen: set[ast.AST] = set()
        by_hand = {line for cell in find_hand_cells(master) for line in (*cell.heading, *cell.body)}
        for region in find_regions(master):
            if region.first in by_hand and set(region.names).isdisjoint(assignment.exercises):
                continue
            yield from _small_edits(assignment, path, master, region)
            # A function may hold several regions.
            scopes = [scope for scope in region.scopes if scope not in seen]
            seen.update(scopes)
            for statement, spot in blind_spots.find(scopes, region.statements):
                yield _blind_spot(
                    assignment, path, master, _exercise(master, region, statement), spot
                )


def _exercise(master: Master, region: Region, statement: ast.stmt) -> str:
    names = (scope.name for scope in region.scopes)
    return next(names, None) or next(bound_names(statement), master.path.name)


def _place(master: Master, line: int) -> str:
    return f"{master.path.name}, {master.position(line)}"


def _small_edits(
    assignment: Assignment, path: str, master: Master, region: Region
) -> Iterator[Change]:
    # Using an optional parameter's default in its place is ignoring it.
    defaults = {
        name: value
        for scope in region.scopes
        if not isinstance(scope, ast.ClassDef)
        for name, value in blind_spots.defaults_of(scope.args).items()
    }
    for statement in region.statements:
        for unit in small_edits.units(statement):
            before = ast.unparse(unit)
            for after in dict.fromkeys(small_edits.rewrites(unit, defaults)):
                if after != before:
                    yield Change(
                        exercise=_exercise(master, region, statement),
                        place=_place(master, unit.lineno),
                        before=before,
                        after=after,
                        files={**assignment.solution, path: _splice(master, unit, after)},
                    )


def _splice(master: Master, unit: ast.stmt | ast.expr, text: str) -> bytes:
    # The tree counts columns in bytes.
    lines = [line.encode() for line in master.lines]
    last = unit.end_lineno or unit.lineno
    middle = text if isinstance(unit, ast.stmt) else f"({text})"
    line = lines[unit.lineno - 1][: unit.col_offset] + middle.encode()
    line += lines[last - 1][unit.end_col_offset :]
    return b"\n".join([*lines[: unit.lineno - 1], line, *lines[last:], b""])


def _blind_spot(
    assignment: Assignment, path: str, master: Master, exercise: str, spot: blind_spots.BlindSpot
) -> Change:
    line = spot.node.lineno
    body: list[ast.stmt] = []
    for statement in master.tree.body:
        if not statement.lineno <= line <= (statement.end_lineno or line):
            body.append(statement)
            continue
        # Not at the top of the file, where an import from __future__ has to come first.
        body.append(ast.Import([ast.alias(_DISTORTIONS, blind_spots.HELPERS)]))
        # deepcopy takes what its memo has for a node as that node's copy.
        body.append(copy.deepcopy(statement, {id(spot.node): spot.replacement}))
    script = ast.unparse(ast.fix_missing_locations(ast.Module(body, []))).encode()
    helpers = read_bytes(Path(__file__).with_name("distortions.py"))
    files = {**assignment.solution, path: script, f"{_DISTORTIONS}.py": helpers}
    probe = helpers.replace(b"IS_PROBE = False", b"IS_PROBE = True")
    return Change(
        exercise=exercise,
        place=_place(master, line),
        before=spot.before,
        after=spot.after,
        files=files,
        remedy=spot.remedy,
        probe=files | {f"{_DISTORTIONS}.py": probe} if spot.needs_probe else None,
    )
