"""Grades the samples, and takes the pictures of a report, a submission and the served pages."""

import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# No two samples make the same mistake, so some are handed in again.
COPIES = {"sample_missing_half": 4, "sample_in_place": 2, "sample_right_notebook": 3}
NOTEBOOK = "sample_ada"
# The keys that mark some plots. The picture shows the last one.
MARKS = {
    "sample_fay": "0",
    "sample_ada": "f",
    "sample_mo": "23cThe run of SGD is missing.\n",
    "sample_cleo": "13cOn this scale, the run that diverges hides the other three.\n",
}


def grade(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "grader", *arguments], cwd=ROOT, check=False)


def grade_samples(scratch: Path) -> Path:
    folder, out = scratch / "class", scratch / "out"
    shutil.copytree(ROOT / "solutions" / "gradient_descent" / "samples", folder)
    for sample, copies in COPIES.items():
        for number in range(2, copies + 2):
            shutil.copytree(folder / sample, folder / f"{sample}_{number}")
    roster = scratch / "roster.csv"
    students = ["sample_absent", *(path.name for path in folder.iterdir())]
    roster.write_text("\n".join(["id", *students]), encoding="utf-8")
    grade("run", "gradient_descent", folder, "--roster", roster, "--out", out)
    return out


def show_notebook(out: Path) -> Path:
    grade("run", "descent_report", ROOT / "solutions" / "descent_report" / "samples", "--out", out)
    grade("show", NOTEBOOK, "--out", out)
    return out / "submissions" / f"{NOTEBOOK}.html"


def take_picture(page: Page, address: str, name: str, width: int, top: str, bottom: str) -> None:
    """From the upper edge of the first `top` to the lower edge of the first `bottom`."""
    page.set_viewport_size({"width": width, "height": 2000})
    page.goto(address)
    start, end = (page.locator(part).first.bounding_box() for part in (top, bottom))
    height = end["y"] + end["height"] - start["y"]
    clip = {"x": 0, "y": start["y"], "width": width, "height": height}
    shot = page.screenshot(clip=clip, full_page=True)
    picture = Image.open(io.BytesIO(shot)).quantize(256, Image.Quantize.MAXCOVERAGE)
    picture.save(HERE / name, optimize=True)


@contextmanager
def serving(out: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "grader", "serve", "--no-browser", "--port", "0", "--out", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    out, work = grade_samples(Path(scratch)), show_notebook(Path(scratch) / "work")
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    report = out / "reports" / "sample_missing_half.html"
    take_picture(page, report.as_uri(), "report.png", 860, "body", ".exercise.zero .example")
    take_picture(page, work.as_uri(), "work.png", 1000, ".cell:has(+ * img)", ".cell:has(img)")
    with serving(out) as link:
        take_picture(page, link, "class.png", 1280, "body", "tbody tr:nth-child(4)")
    with serving(Path(scratch) / "work") as link:
        for student, keys in MARKS.items():
            page.goto(f"{link}mark/find?exercise=costPlot&student={student}")
            page.keyboard.type(keys)
            page.wait_for_selector("#screen:not([aria-busy])")
        take_picture(page, page.url, "marking.png", 1440, "body", "main")
