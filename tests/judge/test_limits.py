from courses import run_class, write_class, write_course

MASTER = """
def use(megabytes, seconds):
    # BEGIN SOLUTION
    return 0
    # END SOLUTION
"""
HIDDEN = """
@check("use", memory_megabytes=600, cpu_seconds=5)
def test_own_limits(compare):
    compare.use(400, 0.6)

@check("use")
@pytest.mark.parametrize("demand", [(400, 0), (0, 0.6)], ids=["memory", "time"])
def test_the_assignments_limits(compare, demand):
    compare.use(*demand)
"""
GREEDY = """
import time, numpy
def use(megabytes, seconds):
    room, start = numpy.empty(megabytes * 2**20, "b"), time.process_time()
    while time.process_time() < start + seconds: pass
    return 0
"""


def test_a_check_can_have_limits_of_its_own(tmp_path):
    settings = "cpu_seconds = 0.3\nmemory_megabytes = 200"
    write_course(tmp_path, exercises=["use"], master=MASTER, hidden=HIDDEN, settings=settings)
    results = run_class(tmp_path, write_class(tmp_path / "class", {"sample": GREEDY}), "out")
    checks = results["sample"]["exercises"]["use"]["checks"]
    assert [check["outcome"] for check in checks] == ["passed", "raised", "timeout"]
