"""What `expect` accepts for a table, and what it says of one with other labels."""

import numpy as np
import pandas as pd
import pytest

from grader import expect

TABLE = pd.DataFrame({"k": ["a", "b", None], "v": [1.0, np.nan, 3.0]}, index=[10, 20, 30])
NESTED = pd.Series([1, 2], pd.MultiIndex.from_tuples([("a", 1), ("b", 2)]))


def test_other_numeric_types_and_missing_values_are_equal():
    other = TABLE.astype({"k": object, "v": "Int64"}).set_axis([10.0, 20.0, 30.0])
    assert expect(other, TABLE) is other


@pytest.mark.parametrize(
    ("actual", "expected", "said"),
    [
        (TABLE[["v", "k"]], TABLE, "has its columns in another order"),
        (TABLE[::-1], TABLE, "has its rows in another order"),
        (TABLE[["k"]], TABLE, "should have 2 columns. It has 1. It lacks the column 'v'."),
        (TABLE.assign(w=0), TABLE, "It has 3. It has a column 'w' too many."),
        (
            TABLE.reset_index(drop=True),
            TABLE,
            "other row labels than expected. It lacks the row 10",
        ),
        (NESTED.swaplevel(), NESTED, r"It lacks the row \('a', 1\). It has a row \(1, 'a'\)"),
        (NESTED.to_frame(), NESTED, "should be a Series"),
        (TABLE.fillna({"v": 0}), TABLE, "Column 'v' of the result is not the expected one"),
    ],
)
def test_the_difference_is_named(actual, expected, said):
    with pytest.raises(AssertionError, match=said):
        expect(actual, expected)
