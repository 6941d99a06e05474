import pytest
from courses import run_class, scores, write_class, write_course

MASTER = """
    class Scaler:
        "The reference's own words"
        def __init__(self, scale):
            self.scale, self.seen = scale, []
        def fit(self, xs):
            self.mean = self.centre(xs)
            self.seen.append(len(xs))
            return self
        def centre(self, xs):
            return sum(xs) / len(xs)
        def __call__(self, x):
            return self.scale * (x - self.mean)
        def __mul__(self, other):
            assert isinstance(other, Scaler)
            return Scaler(self.scale * other.scale)
        @property
        def fits(self):
            return len(self.seen)
    def centred(xs):
        scaler = (Scaler(2) * Scaler(1)).fit(xs)
        scaler.scale = scaler.scale / 2
        return [scaler(x) for x in xs] if isinstance(scaler, Scaler) else None
    class Shifted(Scaler):
        def __init__(self, shift):
            self.shift = shift
            super().__init__(1)
        def centre(self, xs):
            self.seen.append(0)
            return super().centre(xs) + self.shift
"""
HIDDEN = """
    @check("Scaler")
    def test_mean(student):
        expect(student.Scaler(1).fit([1, 3]).mean, 2.0)
    @check("centred")
    def test_centred(compare, rng):
        compare.centred(rng.random(3).tolist())
    @check("Shifted")
    def test_shifted(student):
        model = student.Shifted(1).fit([1, 3])
        expect((model(5), model.seen, model.fits), (2.0, [0, 2], 2))
"""
WRONG_MEAN = MASTER.replace(" / len(xs)", "").replace("The reference's own words", "Mine")
# Gives the right answer only if the stand-in shows nothing of the reference's code.
LOOKING = """
        code = [one.__code__.co_names for one in vars(Scaler).values() if hasattr(one, "__code__")]
        if Scaler.__doc__ or not code or any("seen" in names for names in code):
            return None
        return ["""
SCRIPTS = {
    "one_mistake": (WRONG_MEAN, [0, 1, 1]),
    "two_mistakes": (WRONG_MEAN.replace("scale / 2", "scale / 3"), [0, 0, 1]),
    "wrong_subclass": (WRONG_MEAN.replace("+ self.shift", "* self.shift"), [0, 1, 0]),
    "sees_no_code": (WRONG_MEAN.replace("\n        return [", LOOKING), [0, 1, 1]),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    exercises = ["Scaler", "centred", "Shifted"]
    course = write_course(folder, exercises=exercises, master=MASTER, hidden=HIDDEN)
    scripts = {name: script for name, (script, _) in SCRIPTS.items()}
    return run_class(course, write_class(folder / "class", scripts), folder / "out", "--jobs", 1)


@pytest.mark.parametrize("student", SCRIPTS)
def test_a_wrong_class_costs_once(results, student):
    assert list(scores(results[student]).values()) == SCRIPTS[student][1], results[student]
