"""What the common exceptions of numerical code mean."""

_SHAPES = "Print the `.shape` of each operand."

# For these keys the advice is the whole fix, so no edit could add to it.
EVIDENT = {"list arithmetic"}
# A pattern for the class and the text of the exception, the key, and what to tell the student.
ADVICE = [
    (
        r"TypeError .*(can't multiply sequence|can only concatenate|operand type.*'(list|tuple)')",
        "list arithmetic",
        "You do arithmetic with a list or a tuple. Take the item that you mean, or turn it into "
        "an array with `np.array`.",
    ),
    (
        r"ValueError .*(non-broadcastable output|could not broadcast|not be broadcast)",
        "broadcast",
        f"Two arrays there have shapes that do not fit entry by entry. {_SHAPES} Do you mean `@` "
        "for `*`, is a transpose missing, or does a column (n, 1) meet a flat array (n,)?",
    ),
    (
        r"ValueError .*(matmul|not aligned)",
        "product shapes",
        "The shapes in a matrix product do not fit: the first factor needs as many columns as "
        f"the second has rows. {_SHAPES} Check their order and their transposes.",
    ),
    (
        r"ValueError .*(same number of dimensions|concatenation axis)",
        "stacking shapes",
        f"The arrays that you join do not fit together. {_SHAPES} They need the same number of "
        "dimensions, and the same size along every other axis.",
    ),
    (
        r"ValueError .*truth value of",
        "truth of array",
        "A condition there is a whole array, where Python needs one True or False. Reduce it "
        "with `.all()`, `.any()` or a norm, or go entry by entry with `np.where` or `np.maximum`.",
    ),
    (
        r"ValueError .*(values to unpack)|TypeError cannot unpack",
        "unpacking",
        "The number of names left of `=` differs from the number of values on its right.",
    ),
    (
        r"\w+ .*(setting an array element with a sequence|converted to Python scalars)",
        "array for scalar",
        "A whole array stands where one number is needed. Functions of `math`, and `float()`, "
        "take one number; those of numpy take arrays.",
    ),
    (
        r"TypeError Cannot cast ufunc",
        "casting",
        "An update in place, such as `-=`, cannot store floats in an array of integers. "
        "Write `a = a - b`, or start from `np.array(a, dtype=float)`.",
    ),
    (
        r"TypeError .*(for \^|bitwise_xor)",
        "caret",
        "In Python `^` is not a power. Write `**`.",
    ),
    (
        r"\w+ .*NoneType",
        "none used",
        "A value there is None. Does a function that you call lack its `return`, or do you keep "
        "the result of a method that works in place, such as `append`, `sort` or `shuffle`?",
    ),
    (r"\w+ .*'ellipsis'", "blank used", "It uses a value that is still `...`. Fill that in first."),
    (
        r"TypeError .*object is not callable",
        "not callable",
        "Parentheses there call something that is no function. Is a `*` missing, do you mean "
        "square brackets, or has a variable taken a function's name?",
    ),
    (
        r"TypeError .*(unsupported operand|not supported between|bad operand).*(function|method)",
        "not called",
        "You compute with a function itself. Call it, with parentheses and its arguments.",
    ),
    (
        r"TypeError .*cannot be interpreted as an integer|\w+ .*(indices must be|only integers|"
        r"arrays used as indices)",
        "not an integer",
        "An index or a count there is not an integer. Note that `/` always gives a float.",
    ),
    (
        r"TypeError .*(positional argument|keyword argument|multiple values for)",
        "inner call",
        "A call there passes other arguments than its function takes. Compare the two.",
    ),
    (
        r"IndexError .*(too many indices|invalid index to scalar)|TypeError .*not subscriptable",
        "too many indices",
        "You index a value that has fewer dimensions than you use. Print it and its `.shape`.",
    ),
    (
        r"IndexError ",
        "index",
        "An index there is out of range. Indices run from 0 to the length minus 1, and the "
        "sizes change from one input to the next.",
    ),
    (
        r"ZeroDivisionError ",
        "division by zero",
        "You divide by zero, or raise 0 to a negative power.",
    ),
    (r"OverflowError ", "overflow", "A number grows too large for a float."),
    (
        r"RecursionError ",
        "recursion",
        "A function calls itself without end. Check the case that should stop it.",
    ),
    (
        r"UnboundLocalError ",
        "unbound",
        "A variable is read before it has a value. Set it before the loop or the `if`, so that "
        "it has one on every path.",
    ),
    (
        r"AttributeError ",
        "attribute",
        "The value there has no attribute of that name. Check the spelling, and the value's type.",
    ),
    (
        r"\w+ .*must be square",
        "not square",
        "That routine needs a square matrix, and the one that you pass is not. Print its `.shape`.",
    ),
    (
        r"\w+ Singular matrix",
        "singular",
        "The matrix has no inverse for this input. Use a method that does not need one.",
    ),
    (
        r"EOFError ",
        "input",
        "Nobody can answer `input()` during grading. Use the function's arguments.",
    ),
    (
        r"FileNotFoundError ",
        "file",
        "It opens a file that is not there during grading. Use the function's arguments.",
    ),
]
