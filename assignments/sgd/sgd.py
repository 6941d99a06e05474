# %% [markdown]
# # Stochastic gradients and subgradients
#
# Gradient descent (GD) needs a smooth cost, and it reads all the data for every step. You will
# lift both limits: a subgradient stands in for the gradient at a kink, and a few random rows stand
# in for the data.
#
# Replace each `raise NotImplementedError` with your code, and each `...` with your answer. Keep
# the names of the functions and the order of their arguments. Work in the notebook or in the
# script, and hand in that file. `grade check` runs the public tests. Hidden tests then try your
# functions on other data, within these rules:
#
# - There may be any number $N \ge 1$ of data points and any number of features, even none. Take
#   sizes from the arguments, never from the variables of this page.
# - Arrays arrive as numpy arrays of floats, except row indices, which are integers.
# - A vector is flat: its shape is `(N,)`, not `(N, 1)`, and it stays an array when $N = 1$.
# - Values may be huge or tiny. Do not round or clip them, and do not take a tiny one for 0.
# - Set no limit of your own on sizes or steps. A guard that allows over 5,000 steps is fine.
# - No function may change the arrays that it is given. Beware that `a -= b` and `rng.shuffle(a)`
#   change the array `a`.
# - Nor may it change an array that a given function returns, which may still be in use.
# - Loops are as good as matrix products, and later functions may call earlier ones.
#
# **Notation.** $y$ holds the $N$ outputs. $\tilde X$, or `tX` in code, has a column of ones and
# then $D$ features; its row $n$ is $\tilde x_n$. The parameters $\beta$ have $D + 1$ entries, and
# the residuals are $e = y - \tilde X \beta$. The cost and its gradient are
#
# $$L(\beta) = \frac{1}{2N} \sum_n e_n^2, \qquad
# \nabla L(\beta) = -\frac{1}{N} \sum_n e_n \tilde x_n.$$
#
# Rows are counted from 0, as in Python. Our running example is
#
# $$y = \begin{bmatrix} 2 \\ -1 \\ 1.5 \end{bmatrix}, \quad
# \tilde X = \begin{bmatrix} 1 & -1 \\ 1 & 1 \\ 1 & -1 \end{bmatrix}.$$
#
# This assignment follows Mohammad Emtiyaz Khan's lecture *Gradient Descent* (EPFL, 2015) and
# lecture 5 of UC San Diego's DSC 140A. You need neither to solve it.

# %%
import numpy as np
import plots
import sgd_plots
from course_data import noisy_line, running_example
from demo import demo

# %% [markdown]
# ## 1. A slope at a kink
#
# The mean absolute error, $\mathrm{MAE}(\beta) = \frac{1}{N} \sum_n |e_n|$, forgives outliers.
# But $|e|$ has a kink at 0, and no derivative there. We ask for less. A vector $g$ is a
# **subgradient** of $f$ at $x$ if the line through $(x, f(x))$ with slope $g$ never rises above
# $f$:
#
# $$f(z) \ge f(x) + g^\top (z - x) \quad \text{for all } z.$$
#
# For $|e|$, the only such slope is $+1$ where $e > 0$, and $-1$ where $e < 0$. At the kink, every
# slope from $-1$ to $1$ will do. Call that slope $s_n$ for row $n$. The chain rule gives
#
# $$g = -\frac{1}{N} \sum_n s_n \tilde x_n, \qquad
# s_n = \begin{cases} +1 & \text{if } e_n > 0, \\ -1 & \text{if } e_n < 0, \\
# \text{any number in } [-1, 1] & \text{if } e_n = 0. \end{cases}$$
#
# Residuals of exactly 0 do occur in the tests, and every choice of $s_n$ in that range is right.
# Any other residual has its sign, however small it is.
#
# **Example.** At $\beta = (0, 0)$ the signs are $(1, -1, 1)$, so
# $g = -\frac{1}{3} (1, -3) = (-0.333333, 1)$.


# %%
def computeSubgradientMAE(y, tX, beta):
    """Return a subgradient of the MAE, and nothing else: a flat array as long as beta."""
    raise NotImplementedError


# %%
y, X, tX = running_example()
with demo():
    print("at (0, 0):               ", computeSubgradientMAE(y, tX, np.zeros(2)))
    print("at (1, -1), on one kink: ", computeSubgradientMAE(y, tX, np.array([1.0, -1.0])))

# %% [markdown]
# ## 2. A random batch
#
# With a million rows, one gradient is a million terms. But it is a mean, and a small random sample
# estimates a mean well. Such a sample of rows is a **batch**.
#
# Draw `batchSize` **distinct** indices out of $0, \dots, N - 1$, where $1 \le$ `batchSize`
# $\le N$. Every set of that size must be equally likely, so a slice of neighbouring rows will not
# do. The order within the batch does not matter.
#
# `rng` is a `numpy.random.Generator`, as made by `np.random.default_rng(seed)`. Take **all**
# randomness from it, so that the same seed repeats the same run. Do not call `np.random.choice`
# and its relatives, and do not make a generator of your own.
#
# **Example.** For $N = 3$ and a batch size of 2, each of $\{0, 1\}$, $\{0, 2\}$ and $\{1, 2\}$
# comes up a third of the time.
#
# *Tip:* see `help(np.random.Generator.choice)` or `help(np.random.Generator.permutation)`. Any
# method is right: the tests do not expect particular draws.


# %%
def sampleBatch(N, batchSize, rng):
    """Return batchSize distinct random row indices, as a flat array of integers."""
    raise NotImplementedError


# %%
with demo():
    for seed in (1, 1, 2):
        generator = np.random.default_rng(seed)
        print(f"seed {seed}:", sampleBatch(10, 4, generator), "then", sampleBatch(10, 4, generator))

# %% [markdown]
# ## 3. The gradient of a batch
#
# The **stochastic gradient** is the gradient of the cost on the $B$ rows of a batch alone:
#
# $$g = -\frac{1}{B} \sum_{n \in \text{batch}} e_n \tilde x_n.$$
#
# Each row is equally likely to be drawn, so the average of $g$ over all batches is exactly
# $\nabla L(\beta)$: the estimate is noisy, but **unbiased**. `batch` is an array of distinct row
# indices, in any order.
#
# **Example.** At $\beta = (0, 0)$, rows 0 and 1 give
# $g = -\frac{1}{2} \big(2 \cdot (1, -1) - 1 \cdot (1, 1)\big) = (-0.5, 1.5)$. The full gradient is
# $(-0.833333, 1.5)$.
#
# > **If you have the lecture notes:** they write the stochastic gradient as a sum over the batch.
# > It is the mean. Also, one lecture divides the cost by $N$, which doubles every gradient. This
# > course always divides it by $2N$.


# %%
def computeStochasticGradient(y, tX, beta, batch):
    """Return the mean gradient of the rows in batch, and nothing else: a flat array."""
    raise NotImplementedError


# %% [markdown]
# Each dot below is your gradient for one of your batches, all at the same $\beta$. Compare the
# centers of the clouds, and their widths.

# %%
line_y, line_X, line_tX = noisy_line()
with demo():
    print(computeStochasticGradient(y, tX, np.zeros(2), np.array([0, 1])))

    generator = np.random.default_rng(0)
    at_zero = (line_y, line_tX, np.zeros(2))
    clouds = {
        f"batches of {B}": [
            computeStochasticGradient(*at_zero, sampleBatch(60, B, generator)) for _ in range(150)
        ]
        for B in (2, 8, 32)
    }
    sgd_plots.gradient_clouds(clouds, computeStochasticGradient(*at_zero, np.arange(60)))

# %% [markdown]
# ## 4. Steps that shrink
#
# With noisy gradients, a fixed step size never comes to rest. Robbins and Monro showed what the
# step sizes $\alpha_0, \alpha_1, \dots$ should satisfy:
#
# $$\sum_{k=0}^\infty \alpha_k = \infty \qquad \text{and} \qquad
# \sum_{k=0}^\infty \alpha_k^2 < \infty.$$
#
# The first condition lets us travel as far as we must. The second keeps the total noise finite.
# A common schedule is
#
# $$\alpha_k = \frac{1}{(1 + k)^r}, \qquad k = 0, 1, 2, \dots$$
#
# Write it for any real $r$. Then decide for which $r$ it meets **both** conditions. No finite sum
# can tell you, but this fact can: $1 + 1/2^p + 1/3^p + \dots$ is finite if $p > 1$, and infinite
# if $p \le 1$. Take care at the ends of the range.
#
# **Example.** For $r = 0.75$, step $k = 15$ has size $1 / 16^{0.75} = 0.125$. The steps have
# $p = 0.75$ and their squares have $p = 1.5$, so both conditions hold. For $r = 2$ the steps have
# a finite sum, and the first condition fails.


# %%
def robbinsMonro(k, r):
    """Return the size of step k, a number."""
    raise NotImplementedError


# %%
def satisfiesRobbinsMonro(r):
    """Return True if the steps robbinsMonro(k, r) meet both conditions, else False."""
    raise NotImplementedError


# %%
with demo():
    for exponent in (0.25, 0.75, 2.0):
        sizes = np.array([robbinsMonro(k, exponent) for k in range(10_000)])
        verdict = satisfiesRobbinsMonro(exponent)
        print(f"r = {exponent}: 10,000 steps sum to {sizes.sum():.1f}", end=", ")
        print(f"their squares to {sizes @ sizes:.1f}. Both conditions: {verdict}")

# %% [markdown]
# ## 5. Stochastic gradient descent
#
# Stochastic gradient descent (SGD) puts the pieces together. Start from the given `beta`, and for
# $k = 0, 1, \dots,$ `maxIters` $- 1$:
#
# 1. Draw a **fresh** batch of `batchSize` rows with `rng`.
# 2. Compute the stochastic gradient $g$ of that batch, at the current $\beta$.
# 3. Step: $\beta \leftarrow \beta - \alpha_k g$, where $\alpha_k$ is `stepSize(k)`.
#
# `stepSize` is a function, such as `lambda k: robbinsMonro(k, 0.75)`. Take exactly `maxIters`
# steps (at least one), even if the gradient is tiny or the cost rises, and return the last
# $\beta$. No test goes as far as an overflow.
#
# For step 1, `sampleBatch` is all you need. Two other common ways are right too: drawing each
# batch with replacement, or going through the rows in *epochs*, with a new shuffle before each
# epoch and one step for each batch. In the tests of this function, `batchSize` divides $N$.
#
# **Example.** From $(0, 0)$ with $\alpha_0 = 0.1$ and a batch size of 1, the first step leads to
# $(0.2, -0.2)$ if row 0 is drawn, to $(-0.1, -0.1)$ for row 1, and to $(0.15, -0.15)$ for row 2.
#
# > **If you have the lecture notes:** their SGD update has a plus sign, which walks uphill. It
# > is a minus.


# %%
def stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Return beta after maxIters steps, and nothing else: a flat array."""
    raise NotImplementedError


# %% [markdown]
# Here is your SGD on batches of 2, run one step at a time so that we can draw its path. The second
# figure shows how far the cost is above its minimum. Try other batch sizes and schedules.


# %%
def half_mse(y, tX, beta):
    return np.mean((y - tX @ beta) ** 2) / 2


def sgd_path(y, tX, schedule, batch_size, steps):
    source, path = np.random.default_rng(0), [np.zeros(2)]
    for size in map(schedule, range(steps)):
        path.append(
            stochasticGradientDescent(y, tX, path[-1], lambda _, a=size: a, batch_size, 1, source)
        )
    return path


# %%
with demo():
    schedules = {"fixed": lambda k: 0.3, "shrinking": lambda k: 0.3 * robbinsMonro(k, 0.6)}
    paths = {name: sgd_path(line_y, line_tX, rule, 2, 400) for name, rule in schedules.items()}
    plots.cost_contours(half_mse, line_y, line_tX, paths)

    least = half_mse(line_y, line_tX, np.linalg.lstsq(line_tX, line_y, rcond=None)[0])
    plots.cost_curves(
        {name: [half_mse(line_y, line_tX, b) - least for b in path] for name, path in paths.items()}
    )

# %% [markdown]
# ## 6. Subgradient descent
#
# A subgradient can drive a descent too, with two changes. The slope of $|x|$ does not fade near
# the minimum, so the steps must shrink. And a step may overshoot and go uphill, so we remember the
# best point. For $t = 1, 2, \dots,$ `maxIters` (which is at least 1), take a subgradient at the
# present point, then step:
#
# $$g = \texttt{subgradient}(x), \qquad x \leftarrow x - \frac{\alpha}{\sqrt t} \, g.$$
#
# Always go on from the newest point, even if it is worse, and do not give up: a better one may
# come much later. At the end, return the point of **lowest** $f$ among all that you visited, the
# start and the last point included. If several tie, return any one of them.
#
# `x` is a flat array. `f(x)` returns a number, which may be negative, and `subgradient(x)` returns
# an array like `x`.
#
# **Example.** For $f(x) = |x|$ from $x = 2$ with $\alpha = 1$, two steps visit $1$ and
# $1 - 1 / \sqrt 2 = 0.292893$, which is the result. A third step overshoots to $-0.284457$, which
# is a little better still. A fourth reaches $0.215543$ and a fifth $-0.231671$, so the result of
# five steps is $0.215543$.


# %%
def subgradientDescent(f, subgradient, x, alpha, maxIters):
    """Return the visited point of lowest f, and nothing else: a flat array like x."""
    raise NotImplementedError


# %% [markdown]
# Your two functions now minimize the MAE on data with six outliers. Least squares is dragged down
# by them.

# %%
with demo():
    wild_y, wild_X, wild_tX = noisy_line(outliers=6)
    robust = subgradientDescent(
        lambda b: np.mean(np.abs(wild_y - wild_tX @ b)),
        lambda b: computeSubgradientMAE(wild_y, wild_tX, b),
        np.zeros(2),
        1.0,
        200,
    )
    squares = np.linalg.lstsq(wild_tX, wild_y, rcond=None)[0]
    plots.fitted_lines(wild_y, wild_X, {"least squares": squares, "your MAE fit": robust})

# %% [markdown]
# ## 7. The perceptron
#
# Subgradients also train classifiers. Now each label $y_n$ is $+1$ or $-1$, and we predict the
# sign of the score $\tilde x_n^\top \beta$. The **margin** $m_n = y_n \, \tilde x_n^\top \beta$ is
# positive for a row on the right side of the boundary, and negative for one on the wrong side.
# The perceptron loss charges only for the wrong side, and averages over all $N$ rows:
#
# $$\frac{1}{N} \sum_n \max(0, -m_n).$$
#
# Each term has a kink at $m_n = 0$, on the boundary. As in section 1, any slope between those of
# the two sides is right there, and the tests do contain such rows:
#
# $$g = -\frac{1}{N} \sum_n w_n \, y_n \, \tilde x_n, \qquad
# w_n = \begin{cases} 1 & \text{if } m_n < 0, \\ 0 & \text{if } m_n > 0, \\
# \text{any number in } [0, 1] & \text{if } m_n = 0. \end{cases}$$
#
# **Example.** Give the running example the labels $(1, -1, 1)$, the signs of its $y$. At
# $\beta = (0, 1)$ all three margins are $-1$. The loss is 1, and
# $g = -\frac{1}{3} (1, -3) = (-0.333333, 1)$. At $\beta = (2, 1)$ the margins are $(1, -3, 1)$.
# The loss is again 1, but only row 1 counts in $g = (0.333333, 0.333333)$.


# %%
def perceptronLoss(y, tX, beta):
    """Return the perceptron loss for the labels y, a number."""
    raise NotImplementedError


# %%
def perceptronSubgradient(y, tX, beta):
    """Return a subgradient of the perceptron loss: a flat array as long as beta."""
    raise NotImplementedError


# %% [markdown]
# Let us separate two classes. We do not start at $\beta = 0$: its loss is 0 already, although it
# classifies nothing.

# %%
with demo():
    labels = np.repeat([1.0, -1.0], 30)
    features = np.random.default_rng(0).normal(size=(60, 2)) + np.outer(labels, [2.0, 1.5])
    class_tX = np.column_stack([np.ones(60), features])
    start = np.array([1.0, -1.0, 1.0])
    trained = subgradientDescent(
        lambda b: perceptronLoss(labels, class_tX, b),
        lambda b: perceptronSubgradient(labels, class_tX, b),
        start,
        1.0,
        100,
    )
    sgd_plots.boundaries(labels, class_tX, {"the start": start, "after 100 steps": trained})

# %% [markdown]
# ## 8. Questions
#
# Answer with a letter in quotes, such as `"a"`.
#
# **`stepCost`.** There are $N$ rows, $D$ features and batches of $B$ rows. Compared with one step
# of GD, the gradient for one step of SGD is about
#
# - (a) equally expensive.
# - (b) $D$ times cheaper.
# - (c) $N / B$ times cheaper.
# - (d) $N$ times cheaper, whatever $B$ is.
#
# **`largerBatch`.** What does a larger batch do?
#
# - (a) Each step gets less noisy, and takes more work.
# - (b) Each step gets less biased, and takes more work.
# - (c) Each step gets longer in proportion, and takes more work.
# - (d) Each step gets less noisy, for the same work.
#
# **`whyStepsShrink`.** On the cost $L$, GD converges with a small fixed step size. Why must the
# steps of SGD shrink?
#
# - (a) The cost curves more sharply near its minimum.
# - (b) Small steps are quicker to compute.
# - (c) The stochastic gradient becomes biased near the minimum.
# - (d) The gradients of single batches do not vanish at the minimum.

# %%
stepCost = ...
largerBatch = ...
whyStepsShrink = ...
