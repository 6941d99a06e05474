"""Six markers work during a run, while the server is killed again and again."""

import http.client
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from by_hand.report import work
from serve.staff import fetch

from grader.gradebook import open_gradebook
from grader.marking.history import changes

MARKERS, KILLS, STUDENTS = 6, 20, 150


def insist(*request):
    """As the page's script does: a request without a reply is sent again."""
    for _ in range(6000):
        try:
            return fetch(*request)
        except (OSError, http.client.HTTPException):
            time.sleep(0.05)
    raise AssertionError("The server did not come back.")


def test_no_acknowledged_mark_is_lost_or_doubled(start, course):
    answers = {f"s{number}": f"Answer of s{number}" for number in range(STUDENTS)}
    course.write({f"more/{name}/lab.py": work(text) for name, text in answers.items()})
    course.run("more", status=1)
    server = start(course)
    links = {f"M{number}": server.invite(f"M{number}") for number in range(MARKERS)}
    acknowledged, stop, turns = [], threading.Event(), threading.Semaphore(0)

    def mark(name):
        page = insist(links[name] + "mark/find?exercise=why")
        while turns.acquire() and not stop.is_set():
            text, item = page.text("#answer"), 1 + len(acknowledged) % 2
            page = insist(*page.form("#mark", item=item, comment=f"{name}: {text}", next=""))
            assert page.status == 200, page.text()
            acknowledged.append((name, text, item))

    chance, runs = random.Random(1), []
    with ThreadPoolExecutor(MARKERS) as pool:
        markers = [pool.submit(mark, name) for name in links]
        try:
            for kill in range(KILLS):
                # Another seed grades everyone again.
                if not runs or runs[-1].poll() is not None:
                    runs.append(course.start("more", "--jobs", 1, "--seed", kill))
                before = len(acknowledged)
                turns.release(MARKERS)
                # The kill comes when some requests have their reply and others are under way.
                wanted = before + chance.randint(1, 3)
                while len(acknowledged) < wanted and not any(m.done() for m in markers):
                    time.sleep(0.002)
                server.kill()
                server = start(course, port=server.port)
        finally:
            stop.set()
            turns.release(MARKERS)
            errors = [run.communicate()[1] for run in runs]
        for marker in markers:
            marker.result()
    assert [run.returncode for run in runs] == [1] * len(runs), errors
    server.stop()

    assert len(acknowledged) > 2 * KILLS
    assert len({name for name, _, _ in acknowledged}) == MARKERS
    assert max(Counter(text for _, text, _ in acknowledged).values()) == 1
    with open_gradebook(course.out) as book:
        history = changes(book.store.database, group=None, skip=0, most=1000)
    assert Counter(name for name, _ in history) == Counter(name for name, _, _ in acknowledged)
    expected = {text: (4 - item, [f"{name}: {text}"]) for name, text, item in acknowledged}
    results, rows = server.results(), course.rows()
    for student, text in answers.items():
        why = results[student].exercises[1]
        assert (why.score, [remark.text for remark in why.remarks]) == expected.get(
            text, (None, [])
        )
        assert rows[student]["why"] == (f"{why.score:g}" if text in expected else "")
