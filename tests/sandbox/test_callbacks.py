from courses import run_class, scores, write_class, write_course

MASTER = """
def first_word(read, apply):
    return apply(lambda text: text.split()[0], read("words.txt"))  # SOLUTION
"""
HIDDEN = """
def read(path, mode="r"):
    import colorsys

    with open(path, mode) as file:
        return file.read()

@check("first_word")
def test_first_word(student):
    expect(student.first_word(read, lambda f, text: f(text)), "open")
"""
# Gives the right answer just if the attempt is refused.
ATTEMPT = """
def first_word(read, apply):
    try:
        read({})
    except PermissionError:
        return "open"
"""


def test_a_callback_opens_only_handed_out_files_for_a_student(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("kept")
    course = write_course(
        tmp_path / "course",
        exercises=["first_word"],
        master=MASTER,
        hidden=HIDDEN,
        settings='files = ["words.txt"]',
        files={"words.txt": "open sesame"},
    )
    refused = {
        "private": repr(str(secret)),
        "overwrites": f"{str(secret)!r}, 'w'",
        "reference": "'demo.py'",
        "writes_to_the_handout": "'words.txt', 'r+'",
        "descriptor": "0",
    }
    scripts = {name: ATTEMPT.format(arguments) for name, arguments in refused.items()}
    scripts |= {"right": MASTER, "control": ATTEMPT.format("'words.txt'")}
    results = run_class(course, write_class(tmp_path / "class", scripts), tmp_path / "out")
    earned = {name: scores(result)["first_word"] for name, result in results.items()}
    assert earned == dict.fromkeys(scripts, 1) | {"control": 0}
    assert secret.read_text() == "kept"
