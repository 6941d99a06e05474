import math
from collections import Counter
import pandas as pd
flowers = pd.read_csv("flowers.csv")

def standardize(df):
    return df.apply(lambda column: (column - column.mean()) / column.std())

class Classifier:
    def __init__(self, k):
        self.k = k
    def fit(self, X, y):
        self.rows = list(zip(X.values.tolist(), y))
        return self
    def vote(self, point):
        rows = sorted(self.rows, key=lambda row: math.dist(row[0], point))
        return Counter(label for _, label in rows[:self.k]).most_common(1)[0][0]
    def predict(self, X):
        return pd.Series([self.vote(p) for p in X.values])
