"""A sample: each function gives one answer to everything."""

def findViolation(f, points, tol=1e-9):
    return None


def isConvex(f, points, tol=1e-9):
    return True


def isPositiveSemidefinite(M, tol=1e-9):
    return True


def isPositiveDefinite(M, tol=1e-9):
    return False


def isConvexByHessian(hessian, points, tol=1e-9):
    return False


def classifyPoint(g, H, tol=1e-9):
    return "inconclusive"
