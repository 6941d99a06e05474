"""Work as it was handed in."""

import base64
import io
import json

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from grader.reports import render_submission, submission
from grader.reports.names import place_anchor

# Every address is a file beside the page that does not exist. Loading it would count as a request.
ATTACKS = """
<script>console.log("script")</script><script src="x.js"></script>
<img src="x.png" onerror="console.log('handler')"><img src="data:image/png," srcset="x.png 1x">
<a href="javascript:console.log('link')">one</a><a href="data:text/html,x">two</a>
<a href="../index.html" ping="x">three</a>
<svg onload="console.log('svg')"><image href="x.png"/></svg>
<iframe src="x.html"></iframe><object data="x.html"></object><video poster="x.png"></video>
<style>@import "x.css"; body { display: none }</style><link rel="stylesheet" href="x.css">
<p style="background: url(x.png)" id="file-1" class="path">styled</p>
<meta http-equiv="refresh" content="0; url=x.html"><base href="x/"><form action="x"><input></form>
<math><mtext><table><mglyph><style><img src=x.png onerror=console.log('mutated')>
</div></section></main><!--
"""


def png():
    picture = io.BytesIO()
    Image.new("RGB", (7, 5)).save(picture, "png")
    return base64.encodebytes(picture.getvalue()).decode()


def notebook(*cells):
    document = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    return json.dumps(document).encode()


def cell(kind, source, **fields):
    return {"cell_type": kind, "source": source, "metadata": {}, **fields}


def code(source, *outputs, **fields):
    return cell("code", source, outputs=outputs, execution_count=None, **fields)


def display(data, kind="display_data"):
    return {"output_type": kind, "data": data, "metadata": {}}


def image_widths(page):
    return page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")


@pytest.fixture
def show(visit, tmp_path):
    def open_page(files, title="sample_ann"):
        path = tmp_path / "work.html"
        path.write_bytes(render_submission(files, title=title).encode())
        return visit(path)

    return open_page


def test_a_notebook_shows_its_text_code_and_saved_outputs(show):
    attached = {"a.png": {"image/png": png()}}
    cells = [
        cell("markdown", "# My *work*\n$a_1 < b_1$ ![](attachment:a.png)", attachments=attached),
        code(
            ["def cost():\n", "    return 1"],
            {"output_type": "stream", "name": "stdout", "text": ["step 1\n", "step 2\n"]},
            display({"image/png": png(), "text/plain": "<Figure>"}),
            display({"text/html": "<table><tr><td>3.5</td></tr></table>"}, "execute_result"),
            display({"application/javascript": "console.log(1)", "text/plain": "a widget"}),
            {"output_type": "error", "traceback": ["\x1b[38;5;28mNameError\x1b[0m: <x>"]},
        ),
    ]
    page = show({"lab.ipynb": notebook(*cells)})
    assert page.inner_text(".cell h1 em") == "work"
    assert page.locator(".cell p math msub").all_text_contents() == ["a1", "b1"]
    assert page.inner_text(".defined") == "cost"
    assert page.inner_text(".output td") == "3.5"
    outputs = page.locator(".output pre").all_text_contents()
    assert outputs == ["step 1\nstep 2", "a widget", "NameError: <x>"]
    assert image_widths(page) == [7, 7]


def test_nothing_in_a_notebook_runs_loads_or_hides_another_cell(show, visit):
    svg = """<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">
        <script>console.log("svg")</script><image href="x.png"/></svg>"""
    types = ["text/html", "text/markdown", "text/latex", "text/plain"]
    cells = [
        cell("markdown", "![remote](x.png) [link](javascript:console.log(1))\n" + ATTACKS),
        cell("markdown", "![gone](attachment:gone.png)" + ATTACKS),
        cell("raw", ATTACKS, metadata={"raw_mimetype": "text/html"}),
        cell("markdown", ATTACKS + "[" * 20_000),
        code("", display({"text/html": ATTACKS + "<div>" * 200_000})),
        cell("strange", ATTACKS),
        code(ATTACKS, *(display({kind: ATTACKS}) for kind in types)),
        code("", {"output_type": "stream", "name": "stderr", "text": ATTACKS}),
        code("", display({"image/png": '"><script>console.log(1)</script>'})),
        code("", display({"image/svg+xml": svg})),
        code("last = 1", metadata={"transient": {"remove_source": True}}),
    ]
    page = show({"lab.ipynb": notebook(*cells)})
    assert page.locator(".file > div > .cell").count() == len(cells)
    assert page.inner_text(".cell:last-child .code").strip() == "last = 1"
    active = "script, style, link, meta, base, iframe, object, video, svg, form, a[href]"
    active += ", [id]:not(.line)"
    assert page.locator(".cell").locator(active).count() == 0
    assert page.locator("[onerror], [style], [srcset], [src]:not([src^='data:'])").count() == 0
    assert image_widths(page)[-1] == 9
    # The browser's word for the figure whose data was markup.
    assert "ERR_INVALID_URL" in visit.incidents.pop()


@pytest.mark.parametrize(
    "content",
    ['{"cells": [{"source": "<b>cut', "[1, 2]", '{"nbformat": 4, "cells": [7]}', "[" * 9999, ""],
    ids=["cut off", "a list", "a number for a cell", "nested", "empty"],
)
def test_a_broken_notebook_is_shown_as_text(show, content):
    page = show({"lab.ipynb": content.encode(), "other.ipynb": notebook(code("x = 1"))})
    damaged, other = page.locator(".file").all()
    assert "damaged" in damaged.inner_text()
    assert "".join(damaged.locator("pre").all_text_contents()) == content
    assert other.locator(".code").inner_text().strip() == "x = 1"


def test_notebooks_are_known_under_other_names_and_in_the_old_format(show, capfd):
    sheets = [{"cells": [{"cell_type": "code", "input": "x = 1", "outputs": [], "metadata": {}}]}]
    old = {"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": sheets}
    new = notebook(code("x = 1"))
    page = show(
        {"a.ipynb": json.dumps(old).encode(), "b.ipynb.txt": b"\xef\xbb\xbf" + new, "c.py": new}
    )
    assert page.locator(".cell .code").all_inner_texts() == ["x = 1\n"] * 3
    assert capfd.readouterr().err == ""


def test_scripts_come_first_in_any_encoding(show, hostile):
    attack, shown = hostile
    files = {
        "HW1.PY": "# Müller <script>\r\nx = 1\r\n".encode("cp1252"),
        f"data{attack}.csv": b"1,2",
        "long.py": b"#" * 200_001,
    }
    page = show(files, title=attack)
    assert page.title() == shown
    names = ["HW1.PY", "long.py", f"data{shown}.csv"]
    assert page.locator(".files code").all_text_contents() == names
    assert "Only the first 200,000 characters" in page.locator(".file").nth(1).text_content()
    page.click("text=HW1.PY")
    assert page.inner_text(":target .comment") == "# Müller <script>"


@pytest.mark.parametrize(
    ("source", "formulas", "text"),
    [
        (r"$a_1 * b_2$ and $$c_1 * d_2$$", ["a1∗b2", "c1∗d2"], "and"),
        ("\\begin{align} a &= 1 \\\\\nb &= 2 \\end{align}", ["a=1b=2"], ""),
        (r"\\(\alpha < 1\\)", ["α<1"], ""),
        (r"`$a$` costs \$5, or \\$6 and \\$7", [], "$a$ costs $5, or $6 and $7"),
        ("It costs $5.\n\nOr $6.", [], "It costs $5. Or $6."),
        (r"$\left( a$", [], r"$\left( a$"),
        ('<div class="alert">\n**Note:** $x$\n</div>', ["x"], "Note:"),
        ("| a | b |\n|--|--|\n| $|x|$ | 2 |", ["|x|"], "a b 2"),
    ],
)
def test_formulas_are_typeset_and_other_dollars_stay(source, formulas, text):
    page = render_submission({"lab.ipynb": notebook(cell("markdown", source))}, title="")
    shown = BeautifulSoup(page, "html.parser").select_one(".prose")
    assert [math.extract().get_text() for math in shown.select("math")] == formulas
    assert " ".join(shown.get_text().split()) == text


def test_pictures_come_from_the_submission_and_never_from_the_web(show):
    text = '![](../figures/my%20plot.png) <img src="gone.png"> ![](https://example.invalid/a.png)'
    files = {
        "notes/lab.ipynb": notebook(cell("markdown", text)),
        "figures/my plot.png": base64.b64decode(png()),
    }
    page = show(files)
    assert image_widths(page)[0] == 7
    assert "not in the submission" in page.inner_text("span.tag")
    assert page.get_attribute("a.tag", "href") == "https://example.invalid/a.png"


def test_text_files_and_pdfs_can_be_opened(show):
    page = show({"lab.py": b"x = 1", "notes.txt": b"It converges.", "proof.pdf": b"%PDF-1.4"})
    page.click("a >> text=notes.txt")
    assert page.is_visible("text=It converges.")
    with page.expect_download() as download:
        page.click("[download='proof.pdf']")
    assert download.value.path().read_bytes() == b"%PDF-1.4"


def test_long_output_unfolds_and_a_progress_bar_is_one_line(show):
    def stream(text):
        return {"output_type": "stream", "name": "stdout", "text": text}

    updates = [stream(f"\r{n}% done") for n in range(101)]
    steps = stream("".join(f"step {n}\n" for n in range(500)))
    plot = display({"application/vnd.plotly.v1+json": {}})
    page = show({"lab.ipynb": notebook(code("", *updates), code("", steps), code("", plot))})
    bar, long, interactive = page.locator(".output").all()
    assert bar.inner_text() == "100% done"
    assert "interactive output" in interactive.inner_text()
    assert "step 250" not in long.inner_text()
    page.click("text=460 more lines")
    assert long.inner_text().count("step") == 500


def test_cells_and_lines_have_the_numbers_of_a_place(show):
    page = show({"lab.ipynb": notebook(cell("markdown", "Text"), code("x = 1\ny = 2"))})
    assert page.locator(".cell-number").all_inner_texts() == ["cell 1", "cell 2"]
    line = page.locator(f"#{place_anchor('lab.ipynb', 2, 2)}")
    assert line.evaluate("line => getComputedStyle(line, '::before').content") == '"2"'
    assert line.inner_text().strip() == "y = 2"


@pytest.mark.parametrize(
    ("limit", "value"), [("_MAX_CPU_SECONDS", 0), ("_MAX_PAGE_CHARACTERS", 999)]
)
def test_a_notebook_past_the_pages_limits_is_cut_and_can_be_downloaded(monkeypatch, limit, value):
    monkeypatch.setattr(submission, limit, value)
    page = render_submission({"lab.ipynb": notebook(*[code("")] * 50)}, title="")
    assert page.count('class="cell"') < 5
    assert "Download the file for the rest" in page
    assert 'download="lab.ipynb"' in page


def test_a_wide_table_is_accessible_and_prints_whole(show, accessible, printable):
    columns = range(20)
    head = "".join(f"<th>column_{n}</th>" for n in columns)
    table = f"<table><tr>{head}</tr><tr>{'<td>0.123456</td>' * len(columns)}</tr></table>"
    page = show({"lab.ipynb": notebook(code("table", display({"text/html": table})))})
    accessible(page)
    printable(page)
