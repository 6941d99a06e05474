"""The pages as `grade run` writes them for the sample submissions."""

import json
import shlex
import shutil

import pytest
from support import ROOT, grade, write_tree

SAMPLES = ROOT / "solutions" / "gradient_descent" / "samples"
MARKUP = "<img src=x.png onerror=console.log(1)>"
HOSTILE_ID = f"sample_{MARKUP} it's"
HOSTILE_CODE = f"""
def computeCost(y, tX, beta):
    print("printed {MARKUP}\\x1b[2J")  # comment </pre>{MARKUP}
    raise ValueError("raised {MARKUP}\\u202e")
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The output folder, and the results by student."""
    folder, out = tmp_path_factory.mktemp("class"), tmp_path_factory.mktemp("out dir")
    for sample in ["sample_missing_half", "sample_right_script", "sample_half_done"]:
        shutil.copytree(SAMPLES / sample, folder / sample)
    shutil.copytree(SAMPLES / "sample_missing_half", folder / "sample_twin")
    files = {
        f"{HOSTILE_ID}/gradient_descent.py": HOSTILE_CODE,
        "sample_cut_off/gradient_descent.ipynb": '{"cells": [',
    }
    done = grade("run", "gradient_descent", write_tree(folder, files), "--out", out, "--json")
    assert done.returncode == 1, done.stderr
    return out, {result["student"]: result for result in json.loads(done.stdout)["submissions"]}


def row_of(page, student):
    return page.locator("tbody tr", has=page.get_by_role("link", name=student, exact=True))


def test_a_report_leads_with_the_mistake_and_what_kept_its_points(visit, run):
    out, results = run
    diagnoses = {e["name"]: e["diagnosis"] for e in results["sample_missing_half"]["exercises"]}
    page = visit(out / "reports" / "sample_missing_half.html")
    top = page.inner_text("#first")
    assert "Fix this first: computeCost" in top
    assert diagnoses["computeCost"].replace("`", "") in top
    assert "gridSearch and gradientDescent keep their points" in top
    page.click("#first a")
    assert "computeCost(" in page.inner_text(":target .example .code")
    assert page.inner_text(":target details .defined") == "computeCost"


def test_every_row_leads_to_a_report_with_the_same_score(visit, run):
    out, results = run
    page = visit(out / "index.html", width=360)
    for student, result in results.items():
        total = row_of(page, student).locator(".total").inner_text()
        row_of(page, student).locator("th a").click()
        assert student in page.inner_text("header")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        if result["score"] is None:
            assert "not a zero" in page.inner_text("#first")
        else:
            assert page.inner_text(".score b") == total
            assert float(total) == pytest.approx(result["score"], abs=0.005)
        page.go_back()


def test_the_class_page_shows_what_needs_a_person_and_what_to_teach_again(visit, run):
    page = visit(run[0] / "index.html")
    assert "sample_cut_off" in page.inner_text("#attention")
    group = page.locator(".mistake", has_text="sample_twin")
    assert group.locator("summary code:first-child").inner_text() == "computeCost"
    assert group.locator("p").first.text_content() == "sample_missing_half, sample_twin"
    page.get_by_role("button", name="Total").dblclick()
    assert page.locator("tbody th").first.inner_text() == "sample_right_script"
    page.fill("#search", "unreadable")
    assert page.locator("tbody th").all_inner_texts() == ["sample_cut_off"]


def test_a_students_code_output_and_error_stay_text(visit, run):
    page = visit(run[0] / "index.html")
    row_of(page, HOSTILE_ID).locator("th a").click()
    text = page.text_content("main")
    assert f"# comment </pre>{MARKUP}" in text
    printed, error = (
        page.text_content(f"dt:text-is('{label}') + dd") for label in ["Printed", "Error"]
    )
    assert f"printed {MARKUP}\\x1b[2J" in printed
    assert f"raised {MARKUP}\\u202e" in error
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("student", ["sample_missing_half", HOSTILE_ID])
def test_the_command_in_a_row_turns_it_into_a_link_to_the_work(visit, run, tmp_path, student):
    page = visit(run[0] / "index.html")
    row_of(page, student).locator(".work button").click()
    done = grade(*shlex.split(page.inner_text("dialog pre"))[1:], cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    page.reload()
    row_of(page, student).locator(".work a").click()
    assert student in page.inner_text("h1")
    assert "computeCost" in page.locator(".defined").all_inner_texts()
