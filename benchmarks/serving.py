"""Times each page of `grade serve` in Chromium, with a large class that is half marked.

The samples of descent_report are graded, and their results are copied to make the class. Each copy
gets written answers of its own, so that there are about as many groups as students.
"""

import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click
import psutil
from classes import ROOT
from measure import ENVIRONMENT, GRADE, header, machine, row
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from grader.gradebook import open_gradebook
from grader.marking.edits import MarkEditor
from grader.marking.groups import groups_of
from grader.marking.model import Comment, Mark
from grader.outputs import publish

NAME = "descent_report"
PAGES = {
    "the class page": "",
    "a report": "reports/sample_ada.html",
    "a submission": "submissions/sample_ada.html",
    "a student's decisions": "decide?student=sample_ada",
    "progress": "mark/",
    "all answers to an exercise": "mark/answers?exercise=noiseFloor",
    "the members of a large group": None,
    "history": "mark/history",
}
EXERCISES = {"text": "noiseFloor", "a plot": "costPlot"}
# From the key until the browser has drawn the reply.
TIME_A_KEY = """async (key) => {
  const started = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (document.querySelector("#screen[aria-busy]")) await new Promise((go) => setTimeout(go));
  await new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  return performance.now() - started;
}"""


def make_class(out, size):
    samples = ROOT / "solutions" / NAME / "samples"
    subprocess.run([*GRADE, "run", NAME, samples, "--out", out], cwd=ROOT, capture_output=True)
    chance = random.Random(0)
    with open_gradebook(out, write=True) as book:
        store, originals = book.store, book.store.attempts()
        for number in range(size - len(originals)):
            attempt, name = originals[number % len(originals)], f"sample_{number:05}"
            result = book.with_all_pictures(store.result(attempt.student))
            exercises = tuple(reworded(one, name, chance) for one in result.exercises)
            store.save_attempt(replace(attempt, student=name))
            store.save_result(replace(result, student=name, exercises=exercises))
        for exercise in filter(lambda one: one.by_hand, book.outline.exercises):
            editor = MarkEditor(store.database, 1, exercise)
            for group in list(groups_of(store.database, exercise.name).values())[::2]:
                comment = Comment(f"Sample comment {chance.randrange(300)}")
                editor.save_mark(group, Mark(items=frozenset([1]), comments=(comment,)), 0)
    publish(out)


def reworded(exercise, name, chance):
    if not exercise.answer or exercise.answer.state != "given":
        return exercise
    words = exercise.answer.text.split(" ")
    words.insert(chance.randrange(len(words)), name)
    digest = f"{name} {exercise.name}"
    return replace(exercise, answer=replace(exercise.answer, text=" ".join(words), digest=digest))


def report(label, server, rounds, action):
    """`action` returns milliseconds. The first round warms the server up, and is left out."""
    action()
    before = sum(server.cpu_times()[:2])
    times = sorted(action() for _ in range(rounds))
    cpu = 1000 * (sum(server.cpu_times()[:2]) - before) / rounds
    row(label, *(f"{value:.0f}" for value in (statistics.median(times), times[-1], cpu)))


def time_pages(page, server, link, rounds):
    def load(address):
        started = time.perf_counter()
        assert page.goto(address).ok
        page.evaluate("new Promise((go) => requestAnimationFrame(() => setTimeout(go)))")
        return 1000 * (time.perf_counter() - started)

    def mark_and_go_on():
        page.evaluate(TIME_A_KEY, "1")
        return page.evaluate(TIME_A_KEY, "Enter")

    header("Milliseconds", "Median", "Slowest", "The server's CPU")
    page.goto(f"{link}mark/find?exercise=batchCosts")
    members = f"{page.url}/members"
    for label, path in PAGES.items():
        address = members if path is None else link + path
        report(label, server, 5, lambda address=address: load(address))
    for label, exercise in EXERCISES.items():
        page.goto(f"{link}mark/find?exercise={exercise}")
        report(
            f"a rubric item, for {label}", server, rounds, lambda: page.evaluate(TIME_A_KEY, "2")
        )
        report(f"the next answer, for {label} (CPU: with its mark)", server, rounds, mark_and_go_on)


@click.command(help=__doc__)
@click.option("--students", default=3000, show_default=True)
@click.option("--rounds", default=40, show_default=True, help="How often each key is timed.")
def main(students, rounds):
    print(f"{students} students; {machine()}")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        make_class(Path(scratch), students)
        command = [*GRADE, "serve", "--out", scratch, "--port", "0", "--no-browser"]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                time_pages(browser.new_page(), server, server.stdout.readline().strip(), rounds)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
