"""Grades the samples, and takes the pictures of a report and of the class page."""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# No two samples make the same mistake, so some are handed in again.
COPIES = {"sample_missing_half": 4, "sample_in_place": 2, "sample_right_notebook": 3}


def grade_samples(scratch: Path) -> Path:
    folder, out = scratch / "class", scratch / "out"
    shutil.copytree(ROOT / "solutions" / "gradient_descent" / "samples", folder)
    for sample, copies in COPIES.items():
        for number in range(2, copies + 2):
            shutil.copytree(folder / sample, folder / f"{sample}_{number}")
    command = [sys.executable, "-m", "grader", "run", "gradient_descent", folder, "--out", out]
    subprocess.run(command, cwd=ROOT, check=False)
    return out


def take_picture(page: Page, source: Path, name: str, *, width: int, down_to: str) -> None:
    page.set_viewport_size({"width": width, "height": 2000})
    page.goto(source.as_uri())
    bottom = page.locator(down_to).first.evaluate("part => part.getBoundingClientRect().bottom")
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": width, "height": bottom})
    picture = Image.open(io.BytesIO(shot)).quantize(256, Image.Quantize.MAXCOVERAGE)
    picture.save(HERE / name, optimize=True)


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    out = grade_samples(Path(scratch))
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    report = out / "reports" / "sample_missing_half.html"
    take_picture(page, report, "report.png", width=860, down_to=".exercise.zero details")
    take_picture(page, out / "index.html", "class.png", width=1200, down_to="tbody tr:nth-child(5)")
