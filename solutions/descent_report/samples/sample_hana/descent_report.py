"""A sample: the gradient is a sum over the batch, and the answers stand in quotes."""

# %% [markdown]
# # A report on two descents
#
# A descent that runs without an error may still be crawling, exploding or jittering. You see which
# by plotting its cost. You will record the costs of gradient descent (GD) and of stochastic
# gradient descent (SGD), draw them, and explain what you see.
#
# Tests grade the two functions, and a person marks the plot and the two written answers. Work in
# the notebook or in the script, and hand in that file. Answer each question in the cell below it,
# and leave the question there. `grade check` runs the public tests, and says what is still blank.
# Hidden tests then try your functions on other data, within these rules:
#
# - There may be any number $N \ge 1$ of data points and any number of features, even none. Take
#   sizes from the arguments, never from the variables of this page.
# - Arrays arrive as numpy arrays of floats, except row indices, which are integers.
# - Values may be huge or tiny. Do not round or clip them, and never stop early.
# - No function may change the arrays that it is given. Beware that `a -= b` changes the array `a`.
#
# **Notation.** $y$ holds the $N$ outputs. $\tilde X$, or `tX` in code, has a column of ones and
# then the features. With the residuals $e = y - \tilde X \beta$, the cost and its gradient are
#
# $$L(\beta) = \frac{e^\top e}{2N}, \qquad \nabla L(\beta) = -\frac{\tilde X^\top e}{N}.$$
#
# Both are given below. Our running example is
#
# $$y = \begin{bmatrix} 2 \\ -1 \\ 1.5 \end{bmatrix}, \quad
# \tilde X = \begin{bmatrix} 1 & -1 \\ 1 & 1 \\ 1 & -1 \end{bmatrix}.$$
#
# This assignment follows Mohammad Emtiyaz Khan's lecture *Gradient Descent* (EPFL, 2015) and
# lecture 5 of UC San Diego's DSC 140A. You need neither to solve it.

# %%
import matplotlib.pyplot as plt
import numpy as np
from course_data import noisy_line, running_example
from demo import demo


def computeCost(y, tX, beta):
    """The cost L at beta."""
    e = y - tX @ beta
    return e @ e / (2 * len(y))


def computeGradient(y, tX, beta):
    """The gradient of L at beta."""
    return -tX.T @ (y - tX @ beta) / len(y)


# %% [markdown]
# ## 1. The costs of a descent
#
# One step of GD with the step size $\alpha$ is
#
# $$\beta \leftarrow \beta - \alpha \nabla L(\beta).$$
#
# Take exactly `steps` steps, which may be 0. Return the cost at the start and after each step:
# `steps + 1` numbers in all.
#
# **Example.** From $\beta = (0, 0)$, a step of size 0.5 leads to $(0.416667, -0.75)$. The costs
# are 1.208333 and 0.208333.


# %%
def descentCosts(y, tX, beta, alpha, steps):
    """Return the steps + 1 costs along the way, as a flat array."""
    out = []
    for i in range(steps + 1):
        e = y - tX @ beta
        out.append(0.5 * np.mean(e * e))
        beta = beta + alpha * (tX.T @ e) / len(y)
    return np.array(out)


# %%
y, X, tX = running_example()
with demo():
    print(descentCosts(y, tX, np.zeros(2), 0.5, 3))

# %% [markdown]
# ## 2. The costs of a stochastic descent
#
# SGD takes each step by the gradient of the cost on a few rows alone, a **batch**. Here the batches
# have been drawn for you: `batches` is a list, and each entry is an array of distinct row indices.
# They may differ in size. Take one step for each batch, in order.
#
# The steps see only their batches, but we want to know how good $\beta$ is on the whole. So return
# the cost on **all** rows, at the start and after each step.
#
# **Example.** From $\beta = (0, 0)$, a step of size 0.5 on the rows 0 and 1 leads to
# $(0.25, -0.75)$. The costs are 1.208333 and 0.25.
#
# > **If you have the lecture notes:** their SGD update has a plus sign, and their stochastic
# > gradient is a sum over the batch. Subtract, and take the mean.


# %%
def batchCosts(y, tX, beta, alpha, batches):
    """Return the len(batches) + 1 costs on all rows, as a flat array."""
    costs = [computeCost(y, tX, beta)]
    for B in batches:
        gradient = -sum((y[n] - tX[n] @ beta) * tX[n] for n in B)
        beta = beta - alpha * gradient
        costs.append(computeCost(y, tX, beta))
    return np.array(costs)


# %%
y, X, tX = noisy_line()
start = np.zeros(2)
generator = np.random.default_rng(1)
batches = [generator.choice(len(y), size=2, replace=False) for _ in range(40)]
print("the eigenvalues of tX.T @ tX / N:", np.linalg.eigvalsh(tX.T @ tX / len(y)))

# %% [markdown]
# ## 3. Draw the costs (4 points)
#
# The cell above has 60 points around a line, a `start`, and 40 `batches` of two rows. In one
# figure, draw the cost against the step for four runs of 40 steps from that start:
#
# - GD with $\alpha = 0.05$, with $\alpha = 0.3$ and with $\alpha = 1.25$
# - SGD with $\alpha = 0.3$
#
# Choose a scale on which all four can be read, and label the axes and the curves.

# %%
plt.semilogy(descentCosts(y, tX, start, 0.05, 40))
plt.semilogy(descentCosts(y, tX, start, 0.3, 40))
plt.semilogy(descentCosts(y, tX, start, 1.25, 40))
plt.semilogy(batchCosts(y, tX, start, 0.3, batches))
plt.show()

# %% [markdown]
# ## 4. Why does one run diverge? (3 points)
#
# One step of GD multiplies the error $\beta - \beta^*$ by $I - \alpha H$, where $\beta^*$ is the
# minimum and $H = \tilde X^\top \tilde X / N$. The eigenvalues of $H$ are printed above.
#
# Explain why the cost grows for $\alpha = 1.25$, although each step points downhill. Below which
# step size does GD converge on this data? Two or three sentences are enough.

# %% [markdown]
"""
The steps jump over the minimum. The limit is 1 / 1.65 = 0.61.
"""

# %% [markdown]
# ## 5. Why does SGD not settle? (3 points)
#
# With $\alpha = 0.3$, GD comes to rest at the lowest cost, while SGD keeps jumping around above it.
# Explain why, and name one change that would let SGD get closer, and what that change costs.

# %% [markdown]
"""
SGD is random. We should use a smaller step size.
"""
