"""A sample: everything right, with loops and lists and no numpy."""


def addIntercept(X):
    return [[1.0] + list(row) for row in X]


def errors(y, tX, beta):
    result = []
    for n in range(len(y)):
        prediction = 0
        for j in range(len(beta)):
            prediction += tX[n][j] * beta[j]
        result.append(y[n] - prediction)
    return result


def computeCost(y, tX, beta):
    return sum(e * e for e in errors(y, tX, beta)) / (2 * len(y))


def computeMAE(y, tX, beta):
    return sum(abs(e) for e in errors(y, tX, beta)) / len(y)


def gridSearch(y, tX, grids):
    points = [[]]
    for grid in grids:
        points = [point + [value] for point in points for value in grid]
    best, lowest = None, float("inf")
    for point in points:
        cost = computeCost(y, tX, point)
        if cost <= lowest:
            best, lowest = point, cost
    return best, lowest


def computeGradient(y, tX, beta):
    e = errors(y, tX, beta)
    return [-sum(e[n] * tX[n][j] for n in range(len(y))) / len(y) for j in range(len(beta))]


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    costs = []
    while len(costs) < maxIters:
        g = computeGradient(y, tX, beta)
        beta = [b - alpha * slope for b, slope in zip(beta, g)]
        costs.append(computeCost(y, tX, beta))
        if sum(slope**2 for slope in g) < tol:
            break
    return beta, costs


dotProductCost = "C"
matrixProductCost = "A"
gradientCost = "D"
gridSearchCost = "B"
gradientDescentCost = "D"
gridSearchWeakness = "B"
