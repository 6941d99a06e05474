import knn

from grader import mistake


@mistake(of="standardize")
def divides_by_n(table):
    """Your standard deviation divides by N. Divide by N - 1."""
    return (table - table.mean()) / table.std(ddof=0)


@mistake(of="Classifier")
class IgnoresK(knn.Classifier):
    """You ask only the nearest row. Let the k nearest vote."""

    def __init__(self, k):
        super().__init__(1)
