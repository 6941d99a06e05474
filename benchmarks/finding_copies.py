"""Plants disguised copies in a class, and has grader, Dolos and copydetect look for them."""

import json
import os
import shutil
import subprocess
import tempfile
import venv
from pathlib import Path

import click
from classes import ROOT
from copying import Work, write_class
from measure import GRADE, header, machine, measure, row

PEER_SIDE = Path(__file__).parent / "peer_side"
FALSE_ALARMS = 0, 5, 30


def install_peers(home):
    if not (home / "node_modules").exists():
        venv.create(home, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", "copydetect"], check=True)
        # Its parsers are compiled, against the headers of the Node.js that is installed.
        headers = {"npm_config_nodedir": str(Path(shutil.which("node")).resolve().parents[1])}
        install = ["npm", "install", "--prefix", home, "@dodona/dolos-lib"]
        subprocess.run(install, check=True, env=os.environ | headers)
    return {
        "Dolos": [
            "node",
            "--max-old-space-size=8000",
            shutil.copy(PEER_SIDE / "dolos_pairs.mjs", home),
        ],
        "copydetect": [home / "bin/python", PEER_SIDE / "copydetect_pairs.py"],
    }


def course_without_checks(folder, assignment):
    place = folder / "course/solutions" / assignment
    place.mkdir(parents=True)
    (place / "assignment.toml").write_text('seed = 4839201756123984\nexercises = ["work"]\n')
    master = (
        "# %% [markdown]\n# Hand in.\n\n# %% [markdown]\n# BY HAND work: submission, 1 points\n"
    )
    (place / f"{assignment}.py").write_text(master)
    return folder / "course"


def run_ours(folder, assignment, course):
    """The class is put into a gradebook first, which is not timed."""
    out = folder / "results"
    measure([*GRADE, "run", assignment, folder / "class", "--out", out], cwd=course)
    printed = folder / "ours.json"
    command = [*GRADE, "similar", "--out", out, "--json"]
    command += ["--starter", ROOT / "assignments" / assignment] * (course != ROOT)
    measured = measure(["sh", "-c", 'exec "$@" > "$0"', printed, *command])
    return measured, json.loads(printed.read_text("utf-8"))["pairs"]


def run_peer(command, folder, starter):
    """No peer reads notebooks, so each gets the code as scripts."""
    scripts, given, out = folder / "scripts", folder / "starter/starter.py", folder / "pairs.json"
    for made in scripts, given.parent:
        made.mkdir(exist_ok=True)
    for path in (folder / "class").glob("*/*"):
        (scripts / f"{path.parent.name}.py").write_text(Work.read(path).code, "utf-8")
    given.write_text(Work.read(starter).code, "utf-8")
    out.unlink(missing_ok=True)
    measured = measure([*command, scripts, given, out])
    return measured, json.loads(out.read_text("utf-8"))["pairs"]


def judged(found, planted):
    """Two students who copied from the same third are neither a copy to find nor a false alarm."""
    indirect = {pair.students for pair in planted if not pair.is_direct}
    return [pair for one in found if (pair := tuple(sorted(one["students"]))) not in indirect]


def missed(pairs, planted, false_alarms):
    """The copies that a person has not seen when stopping at one false alarm more than these."""
    unseen = {pair.students for pair in planted if pair.is_direct}
    for pair in pairs:
        false_alarms -= pair not in unseen
        unseen.discard(pair)
        if false_alarms < 0:
            break
    return len(unseen)


def among_the_top(pairs, planted):
    copies = {pair.students for pair in planted if pair.is_direct}
    return f"{len(copies.intersection(pairs[: len(copies)]))} of {len(copies)}"


@click.command(help=__doc__)
@click.option("--size", "sizes", multiple=True, default=[300], help="Students. A tenth copy.")
@click.option("--assignment", "assignments", multiple=True, default=["gradient_descent", "sgd"])
@click.option("--peer", "peers", multiple=True, default=["Dolos", "copydetect"])
@click.option("--peers-up-to", default=3000, help="The peers' time grows with the square.")
@click.option("--home", type=Path, default=ROOT / ".venv-copies", help="The peers' environment.")
@click.option("--unchecked", is_flag=True, help="Run no checks first, so no mistakes are known.")
@click.option("--seed", default=0)
def main(sizes, assignments, peers, peers_up_to, home, unchecked, seed):
    commands = install_peers(home.absolute())
    print(machine())
    misses = f"Missed at {', '.join(map(str, FALSE_ALARMS))} false alarms"
    header("Class", "Tool", "Among as many top pairs", misses, "Seconds", "Times ours", "Peak MB")
    flagged = []
    for assignment, size in ((name, size) for name in assignments for size in sizes):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            planted = write_class(
                folder / "class", assignment, size=size, copies=size // 10, seed=seed
            )
            starter = ROOT / f"assignments/{assignment}/{assignment}.py"
            course = course_without_checks(folder, assignment) if unchecked else ROOT
            found = {"grader": run_ours(folder, assignment, course)}
            for peer in peers if size <= peers_up_to else ():
                found[peer] = run_peer(commands[peer], folder, starter)
        involved = {student for pair in planted for student in pair.students}
        strong = {one for pair in found["grader"][1] if pair["strong"] for one in pair["students"]}
        shares = f"{len(strong & involved)} of {len(involved)}", len(strong - involved)
        flagged.append((f"{size:,}, `{assignment}`", *shares))
        for tool, (measured, ranked) in found.items():
            pairs = judged(ranked, planted)
            row(
                f"{size:,}, `{assignment}`",
                tool,
                among_the_top(pairs, planted),
                ", ".join(str(missed(pairs, planted, alarms)) for alarms in FALSE_ALARMS),
                f"{measured.seconds:.1f}",
                f"{measured.seconds / found['grader'][0].seconds:.1f}",
                f"{measured.megabytes:.0f}",
            )
    header("Class", "Copiers and their sources in a strong case", "Others in one")
    for cells in flagged:
        row(*cells)


if __name__ == "__main__":
    main()
