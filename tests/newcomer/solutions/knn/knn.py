# %% [markdown]
# # Nearest neighbours

# %%
import numpy as np
import pandas as pd

flowers = pd.read_csv("flowers.csv")

# %% [markdown]
# Return a new table in which each column has mean 0 and standard deviation 1. Divide by N - 1.


# %%
def standardize(table):
    """Return the scaled table, with the same labels."""
    # BEGIN SOLUTION
    return (table - table.mean()) / table.std()
    # END SOLUTION


# %% [markdown]
# Predict the commonest label of the k nearest rows, by Euclidean distance. In a tie, any will do.


# %%
class Classifier:
    def __init__(self, k):
        self.k = k

    def fit(self, table, labels):
        """Remember a DataFrame and a Series of its labels, and return self."""
        # BEGIN SOLUTION
        self.points, self.labels = table.to_numpy(), labels.to_numpy()
        return self
        # END SOLUTION

    def predict(self, table):
        """Return a list with a label for each row of a DataFrame."""
        # BEGIN SOLUTION
        distances = np.linalg.norm(table.to_numpy()[:, None] - self.points, axis=2)
        nearest = np.argsort(distances, axis=1)[:, : self.k]
        return [pd.Series(self.labels[row]).mode()[0] for row in nearest]
        # END SOLUTION


# %%
sizes = standardize(flowers[["length", "width"]])
print(Classifier(3).fit(sizes, flowers["species"]).predict(sizes))
