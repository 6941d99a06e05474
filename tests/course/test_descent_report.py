import json

import pytest
from support import ROOT, grade

# The points of the two functions, and the state of the plot and of the two written answers.
ALL_GIVEN = ("given", "given", "given")
EXPECTED = {
    **dict.fromkeys(["ada", "ben", "cleo", "dev", "eli", "lena", "nia"], (5, 5, *ALL_GIVEN)),
    **dict.fromkeys(["hana", "kai", "ravi"], (5, 0, *ALL_GIVEN)),
    **dict.fromkeys(["ivo", "jo"], (0, 5, *ALL_GIVEN)),
    "fay": (5, 5, "blank", "blank", "blank"),
    "gus": (5, 0, "given", "blank", "blank"),
    "mo": (5, 0, "given", "given", "blank"),
    "omar": (5, 5, "given", "whole", "whole"),
    "pia": (5, 5, "whole", "whole", "whole"),
    "quinn": (0, 0, "blank", "blank", "blank"),
    "sol": (4, 5, "given", "given", "blank"),
    "tess": (0, 0, "blank", "given", "given"),
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder, out = ROOT / "solutions/descent_report/samples", tmp_path_factory.mktemp("out")
    done = grade("run", "descent_report", folder, "--json", "--out", out)
    assert done.returncode == 1, done.stderr
    results = json.loads(done.stdout)["submissions"]
    return {each["student"].removeprefix("sample_"): each["exercises"] for each in results}


def test_samples_get_their_scores_and_their_answers_are_found(samples):
    assert {
        student: tuple(e["answer"]["state"] if e["by_hand"] else e["score"] for e in exercises)
        for student, exercises in samples.items()
    } == EXPECTED


def test_each_plot_has_its_picture_whether_it_was_saved_or_not(samples):
    plots = {student: exercises[2]["answer"] for student, exercises in samples.items()}
    assert all(len(plot["pictures"]) == (plot["state"] == "given") for plot in plots.values())
    drawn = {student for student, plot in plots.items() if plot["is_drawn"]}
    assert drawn == {"ben", "hana", "ivo", "jo", "lena", "nia", "sol"}


def test_the_same_words_in_a_script_and_a_notebook_are_one_answer(samples):
    assert len({samples[student][3]["answer"]["digest"] for student in ("ivo", "jo", "kai")}) == 1
