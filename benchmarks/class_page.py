"""Times the class page of 3,000 students in Chromium, from the request to the first picture.

The samples of `gradient_descent` are graded once, and their results are entered under further
names. Two thirds of the samples lose points, and one in six is flagged.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace
from playwright.sync_api import Page, sync_playwright

from grader.gradebook import open_gradebook
from grader.outputs import publish

ROOT = Path(__file__).resolve().parent.parent
GRADE = [sys.executable, "-m", "grader"]
STUDENTS, OPENINGS = 3000, 5
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def grade_class(out: Path) -> None:
    samples = ROOT / "solutions" / "gradient_descent" / "samples"
    command = [*GRADE, "run", "gradient_descent", samples, "--out", out]
    subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    with open_gradebook(out, write=True) as book:
        graded = [(one, book.store.result(one.student)) for one in book.store.attempts()]
        for number in range(len(graded), STUDENTS):
            (attempt, result), student = graded[number % len(graded)], f"s{number:04}"
            book.store.save_attempt(replace(attempt, student=student, name=f"Sample {number}"))
            book.store.save_result(replace(result, student=student))
    started = time.process_time()
    publish(out)
    print(f"writing all reports: {time.process_time() - started:.2f} s of CPU")


def time_openings(page: Page, label: str, address: str) -> None:
    seconds = []
    for _ in range(OPENINGS):
        page.goto("about:blank")
        started = time.perf_counter()
        page.goto(address)
        page.evaluate(PAINTED)
        seconds.append(time.perf_counter() - started)
    assert page.locator("#students tbody tr").count() == STUDENTS
    print(f"{label}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    out = Path(scratch) / "out"
    grade_class(out)
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    time_openings(page, "on disk", (out / "index.html").as_uri())
    command = [*GRADE, "serve", "--no-browser", "--port", "0", "--out", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            time_openings(page, "served", server.stdout.readline().strip())
        finally:
            server.terminate()
