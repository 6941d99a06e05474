"""Work as it was handed in."""

import base64
import io
import json

import pytest
from PIL import Image

from grader.reports import render_submission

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
    assert "$a_1 < b_1$" in page.inner_text(".cell p")
    assert page.inner_text(".defined") == "cost"
    assert page.inner_text(".output td") == "3.5"
    outputs = page.locator(".output pre").all_text_contents()
    assert outputs == ["step 1\nstep 2\n", "a widget", "NameError: <x>"]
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
    assert page.locator("section > .cell").count() == len(cells)
    assert page.inner_text(".cell:last-child").strip() == "last = 1"
    active = "script, style, link, meta, base, iframe, object, video, svg, form, a[href], [id]"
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
    assert "damaged" in page.inner_text("#file-1")
    assert page.text_content("#file-1 pre") == content
    assert page.inner_text("#file-2 .code") == "x = 1"


def test_notebooks_are_known_under_other_names_and_in_the_old_format(show, capfd):
    sheets = [{"cells": [{"cell_type": "code", "input": "x = 1", "outputs": [], "metadata": {}}]}]
    old = {"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": sheets}
    new = notebook(code("x = 1"))
    page = show(
        {"a.ipynb": json.dumps(old).encode(), "b.ipynb.txt": b"\xef\xbb\xbf" + new, "c.py": new}
    )
    assert page.locator(".cell .code").all_inner_texts() == ["x = 1"] * 3
    assert capfd.readouterr().err == ""


def test_scripts_are_shown_and_other_files_listed(show, hostile):
    attack, shown = hostile
    files = {
        "HW1.PY": "# Müller <script>\r\nx = 1\r\n".encode("cp1252"),
        f"data{attack}.csv": b"1,2",
        "long.py": b"#" * 200_001,
    }
    page = show(files, title=attack)
    assert page.title() == shown
    assert page.locator(".files code").all_text_contents() == [
        name.replace(attack, shown) for name in files
    ]
    assert page.locator(".path").all_inner_texts() == ["HW1.PY", "long.py"]
    assert "Only the first 200,000 characters" in page.text_content("section:last-child p")
    page.click("text=HW1.PY")
    assert page.inner_text(":target .comment") == "# Müller <script>"
