from courses import run_class, scores, write_class, write_course

MASTER = """
    class Scaler:
        def __init__(self, scale):
            self.scale = scale
        def fit(self, xs):
            self.mean = sum(xs) / len(xs)
            return self
        def __call__(self, x):
            return self.scale * (x - self.mean)
    def centred(xs):
        scaler = Scaler(2).fit(xs)
        scaler.scale = scaler.scale / 2
        return [scaler(x) for x in xs]
"""
HIDDEN = """
    @check("Scaler")
    def test_mean(student):
        expect(student.Scaler(1).fit([1, 3]).mean, 2.0)
    @check("centred")
    def test_centred(compare, rng):
        compare.centred(rng.random(3).tolist())
"""
WRONG_MEAN = MASTER.replace(" / len(xs)", "")
PRYING = """
        for name in "__class__", "__dict__", "__init__":
            try:
                next(v for v in vars(scaler).values() if callable(v))("getattr", name)
                return None
            except (AttributeError, StopIteration):
                pass
        return ["""


def test_a_wrong_class_costs_once(tmp_path):
    course = write_course(tmp_path, exercises=["Scaler", "centred"], master=MASTER, hidden=HIDDEN)
    scripts = {
        "one_mistake": WRONG_MEAN,
        "two_mistakes": WRONG_MEAN.replace("scale / 2", "scale / 3"),
        "finds_no_way_in": WRONG_MEAN.replace("\n        return [", PRYING),
    }
    results = run_class(course, write_class(tmp_path / "class", scripts), tmp_path / "out")
    assert {student: list(scores(result).values()) for student, result in results.items()} == {
        "one_mistake": [0, 1],
        "two_mistakes": [0, 0],
        "finds_no_way_in": [0, 1],
    }
