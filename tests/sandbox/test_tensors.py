"""PyTorch's and JAX's arrays, on their way to student code and back."""

import pytest
from courses import outcomes, run_class, scores, write_class, write_course
from support import require_library

TORCH_MASTER = """
import torch
from torch import nn

def apply(function, *args):
    return function(*args)

def cube(x):
    return (x**3).sum()

def backward(x):
    (x * x).sum().backward()

def zero(x):
    x.data.zero_()

def descend(f, x):
    for _ in range(2):
        f(x).backward()
        with torch.no_grad():
            x -= 0.25 * x.grad
        x.grad = None
    return x

def make():
    return nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2), nn.Dropout())

def step(model, optimizer, x):
    optimizer.zero_grad()
    model(x).square().mean().backward()
    optimizer.step()
    optimizer.param_groups[0]["lr"] /= 2

class Descent(torch.optim.Optimizer):
    def __init__(self, parameters, lr):
        super().__init__(parameters, {"lr": lr})
    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for weight in group["params"]:
                weight -= group["lr"] * weight.grad

class Square(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x * x
    @staticmethod
    def backward(context, upstream):
        return 2 * context.saved_tensors[0] * upstream

class Rows(torch.utils.data.Dataset):
    def __init__(self, x):
        self.x = x
    def __len__(self):
        return len(self.x)
    def __getitem__(self, index):
        return self.x[index], index

def epoch(model, loader, loss, optimizer, schedule):
    for x, y in loader:
        optimizer.zero_grad()
        loss(model(x), y).backward()
        optimizer.step()
    schedule.step()
    return model(x), schedule.get_last_lr()

def on_gpu(x):
    layer = nn.Linear(2, 2).to("cuda").cuda()
    torch.cuda.synchronize()
    return 0 * layer(x.cuda()).to(torch.device("cuda:0")) + torch.ones(2, device="mps")

def draw(generator=None):
    return torch.rand(2, generator=generator)
"""
TORCH_HEADER = """
import copy
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

X = torch.tensor([[1.0, 2.0], [3.0, -1.0], [0.0, 1.0]])
# These serve one student after another.
LAYER, WEIGHT = nn.Linear(2, 1), torch.ones(2, requires_grad=True)
FIRST = copy.deepcopy(LAYER)

class Own(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = nn.Linear(2, 1)
    def forward(self, x):
        return self.inner(x).tanh()

def sgd(model):
    return torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)

@check("draw")
def test_draw(student):
    if student.draw.__doc__ == "Shows its draw":
        credit(student.draw()[0].item(), "")
"""
TORCH_CASES = {
    "dtypes": """
        for dtype in torch.bfloat16, torch.float64, torch.int32, torch.bool, torch.cfloat:
            for x in X.to(dtype), X.T.to(dtype), X[0, 0].to(dtype), X[:0].to(dtype):
                torch.testing.assert_close(student.apply(torch.clone, x), x)
    """,
    "gradients of any order": """
        x = X.double().requires_grad_()
        assert torch.autograd.gradcheck(student.cube, x)
        assert torch.autograd.gradgradcheck(student.cube, x)
    """,
    "a graph that crosses back and forth": """
        x = X.clone().requires_grad_()
        hidden = 2 * x
        (student.apply(lambda y: student.cube(y + x), hidden) + hidden.sum()).backward()
        expect(x.grad, 81 * X**2 + 2)
    """,
    "the student's backward": """
        assert WEIGHT.grad is None
        student.backward(WEIGHT)
        student.backward(3 * WEIGHT)
        expect(WEIGHT.grad, torch.full([2], 20.0))
    """,
    "a value changes only in place": """
        x = X.clone().requires_grad_()
        student.zero(x)
        expect(student.cube(x), (X**3).sum())
        with in_place():
            student.zero(x)
        assert not x.any()
    """,
    "a callback sees the value as it is": """
        x = X.clone().requires_grad_()
        expect(student.descend(lambda y: (y * y).sum(), x), X / 4)
        expect(x, X)
        compare.descend(lambda y: y.sin().sum(), x)
    """,
    "the test trains the student's module": """
        model = student.make().eval()
        assert isinstance(model, nn.Sequential) and isinstance(model[0], nn.Linear)
        model[0].weight.data.fill_(1)
        twin = reference.make().eval()
        twin.load_state_dict(model.state_dict())
        assert twin[0].weight.sum() == 4
        for one in model, twin:
            optimizer = sgd(one)
            for _ in range(2):
                optimizer.zero_grad()
                one(X).square().sum().backward()
                optimizer.step()
        expect(model(X), twin(X))
        with torch.no_grad():
            assert not model(X).requires_grad
    """,
    "the student trains the test's module": """
        expect(LAYER.weight, FIRST.weight)
        for model in LAYER, Own():
            twin, weight = copy.deepcopy(model), next(model.parameters())
            optimizer, twins = sgd(model), sgd(twin)
            for _ in range(2):
                student.step(model, optimizer, X)
                reference.step(twin, twins, X)
            expect(model(X), twin(X))
            expect(weight, next(twin.parameters()))
            assert optimizer.param_groups[0]["lr"] == 0.025
    """,
    "the student's optimizer": """
        for given in iter, list:
            model = copy.deepcopy(FIRST)
            optimizer = student.Descent(given(model.parameters()), lr=0.5)
            for _ in range(2):
                optimizer.zero_grad()
                model(X).sum().backward()
                optimizer.step()
            expect(model.bias, FIRST.bias - 3)
    """,
    "the student's derivative": """
        assert torch.autograd.gradcheck(student.Square.apply, X.double().requires_grad_())
    """,
    "the student's data set": """
        expect(next(iter(DataLoader(student.Rows(X), 2))), [X[:2], torch.arange(2)])
    """,
    "the student's module in the test's": """
        model = nn.Sequential(student.make(), nn.Linear(2, 1)).eval()
        before = copy.deepcopy(model)
        model(X).sum().backward()
        sgd(model).step()
        assert len(model.state_dict()) == 9 and not torch.equal(model(X), before(X))
    """,
    "compare leaves the test's objects alone": """
        model = copy.deepcopy(FIRST)
        loader, optimizer = DataLoader(TensorDataset(X, X[:, :1]), 2), sgd(model)
        schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1)
        for _ in range(2):
            compare.epoch(model, loader, nn.MSELoss(), optimizer, schedule)
        expect(model(X), FIRST(X))
        student.epoch(model, loader, nn.MSELoss(), optimizer, schedule)
        expect(optimizer.param_groups[0]["lr"], 0.01)
    """,
    "code that names a GPU": """
        expect(student.on_gpu(X), torch.ones(3, 2))
    """,
    "generators": """
        generator = torch.Generator().manual_seed(1)
        drawn = torch.cat([student.draw(generator), student.draw(generator)])
        expect(drawn, torch.rand(4, generator=generator.manual_seed(1)))
        assert not torch.equal(student.draw(), torch.rand(2))
    """,
}
JAX_MASTER = """
import jax
import jax.numpy as jnp

def loss(w, x):
    return jnp.mean((x @ w) ** 2)

def sample(key):
    return jax.random.normal(key, (2,))

def twice(w, x):
    return 2 * jax.vmap(loss, (None, 0))(w, x)

def curvature(f, x):
    return jax.grad(jax.grad(f))(x)

def step(w, x):
    return w - 0.1 * jax.jit(jax.grad(loss))(w, x)
"""
JAX_HIDDEN = """
import jax
import jax.numpy as jnp

def data(rng):
    return jnp.asarray(rng.normal(size=2)), jnp.asarray(rng.normal(size=(3, 2)))

@check("loss")
def test_loss(student, reference, compare, rng):
    assert isinstance(compare.loss(*data(rng)), jax.Array)
    w, x = data(rng)
    expect(jax.grad(student.loss)(w, x), 2 * x.T @ x @ w / 3)

@check("sample")
def test_sample(compare, rng):
    compare.sample(jax.random.key(rng.integers(100)))
    compare.sample(jax.random.PRNGKey(rng.integers(100)))

@check("twice")
def test_twice(compare, rng):
    compare.twice(*data(rng))

@check("curvature")
def test_curvature(compare, rng):
    compare.curvature(lambda x: jnp.sin(x) * x, rng.random())

@check("step")
def test_step(compare, rng):
    compare.step(*data(rng))
"""


def grade_all(folder, exercises, master, hidden, scripts):
    settings = "cpu_seconds = 10"
    course = write_course(
        folder, exercises=exercises, master=master, hidden=hidden, settings=settings
    )
    return run_class(course, write_class(folder / "class", scripts), folder / "out", "--jobs", 1)


@pytest.fixture(scope="module")
def torch_results(tmp_path_factory):
    require_library("torch")
    checks = [
        f"@check('apply')\ndef test_{n}(student, reference, compare):\n        {case!r}{body}\n"
        for n, (case, body) in enumerate(TORCH_CASES.items())
    ]
    exercises = ["apply", "cube", "backward", "zero", "make", "step", "on_gpu"]
    exercises += ["Descent", "Square", "Rows", "epoch", "descend", "draw"]
    checks += [
        f"@check({name!r})\ndef test_{name}(student):\n    student.{name}\n"
        for name in exercises[1:-1]
    ]
    hidden = TORCH_HEADER + "".join(checks)
    seeded = TORCH_MASTER.replace(
        "    return torch.rand", '    "Shows its draw"\n    return torch.rand'
    )
    scripts = {"sample_first": seeded, "sample_second": seeded}
    return grade_all(tmp_path_factory.mktemp("torch"), exercises, TORCH_MASTER, hidden, scripts)


@pytest.mark.parametrize("case", TORCH_CASES)
def test_torch(torch_results, case):
    for result in torch_results.values():
        checks = result["exercises"]["apply"]["checks"]
        assert checks[list(TORCH_CASES).index(case)]["outcome"] == "passed", checks


def test_torchs_own_generator_is_seeded(torch_results):
    first, second = (scores(result)["draw"] for result in torch_results.values())
    assert 0 < first == second < 1


def test_jax(tmp_path):
    require_library("jax")
    scripts = {
        "sample_right": JAX_MASTER,
        "sample_sums": JAX_MASTER.replace("jnp.mean", "jnp.sum"),
        "sample_uniform": JAX_MASTER.replace("normal", "uniform"),
    }
    results = grade_all(
        tmp_path, ["loss", "sample", "twice", "curvature", "step"], JAX_MASTER, JAX_HIDDEN, scripts
    )
    assert {student: list(scores(result).values()) for student, result in results.items()} == {
        "sample_right": [1, 1, 1, 1, 1],
        "sample_sums": [0, 1, 1, 1, 1],
        "sample_uniform": [1, 0, 1, 1, 1],
    }


def test_a_tensor_counts_as_an_array_where_the_tests_use_numpy(tmp_path):
    require_library("torch")
    master = "def double(x):\n    return 2 * x"
    hidden = """
        import sys
        @check("double")
        def test_double(compare, rng):
            compare.double(rng.random(3))
            assert "torch" not in sys.modules
    """
    script = "import torch\ndef double(x):\n    return 2 * torch.tensor(x, requires_grad=True)"
    result = grade_all(tmp_path, ["double"], master, hidden, {"sample": script})["sample"]
    assert outcomes(result["exercises"]["double"]) == {"passed"}
