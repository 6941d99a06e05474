# %% [markdown]
# # Gradient descent
#
# You will fit a line to data in two ways: by trying every point of a grid, and by walking
# downhill. The second way trains most of today's models.
#
# Replace each `raise NotImplementedError` with your code, and each `...` with your answer. Keep
# the names of the functions, the order of their arguments and their defaults. Work in the notebook
# or in the script, and hand in that file. `grade check` runs the public tests. Hidden tests then
# try your functions on other data, within these rules:
#
# - There may be any number $N \ge 1$ of data points and any number of features, even none. Take
#   sizes from the arguments, never from the variables of this page.
# - Arrays arrive as numpy arrays of floats, with one exception that section 6 announces.
# - A vector is flat: its shape is `(N,)`, not `(N, 1)`, and it stays an array when $N = 1$.
# - Values may be huge or tiny. Do not round or clip them, and do not take a tiny one for 0.
#   They may also lie close together far from 0.
# - Set no limit of your own on sizes or steps. A guard that allows over 5,000 steps is fine.
# - No function may change its arguments. Beware that `a -= b` changes the array `a`.
# - Loops are as good as matrix products, and later functions may call earlier ones.
#
# This assignment follows Mohammad Emtiyaz Khan's lecture *Gradient Descent* (EPFL, 2015) and
# lecture 5 of UC San Diego's DSC 140A. You need neither to solve it.

# %%
import numpy as np
import plots
from course_data import noisy_line, running_example
from demo import demo

# %% [markdown]
# ## 1. The model
#
# We have $N$ outputs in a vector $y$, and $D$ features for each in the rows of an $N \times D$
# matrix $X$. A linear model predicts
#
# $$y_n \approx \beta_0 + \beta_1 x_{n1} + \dots + \beta_D x_{nD}.$$
#
# The intercept $\beta_0$ needs no special treatment if we put a column of ones **in front of**
# $X$. Call the result $\tilde X$, or `tX` in code. All predictions are then $\tilde X \beta$.
# Our running example has three points and one feature:
#
# $$y = \begin{bmatrix} 2 \\ -1 \\ 1.5 \end{bmatrix}, \quad
# X = \begin{bmatrix} -1 \\ 1 \\ -1 \end{bmatrix}, \quad
# \tilde X = \begin{bmatrix} 1 & -1 \\ 1 & 1 \\ 1 & -1 \end{bmatrix}.$$
#
# > **If you have the lecture notes:** they start $\beta$ with $D$ entries. It has $D + 1$, one
# > for each column of $\tilde X$.


# %%
def addIntercept(X):
    """Return tX, of shape (N, D + 1): a column of ones, then the columns of X."""
    # BEGIN SOLUTION
    return np.column_stack([np.ones(len(X)), X])
    # END SOLUTION


# %%
y, X, tX = running_example()
with demo():
    print(addIntercept(X))

# %% [markdown]
# ## 2. The cost
#
# The residuals $e = y - \tilde X \beta$ say how far off each prediction is. The cost turns them
# into one number, half of the mean squared error:
#
# $$L(\beta) = \frac{1}{2N} \sum_{n=1}^N e_n^2 = \frac{e^\top e}{2N}.$$
#
# The half moves no minimum, and it will cancel when we differentiate.
#
# **Example.** At $\beta = (0, 0)$ the residuals are $y$ itself, so
# $L = (4 + 1 + 2.25) / 6 = 1.208333$.
#
# > **If you have the lecture notes:** one lecture divides by $N$ and the other by $2N$. This
# > course always divides by $2N$.


# %%
def computeCost(y, tX, beta):
    """Return the cost L(beta), a number."""
    # BEGIN SOLUTION
    residuals = y - tX @ beta
    return residuals @ residuals / (2 * len(y))
    # END SOLUTION


# %%
with demo():
    print(computeCost(y, tX, np.zeros(2)))

# %% [markdown]
# ## 3. A cost that forgives outliers
#
# Squaring lets one wild point outweigh many good ones. The mean absolute error does not square,
# and it has no half:
#
# $$\mathrm{MAE}(\beta) = \frac{1}{N} \sum_{n=1}^N |e_n|.$$
#
# **Example.** At $\beta = (0, 0)$ it is $(2 + 1 + 1.5) / 3 = 1.5$.
#
# The cell after your function turns 3 of 60 points into outliers. Which measure grows more? From
# section 4 on, "the cost" means $L$ again.


# %%
def computeMAE(y, tX, beta):
    """Return the mean absolute error, a number."""
    # BEGIN SOLUTION
    return np.mean(np.abs(y - tX @ beta))
    # END SOLUTION


# %%
with demo():
    for outliers in (0, 3):
        line_y, line_X, line_tX = noisy_line(outliers=outliers)
        at_true_line = (line_y, line_tX, np.array([3.0, 2.0]))
        print(f"{outliers} outliers: cost {computeCost(*at_true_line):.2f}", end=", ")
        print(f"MAE {computeMAE(*at_true_line):.2f}")

# %% [markdown]
# ## 4. Grid search
#
# The plainest way to a low cost: list some values for each parameter, try **every combination**
# and keep the best.
#
# `grids` is a list of one, two or three flat arrays, one for each column of `tX`. `grids[0]` has
# the values for $\beta_0$, `grids[1]` those for $\beta_1$, and so on. They may differ in length,
# and need not be sorted or evenly spaced. Costs can be of any size. If several points tie for
# the lowest cost, return any one of them.
#
# **Example.** For `grids` $= [(0, 1),\ (-1, 0)]$ there are four points:
#
# | $\beta$ | $(0, -1)$ | $(0, 0)$ | $(1, -1)$ | $(1, 0)$ |
# |---|---|---|---|---|
# | $L(\beta)$ | 0.208333 | 1.208333 | 0.208333 | 0.875 |
#
# Two of them tie, and either is right. With 201 values from $-10$ to $10$ on each axis, the best
# point is $(0.4, -1.4)$, at a cost of $0.0216667$.
#
# *Tip:* `itertools.product(*grids)` yields every combination. Import `itertools` to use it.


# %%
def gridSearch(y, tX, grids):
    """Return (beta, cost): the grid point of lowest cost, as a flat array, and that cost."""
    # BEGIN SOLUTION
    from itertools import product

    points = [np.array(point) for point in product(*grids)]
    heights = [computeCost(y, tX, point) for point in points]
    lowest = np.argmin(heights)
    return points[lowest], heights[lowest]
    # END SOLUTION


# %%
with demo():
    print(gridSearch(y, tX, [np.linspace(-10, 10, 201)] * 2))

    line_y, line_X, line_tX = noisy_line()
    fits = {
        f"{M} values per axis": gridSearch(line_y, line_tX, [np.linspace(-10, 10, M)] * 2)[0]
        for M in (4, 8, 64)
    }
    plots.fitted_lines(line_y, line_X, fits)

# %% [markdown]
# ## 5. The gradient
#
# Grid search learns nothing from the points that it has tried. The gradient, the vector of
# partial derivatives, tells us where to look next: it points straight uphill. Raising $\beta_j$
# lowers $e_n$ at the rate $\tilde x_{nj}$, so the chain rule gives
#
# $$\frac{\partial L}{\partial \beta_j} = -\frac{1}{N} \sum_{n=1}^N e_n \tilde x_{nj},
# \qquad \text{that is,} \qquad \nabla L(\beta) = -\frac{1}{N} \tilde X^\top e.$$
#
# **Example.** At $\beta = (0, 0)$ we have
# $\tilde X^\top e = (2 - 1 + 1.5,\ -2 - 1 - 1.5) = (2.5, -4.5)$, so the gradient is
# $(-0.833333, 1.5)$.


# %%
def computeGradient(y, tX, beta):
    """Return the gradient of the cost, and nothing else: a flat array as long as beta."""
    # BEGIN SOLUTION
    residuals = y - tX @ beta
    return -(tX.T @ residuals) / len(y)
    # END SOLUTION


# %%
with demo():
    print("your gradient:          ", computeGradient(y, tX, np.zeros(2)))
    rises = [computeCost(y, tX, h) - computeCost(y, tX, -h) for h in 0.001 * np.eye(2)]
    print("the slopes of your cost:", np.array(rises) / 0.002)

# %% [markdown]
# ## 6. Gradient descent
#
# To go down, step against the gradient. The step size $\alpha$ says how far. Start from the given
# `beta`, and do the following at most `maxIters` times (`maxIters` is at least 1), **in this
# order**:
#
# 1. Compute the gradient $g = \nabla L(\beta)$.
# 2. Step: $\beta \leftarrow \beta - \alpha g$.
# 3. Append the cost of the **new** $\beta$ to `costs`.
# 4. Stop if $g^\top g <$ `tol`, with the $g$ from step 1. The ground is then almost flat.
#
# So `costs` has one entry for each step, and none for the start. Do not stop for any other
# reason, even if the costs rise or stand still. No test goes as far as an overflow.
#
# The start may be an array of **integers**, such as `np.array([0, 0])`, which cannot hold
# fractions. Begin by making a copy of floats: `np.array(beta, dtype=float)`.
#
# **Example.** From $(0, 0)$ with $\alpha = 0.1$, the first step leads to $(0.083333, -0.15)$, at a
# cost of $0.932778$. With the default `tol`, the loop stops after 74 steps, at
# $(0.378010, -1.371946)$. With $\alpha = 1$ it stops after 7, at $(0.375629, -1.375171)$.
#
# > **If you have the lecture notes:** one loop there returns the point before the last step, and
# > never ends when the steps diverge. Return the newest point, and respect `maxIters`.


# %%
def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Return (beta, costs): the newest point, and the list of the costs after each step."""
    # BEGIN SOLUTION
    history = []
    for _ in range(maxIters):
        uphill = computeGradient(y, tX, beta)
        beta = beta - alpha * uphill
        history.append(computeCost(y, tX, beta))
        if uphill @ uphill < tol:
            break
    return beta, history
    # END SOLUTION


# %% [markdown]
# Here is your descent on the level lines of your cost. Each step leaves its level line at a right
# angle, and the steps shorten as the ground flattens. Try other values of `step`.

# %%
with demo():
    step = 0.1
    end, costs = gradientDescent(y, tX, np.zeros(2), step, 1000)
    print(len(costs), "steps, to", end)

    path = [gradientDescent(y, tX, np.zeros(2), step, k)[0] for k in range(1, 41)]
    plots.cost_contours(computeCost, y, tX, {"the first 40 steps": [np.zeros(2), *path]})
    plots.cost_curves({f"step size {step}": costs})

# %% [markdown]
# ## 7. Questions
#
# We measure work by counting additions and multiplications, and keep only how the count grows.
# Adding two vectors of length $N$ takes $N$ operations and averaging them $2N$: both are $O(N)$.
# Below, there are $N$ data points and $P = D + 1$ parameters. Choose the tightest bound for the
# plain method, and answer with a letter in quotes, such as `"a"`.
#
# **`dotProductCost`.** What does the dot product of two vectors of length $N$ take?
#
# - (a) $O(1)$
# - (b) $O(\log N)$
# - (c) $O(N)$
# - (d) $O(N^2)$
#
# **`matrixProductCost`.** What does an $N \times P$ matrix times a $P \times K$ matrix take?
#
# - (a) $O(NPK)$
# - (b) $O(NK)$
# - (c) $O(NP + PK)$
# - (d) $O(NP^2K)$
#
# **`gradientCost`.** What does one gradient take, computed as in section 5?
#
# - (a) $O(N + P)$
# - (b) $O(N^2 P)$
# - (c) $O(N P^2)$
# - (d) $O(NP)$
#
# **`gridSearchCost`.** What does grid search take, with $M$ values for each parameter?
#
# - (a) $O(N P^2 M)$
# - (b) $O(N P M^P)$
# - (c) $O(N P \cdot P^M)$
# - (d) $O(M^P)$
#
# **`gradientDescentCost`.** What do $I$ iterations of gradient descent take?
#
# - (a) $O(I + NP)$
# - (b) $O(N P I^P)$
# - (c) $O(IP)$
# - (d) $O(INP)$
#
# **`gridSearchWeakness`.** Apart from its running time, what is wrong with grid search?
#
# - (a) It needs a cost that can be differentiated at every point of the grid.
# - (b) The minimum may lie between the grid's points, or outside its range.
# - (c) It stops at the first local minimum that it meets, even if a lower one follows.
# - (d) It diverges when the grid's points are too far apart.

# %%
dotProductCost = "c"  # SOLUTION
matrixProductCost = "a"  # SOLUTION
gradientCost = "d"  # SOLUTION
gridSearchCost = "b"  # SOLUTION
gradientDescentCost = "d"  # SOLUTION
gridSearchWeakness = "b"  # SOLUTION
