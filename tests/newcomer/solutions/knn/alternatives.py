import numpy as np

from grader import alternative


@alternative(of="Classifier")
class WithPandas:
    def __init__(self, k):
        self.k = k

    def fit(self, table, labels):
        self.table, self.labels = table, labels
        return self

    def predict(self, table):
        squares = (((self.table - row) ** 2).sum(axis=1) for _, row in table.iterrows())
        return np.array([self.labels[s.nsmallest(self.k).index].mode()[0] for s in squares])
