# %% [markdown]
# # Choosing the step size
#
# Gradient descent has one knob. Too small a step crawls, and too large a step flies off. You will
# find where the limit lies, how to move it, and how to let the algorithm choose for itself.
#
# Replace each `raise NotImplementedError` with your code, and each `...` with your answer. Keep
# the names of the functions, the order of their arguments and their defaults. Work in the notebook
# or in the script, and hand in that file. `grade check` runs the public tests. Hidden tests then
# try your functions on other data, within these rules:
#
# - There may be any number $N \ge 1$ of data points and any number of features, even none.
#   Optional arguments may have other values than their defaults.
# - Arrays arrive as numpy arrays of floats. A vector is flat: its shape is `(N,)`, also when
#   $N = 1$.
# - Values may be huge or tiny. Do not round or clip them, and do not take a tiny one for 0.
#   They may also lie close together far from 0.
# - Set no limit of your own on sizes or steps. A guard that allows over 5,000 steps is fine.
# - No function may change its arguments. Beware that `a -= b` changes the array `a`.
# - Nor may it change an array that a given function returns, which may still be in use.
# - You may use loops, all of numpy, and your earlier functions.
#
# As before, $\tilde X$ (`tX`) is the $N \times D$ matrix $X$ with a column of ones in front,
# $e = y - \tilde X \beta$, and
#
# $$L(\beta) = \frac{e^\top e}{2N}, \qquad \nabla L(\beta) = -\frac{\tilde X^\top e}{N}, \qquad
# \beta^{(k+1)} = \beta^{(k)} - \alpha \nabla L(\beta^{(k)}).$$
#
# Here $\beta^{(k)}$ is the point after $k$ steps. The running example is again
# $y = (2, -1, 1.5)$, with the one feature $(-1, 1, -1)$.
#
# This assignment follows Mohammad Emtiyaz Khan's lecture *Gradient Descent* (EPFL, 2015) and
# lecture 5 of UC San Diego's DSC 140A. You need neither to solve it.
#
# > **If you have the lecture notes:** one lecture divides the cost by $N$ and the other by $2N$.
# > This course always divides by $2N$. With $N$, every limit on the step size would be halved.

# %%
import numpy as np
import plots
from course_data import rents, running_example
from demo import demo
from linear_model import cost, descent_path

y, X, tX = running_example()

# %% [markdown]
# ## 1. One parameter
#
# Take the model with an intercept and nothing else, $y_n \approx \beta$. Its gradient is
# $\beta - \bar y$, where $\bar y$ is the mean of $y$, so one step gives
#
# $$\beta^{(k+1)} - \bar y = (1 - \alpha)(\beta^{(k)} - \bar y).$$
#
# Each step multiplies the distance from $\bar y$ by $1 - \alpha$. From $\beta^{(0)} = 0$, after
# $k \ge 0$ steps of any size $\alpha$,
#
# $$\beta^{(k)} = \left(1 - (1 - \alpha)^k\right) \bar y.$$
#
# **Example.** Our $\bar y$ is $0.833333$. With $\alpha = 0.5$, three steps cover $7/8$ of the way:
# $\beta^{(3)} = 0.729167$.


# %%
def oneParameterIterate(y, alpha, k):
    """Return the intercept after k steps of size alpha from 0, a number."""
    raise NotImplementedError


# %%
with demo():
    runs = {
        f"step size {step}": [oneParameterIterate(y, step, k) for k in range(11)]
        for step in (0.1, 0.7, 1.7, 2.1)
    }
    plots.iterates(runs, goal=y.mean())

# %% [markdown]
# ## 2. The largest step
#
# With more parameters the cost is a bowl, and its curvature is the symmetric matrix
#
# $$H = \frac{\tilde X^\top \tilde X}{N}.$$
#
# Along an eigenvector of $H$ with eigenvalue $\lambda$, each step multiplies the distance from the
# minimum by $1 - \alpha \lambda$. No such factor may reach $-1$, so the steepest direction sets
# the step size at which the descent stops converging:
#
# $$\alpha_{\max} = \frac{2}{\lambda_{\max}}.$$
#
# **Example.** Ours is $H = \begin{bmatrix} 1 & -1/3 \\ -1/3 & 1 \end{bmatrix}$, with the
# eigenvalues $2/3$ and $4/3$. So $\alpha_{\max} = 1.5$.
#
# The columns of `tX` may be dependent; some eigenvalues are then 0, which does no harm.
#
# *Tip:* `np.linalg.eigvalsh` gives the eigenvalues of a symmetric matrix.


# %%
def maxStepSize(tX):
    """Return the step size at which gradient descent stops converging."""
    raise NotImplementedError


# %%
with demo():
    print(maxStepSize(tX))

# %% [markdown]
# ## 3. Normalizing the features
#
# The steepest direction limits the step, but the flattest one decides how many steps we need. When
# $\lambda_{\max} / \lambda_{\min}$ is large, the bowl is a narrow valley and the problem is called
# *ill-conditioned*. Features far from 0, or on very different scales, are the usual cause. The
# cure is to shift and scale **each column** of $X$:
#
# $$\mu_j = \frac{1}{N} \sum_{n=1}^N x_{nj}, \qquad
# \sigma_j = \sqrt{\frac{1}{N} \sum_{n=1}^N (x_{nj} - \mu_j)^2}, \qquad
# z_{nj} = \frac{x_{nj} - \mu_j}{\sigma_j}.$$
#
# Note the $N$, not $N - 1$. A constant column has $\sigma_j = 0$: use **and return** 1 in its
# place, so that the column becomes zeros. In the tests, a constant column holds a small whole
# number, so its $\sigma_j$ is exactly 0. A real spread can be as small as $10^{-11}$, or a
# millionth of the mean. It stays as it is.
#
# **Example.** Our feature has $\mu = -0.333333$ and $\sigma = 0.942809$, and becomes
# $(-0.707107, 1.414214, -0.707107)$.


# %%
def normalizeFeatures(X):
    """Return (Z, mean, std): Z has the shape of X, and mean and std have shape (D,)."""
    raise NotImplementedError


# %%
with demo():
    rent, area, rent_tX = rents()
    rent_tZ = np.insert(normalizeFeatures(area)[0], 0, 1, axis=1)
    print("largest step before:", maxStepSize(rent_tX), " after:", maxStepSize(rent_tZ))

# %% [markdown]
# ## 4. Letting the algorithm choose
#
# For a general function $f$ there is no formula for the limit, but we can try a step and see. At a
# point $x$ with gradient $g$, a tiny step lowers $f$ by about $\alpha\, g^\top g$. *Backtracking*
# asks for at least a share $c$ of that:
#
# $$f(x - \alpha g) \le f(x) - c\, \alpha\, g^\top g.$$
#
# Try `alpha`, then `alpha * shrink`, then `alpha * shrink**2`, and so on for as long as it takes.
# Return the **first** step size that meets the condition. `f` takes a flat array and returns a
# number; `shrink` and `c` lie between 0 and 1. The loop needs no guard. If you want one, it must
# allow at least 100 tries, and step sizes down to $10^{-12}$.
#
# In the tests, $f$ has a finite value at every point that the search tries.
#
# **Example.** For $f(x) = 5x^2$ at $x = (1)$ we have $f(x) = 5$ and $g = (10)$. With the defaults,
# the right-hand side is just below 5, and the answer is $0.125$:
#
# | $\alpha$ | 1 | 0.5 | 0.25 | 0.125 |
# |---|---|---|---|---|
# | $f(x - \alpha g)$ | 405 | 80 | 11.25 | 0.3125 |


# %%
def backtrackingLineSearch(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """Return the first step size that lowers f enough."""
    raise NotImplementedError


# %%
with demo():
    example = (lambda point: 5 * point @ point, np.array([1.0]), np.array([10.0]))
    print(backtrackingLineSearch(*example))
    plots.line_search(*example, c=0.3, chosen=backtrackingLineSearch(*example, 1.0, 0.5, 0.3))

# %% [markdown]
# ## 5. A descent that knows how it ended
#
# Now write gradient descent for any function, given only `gradient`, which takes a flat array and
# returns one. Do the following at most `maxIters` times (`maxIters` is at least 1):
#
# 1. Step: $x \leftarrow x - \text{learningRate} \cdot \text{gradient}(x)$.
# 2. If any entry of the new $x$ is infinite or NaN, return `(x, False)`.
# 3. If the Euclidean length of **the step** is below `threshold`, return `(x, True)`. This holds
#    for the last allowed step too.
#
# When the steps are used up, return `(x, False)`. In every case `x` is the newest point. Do not
# stop for any other reason, even if the steps grow.
#
# **Example.** With the gradient $2x$ and a learning rate of $0.25$, each step halves $x$. From
# $(1)$, the seventh step is the first that is shorter than $0.01$. With that threshold, the result
# is `([0.0078125], True)`.
#
# > **If you have the lecture notes:** their loop returns the point before the last step, and never
# > ends when the steps diverge. Return the newest point, and respect `maxIters`.
#
# *Tip:* see `np.isfinite` and `np.linalg.norm`.


# %%
def minimize(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """Return (x, converged): the newest point, and whether a step was shorter than threshold."""
    raise NotImplementedError


# %% [markdown]
# Here are 30 of your steps on a small data set of rents, each time at 90% of the largest step
# size. On the raw feature they bounce between the valley's walls and creep along its floor. On the
# normalized feature the bowl is round: the steps still overshoot, but each aims at the bottom.

# %%
with demo():
    rent, area, rent_tX = rents()
    rent_tZ = np.insert(normalizeFeatures(area)[0], 0, 1, axis=1)
    for label, design in {"raw": rent_tX, "normalized": rent_tZ}.items():
        path = descent_path(minimize, rent, design, 0.9 * maxStepSize(design), 30)
        plots.cost_contours(cost, rent, design, {label: path})

# %% [markdown]
# ## 6. Reading a cost curve
#
# Given an array of two or more costs, in the order in which a run produced them, return the
# **first** verdict that applies:
#
# 1. `"diverged"` if any cost is infinite or NaN, or if the last cost is above the first;
# 2. `"converged"` if the last two costs differ, in either direction, by less than `tol`;
# 3. `"running"` otherwise.
#
# **Example.** $(3, 2, 4)$ has diverged, $(3, 2, 2)$ has converged, and $(3, 1, 2)$ is running.


# %%
def assessConvergence(costs, tol=1e-6):
    """Return "diverged", "converged" or "running"."""
    raise NotImplementedError


# %%
with demo():
    runs = {}
    for step in (0.02, 0.5, 1.45, 1.55):
        curve = np.array([cost(y, tX, beta) for beta in descent_path(minimize, y, tX, step, 30)])
        runs[f"step size {step}: {assessConvergence(curve)}"] = curve[1:]
    plots.cost_curves(runs)

# %% [markdown]
# ## 7. No steps at all
#
# For this one cost we can solve $\nabla L(\beta) = 0$ directly. That gives the *normal equations*
#
# $$\tilde X^\top \tilde X \beta = \tilde X^\top y,$$
#
# and their solution shows where a descent should end. If the columns of $\tilde X$ are dependent
# (a repeated feature, a column of zeros, fewer rows than columns), then $\tilde X^\top \tilde X$
# has no inverse and many $\beta$ share the lowest cost. Return any one of them. The features may be
# on very different scales, so do not rely on a descent here.
#
# **Example.** Ours are $3\beta_0 - \beta_1 = 2.5$ and $-\beta_0 + 3\beta_1 = -4.5$, so
# $\beta = (0.375, -1.375)$.
#
# *Tip:* read what `np.linalg.solve`, `np.linalg.lstsq` and `np.linalg.pinv` do with such a matrix.
# You may start from the normal equations, or from $\tilde X$ and $y$ themselves.


# %%
def leastSquares(y, tX):
    """Return a beta of lowest cost, a flat array with one entry for each column of tX."""
    raise NotImplementedError


# %%
with demo():
    rent, area, rent_tX = rents()
    crawl = descent_path(minimize, rent, rent_tX, 0.01, 100)
    fits = {"least squares": leastSquares(rent, rent_tX), "100 steps of size 0.01": crawl[-1]}
    plots.fitted_lines(rent, area, fits)

# %% [markdown]
# ## 8. Tune it yourself
#
# Take the data of `rents()` as it is, **not normalized**, and start from $\beta = (0, 0)$. Find a
# fixed step size with which gradient descent reaches a cost of **0.03 or less within 500 steps**.
# Any step size that does is right. Write it as a number.
#
# Few step sizes work, so think before you guess: section 2 tells you where to look.

# %%
tunedStepSize = ...

# %%
with demo():
    if tunedStepSize is ...:
        print("Set tunedStepSize first, then run this cell again.")
    else:
        rent, area, rent_tX = rents()
        path = descent_path(minimize, rent, rent_tX, tunedStepSize, 500)
        curve = [cost(rent, rent_tX, beta) for beta in path[1:]]
        print("the cost after 500 steps:", curve[-1])
        plots.cost_curves({"your step size": curve, "the goal": [0.03] * 500})

# %% [markdown]
# ## 9. Questions
#
# Answer with a letter in quotes, such as `"a"`.
#
# **`convergentStepSizes`.** In section 1, with $\bar y \ne 0$, exactly which step sizes make
# $\beta^{(k)}$ converge to $\bar y$?
#
# - (a) $0 < \alpha < 1$
# - (b) $0 < \alpha \le 2$
# - (c) $0 < \alpha < 2$
# - (d) every $\alpha > 0$
#
# **`overshooting`.** In the same setting, what does $\beta^{(k)}$ do when $\alpha = 1.5$?
#
# - (a) It jumps from one side of $\bar y$ to the other, and gets closer each time.
# - (b) It approaches $\bar y$ from one side.
# - (c) It jumps back and forth between the same two values.
# - (d) It gets farther from $\bar y$ with each step.
#
# **`normalizationChanges`.** What does normalizing the features change, for a linear model with an
# intercept?
#
# - (a) The lowest cost that the model can reach on the data.
# - (b) The predictions that the best model makes for the data.
# - (c) The number of operations that one step of the descent takes.
# - (d) The step sizes that work, and the number of steps needed.
#
# **`changeOfUnits`.** One feature has values in the thousands, far larger than all the others. You
# change its unit, which multiplies it by 10. What happens to $\alpha_{\max}$?
#
# - (a) It becomes about 10 times smaller.
# - (b) It becomes about 100 times smaller.
# - (c) It stays the same.
# - (d) It becomes about 10 times larger.

# %%
convergentStepSizes = ...
overshooting = ...
normalizationChanges = ...
changeOfUnits = ...
