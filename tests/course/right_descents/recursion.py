from numpy import array, concatenate, ones


def addIntercept(features):
    return array([concatenate([ones(1), row]) for row in features])


def total(term, first, last):
    if last - first == 1:
        return term(first)
    middle = (first + last) // 2
    return total(term, first, middle) + total(term, middle, last)


def computeCost(t, A, w):
    return total(lambda n: (t[n] - A[n] @ w) ** 2, 0, len(t)) / (2.0 * len(t))


def computeMAE(t, A, w):
    return total(lambda n: abs(t[n] - A[n] @ w), 0, len(t)) / len(t)


def gridSearch(t, A, axes):
    if not axes:
        return [], t @ t / (2 * len(t))
    found = {value: gridSearch(t - value * A[:, 0], A[:, 1:], axes[1:]) for value in axes[0]}
    value = min(found, key=lambda value: found[value][1])
    return [value, *found[value][0]], found[value][1]


def computeGradient(t, A, w):
    return total(lambda n: (A[n] @ w - t[n]) * A[n], 0, len(t)) / len(t)


def gradientDescent(t, A, w, rate, left, eps=10**-5):
    g = computeGradient(t, A, w)
    w = w - rate * g
    if left == 1 or g @ g < eps:
        return w, [computeCost(t, A, w)]
    end, later = gradientDescent(t, A, w, rate, left - 1, eps)
    return end, [computeCost(t, A, w), *later]
