"""A loop that repeats itself is stopped at once. A slow one that only seems to is not."""

import pytest
from courses import outcomes, run_class, write_class, write_course

MASTER = """
def work(x, done):
    # BEGIN SOLUTION
    return 0
    # END SOLUTION
"""
# Were an endless loop to wait for this limit, the test would not end.
HIDDEN = """
@check("work", cpu_seconds=10_000)
def test_work(compare):
    calls = iter(range(10**6))
    compare.work(np.ones(2), lambda: next(calls) > 300)
"""
ENDLESS = {
    "bare": "while True: pass",
    "forgets_to_count": """
        i = total = 0
        while i < len(x):
            total += x[i]
    """,
    "diverges": """
        costs, steps = [], 0
        while not x @ x < 1e-9:
            x = x - 1e30 * x
            costs.append(x @ x)
            steps = steps + 1
    """,
    "oscillates": """
        while abs(x[0]) > 0.5:
            x = -x
    """,
    "through_a_helper": """
        def slope(x):
            return 0 * x
        while x[0] > 0:
            x = x - slope(x)
    """,
    "through_a_library": """
        rng = np.random.default_rng()
        while np.linalg.norm(x) > 0:
            x = np.abs(x) + np.mean([0, 0])
    """,
    "in_a_whole_run": """
        while x[0] < LIMIT:
            pass
        return 0
LIMIT = len("abc")
def other():
    """,
    "inner": """
        for _ in range(3):
            i = 0
            while i < 5:
                j = 0
                while j < 2:
                    i += 1
    """,
}
SLOW = {
    "counts": """
        i = 0
        while i < 10**6:
            i += 1
    """,
    "enters_again": """
        for _ in [0] * 200_000:
            i = 0
            while i < 3:
                i += 1
    """,
    "slow_body": """
        going = True
        while going:
            for _ in [0] * 5_000_000:
                pass
            going = False
    """,
    "uses_up_an_iterator": """
        items = iter([0] * 2_000_000 + [1])
        while not next(items):
            pass
    """,
    "grows_an_alias": """
        a = b = []
        while len(b) < 10**6:
            a.append(0)
    """,
    "in_a_closure": """
        n = 0
        def step():
            nonlocal n
            n += 1
            return n < 10**6
        while step():
            pass
    """,
    "yields": """
        def ones():
            while True:
                yield 1
        sum(one for one, _ in zip(ones(), range(10**6)))
    """,
    "waits_for_the_test": """
        while not done():
            sum(range(20_000))
    """,
    "waits_for_luck": """
        while np.random.rand() > 1e-5:
            pass
    """,
    "counts_in_a_global": """
        while step():
            pass
        return 0
n = 0
def step():
        global n
        n += 1
        return n < 10**6
    """,
    "counts_in_a_default": """
        def step(seen=[]):
            seen.append(0)
            return len(seen) < 10**6
        while step():
            pass
    """,
    "counts_in_a_class": """
        class Counter:
            n = 0
        while Counter.n < 500_000:
            Counter.n += 1
    """,
    "helper_has_luck": """
        while unlucky():
            pass
        return 0
def unlucky():
        return np.random.rand() > 1e-5
    """,
    "draws_from_a_generator": """
        rng = np.random.default_rng(0)
        while rng.random() > 1e-5:
            pass
    """,
    "waits_for_a_thread": """
        import threading
        ended = []
        threading.Timer(0.2, ended.append, [1]).start()
        while not ended:
            pass
    """,
    "waits_for_an_alarm": """
        import signal
        signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            while True:
                x[0]
        except ZeroDivisionError:
            pass
    """,
    "waits_for_the_clock": """
        import time
        end = time.process_time() + 0.1
        while time.process_time() < end:
            pass
    """,
}


def script(body):
    return f"import numpy as np\ndef work(x, done):\n        {body.strip()}\n        return 0\n"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loops")
    write_course(folder, exercises=["work"], master=MASTER, hidden=HIDDEN)
    scripts = {name: script(body) for name, body in (ENDLESS | SLOW).items()}
    return run_class(folder, write_class(folder / "class", scripts), "out")


@pytest.mark.parametrize("student", ENDLESS)
def test_a_loop_that_repeats_itself_is_stopped_before_its_limit(results, student):
    assert outcomes(results[student]["exercises"]["work"]) == {"timeout"}


@pytest.mark.parametrize("student", SLOW)
def test_a_slow_loop_that_ends_passes(results, student):
    assert outcomes(results[student]["exercises"]["work"]) == {"passed"}
