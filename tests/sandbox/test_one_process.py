"""Code that is written for several processes gives the same values in one."""

import pytest
from courses import run_class, write_class, write_course

START = """
import concurrent.futures as cf, multiprocessing as mp, multiprocessing.pool
import numpy as np

def double(v):
    v *= 2
    return v

def put(queue, v):
    queue.put(2 * v)

def store(shared, v):
    shared["v"] = 2 * v

def f(x):
"""
BODIES = {
    "copies": "with mp.Pool(2) as p: return p.map(double, [x, x], chunksize=1)[1]",
    "starmap": "with mp.get_context('fork').Pool() as p: return p.starmap(double, [(x,)])[0]",
    "later": "with mp.Pool(processes=2) as p: return p.apply_async(double, args=(x,)).get()",
    "error": "with mp.Pool() as p: r = p.map_async(int, ['x']); r.wait()\n"
    "    return x if r.successful() else 2 * x",
    "executor": "with cf.ProcessPoolExecutor(2) as e: return list(e.map(double, [x, x]))[1]",
    "completed": "with cf.ProcessPoolExecutor() as e:\n"
    "        return next(cf.as_completed([e.submit(double, x)])).result()",
    "process": "q = mp.Queue(); p = mp.Process(target=put, args=(q, x)); p.start(); v = q.get()\n"
    "    p.join(); return v",
    "manager": "with mp.Manager() as m, mp.Pool() as p:\n"
    "        d = m.dict(); p.apply(store, (d, x)); return d['v']",
    "threads": "with mp.pool.ThreadPool(2) as p: return p.map(double, [x.copy()])[0]",
    "value": "v = mp.Value('d', 2.0); a = mp.Array('d', x); return v.value * np.array(a[:])",
    "lock": "with mp.Lock(): return 2 * x",
}


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]], ids=["confined", "real"])
@pytest.mark.parametrize("imports", ["", "import sklearn\n"], ids=["alone", "preloaded"])
def test_it_earns_its_points(tmp_path, options, imports):
    course = write_course(
        tmp_path,
        exercises=["f"],
        master="def f(x):\n    return 2 * x  # SOLUTION",
        hidden="@check('f')\ndef test_f(compare, rng):\n    compare.f(rng.normal(size=3))",
        settings="cpu_seconds = 10",
    )
    # Newer Pythons would start real processes from a file that the work does not have.
    start = f"{imports}{START}    mp.set_start_method('fork', force=True)\n"
    works = {name: f"{start}    {body}\n" for name, body in BODIES.items()}
    results = run_class(course, write_class(tmp_path / "class", works), tmp_path / "out", *options)
    assert {name: result["score"] for name, result in results.items()} == dict.fromkeys(works, 1)
