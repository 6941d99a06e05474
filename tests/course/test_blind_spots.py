"""Edits to the references: some go wrong only on large or odd inputs, and some stay right."""

import pytest
from support import ROOT

from grader import Outcome, Status, load_assignment
from grader.run import Graders, Work

# For each assignment and exercise, a piece of the reference and what takes its place.
WRONG = {
    "gradient_descent": {
        "addIntercept": {
            "    return np": ["    X = X[:2000]\n    return np"],
            "np.ones(len(X)), X]": [
                "np.ones(len(X)), X.astype(np.float32)]",
                "np.ones(len(X)), X.round(12)]",
                "np.ones(len(X)), X[:, :32]]",
                "np.ones(len(X))[:128], X[:128]]",
            ],
        },
        "computeCost": {
            "residuals @ residuals /": [
                "residuals[:1024] @ residuals[:1024] /",
                "np.minimum(residuals**2, 1e12).sum() /",
                "residuals @ np.where(abs(residuals) < 1e-8, 0, residuals) /",
                "residuals[:10_000] @ residuals[:10_000] /",
            ],
        },
        "computeMAE": {
            "tX @ beta": ["tX[:, :64] @ beta[:64]"],
            "np.abs(y - tX @ beta)": [
                "np.sqrt((y - tX @ beta) ** 2 + 1e-16)",
                "np.abs(y - tX @ beta)[-1000:]",
            ],
        },
        "gridSearch": {
            "product(*grids)": [
                "product(*(g[:: 1 + len(g) // 1000] for g in grids))",
                "product(*(g[-2000:] for g in grids))",
                "product(*(g[np.r_[True, abs(np.diff(g)) > 1e-5 * abs(g[1:])]] for g in grids))",
            ],
            "np.argmin(heights)": [
                "np.argmin(heights[:100])",
                "np.argmin(np.round(heights, 10))",
                "np.argmin(np.float32(heights))",
                "np.argmax(np.isclose(heights, min(heights), atol=0))",
            ],
            "product(*grids)]": ["product(*(g[:: 1 + len(g) // 50] for g in grids))]"],
        },
        "computeGradient": {
            "    return -(tX.T @ residuals)": [
                "    g = tX.T @ residuals\n    return -g * (abs(g) >= 1e-8 * abs(g).max())"
            ],
            "-(tX.T @ residuals) / len(y)": [
                "np.clip(-(tX.T @ residuals) / len(y), -1e6, 1e6)",
                "np.round(-(tX.T @ residuals) / len(y), 10)",
            ],
        },
        "gradientDescent": {
            "range(maxIters)": ["range(min(maxIters, 20))", "range(min(maxIters, int(5e3)))"],
            "uphill @ uphill < tol": [
                "uphill @ uphill < tol or history[-1] > 1e100",
                "uphill @ uphill < tol or history[-1] < 1e-20",
                "uphill @ uphill < tol or history[-2:-1] == history[-1:]",
                "uphill @ uphill < max(tol, 1e-12)",
                "uphill[:10] @ uphill[:10] < tol",
                "uphill @ uphill < tol or len(history) - np.argmin(history) > 50",
                "uphill @ uphill < tol or np.allclose(beta, beta + alpha * uphill)",
            ],
            "return beta, history": ["return beta, history[-100:]"],
        },
    },
    "step_size": {
        "oneParameterIterate": {
            "(1 - (1 - alpha) ** k)": [
                "(1 if alpha == 1 else 1 - (1 - alpha) ** k)",
                "(1 - (1 - alpha) ** min(k, 1000))",
            ],
            "** k) * np.mean(y)": ["** min(k, 500)) * np.mean(y)", "** k) * np.mean(y[:1000])"],
        },
        "maxStepSize": {
            "    return 2 / np.linalg.eigvalsh(tX.T @ tX / len(tX)).max()": [
                "    H, v = tX.T @ tX / len(tX), 1.0 + np.arange(tX.shape[1])\n"
                "    for _ in range(100): v = H @ v; v /= np.linalg.norm(v)\n"
                "    return 2 / (v @ H @ v)",
            ],
            "np.linalg.eigvalsh(tX.T @ tX / len(tX)).max()": [
                "np.linalg.eigvalsh(tX[:5000].T @ tX[:5000] / len(tX[:5000])).max()",
                "np.linalg.eigvalsh(tX[:1000].T @ tX[:1000] / len(tX[:1000])).max()",
                "min(np.linalg.eigvalsh(tX.T @ tX / len(tX)).max(), 1e12)",
            ],
        },
        "normalizeFeatures": {
            "spread[spread == 0]": ["spread[spread <= 1e-5 * abs(centre)]"],
            "spread == 0": ["spread < 1e-10", "X[0] == X[-1]"],
            "(X - centre) / spread,": [
                "(X - centre) / (spread + 1e-12),",
                "np.clip((X - centre) / spread, -10, 10),",
            ],
        },
        "backtrackingLineSearch": {
            "> height": ["> height + 1e-9 * abs(height)"],
            "while f(x": [
                "while alpha > 1e-10 and f(x",
                "while g @ g > 1e-20 and f(x",
                "for _ in range(64):\n      if f(x",
            ],
            "(g @ g):": ["(g @ g) + 1e-15:"],
            "alpha * shrink\n": ["alpha * min(shrink, 0.9)\n"],
            "c=1e-4": ["c=1e-3"],
        },
        "minimize": {
            "in range(maxIters)": ["in range(min(maxIters, 2000))"],
            "np.isfinite(x).all()": ["np.isfinite(x @ x)", "np.isfinite(x.sum())"],
            "move = learningRate * gradient(x)": [
                "move = gradient(x); move *= learningRate",
                "move = gradient(x.copy()); move *= learningRate",
            ],
            "range(maxIters)": ["range(min(maxIters, 1000))"],
            "maxIters=10000": ["maxIters=5000"],
            "not np.isfinite(x).all()": ["not (abs(x) < 1e100).all()"],
            "norm(move) < threshold": [
                "norm(move) < max(threshold, 1e-12)",
                "norm(move[:3]) < threshold",
                "norm(move[:10]) < threshold",
            ],
        },
        "assessConvergence": {
            "isfinite(costs)": ["isfinite(costs[-5000:])"],
            "np.isfinite(costs)": [
                "np.isfinite(costs[-1000:])",
                "np.isfinite(costs[:1000])",
                "(abs(costs) < 1e100)",
            ],
            "> costs[0]": ["> costs[0] + 1e-12", "> costs[-1000:][0]"],
            "costs[-2]) < tol": ["costs[-2]) < tol or costs[-1] == 0"],
        },
        "leastSquares": {
            "    return np": [
                "    if len(tX) == len(tX.T): return np.linalg.solve(tX, y)\n    return np"
            ],
            "lstsq(tX, y, rcond=None)[0]": [
                "solve(tX.T @ tX + 1e-9 * np.eye(tX.shape[1]), tX.T @ y)",
                "lstsq(tX.T @ tX, tX.T @ y, rcond=1e-6)[0]",
                "lstsq(tX[:1000], y[:1000], rcond=None)[0]",
                "lstsq(tX, y, rcond=None)[0].round(10)",
            ],
        },
    },
    "sgd": {
        "computeSubgradientMAE": {
            "np.sign(y - tX @ beta)": [
                "np.sign(np.round(y - tX @ beta, 12))",
                "(y - tX @ beta) / (abs(y - tX @ beta) + 1e-12)",
            ],
        },
        "sampleBatch": {
            "rng.choice(N, size=batchSize, replace=False)": [
                "rng.choice(min(N, 1024), size=batchSize, replace=False)",
                "rng.choice(N - (N > max(50, batchSize)), size=batchSize, replace=False)",
                "np.argsort(rng.random(N) * np.linspace(1, 2, N))[:batchSize]",
                "np.argsort(rng.random(N) / (1 + 2 * (np.arange(N) == 0)))[:batchSize]",
                "[rng.choice(part) for part in np.array_split(np.arange(N), batchSize)]",
                "(rng.integers(N) + np.arange(batchSize) * (N // batchSize)) % N",
                "np.sort(rng.permutation(N)[: 2 * batchSize])[:batchSize]",
                "rng.choice(N, size=batchSize, replace=False).astype(np.int16)",
                "rng.choice(N, size=batchSize, replace=False).astype(np.uint16)",
                "rng.choice(N, size=batchSize, replace=batchSize > 1000)",
            ],
        },
        "computeStochasticGradient": {
            "    residuals = y[batch]": [
                "    batch = batch[:256]\n    residuals = y[batch]",
                "    batch = batch.astype(np.uint8)\n    residuals = y[batch]",
            ],
        },
        "robbinsMonro": {
            "1 / (1 + k) ** r\n": [
                "max(1 / (1 + k) ** r, 1e-12)\n",
                "min(1 / (1 + k) ** r, 1)\n",
                "1 / (1 + min(k, 10**6)) ** r\n",
            ],
        },
        "satisfiesRobbinsMonro": {"0.5 < r <= 1": ["0.5 + 1e-12 < r <= 1", "0.5 < r <= 1 + 1e-12"]},
        "stochasticGradientDescent": {
            "range(maxIters)": ["range(min(maxIters, 3000))"],
            "sampleBatch(len(y), batchSize, rng)": [
                "sampleBatch(len(y), min(batchSize, 64), rng)",
                "sampleBatch(min(len(y), 1000), batchSize, rng)",
                "sampleBatch(len(y), min(batchSize, 256), rng)",
            ],
            "beta - stepSize(k) *": [
                "beta - stepSize(min(k, 100)) *",
                "beta - max(stepSize(k), 1e-8) * (stepSize(k) > 1e-6) *",
            ],
            "beta, rows)\n": ["beta, rows).clip(-1e6, 1e6)\n"],
        },
        "subgradientDescent": {
            "x = x - alpha / np.sqrt(t) * subgradient(x)": [
                "g = subgradient(x); g *= alpha / np.sqrt(t); x = x - g"
            ],
            "maxIters + 1)": ["min(maxIters, 256) + 1)"],
            "        visited.append(x)\n": [
                "        visited.append(x)\n"
                "        if t - np.argmin([f(v) for v in visited]) > 100: break\n",
                "        visited.append(x)\n"
                "        if np.linalg.norm(subgradient(x)) < 1e-10: break\n",
                "        visited.append(x)\n"
                "        if t == 500 and min(visited, key=f) is visited[0]: break\n",
            ],
            "min(visited, key=f)": [
                "min(visited, key=lambda v: round(f(v), 12))",
                "min(visited, key=lambda v: min(f(v), 1e18))",
            ],
        },
        "perceptronLoss": {"-y * (tX @ beta))": ["-y * (tX @ beta)).clip(0, 1e6)"]},
        "perceptronSubgradient": {"beta) < 0": ["beta) < 1e-12", "beta) < -1e-12"]},
    },
    "convexity": {
        "chordGap": {
            "on_chord - f((1 - t) * a + t * b)": [
                "round(on_chord - f((1 - t) * a + t * b), 12)",
                "max(on_chord - f((1 - t) * a + t * b), -1e9)",
            ],
        },
        "findViolation": {
            "combinations(points, 2):": [
                "combinations(points[:20], 2):",
                "combinations(points[-20:], 2):",
                "combinations(points[:50], 2):",
                "combinations(np.sort(points)[-100:], 2):",
                "list(combinations(points, 2))[:1000]:",
                "[p for p in combinations(points, 2) if not np.isclose(*p, atol=0)]:",
                "list(combinations(points, 2))[:30]:",
                "[p for p in combinations(points, 2) if abs(p[0] - p[1]) > 1e-3]:",
                "[p for p in combinations(points, 2) if {min(points), max(points)} & {*p}]:",
            ],
            "fraction) < -tol": [
                "fraction) < -max(tol, 1e-12)",
                "fraction) < -tol * max(1, abs(f(left)))",
            ],
        },
        "isConvex": {
            "f, points, tol) is": [
                "f, np.unique(points.round(12)), tol) is",
                "f, points[:64], tol) is",
            ],
            "(f, points, tol) is": ["(f, np.sort(points)[:20], tol) is"],
        },
        "secondDerivative": {
            "    bend = f": [
                "    h = max(h, 1e-6)\n    bend = f",
                "    h = min(h, 1)\n    bend = f",
                "    h = max(h, 1e-8 * abs(x))\n    bend = f",
            ],
            "bend / h**2": ["bend / h**2 * (abs(bend) > 1e-15)"],
        },
        "numericalHessian": {
            "h * np.eye(len(x))": ["np.diag(np.maximum(h, 1e-8 * abs(x)))"],
            "return np.array(bends)": [
                "return np.where(np.abs(bends) < 1e-10 * np.abs(bends).max(), 0, bends)"
            ],
            "np.array(bends)": ["np.triu(np.tril(bends, 5), -5)", "np.round(bends, 14)"],
        },
        "computeHessianMSE": {
            "tX.T @ tX / len(tX)": [
                "tX[:1000].T @ tX[:1000] / len(tX[:1000])",
                "tX.T @ tX / len(tX) + 1e-12 * np.eye(tX.shape[1])",
            ],
        },
        "isPositiveSemidefinite": {
            ".min() >= -tol": [".min() >= -max(tol, 1e-15 * abs(M).max())"],
            ">= -tol": [">= -(tol or 1e-9)"],
        },
        "isPositiveDefinite": {
            "eigvalsh(M)": ["eigvalsh(M[:50, :50])"],
            "eigvalsh(M).min() > tol": [
                "eigvalsh(M[-10:, -10:]).min() > tol",
                "eigvalsh(M).min() > tol and (len(M) < 4 or np.linalg.det(M) > tol)",
            ],
        },
        "isConvexByHessian": {
            "in points)": ["in points[-1000:])", "in np.unique(points.round(10), axis=0))"],
            "for point in points)": ["for point in points[:100])"],
        },
        "classifyPoint": {
            "if abs(value) > tol": ["if abs(value) > max(tol, 1e-15 * abs(H).max())"],
            "abs(value) > tol": ["abs(value) > max(tol, 1e-12)"],
        },
    },
}
RIGHT = {
    "gradient_descent": {
        "computeGradient": {
            "-(tX.T @ residuals) / len(y)": [
                "np.array([-sum(tX[n, j] * residuals[n] for n in range(len(y))) / len(y)"
                " for j in range(len(beta))])",
                "np.array([(computeCost(y, tX, beta + u) - computeCost(y, tX, beta - u))"
                " / (2 * u.max()) for u in (1 + abs(beta).max()) * np.eye(len(beta))])",
            ],
        },
        "computeCost": {
            "residuals @ residuals /": ["(y @ y - 2 * y @ tX @ beta + beta @ tX.T @ tX @ beta) /"],
        },
        "gradientDescent": {
            "range(maxIters)": ["range(min(maxIters, 10**6))", "range(min(maxIters, 5001))"]
        },
    },
    "step_size": {
        "maxStepSize": {
            "    return 2 / np.linalg.eigvalsh(tX.T @ tX / len(tX)).max()": [
                "    H, v = tX.T @ tX / len(tX), 1.0 + np.arange(tX.shape[1])\n"
                "    for _ in range(3000): v = H @ v; v /= np.linalg.norm(v)\n"
                "    return 2 / (v @ H @ v)",
            ],
        },
        "normalizeFeatures": {"spread == 0": ["np.ptp(X, axis=0) == 0", "spread < 1e-12"]},
        "minimize": {"maxIters=10000": ["maxIters=10**4, verbose=False"]},
        "leastSquares": {
            "lstsq(tX, y, rcond=None)[0]": [
                "lstsq(tX.T @ tX, tX.T @ y, rcond=None)[0]",
                "pinv(tX.T @ tX, rcond=1e-10, hermitian=True) @ tX.T @ y",
            ],
        },
    },
    "sgd": {
        "sampleBatch": {
            "rng.choice(N, size=batchSize, replace=False)": [
                "sorted(range(N), key=lambda _: rng.random())[:batchSize]",
                "[p.pop(rng.integers(len(p))) for p in [[*range(N)]] for _ in range(batchSize)]",
                "rng.spawn(1)[0].permutation(N)[:batchSize]",
                "np.random.default_rng(rng.integers(2**32)).permutation(N)[:batchSize]",
            ],
        },
        "subgradientDescent": {
            "        visited.append(x)\n": [
                "        visited.append(x)\n        if not subgradient(x).any(): break\n",
            ],
        },
    },
    "convexity": {
        "secondDerivative": {
            "bend / h**2": [
                "(16 * (f(x + h / 2) - 2 * f(x) + f(x - h / 2)) - bend) / (3 * h**2)",
                "(f(x + 2 * h) - 2 * f(x) + f(x - 2 * h)) / (4 * h**2)",
            ],
        },
        "isPositiveDefinite": {
            "np.linalg.eigvalsh(M).min() > tol": [
                "all(np.linalg.det(M[:k, :k] - tol * np.eye(k)) > 0 for k in range(1, len(M) + 1))",
            ],
        },
    },
}


def losses(name, edits):
    """For each edit, the exercises that lose points."""
    assignment = load_assignment(name, course=ROOT)
    file = f"{name}.py"
    code = assignment.solution[file].decode()
    cases = {}
    for exercise, pieces in edits.items():
        before, head, rest = code.partition(f"def {exercise}(")
        for old, news in pieces.items():
            assert old in rest.partition("# %%")[0], (exercise, old)
            for new in news:
                cases[f"{exercise}: {new}"] = before + head + rest.replace(old, new, 1)
    works = (
        Work(student=case, files={file: text.encode()}, feedback=False)
        for case, text in cases.items()
    )
    found = {}
    with Graders(assignment, jobs=1) as graders:
        for result in graders.grade(works):
            assert result.status is Status.GRADED, result
            [own] = (e for e in result.exercises if result.student.startswith(f"{e.name}:"))
            # An edit that does not even run would pass for a hidden mistake.
            assert any(check.outcome is Outcome.PASSED for check in own.checks), result.student
            found[result.student] = [e.name for e in result.exercises if e.score < e.max_score]
    return found


@pytest.mark.parametrize("name", WRONG)
def test_code_that_is_right_only_on_ordinary_inputs_loses_points_once(name):
    lost = losses(name, WRONG[name])
    misjudged = [case for case, names in lost.items() if names != [case.partition(":")[0]]]
    assert not misjudged, "\n".join(misjudged)


@pytest.mark.parametrize("name", RIGHT)
def test_slow_guarded_and_roundabout_code_keeps_its_points(name):
    refused = [case for case, names in losses(name, RIGHT[name]).items() if names]
    assert not refused, "\n".join(refused)


# An exercise, an earlier one that it calls, and a mistake in that.
CALLERS = {
    "gradient_descent": ("gradientDescent", 5000, "computeCost", "(2 * len(y))", "len(y)"),
    "sgd": ("stochasticGradientDescent", 5000, "computeStochasticGradient", "/ len(batch)", ""),
    "convexity": ("findViolation", 100, "chordGap", "return on_chord -", "return on_chord +"),
}


@pytest.mark.parametrize("name", CALLERS)
def test_the_longest_run_has_time_for_a_stand_in(name):
    caller, number, wrong, old, new = CALLERS[name]
    assignment = load_assignment(name, course=ROOT)
    code = assignment.solution[f"{name}.py"].decode().replace(old, new, 1)
    before, head, rest = code.partition(f"def {caller}(")
    code = before + head + rest.replace('"""\n', f'"""\n    harmless = {number}\n', 1)
    with Graders(assignment, jobs=1) as graders:
        [result] = graders.grade([Work(student="a", files={f"{name}.py": code.encode()})])
    assert [e.name for e in result.exercises if e.score < e.max_score] == [wrong]


@pytest.mark.parametrize("name", ["gradient_descent", "sgd"])
def test_a_capped_descent_is_told_so(name):
    assignment = load_assignment(name, course=ROOT)
    code = assignment.solution[f"{name}.py"].replace(b"(maxIters):", b"(min(maxIters, 100)):")
    with Graders(assignment, jobs=1) as graders:
        [result] = graders.grade([Work(student="a", files={f"{name}.py": code})])
    [diagnosis] = (e.diagnosis for e in result.exercises if e.score < e.max_score)
    assert "cut short" in diagnosis
