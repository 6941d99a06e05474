# %% [markdown]
# # Convexity
#
# Gradient descent stops where the ground is flat. Is that the lowest point of all? For a convex
# function it is. You will write two tests of convexity: one that looks at chords, and one that
# looks at curvature.
#
# Replace each `raise NotImplementedError` with your code, and each `...` with your answer. Keep
# the names of the functions, the order of their arguments and their default values. Work in the
# notebook or in the script, and hand in that file. `grade check` runs the public tests. Hidden
# tests then try your functions on other data, within these rules:
#
# - Vectors and matrices may have any size from 1 up, and a matrix of one entry is still a matrix.
#   Take sizes from the arguments, never from the variables of this page.
# - Arrays arrive as numpy arrays of floats. A vector is flat: its shape is `(n,)`, not `(n, 1)`.
# - Values may be huge or tiny. Do not round or clip them, and allow no tolerance but `tol`.
#   Points may lie close together, near 0 or far from it, and are different all the same.
# - Set no limit of your own on sizes, or on the number of points.
# - An argument `f` or `hessian` is a function. Call it on one point at a time. Its values are
#   finite.
# - `tol` and `h` may differ from their defaults, and `tol` may be 0. Pass them on when you call an
#   earlier function.
# - No function may change its arguments. Beware that `x[i] += h` changes the array `x`.
#
# This assignment follows lecture 5 of UC San Diego's DSC 140A and Mohammad Emtiyaz Khan's lecture
# *Gradient Descent* (EPFL, 2015). You need neither to solve it.

# %%
import convexity_plots
import numpy as np
from course_data import running_example
from demo import demo

# %% [markdown]
# ## 1. Chords
#
# A **chord** is the straight line between two points of a graph. As $t$ goes from 0 to 1, the
# point $(1 - t)\,a + t\,b$ moves from $a$ to $b$. The height of the chord above the graph there is
#
# $$\mathrm{gap}(a, b, t) = (1 - t)\,f(a) + t\,f(b) - f\big((1 - t)\,a + t\,b\big).$$
#
# $f$ is **convex** if no chord ever dips below the graph: the gap is $\ge 0$ for all $a$, $b$ and
# $t$. It is **strictly convex** if the gap is $> 0$ whenever $a \ne b$ and $0 < t < 1$, and it is
# **concave** if $-f$ is convex.
#
# Here $a$ and $b$ are both numbers or both vectors, and `f` returns a number either way.
#
# **Example.** For $f(x) = |x|$, $a = -1$, $b = 1$ and $t = 0.5$, the chord is at height 1 and the
# graph at 0, so the gap is 1. For $x^2$, $a = 0$, $b = 4$ and $t = 0.25$, it is $4 - 1 = 3$.


# %%
def chordGap(f, a, b, t):
    """Return the height of the chord above the graph, a number. It is negative below the graph."""
    raise NotImplementedError


# %% [markdown]
# If your gaps are right, each dotted line ends on its chord.


# %%
def two_valleys(x):
    return x**4 - 2 * x**2 + 0.3 * x


with demo():
    some_chords = [(-1.6, -0.3, 0.5), (-0.9, 1.1, 0.25)]
    gaps = [(*chord, chordGap(two_valleys, *chord)) for chord in some_chords]
    convexity_plots.chords(two_valleys, [-1.7, 1.7], gaps)

# %% [markdown]
# ## 2. Looking for a counterexample
#
# One negative gap proves that $f$ is not convex. We cannot try all chords, so we try those between
# some given points, at three places each. Rounding can turn a gap of 0 into $-10^{-16}$, so we
# allow a tolerance. A **violation** is a triple `(a, b, t)` in which
#
# - `a` and `b` are any two values from `points`, neighbours or not,
# - `t` is 0.25, 0.5 or 0.75, and
# - the gap is strictly below `-tol`.
#
# `points` is a flat array of two or more numbers, in any order. If there are several violations,
# return any one of them. Finding none is evidence, not proof: $f$ may misbehave where we did not
# look. `isConvex` reports just that evidence.
#
# **Example.** For $f(x) = -x^2$ and the points $(0, 2)$, the triple $(0, 2, 0.5)$ is a violation,
# with a gap of $-2 + 1 = -1$. No points give one for $|x|$, $x^4$, $3x^2 + |x|$, $e^{x^2}$ or
# $\max(0, x)$.


# %%
def findViolation(f, points, tol=1e-9):
    """Return a violation (a, b, t), or None if there is none."""
    raise NotImplementedError


# %%
def isConvex(f, points, tol=1e-9):
    """Return True if there is no violation, else False."""
    raise NotImplementedError


# %%
with demo():
    samples = np.linspace(-1.5, 1.5, 7)
    found = findViolation(two_valleys, samples)
    if found is not None:
        convexity_plots.chords(two_valleys, samples, [(*found, chordGap(two_valleys, *found))])

    for name, function in {"|x|": abs, "exp": np.exp, "sin": np.sin, "x^3": lambda x: x**3}.items():
        print(f"{name} looks convex: {isConvex(function, samples)}")

# %% [markdown]
# ## 3. Curvature
#
# A smooth function of one number is convex exactly when its slope never falls: $f''(x) \ge 0$
# everywhere. We can estimate $f''$ from values of $f$ alone. Take the slope over a step $h$ to the
# right, subtract the slope over a step to the left, and divide by $h$:
#
# $$f''(x) \approx \frac{f(x + h) - 2 f(x) + f(x - h)}{h^2}.$$
#
# This **central difference** is of second order: its error shrinks like $h^2$, and on a cubic it
# is exact for any $h$. Any other scheme of second order is right too, if it uses the given `h`,
# however large or small that is. Do not round the result.
#
# **Example.** For $x^3$ at $x = 1$ with $h = 0.5$, it gives $(3.375 - 2 + 0.125) / 0.25 = 6$.


# %%
def secondDerivative(f, x, h=1e-4):
    """Return an estimate of f''(x), a number."""
    raise NotImplementedError


# %%
with demo():
    xs = np.linspace(-1.6, 1.6, 200)
    convexity_plots.curvature(two_valleys, xs, [secondDerivative(two_valleys, x) for x in xs])

# %% [markdown]
# ## 4. The Hessian
#
# A function of a vector with $n$ entries has $n \times n$ second derivatives. They form the
# **Hessian**, a symmetric matrix with the entries
# $H_{ij} = \partial^2 f / \partial x_i \partial x_j$. Let $u_i$ be the vector with $h$ in place
# $i$ and zeros elsewhere. A central difference along $i$ of a central difference along $j$ gives
#
# $$H_{ij} \approx \frac{f(x + u_i + u_j) - f(x + u_i - u_j) - f(x - u_i + u_j) + f(x - u_i - u_j)}
# {4 h^2}.$$
#
# This holds for $i = j$ as well. Again, any scheme of second order that uses `h` is right.
#
# **Example.** The Hessian of $x_0^2 + 4 x_0 x_1 + x_1^2$ is
# $\begin{bmatrix} 2 & 4 \\ 4 & 2 \end{bmatrix}$ at every point.
#
# *Tip:* the rows of `h * np.eye(n)` are the vectors $u_i$.


# %%
def numericalHessian(f, x, h=1e-4):
    """Return an estimate of the Hessian of f at the vector x, of shape (n, n)."""
    raise NotImplementedError


# %% [markdown]
# For linear regression we need no estimate. With $N$ outputs $y$, and an $N \times (D + 1)$ matrix
# $\tilde X$ (`tX` in code) that holds a column of ones and then the features,
#
# $$L(\beta) = \frac{1}{2N} \lVert y - \tilde X \beta \rVert^2, \qquad
# \nabla L(\beta) = -\frac{1}{N} \tilde X^\top (y - \tilde X \beta), \qquad
# H = \frac{1}{N} \tilde X^\top \tilde X.$$
#
# **Example.** For $\tilde X = \begin{bmatrix} 1 & -1 \\ 1 & 1 \\ 1 & -1 \end{bmatrix}$, the
# Hessian is $\begin{bmatrix} 1 & -1/3 \\ -1/3 & 1 \end{bmatrix}$, whatever $y$ and $\beta$ are.
#
# > **If you have the lecture notes:** one lecture divides the cost by $N$, which doubles the
# > Hessian. This course always divides it by $2N$.


# %%
def computeHessianMSE(tX):
    """Return the Hessian of the cost L, of shape (D + 1, D + 1)."""
    raise NotImplementedError


# %%
y, X, tX = running_example()
with demo():
    print("estimated:", numericalHessian(lambda b: np.mean((y - tX @ b) ** 2) / 2, np.zeros(2)))
    print("exact:    ", computeHessianMSE(tX))

# %% [markdown]
# ## 5. Curving up in every direction
#
# Along a direction $v$, the second derivative of $f$ is $v^\top H v$. A symmetric matrix $M$ is
# **positive semidefinite** if $v^\top M v \ge 0$ for every $v$, and **positive definite** if
# $v^\top M v > 0$ for every $v \ne 0$. Its eigenvalues decide both, since the smallest of them is
# the least value of $v^\top M v$ over all $v$ of unit length. With a tolerance for rounding:
#
# - positive semidefinite: no eigenvalue is below `-tol`;
# - positive definite: every eigenvalue is strictly above `tol`.
#
# `M` is always symmetric, so `np.linalg.eigvalsh(M)` gives its eigenvalues.
#
# **Example.** $\begin{bmatrix} 1 & 1 \\ 1 & 1 \end{bmatrix}$ has the eigenvalues 0 and 2: it is
# semidefinite, but not definite. $\begin{bmatrix} 1 & 2 \\ 2 & 1 \end{bmatrix}$ has $-1$ and 3: it
# is neither, although all its entries are positive. The identity matrix is both.


# %%
def isPositiveSemidefinite(M, tol=1e-9):
    """Return True if the symmetric matrix M is positive semidefinite, else False."""
    raise NotImplementedError


# %%
def isPositiveDefinite(M, tol=1e-9):
    """Return True if the symmetric matrix M is positive definite, else False."""
    raise NotImplementedError


# %% [markdown]
# A smooth function is convex exactly when its Hessian is positive **semidefinite** at every point.
# As with chords, we test some given points. Each row of the matrix `points` is one point, and
# there is at least one. `hessian(x)` returns the Hessian at the point `x`.
#
# **Example.** $x_0^2 + 4 x_0 x_1 + x_1^2$ is a bowl along each axis, but it is not convex: its
# Hessian has the eigenvalues $-2$ and 6. The cost $L$ is convex on any data, because
# $v^\top H v = \lVert \tilde X v \rVert^2 / N \ge 0$.
#
# > **If you have the lecture notes:** they say "convex if and only if the Hessian is positive
# > definite". It must be semidefinite: $x^4$ is convex, yet its second derivative is 0 at 0.


# %%
def isConvexByHessian(hessian, points, tol=1e-9):
    """Return True if hessian(x) is positive semidefinite for every row x of points, else False."""
    raise NotImplementedError


# %%
with demo():
    for name, design in {"running example": tX, "a repeated column": tX[:, [0, 1, 1]]}.items():
        curving = computeHessianMSE(design)
        semidefinite, definite = isPositiveSemidefinite(curving), isPositiveDefinite(curving)
        print(f"{name}: semidefinite {semidefinite}, definite {definite}")

    # The Hessian of x0^3 + x1^2 changes from point to point.
    for places in ([[0.0, 0.0], [1.0, 2.0]], [[1.0, 2.0], [-1.0, 0.0]]):
        print(places, isConvexByHessian(lambda x: np.diag([6 * x[0], 2.0]), np.array(places)))

# %% [markdown]
# ## 6. What kind of point is this?
#
# A point is **stationary** if its gradient $g$ is zero. The Hessian $H$ there tells what kind it
# is. Call an eigenvalue *positive* if it is above `tol`, *negative* if it is below `-tol`, and
# *zero* otherwise. Return the string of the first row that applies:
#
# | If | Return |
# |---|---|
# | the length of $g$, which is $\sqrt{g^\top g}$, is strictly above `tol` | `"not stationary"` |
# | all eigenvalues are positive | `"minimum"` |
# | all eigenvalues are negative | `"maximum"` |
# | at least one is positive and at least one is negative | `"saddle"` |
# | none of the above | `"inconclusive"` |
#
# **Example.** At the origin, $x_0^2 + x_1^2$ has the eigenvalues $(2, 2)$: a minimum. For
# $x_0^2 - x_1^2$ they are $(2, -2)$: a saddle. Both $x_0^2 + x_1^4$ and $x_0^2 - x_1^4$ have
# $(2, 0)$, but only the first has a minimum there. So $(2, 0)$ is inconclusive.


# %%
def classifyPoint(g, H, tol=1e-9):
    """Return one of the five strings, for the gradient g and the symmetric Hessian H."""
    raise NotImplementedError


# %% [markdown]
# Each title below is your verdict on the origin, from your estimate of the Hessian. An estimate
# needs a wider tolerance than an exact matrix.

# %%
with demo():
    landscapes = [
        lambda x: x[0] ** 2 + x[1] ** 2,
        lambda x: -(x[0] ** 2) - x[1] ** 2,
        lambda x: x[0] ** 2 - x[1] ** 2,
        lambda x: x[0] ** 2 + x[1] ** 3,
    ]
    origin = np.zeros(2)
    convexity_plots.surfaces(
        [(classifyPoint(np.zeros(2), numericalHessian(f, origin), 1e-5), f) for f in landscapes]
    )

# %% [markdown]
# ## 7. Questions
#
# A point is a **global** minimum if no point at all is lower, and a **local** minimum if no point
# nearby is lower. A minimum is **strict** if all those other points are higher.
#
# The definitions on this page are enough to answer every question. To test a rule, draw it, or
# give `findViolation` some examples. All functions are defined on the whole real line or space.
# Answer with a letter in quotes, such as `"a"`.
#
# **`absoluteValueShape`.** What is $|x|$?
#
# - (a) Strictly convex.
# - (b) Convex, but not strictly.
# - (c) Concave.
# - (d) Neither convex nor concave.
#
# **`fourthPowerShape`.** What is $x^4$? The options are the same.
#
# **`negativeExponentialShape`.** What is $-e^{-x}$? The options are the same.
#
# **`sumRule`.** $f$ and $g$ are convex. Which of these is sure to be convex?
#
# - (a) $f - g$
# - (b) $f \cdot g$
# - (c) $v f + w g$, for any numbers $v$ and $w$
# - (d) $v f + w g$, for any numbers $v \ge 0$ and $w \ge 0$
#
# **`maximumRule`.** $f$ and $g$ are convex. Which of $\max(f, g)$ and $\min(f, g)$ is sure to be
# convex?
#
# - (a) Only the maximum.
# - (b) Only the minimum.
# - (c) Both.
# - (d) Neither.
#
# **`affineRule`.** $f$ is convex. What, at the least, must $A$ and $b$ satisfy for $f(Ax + b)$
# to be a convex function of $x$?
#
# - (a) $A$ has no negative entry.
# - (b) $A$ is positive semidefinite.
# - (c) Nothing: any $A$ and $b$ will do.
# - (d) $b = 0$.
#
# **`compositionRule`.** $f$ is convex. Which $g$ makes sure that $g(f(x))$ is convex?
#
# - (a) Any convex $g$.
# - (b) Any convex $g$ that never decreases.
# - (c) Any $g$ that never decreases.
# - (d) Any convex $g$ that never increases.
#
# **`convexLosses`.** Which is convex in $\beta$ on any data: the square loss
# $(y - x^\top \beta)^2$, or the perceptron loss $\max(0, -y \, x^\top \beta)$?
#
# - (a) Only the square loss.
# - (b) Only the perceptron loss.
# - (c) Neither.
# - (d) Both.
#
# **`localMinimum`.** A convex function has a local minimum. What follows?
#
# - (a) It is strict.
# - (b) It is the only one.
# - (c) It is global.
# - (d) The Hessian there is positive definite.
#
# **`strictMinimum`.** How many global minima can a strictly convex function have?
#
# - (a) None or one.
# - (b) Always exactly one.
# - (c) One or infinitely many.
# - (d) Any finite number.
#
# **`descentGuarantee`.** $f$ is smooth, its curvature is bounded, and it has a global minimum.
# When is gradient descent sure to approach one, from any start?
#
# - (a) Whenever $f$ is convex, with any step size.
# - (b) Whenever $f$ is convex and the step size is small enough.
# - (c) Whenever the step size is small enough, convex or not.
# - (d) Only if $f$ is strictly convex.

# %%
absoluteValueShape = ...
fourthPowerShape = ...
negativeExponentialShape = ...
sumRule = ...
maximumRule = ...
affineRule = ...
compositionRule = ...
convexLosses = ...
localMinimum = ...
strictMinimum = ...
descentGuarantee = ...
