"""The ways in which students write each exercise. In every list, the commonest way comes first.

A recipe is Python with three additions, which `students.py` fills in by each student's habits:

    DOT(a, b)      a macro, from MACROS
    _cost          a variable, named from NAMES["cost"]
    let_cost(x)    x, which some students first put into such a variable

A recipe that starts with `!` holds a mistake.
"""

# The arguments are a and b.
MACROS = {
    "DOT": ["a @ b", "np.dot(a, b)", "a.dot(b)", "np.matmul(a, b)"],
    "T": ["a.T", "np.transpose(a)", "a.transpose()"],
    "SUM": ["np.sum(a)", "a.sum()", "sum(a)"],
    "ABS": ["np.abs(a)", "abs(a)", "np.absolute(a)", "np.fabs(a)"],
    "SQUARE": ["a ** 2", "np.square(a)", "np.power(a, 2)", "pow(a, 2)"],
    "ROOT": ["np.sqrt(a)", "a ** 0.5", "a ** (1 / 2)"],
    "LEN": ["len(a)", "a.shape[0]", "np.shape(a)[0]", "np.size(a, 0)"],
    "ROWS": ["let_n(LEN(y))", "let_n(LEN(tX))", "let_n(y.size)"],
    "COLUMNS": ["let_d(LEN(beta))", "let_d(tX.shape[1])", "let_d(len(tX[0]))"],
    "RANGE": ["range(a)", "range(0, a)", "np.arange(a)"],
    "ZEROS": ["np.zeros(COLUMNS())", "np.zeros_like(beta, dtype=float)", "np.zeros(beta.shape)"],
    "EMPTY": ["[]", "[]", "list()"],
    "ZERO": ["0", "0.0"],
    "INF": ["np.inf", "float('inf')"],
    "FLOATS": ["np.array(a, dtype=float)", "a.astype(float)", "np.array(a, float)", "a * 1.0"],
    "COPY": ["a.copy()", "np.array(a, dtype=float)", "np.copy(a)", "np.array(a)"],
    "OVER": ["a / b", "1 / b * a", "a * (1 / b)", "1.0 / b * a", "np.divide(a, b)"],
    "MINUS_OVER": ["-a / b", "-1 / b * a", "-(1 / b) * a", "-(a / b)", "-1 * a / b", "a / -b"],
    "HALF_OVER": ["a / (2 * b)", "1 / (2 * b) * a", "0.5 * a / b", "a / b / 2", "a / (b * 2)"],
    "MEAN": ["np.mean(a)", "OVER(let_total(SUM(a)), ROWS())", "a.mean()", "np.average(a)"],
    "PREDICT": [
        "let_prediction(DOT(tX, beta))",
        "let_prediction(DOT(tX, beta))",
        "let_prediction(DOT(beta, T(tX)))",
        "let_prediction(np.sum(tX * beta, axis=1))",
    ],
    "ERRORS": ["y - PREDICT()", "y - PREDICT()", "y - PREDICT()", "np.subtract(y, PREDICT())"],
    "ROW": ["DOT(tX[a], beta)", "DOT(tX[a, :], beta)", "SUM(tX[a] * beta)", "DOT(beta, tX[a])"],
    "BACK": ["DOT(let_transposed(T(a)), b)", "DOT(b, a)", "np.sum(a * b[:, None], axis=0)"],
    "NORM2": [
        "DOT(a, a)",
        "DOT(T(a), a)",
        "SUM(SQUARE(a))",
        "np.linalg.norm(a) ** 2",
        "SUM(a * a)",
    ],
    "TAKE": ["a[b]", "a[b]", "a[b, :]", "np.take(a, b, axis=0)"],
    "ONES": [
        "np.ones((a, 1))",
        "np.ones([a, 1])",
        "np.ones(a).reshape(-1, 1)",
        "np.full((a, 1), 1.0)",
    ],
    "GRID": ["itertools.product(*grids)", "product(*grids)", "list(itertools.product(*grids))"],
    "MARGINS": ["y * PREDICT()", "PREDICT() * y", "np.multiply(y, PREDICT())"],
    "BATCH": ["sampleBatch(ROWS(), batchSize, rng)"] * 5
    + ["rng.choice(ROWS(), batchSize, replace=False)", "rng.integers(0, ROWS(), batchSize)"],
    "RATE": ["alpha / ROOT(a)", "alpha / ROOT(a)", "alpha * (1 / ROOT(a))", "alpha * a ** -0.5"],
    # These are whole statements.
    "ADD": ["a += b", "a = a + b"],
    "SUBTRACT": ["a = a - b", "a -= b"],
    "APPEND": ["a.append(b)", "a.append(b)", "a.append(b)", "a += [b]"],
}

NAMES = {
    "n": "N n m num_points n_samples size rows length num_rows count nData n_obs",
    "d": "D d P n_features cols p num_params dim M n_cols",
    "i": "i n idx row k r index ii",
    "j": "j d col k p c feature jj",
    "step": "i k it iteration n_iter step t epoch counter itr",
    "t": "t i k step it iteration n",
    "e": "e error residuals err errors res residual diff r resid delta eps",
    "prediction": "y_pred pred predictions y_hat h prediction yhat preds Xb fitted estimate scores",
    "total": "total s sum_ acc summation tot running_sum temp somme summe suma",
    "squares": "squared sq e2 squared_errors sq_err squares se err_sq",
    "cost": "cost L loss J mse c current_cost value result new_cost val",
    "mae": "mae MAE cost result loss error_mean mean_abs ans",
    "absolute": "abs_e abs_errors absolute abs_err a distances magnitudes",
    "gradient": "grad g gradient dL grads result G slope direction deriv nabla",
    "transposed": "tXT tX_T Xt XT tX_transpose transposed",
    "product": "prod temp dot s XTe product numerator tmp weighted",
    "ones": "ones ones_col intercept one bias col ones_column x0 first_column",
    "matrix": "tX X_new result X_tilde out new_X tx Xb design X1",
    "costs": "costs cost_history losses cost_list history J_history all_costs L values",
    "best_cost": "best_cost min_cost lowest_cost bestCost cost_min best_loss minimum lowest",
    "best": "best_beta best beta_best bestBeta beta_star min_beta opt_beta winner best_point",
    "best_x": "best_x best x_best bestX best_point x_min x_star argbest",
    "best_f": "best_f best_val f_best best_value min_f lowest f_min bestF",
    "point": "combo point b combination params candidate p values comb c tup",
    "points": "combos points combinations betas candidates all_betas grid visited xs",
    "beta": "beta b w beta_new theta current_beta betas new_beta weights cur",
    "current": "x_t current x_cur point xk curr x_new z pos",
    "index": "idx best_idx i index min_index k ind argmin",
    "norm": "norm gg g_norm grad_sq norm_sq check size stop",
    "signs": "s signs sign sgn sign_e slopes S sub",
    "batch": "batch idx indices batch_idx rows sample inds ids b minibatch chosen",
    "order": "perm indices idx shuffled order permutation all_idx pool",
    "batch_X": "tX_batch X_b Xb tX_b X_batch batch_tX x tXb sub_X",
    "batch_y": "y_batch y_b yb batch_y ys y_sub targets",
    "b": "B n batch_size N m b size",
    "rate": "alpha_k step lr a step_size eta gamma rate ak",
    "update": "update delta change move step diff",
    "value": "val fx f_x value current_f f_new cost f_val score",
    "margins": "margins m margin M z ym scores marg",
    "losses": "losses loss hinge terms penalties errors l clipped",
    "mask": "w mask wrong misclassified weights bad neg indicator miss",
    "denominator": "denom denominator base d bottom",
    "first": "cond1 first diverges c1 condition1 sum_infinite a",
    "second": "cond2 second converges c2 condition2 squares_finite b",
    "result": "result res out ans answer output ret value",
}

_GRADIENT_DESCENT = {
    "addIntercept": """
return let_matrix(np.hstack((let_ones(ONES(let_n(LEN(X)))), X)))
--
return let_matrix(np.column_stack((let_ones(np.ones(let_n(LEN(X)))), X)))
--
return let_matrix(np.concatenate((let_ones(ONES(let_n(LEN(X)))), X), axis=1))
--
return let_matrix(np.c_[let_ones(np.ones(let_n(LEN(X)))), X])
--
return let_matrix(np.hstack([let_ones(ONES(let_n(LEN(X)))), X]))
--
return let_matrix(np.insert(X, 0, 1, axis=1))
--
_n, _d = X.shape
_matrix = np.ones((_n, _d + 1))
_matrix[:, 1:] = X
return _matrix
--
return let_matrix(np.append(let_ones(ONES(let_n(LEN(X)))), X, axis=1))
--
_matrix = EMPTY()
for _i in X:
    APPEND(_matrix, [1.0] + list(_i))
return np.array(_matrix)
--
_n, _d = np.shape(X)
_matrix = np.zeros((_n, _d + 1))
for _i in RANGE(_n):
    _matrix[_i, 0] = 1
    for _j in RANGE(_d):
        _matrix[_i, _j + 1] = X[_i, _j]
return _matrix
--
return np.array([[1.0, *_i] for _i in X])
--!
return let_matrix(np.hstack((X, let_ones(ONES(let_n(LEN(X)))))))
--!
return let_matrix(np.hstack((let_ones(ONES(3)), X)))
""",
    "computeCost": """
return let_cost(HALF_OVER(let_total(SUM(let_squares(SQUARE(let_e(ERRORS()))))), ROWS()))
--
_e = ERRORS()
return let_cost(HALF_OVER(let_total(NORM2(_e)), ROWS()))
--
return let_cost(MEAN(let_squares(SQUARE(let_e(ERRORS())))) / 2)
--
return let_cost(0.5 * MEAN(SQUARE(let_e(ERRORS()))))
--
return let_cost(HALF_OVER(SUM(let_squares(SQUARE(let_e(PREDICT() - y)))), ROWS()))
--
_total = ZERO()
for _i in RANGE(ROWS()):
    ADD(_total, SQUARE(let_e(y[_i] - let_prediction(ROW(_i)))))
return let_cost(HALF_OVER(_total, ROWS()))
--
_total = ZERO()
for _i in RANGE(ROWS()):
    _prediction = ZERO()
    for _j in RANGE(COLUMNS()):
        ADD(_prediction, tX[_i][_j] * beta[_j])
    ADD(_total, SQUARE(let_e(y[_i] - _prediction)))
return let_cost(HALF_OVER(_total, ROWS()))
--
_e = ERRORS()
_total = ZERO()
for _value in _e:
    ADD(_total, _value * _value)
return float(HALF_OVER(_total, len(_e)))
--
return HALF_OVER(let_total(sum(SQUARE(y[_i] - ROW(_i)) for _i in RANGE(ROWS()))), ROWS())
--!
return let_cost(MEAN(let_squares(SQUARE(let_e(ERRORS())))))
--!
return let_cost(let_total(SUM(SQUARE(let_e(ERRORS())))) / 2 * ROWS())
--!
return let_cost(HALF_OVER(SQUARE(let_total(SUM(let_e(ERRORS())))), ROWS()))
""",
    "computeMAE": """
return let_mae(MEAN(let_absolute(ABS(let_e(ERRORS())))))
--
return let_mae(OVER(let_total(SUM(let_absolute(ABS(let_e(ERRORS()))))), ROWS()))
--
return let_mae(MEAN(ABS(let_e(PREDICT() - y))))
--
_total = ZERO()
for _i in RANGE(ROWS()):
    ADD(_total, ABS(let_e(y[_i] - let_prediction(ROW(_i)))))
return let_mae(OVER(_total, ROWS()))
--
return let_mae(OVER(np.linalg.norm(let_e(ERRORS()), 1), ROWS()))
--
_total = ZERO()
for _value in let_e(ERRORS()):
    if _value < 0:
        SUBTRACT(_total, _value)
    else:
        ADD(_total, _value)
return OVER(_total, ROWS())
--!
return let_mae(HALF_OVER(SUM(let_absolute(ABS(let_e(ERRORS())))), ROWS()))
--!
return let_mae(ABS(MEAN(let_e(ERRORS()))))
""",
    "gridSearch": """
_best_cost = INF()
_best = None
for _point in let_points(GRID()):
    _beta = np.array(_point)
    _cost = computeCost(y, tX, _beta)
    if _cost < _best_cost:
        _best_cost = _cost
        _best = _beta
return _best, _best_cost
--
_best = None
_best_cost = INF()
for _point in let_points(GRID()):
    _cost = computeCost(y, tX, let_beta(np.array(_point)))
    if _cost < _best_cost:
        _best = _point
        _best_cost = _cost
return np.array(_best), _best_cost
--
_best, _best_cost = None, INF()
for _point in GRID():
    _beta = np.array(_point, dtype=float)
    _cost = computeCost(y, tX, _beta)
    if _cost < _best_cost:
        _best, _best_cost = _beta, _cost
return _best, _best_cost
--
_points = list(itertools.product(*grids))
_costs = [computeCost(y, tX, np.array(_point)) for _point in _points]
_index = np.argmin(_costs)
return let_best(np.array(_points[_index])), let_best_cost(_costs[_index])
--
_best = None
_best_cost = None
for _point in let_points(GRID()):
    _beta = np.array(_point)
    _cost = computeCost(y, tX, _beta)
    if _best_cost is None or _cost < _best_cost:
        _best = _beta
        _best_cost = _cost
return _best, _best_cost
--
_points = EMPTY()
_costs = EMPTY()
for _point in GRID():
    APPEND(_points, np.array(_point))
    APPEND(_costs, let_cost(computeCost(y, tX, np.array(_point))))
_best_cost = min(_costs)
return let_best(_points[let_index(_costs.index(_best_cost))]), _best_cost
--
_best = min(let_points(GRID()), key=lambda _point: computeCost(y, tX, np.array(_point)))
_best = np.array(_best)
return _best, let_best_cost(computeCost(y, tX, _best))
--
_best = np.array([_j[0] for _j in grids])
_best_cost = computeCost(y, tX, _best)
for _point in GRID():
    if computeCost(y, tX, np.array(_point)) < _best_cost:
        _best = np.array(_point)
        _best_cost = computeCost(y, tX, _best)
return _best, _best_cost
--
_points = np.array(np.meshgrid(*grids)).reshape(len(grids), -1).T
_costs = np.zeros(len(_points))
for _i, _point in enumerate(_points):
    _costs[_i] = computeCost(y, tX, _point)
return _points[let_index(_costs.argmin())], _costs.min()
--
_points = np.array(list(itertools.product(*grids)))
_e = y[:, None] - DOT(tX, T(_points))
_costs = HALF_OVER(np.sum(SQUARE(_e), axis=0), ROWS())
_index = np.argmin(_costs)
return _points[_index], _costs[_index]
--
_costs = {}
for _point in GRID():
    _costs[_point] = computeCost(y, tX, np.asarray(_point))
_best = min(_costs, key=_costs.get)
return np.asarray(_best), _costs[_best]
--
_points = [[]]
for _j in grids:
    _points = [_point + [_value] for _point in _points for _value in _j]
_order = sorted((computeCost(y, tX, np.array(_point)), _point) for _point in _points)
return np.array(_order[0][1]), _order[0][0]
--!
_best_cost = INF()
for _i in grids[0]:
    for _j in grids[1]:
        _beta = np.array([_i, _j])
        _cost = computeCost(y, tX, _beta)
        if _cost < _best_cost:
            _best_cost = _cost
            _best = _beta
return _best, _best_cost
--!
_best_cost = 1000000
_best = None
for _point in let_points(GRID()):
    _cost = computeCost(y, tX, let_beta(np.array(_point)))
    if _cost < _best_cost:
        _best_cost = _cost
        _best = _point
return _best, _best_cost
""",
    "computeGradient": """
return let_gradient(MINUS_OVER(let_product(BACK(tX, let_e(ERRORS()))), ROWS()))
--
_e = ERRORS()
return let_gradient(MINUS_OVER(BACK(tX, _e), ROWS()))
--
return let_gradient(OVER(let_product(BACK(tX, let_e(PREDICT() - y))), ROWS()))
--
_e = ERRORS()
return let_gradient(DOT(-1 / ROWS() * T(tX), _e))
--
_e = ERRORS()
_gradient = ZEROS()
for _j in RANGE(COLUMNS()):
    _gradient[_j] = MINUS_OVER(let_total(SUM(_e * tX[:, _j])), ROWS())
return _gradient
--
_gradient = ZEROS()
for _i in RANGE(ROWS()):
    ADD(_gradient, let_e(y[_i] - let_prediction(ROW(_i))) * tX[_i])
return MINUS_OVER(_gradient, ROWS())
--
_e = ERRORS()
_gradient = EMPTY()
for _j in RANGE(COLUMNS()):
    _total = ZERO()
    for _i in RANGE(ROWS()):
        ADD(_total, _e[_i] * tX[_i, _j])
    APPEND(_gradient, MINUS_OVER(_total, ROWS()))
return np.array(_gradient)
--
return let_gradient(-np.mean(let_e(ERRORS()).reshape(-1, 1) * tX, axis=0))
--!
return let_gradient(-let_product(BACK(tX, let_e(ERRORS()))))
--!
_e = ERRORS()
return let_gradient(MINUS_OVER(BACK(tX, _e), ROWS())), _e
--!
_e = ERRORS()
return np.array([-MEAN(_e), -MEAN(_e * tX[:, 1])])
""",
    "gradientDescent": """
beta = FLOATS(beta)
_costs = EMPTY()
for _step in RANGE(maxIters):
    _gradient = computeGradient(y, tX, beta)
    SUBTRACT(beta, alpha * _gradient)
    APPEND(_costs, let_cost(computeCost(y, tX, beta)))
    if let_norm(NORM2(_gradient)) < tol:
        break
return beta, _costs
--
_costs = EMPTY()
_beta = FLOATS(beta)
for _step in RANGE(maxIters):
    _gradient = computeGradient(y, tX, _beta)
    SUBTRACT(_beta, let_update(alpha * _gradient))
    APPEND(_costs, let_cost(computeCost(y, tX, _beta)))
    if let_norm(NORM2(_gradient)) < tol:
        break
return _beta, _costs
--
_costs = EMPTY()
beta = FLOATS(beta)
for _step in RANGE(maxIters):
    _gradient = computeGradient(y, tX, beta)
    SUBTRACT(beta, _gradient * alpha)
    APPEND(_costs, let_cost(computeCost(y, tX, beta)))
    if let_norm(NORM2(_gradient)) < tol:
        return beta, _costs
return beta, _costs
--
beta = FLOATS(beta)
_costs = EMPTY()
_step = 0
while _step < maxIters:
    _gradient = computeGradient(y, tX, beta)
    SUBTRACT(beta, alpha * _gradient)
    APPEND(_costs, let_cost(computeCost(y, tX, beta)))
    if let_norm(NORM2(_gradient)) < tol:
        break
    ADD(_step, 1)
return beta, _costs
--
_beta = FLOATS(beta)
_costs = EMPTY()
for _step in range(1, maxIters + 1):
    _gradient = MINUS_OVER(BACK(tX, let_e(y - DOT(tX, _beta))), ROWS())
    SUBTRACT(_beta, alpha * _gradient)
    APPEND(_costs, let_cost(computeCost(y, tX, _beta)))
    if NORM2(_gradient) < tol:
        break
return _beta, _costs
--
_beta = FLOATS(beta)
_costs = EMPTY()
_norm = INF()
while len(_costs) < maxIters and _norm >= tol:
    _gradient = computeGradient(y, tX, _beta)
    SUBTRACT(_beta, alpha * _gradient)
    APPEND(_costs, let_cost(computeCost(y, tX, _beta)))
    _norm = NORM2(_gradient)
return _beta, _costs
--
_points = [FLOATS(beta)]
_costs = EMPTY()
for _step in RANGE(maxIters):
    _gradient = computeGradient(y, tX, _points[-1])
    APPEND(_points, let_beta(_points[-1] - alpha * _gradient))
    APPEND(_costs, computeCost(y, tX, _points[-1]))
    if NORM2(_gradient) < tol:
        break
return _points[-1], _costs
--
beta = FLOATS(beta)
_costs = EMPTY()
while True:
    _gradient = computeGradient(y, tX, beta)
    for _j in RANGE(COLUMNS()):
        SUBTRACT(beta[_j], alpha * _gradient[_j])
    APPEND(_costs, let_cost(computeCost(y, tX, beta)))
    if NORM2(_gradient) < tol or len(_costs) == maxIters:
        return beta, _costs
--!
beta = FLOATS(beta)
_costs = EMPTY()
for _step in RANGE(maxIters):
    _gradient = computeGradient(y, tX, beta)
    APPEND(_costs, let_cost(computeCost(y, tX, beta)))
    SUBTRACT(beta, alpha * _gradient)
    if let_norm(NORM2(_gradient)) < tol:
        break
return beta, _costs
--!
_costs = EMPTY()
for _step in RANGE(maxIters):
    _gradient = computeGradient(y, tX, beta)
    SUBTRACT(beta, alpha * _gradient)
    APPEND(_costs, let_cost(computeCost(y, tX, beta)))
    if let_norm(np.linalg.norm(_gradient)) < tol:
        break
return beta, _costs
--!
_beta = FLOATS(beta)
_costs = EMPTY()
for _step in RANGE(maxIters):
    _gradient = computeGradient(y, tX, _beta)
    if NORM2(_gradient) < tol:
        break
    SUBTRACT(_beta, alpha * _gradient)
    APPEND(_costs, let_cost(computeCost(y, tX, _beta)))
return _beta, _costs
""",
}

_SGD = {
    "computeSubgradientMAE": """
return let_gradient(MINUS_OVER(BACK(tX, let_signs(np.sign(let_e(ERRORS())))), ROWS()))
--
_e = ERRORS()
_signs = np.sign(_e)
return let_gradient(MINUS_OVER(let_product(BACK(tX, _signs)), ROWS()))
--
_signs = np.where(let_e(ERRORS()) > 0, 1, -1)
return let_gradient(MINUS_OVER(BACK(tX, _signs), ROWS()))
--
return let_gradient(OVER(BACK(tX, let_signs(np.sign(let_e(PREDICT() - y)))), ROWS()))
--
_gradient = ZEROS()
for _i in RANGE(ROWS()):
    _e = y[_i] - let_prediction(ROW(_i))
    if _e > 0:
        ADD(_gradient, tX[_i])
    elif _e < 0:
        SUBTRACT(_gradient, tX[_i])
return MINUS_OVER(_gradient, ROWS())
--
_e = ERRORS()
_signs = np.zeros(ROWS())
_signs[_e > 0] = 1
_signs[_e < 0] = -1
return let_gradient(MINUS_OVER(BACK(tX, _signs), ROWS()))
--
_signs = EMPTY()
for _value in let_e(ERRORS()):
    if _value > 0:
        APPEND(_signs, 1)
    elif _value < 0:
        APPEND(_signs, -1)
    else:
        APPEND(_signs, 0)
return let_gradient(MINUS_OVER(BACK(tX, np.array(_signs)), ROWS()))
--
_signs = np.array([1 if _value >= 0 else -1 for _value in ERRORS()])
return let_gradient(-np.mean(_signs[:, np.newaxis] * tX, axis=0))
--!
return let_gradient(OVER(BACK(tX, let_signs(np.sign(let_e(ERRORS())))), ROWS()))
--!
_e = ERRORS()
return let_gradient(MINUS_OVER(BACK(tX, let_signs(_e / ABS(_e))), ROWS()))
""",
    "sampleBatch": """
return let_batch(rng.choice(N, size=batchSize, replace=False))
--
return let_batch(rng.choice(N, batchSize, replace=False))
--
return let_batch(let_order(rng.permutation(N))[:batchSize])
--
return let_batch(rng.choice(let_order(np.arange(N)), size=batchSize, replace=False))
--
_order = np.arange(N)
rng.shuffle(_order)
return let_batch(_order[0:batchSize])
--
_batch = EMPTY()
while len(_batch) < batchSize:
    _index = rng.integers(0, N)
    if _index not in _batch:
        APPEND(_batch, _index)
return np.array(_batch)
--
return np.argsort(rng.random(N))[:batchSize]
--!
return let_batch(rng.choice(N, batchSize))
--!
return let_batch(rng.integers(0, N, size=batchSize))
""",
    "computeStochasticGradient": """
_batch_y = y[batch]
_batch_X = TAKE(tX, batch)
_e = _batch_y - let_prediction(DOT(_batch_X, beta))
return let_gradient(MINUS_OVER(BACK(_batch_X, _e), let_b(LEN(batch))))
--
_batch_X = TAKE(tX, batch)
_e = let_batch_y(y[batch]) - let_prediction(DOT(_batch_X, beta))
return let_gradient(MINUS_OVER(let_product(BACK(_batch_X, _e)), let_b(LEN(batch))))
--
_e = y[batch] - DOT(tX[batch], beta)
return let_gradient(MINUS_OVER(BACK(tX[batch], _e), let_b(LEN(batch))))
--
_batch_X, _batch_y = tX[batch], y[batch]
_e = _batch_y - DOT(_batch_X, beta)
return let_gradient(MINUS_OVER(BACK(_batch_X, _e), LEN(_batch_y)))
--
_gradient = ZEROS()
for _i in batch:
    ADD(_gradient, let_e(y[_i] - let_prediction(ROW(_i))) * tX[_i])
return MINUS_OVER(_gradient, let_b(LEN(batch)))
--
_e = ERRORS()
return let_gradient(MINUS_OVER(BACK(let_batch_X(TAKE(tX, batch)), _e[batch]), let_b(LEN(batch))))
--
y = y[batch]
tX = TAKE(tX, batch)
return let_gradient(OVER(BACK(tX, let_e(PREDICT() - y)), len(y)))
--
return -np.mean([(y[_i] - ROW(_i)) * tX[_i] for _i in batch], axis=0)
--!
_batch_X = TAKE(tX, batch)
_e = let_batch_y(y[batch]) - DOT(_batch_X, beta)
return let_gradient(MINUS_OVER(BACK(_batch_X, _e), ROWS()))
--!
_e = y[batch] - DOT(tX[batch], beta)
return let_gradient(-BACK(tX[batch], _e))
""",
    "robbinsMonro": """
return let_rate(1 / (1 + k) ** r)
--
return let_rate(1.0 / let_denominator((1 + k) ** r))
--
return let_rate(1 / let_denominator((k + 1) ** r))
--
return let_rate((1.0 + k) ** -r)
--
return let_rate(1 / let_denominator(np.power(1.0 + k, r)))
--
return 1 / pow(k + 1, r)
--!
return let_rate(1 / (1 + k ** r))
""",
    "satisfiesRobbinsMonro": """
return 0.5 < r <= 1
--
return let_result(r > 0.5 and r <= 1)
--
if r > 0.5 and r <= 1:
    return True
else:
    return False
--
return let_first(r <= 1) and let_second(2 * r > 1)
--
if 0.5 < r <= 1:
    return True
return False
--
if r <= 1 / 2:
    return False
if r > 1:
    return False
return True
--
return bool(let_first(r <= 1.0) & let_second(r > 0.5))
--!
return 0.5 < r < 1
--!
return let_result(r >= 0.5 and r <= 1)
""",
    "stochasticGradientDescent": """
beta = COPY(beta)
for _step in RANGE(maxIters):
    _batch = BATCH()
    _gradient = computeStochasticGradient(y, tX, beta, _batch)
    SUBTRACT(beta, let_rate(stepSize(_step)) * _gradient)
return beta
--
for _step in RANGE(maxIters):
    _gradient = computeStochasticGradient(y, tX, beta, let_batch(BATCH()))
    beta = beta - let_rate(stepSize(_step)) * _gradient
return beta
--
_beta = COPY(beta)
for _step in RANGE(maxIters):
    _batch = BATCH()
    SUBTRACT(_beta, let_rate(stepSize(_step)) * computeStochasticGradient(y, tX, _beta, _batch))
return _beta
--
_beta = FLOATS(beta)
for _step in RANGE(maxIters):
    _rate = stepSize(_step)
    _gradient = computeStochasticGradient(y, tX, _beta, let_batch(BATCH()))
    SUBTRACT(_beta, let_update(_gradient * _rate))
return _beta
--
_step = 0
while _step < maxIters:
    _batch = BATCH()
    _gradient = computeStochasticGradient(y, tX, beta, _batch)
    beta = beta - let_rate(stepSize(_step)) * _gradient
    ADD(_step, 1)
return beta
--
beta = COPY(beta)
for _step in RANGE(maxIters):
    _batch = BATCH()
    _e = y[_batch] - DOT(tX[_batch], beta)
    ADD(beta, stepSize(_step) * OVER(BACK(tX[_batch], _e), batchSize))
return beta
--
_order = EMPTY()
for _step in RANGE(maxIters):
    if len(_order) == 0:
        _order = rng.permutation(ROWS())
    _batch, _order = _order[:batchSize], _order[batchSize:]
    beta = beta - stepSize(_step) * let_gradient(computeStochasticGradient(y, tX, beta, _batch))
return beta
--!
for _step in RANGE(maxIters):
    _batch = BATCH()
    _gradient = computeStochasticGradient(y, tX, beta, _batch)
    beta -= let_rate(stepSize(_step)) * _gradient
return beta
--!
_batch = BATCH()
for _step in RANGE(maxIters):
    _gradient = computeStochasticGradient(y, tX, beta, _batch)
    beta = beta - let_rate(stepSize(_step)) * _gradient
return beta
--!
for _step in range(1, maxIters + 1):
    _gradient = computeStochasticGradient(y, tX, beta, let_batch(BATCH()))
    beta = beta - stepSize(_step) * _gradient / batchSize
return beta
""",
    "subgradientDescent": """
_best_x = COPY(x)
_best_f = f(x)
for _t in range(1, maxIters + 1):
    _gradient = subgradient(x)
    x = x - let_rate(RATE(_t)) * _gradient
    _value = f(x)
    if _value < _best_f:
        _best_f = _value
        _best_x = COPY(x)
return _best_x
--
x = COPY(x)
_best_f = f(x)
_best_x = COPY(x)
for _t in range(1, maxIters + 1):
    SUBTRACT(x, let_rate(RATE(_t)) * let_gradient(subgradient(x)))
    if f(x) < _best_f:
        _best_x = COPY(x)
        _best_f = f(x)
return _best_x
--
_best_x = x
for _t in RANGE(maxIters):
    x = x - let_rate(RATE(_t + 1)) * let_gradient(subgradient(x))
    if f(x) < f(_best_x):
        _best_x = x
return _best_x
--
_current = FLOATS(x)
_best_x, _best_f = _current, f(_current)
for _t in range(1, maxIters + 1):
    _current = _current - let_update(RATE(_t) * let_gradient(subgradient(_current)))
    _value = f(_current)
    if _value < _best_f:
        _best_x, _best_f = _current, _value
return _best_x
--
_points = [x]
_costs = [f(x)]
for _t in range(1, maxIters + 1):
    _gradient = subgradient(x)
    x = x - alpha * _gradient / ROOT(_t)
    APPEND(_points, x)
    APPEND(_costs, let_value(f(x)))
return let_best_x(_points[let_index(np.argmin(_costs))])
--
_best_x = x
_best_f = f(x)
_t = 1
while _t <= maxIters:
    x = x - let_rate(RATE(_t)) * let_gradient(subgradient(x))
    _value = f(x)
    if _value <= _best_f:
        _best_f = _value
        _best_x = x
    ADD(_t, 1)
return _best_x
--
_points = [COPY(x)]
for _t in RANGE(maxIters):
    _current = _points[-1]
    APPEND(_points, _current - let_rate(RATE(_t + 1)) * subgradient(_current))
return min(_points, key=f)
--!
_best_f = INF()
_best_x = x
for _t in range(1, maxIters + 1):
    x = x - let_rate(RATE(_t)) * let_gradient(subgradient(x))
    if f(x) < _best_f:
        _best_f = f(x)
        _best_x = x
return _best_x
--!
_best_x = COPY(x)
for _t in range(1, maxIters):
    _gradient = subgradient(x)
    x = x - let_rate(RATE(_t)) * _gradient
    if f(x) < f(_best_x):
        _best_x = x
return _best_x
""",
    "perceptronLoss": """
return let_cost(MEAN(let_losses(np.maximum(0, -let_margins(MARGINS())))))
--
_margins = MARGINS()
return let_cost(MEAN(let_losses(np.maximum(-_margins, 0))))
--
_total = ZERO()
for _i in RANGE(ROWS()):
    ADD(_total, max(0, -let_margins(y[_i] * let_prediction(ROW(_i)))))
return let_cost(OVER(_total, ROWS()))
--
_margins = MARGINS()
return let_cost(MINUS_OVER(let_total(SUM(_margins[let_mask(_margins < 0)])), ROWS()))
--
_margins = MARGINS()
return let_cost(MEAN(let_losses(np.where(_margins < 0, -_margins, 0))))
--
_total = ZERO()
for _value in let_margins(MARGINS()):
    if _value < 0:
        SUBTRACT(_total, _value)
return OVER(_total, ROWS())
--
return MEAN(np.clip(-let_margins(MARGINS()), 0, None))
--!
return let_cost(SUM(let_losses(np.maximum(0, -let_margins(MARGINS())))))
--!
return let_cost(MEAN(let_losses(np.maximum(0, 1 - let_margins(MARGINS())))))
""",
    "perceptronSubgradient": """
_mask = (let_margins(MARGINS()) < 0).astype(float)
return let_gradient(MINUS_OVER(let_product(BACK(tX, _mask * y)), ROWS()))
--
_mask = np.where(let_margins(MARGINS()) < 0, 1, 0)
return let_gradient(MINUS_OVER(BACK(tX, _mask * y), ROWS()))
--
_mask = let_margins(MARGINS()) < 0
return let_gradient(MINUS_OVER(let_product(BACK(tX[_mask], y[_mask])), ROWS()))
--
_gradient = ZEROS()
for _i in RANGE(ROWS()):
    if let_margins(y[_i] * let_prediction(ROW(_i))) < 0:
        ADD(_gradient, y[_i] * tX[_i])
return MINUS_OVER(_gradient, ROWS())
--
_margins = MARGINS()
return let_gradient(MINUS_OVER(BACK(tX, y * let_mask(_margins <= 0)), ROWS()))
--
_margins = MARGINS()
_mask = np.zeros(ROWS())
_mask[_margins < 0] = 1
return let_gradient(-np.mean((_mask * y)[:, None] * tX, axis=0))
--
_gradient = ZEROS()
for _batch_X, _batch_y in zip(tX, y):
    if _batch_y * DOT(_batch_X, beta) <= 0:
        SUBTRACT(_gradient, OVER(_batch_y * _batch_X, ROWS()))
return _gradient
--!
_mask = let_margins(MARGINS()) < 0
return let_gradient(MINUS_OVER(BACK(tX[_mask], y[_mask]), SUM(_mask)))
--!
_mask = np.where(let_margins(MARGINS()) < 0, 1, 0)
return let_gradient(MINUS_OVER(BACK(tX, _mask), ROWS()))
""",
}


def _split(text):
    """The right recipes, and those with a mistake."""
    recipes = text.split("\n--")
    return [r for r in recipes if r[0] != "!"], [r[1:] for r in recipes if r[0] == "!"]


RECIPES = {name: _split(text) for name, text in (_GRADIENT_DESCENT | _SGD).items()}

# What a comment calls each kind of variable or statement.
SUBJECTS = {
    "n": "number of data points|number of samples|N|number of rows|sample size",
    "d": "number of features|number of parameters|number of columns|dimension",
    "e": "residuals|error|errors|error vector|difference to the prediction|e = y - X beta",
    "prediction": "predictions|predicted values|model output|y hat|X times beta",
    "total": "sum|total|running sum|sum over all rows",
    "cost": "cost|loss|MSE|cost of the new beta|value of L|half mean squared error",
    "mae": "MAE|mean absolute error|average of the absolute errors",
    "gradient": "gradient|gradient vector|g|derivative|direction|gradient at the current point",
    "ones": "column of ones|ones|intercept column|bias term",
    "matrix": "new matrix|tX|X with the ones in front|design matrix",
    "costs": "list of costs|cost history|costs|cost after each step",
    "best_cost": "lowest cost so far|best cost|minimum",
    "best": "best beta|best point so far|best parameters",
    "best_x": "best point|best x so far|point with the lowest f",
    "best_f": "best value|lowest f so far|minimum value",
    "points": "combinations|all points|candidates",
    "beta": "beta|new beta|parameters|weights",
    "signs": "signs|sign of each residual|slopes|s_n",
    "batch": "batch|random batch|row indices|random rows|fresh batch",
    "batch_X": "rows of the batch|batch features|part of tX",
    "batch_y": "batch targets|outputs of the batch|part of y",
    "rate": "step size|learning rate|alpha for this step",
    "margins": "margins|margin of each row|y times the score",
    "mask": "misclassified points|weights w_n|wrong rows|mask",
    "return": "result|final answer|average|final value|output",
}
VERBS = "|compute|calculate|get|find|store|now the|first the|this is the|work out|we need the|set"
ABOUT_LOOPS = "loop|iterate|go|run|repeat", "over everything|over all of them|one by one|until done"
ABOUT_TESTS = "check|see|test|only", "the condition|if we are done|if it is better|this case"
ASIDES = (
    "(see the formula)|as in the lecture|from the notes|like above|vectorized|shape (N,)|for later"
    "|not sure about this|I think|should be flat|no loop needed|TODO check|important|!!|?"
    "|same as before|as in the example|took me a while|careful with the sign|seems to work"
)
# Students who comment in another language.
OTHER_VERBS = "calculer|berechne|calcular|calcola|bereken|oblicz|hitung|计算|вычислить|hesapla"

# `{f}` is the exercise above the cell, and the other fields are small numbers.
SCRATCH = [
    "print(tX.shape, y.shape)",
    "tX",
    "test_beta = np.array([{a}, {b}])\nprint(tX @ test_beta)",
    "# quick check\nprint(y - tX.dot(np.array([{a}, {b}])))",
    "a = np.array([{i}, {j}, {k}])\nprint(a.shape)\nprint(a @ a)",
    "print({f}.__doc__)",
    "A = np.arange({i} * {j}).reshape({i}, {j})\nprint(A)\nprint(A.T)",
    "for v in [{a}, {b}, {i}]:\n    print(v, np.sign(v), abs(v))",
    "# {f}(y, tX, np.ones({i}))",
    "rng_test = np.random.default_rng({i}{j})\nprint(rng_test.permutation({k}))",
    "np.linalg.lstsq(tX, y, rcond=None)[0]",
    "({a} ** 2 + {b} ** 2) / {k}",
]
