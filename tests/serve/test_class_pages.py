"""The class page as a to-do list, and decisions from the page."""

from urllib.parse import urljoin

from by_hand.report import work
from gradebook.classroom import zipped
from serve.staff import fetch


def entries(page, topic):
    return [box["value"] for box in page.all(f"#{topic} [name=entry]")]


def test_every_link_of_the_class_page_leads_to_a_page(server):
    page = server.open()
    links = {link["href"].partition("#")[0] for link in page.all("a")}
    assert {"reports/ada.html", "submissions/ada.html", "decide?student=gus", "mark/"} <= links
    assert {link: server.open(link).status for link in links} == dict.fromkeys(links, 200)
    assert "x**3" in server.open("reports/cy.html").follow("Work").text()
    assert server.open("reports/nobody.html").status == 404


def test_decisions_from_the_page_give_what_the_commands_give(start, course, tmp_path):
    course.grade("deadline", "2027-03-04", "--zone", "UTC", "--penalty", 20)
    twin = course.copy(tmp_path / "twin")
    twin.grade("overrule", "ada", "4,5", "--exercise", "why", "--reason", "Said in person")
    twin.grade("received", "ada", "2027-03-07 10:00")
    twin.grade("extend", "ada", "--days", 2)
    twin.grade("comment", "ada", "Well <b>done</b>")
    twin.grade("excuse", "ben", "--reason", "Ill")

    server = start(course)
    page = server.open("decide?student=ada")
    for typed in (
        {"action": "overrule", "score": "4,5", "exercise": "why", "reason": "Said in person"},
        {"action": "received", "when": "2027-03-07 10:00"},
        {"action": "extend", "days": "2"},
        {"action": "comment", "text": "Well <b>done</b>"},
    ):
        page = page.submit("main > form", **typed)
    assert "why set to 4.5: Said in person (by Instructor)" in page.text()
    server.open("decide?student=ben").submit("main > form", action="excuse", reason="Ill")
    server.stop()
    assert course.scores()["ada"] == 11.5
    for name in ("grades.csv", "reports/ada.html", "reports/ben.html"):
        assert course.page(name) == twin.page(name)

    page = start(course).open("decide?student=ada")
    for _ in range(4):
        page = page.submit("table form", action=page.one("table form button")["value"])
    assert "In force" not in page.text()
    assert server.results()["ada"].status == "unmarked"


def test_a_students_page_leads_to_each_of_their_marks(server):
    page = server.open("decide?student=ben")
    assert [link.text for link in page.all(".answers a")] == ["why", "square"]
    page.follow("square").mark(adjustment="1")
    assert "square 1 / 4" in server.open("decide?student=ben").text(".answers tr > *")


def test_an_entry_is_settled_for_one_or_for_all_and_then_leaves(server):
    page = server.open()
    gus, hal = entries(page, "missing")
    assert "Tick an entry first" in page.submit("#missing form").text()
    page = page.submit("#missing form", entry=gus, action="settle")
    assert entries(page, "missing") == [hal]
    assert "Missing: gus (Gus Sample) (by Instructor)" in page.text("#settled")
    page = page.submit("#settled form", entry=entries(page, "settled"))

    page = page.submit("#missing form", entry=[gus, hal], score="0", reason="Nothing came")
    assert "Saved for 2 students" in page.text()
    assert not page.all("#missing, #settled")
    assert [server.results()[name].score for name in ("gus", "hal")] == [0, 0]
    page = server.open("decide?student=gus").submit("table form", action="undo_overrule")
    assert entries(server.open(), "missing") == [gus]


def test_an_entry_leaves_also_by_a_decision_that_changes_no_score(start, course):
    course.grade("deadline", "2027-03-04", "--zone", "UTC")
    page = start(course).open()
    gus, hal = entries(page, "missing")
    page = page.submit("#missing form", entry=gus, action="extend", when="2027-03-09")
    assert entries(page, "missing") == [hal]


def test_an_entry_on_work_that_has_since_come_changes_nothing(start, course):
    server = start(course)
    page = server.open()
    course.write({"class/gus/lab.py": work("Late, but here.")})
    course.run("class", status=1)
    gus, _ = entries(page, "missing")
    page = page.submit("#missing form", entry=gus, score="0", reason="Nothing came")
    assert "Nothing was changed" in page.text()
    assert server.results()["gus"].status == "unmarked"


def test_a_wrong_decision_changes_nobody_and_keeps_what_was_typed(server):
    page = server.open().submit("#mistakes form")
    server.open("decide?student=cy").submit("main > form", action="excuse")
    assert page.text(".people li") == "ben (Ben Sample) cy (Cy Sample)"
    for score, cause in [("two", "not “two”"), ("nan", "number"), ("9", "maximum"), ("2", "cy")]:
        refused = page.submit("main > form", score=score, reason="Nearly")
        assert (refused.status, refused.one("[name=reason]")["value"]) == (400, "Nearly")
        assert cause in refused.text("[role=alert]")
    assert server.scores("square")["ben"] == 0


def test_a_decision_for_a_group_holds_for_its_members(start, course):
    roster = "id,name,group\nivo,Ivo Sample,Red\njo,Jo Sample,Red\n"
    download = zipped({"Red_77_assignsubmission_file/lab.py": work("Both signs give a plus.")})
    course.write({"download.zip": download, "roster.csv": roster})
    course.run("download.zip", "--roster", "roster.csv", status=1)
    server = start(course)
    assert "Both signs" in server.open("decide?student=jo").follow("why").text("#answer")
    page = server.open("decide?student=jo").follow("Decide for the whole group")
    page = page.submit("main > form", score="12", reason="Shown in class")
    assert [server.results()[name].score for name in ("ivo", "jo")] == [12, 12]
    page.submit("table form", action="undo_overrule")
    assert server.results()["ivo"].score is None


def test_odd_names_of_students_and_files_keep_their_pages(start, course):
    files = {"lab.py": work("Signs."), 'pro"of #1 ü%2F.pdf': b"%PDF-1.4 \xff"}
    course.write({f"class/Łu?k 100%#/{name}": content for name, content in files.items()})
    course.run("class", status=1)
    report = start(course).open().follow("Łu?k 100%#")
    page = report.follow("Decide").submit("main > form", action="comment", text="Seen")
    assert "Seen" in page.follow("Report").text()
    submission = report.follow("Work")
    download = fetch(urljoin(submission.url, submission.one("a[download$=pdf]")["href"]))
    assert download.content == b"%PDF-1.4 \xff"
