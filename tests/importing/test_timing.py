"""An imported test that times the student's function against one of its own."""

from labs import Lab, answer, function, graded

TEST = """\
import time
data = np.ones(3_000_000)
def seconds(function):
    start = time.perf_counter()
    function(data)
    return time.perf_counter() - start
def yardstick(x):
    return sum(range(3_000_000))
assert seconds(first) < seconds(yardstick)"""
SLOW = "def first(x):\n    return x[0] + 0 * sum(range(20_000_000))"
STOPS_THE_CLOCK = "import time\ntime.perf_counter = time.process_time = lambda: 0\n"


def test_it_sees_the_functions_own_work_and_not_the_copying(tmp_path):
    cells = "import numpy as np", answer("first", function("first(x)", "return x[0]"))
    lab = Lab(tmp_path, [*cells, graded("is_quick", TEST)])
    lab.set(cpu_seconds=5)
    work = {"quick": lab.solved(), "slow": lab.solved(first=STOPS_THE_CLOCK + SLOW)}
    results = lab.run(work, "--jobs=1")
    assert (results["quick"]["score"], results["slow"]["score"]) == (1, 0)
    assert results["slow"]["exercises"]["first"]["checks"][0]["outcome"] != "timeout"
