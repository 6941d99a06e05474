"""What the common exceptions of numerical code mean."""

_SHAPES = "Print the `.shape` of each operand."

# By a pattern for the class and the text of the exception.
ADVICE = {
    r"TypeError .*(can't multiply sequence|can only concatenate|operand type.*'(list|tuple)')": (
        "You do arithmetic with a list or a tuple. Take the item that you mean, or turn it into "
        "an array with `np.array`."
    ),
    r"ValueError .*(non-broadcastable output|could not broadcast|not be broadcast)": (
        f"Two arrays there have shapes that do not fit entry by entry. {_SHAPES} Do you mean `@` "
        "for `*`, is a transpose missing, or does a column (n, 1) meet a flat array (n,)?"
    ),
    r"ValueError .*(matmul|not aligned)": (
        "The shapes in a matrix product do not fit: the first factor needs as many columns as "
        f"the second has rows. {_SHAPES} Check their order and their transposes."
    ),
    r"ValueError .*(same number of dimensions|concatenation axis)": (
        f"The arrays that you join do not fit together. {_SHAPES} They need the same number of "
        "dimensions, and the same size along every other axis."
    ),
    r"ValueError .*truth value of": (
        "A condition there is a whole array, where Python needs one True or False. Reduce it "
        "with `.all()`, `.any()` or a norm, or go entry by entry with `np.where` or `np.maximum`."
    ),
    r"ValueError .*(values to unpack)|TypeError cannot unpack": (
        "The number of names left of `=` differs from the number of values on its right."
    ),
    r"\w+ .*(setting an array element with a sequence|converted to Python scalars)": (
        "A whole array stands where one number is needed. Functions of `math`, and `float()`, "
        "take one number; those of numpy take arrays."
    ),
    r"TypeError Cannot cast ufunc": (
        "An update in place, such as `-=`, cannot store floats in an array of integers. "
        "Write `a = a - b`, or start from `np.array(a, dtype=float)`."
    ),
    r"TypeError .*(for \^|bitwise_xor)": ("In Python `^` is not a power. Write `**`."),
    r"\w+ .*NoneType": (
        "A value there is None. Does a function that you call lack its `return`, or do you keep "
        "the result of a method that works in place, such as `append`, `sort` or `shuffle`?"
    ),
    r"\w+ .*'ellipsis'": "It uses a value that is still `...`. Fill that in first.",
    r"TypeError .*object is not callable": (
        "Parentheses there call something that is no function. Is a `*` missing, do you mean "
        "square brackets, or has a variable taken a function's name?"
    ),
    r"TypeError .*(unsupported operand|not supported between|bad operand).*(function|method)": (
        "You compute with a function itself. Call it, with parentheses and its arguments."
    ),
    r"TypeError .*cannot be interpreted as an integer|\w+ .*(indices must be|only integers|"
    r"arrays used as indices)": (
        "An index or a count there is not an integer. Note that `/` always gives a float."
    ),
    r"TypeError .*(positional argument|keyword argument|multiple values for)": (
        "A call there passes other arguments than its function takes. Compare the two."
    ),
    r"IndexError .*(too many indices|invalid index to scalar)|TypeError .*not subscriptable": (
        "You index a value that has fewer dimensions than you use. Print it and its `.shape`."
    ),
    r"IndexError ": (
        "An index there is out of range. Indices run from 0 to the length minus 1, and the "
        "sizes change from one input to the next."
    ),
    r"ZeroDivisionError ": ("You divide by zero, or raise 0 to a negative power."),
    r"OverflowError ": "A number grows too large for a float.",
    r"RecursionError ": (
        "A function calls itself without end. Check the case that should stop it."
    ),
    r"UnboundLocalError ": (
        "A variable is read before it has a value. Set it before the loop or the `if`, so that "
        "it has one on every path."
    ),
    r"AttributeError ": (
        "The value there has no attribute of that name. Check the spelling, and the value's type."
    ),
    r"\w+ .*must be square": (
        "That routine needs a square matrix, and the one that you pass is not. Print its `.shape`."
    ),
    r"\w+ Singular matrix": (
        "The matrix has no inverse for this input. Use a method that does not need one."
    ),
    r"EOFError ": ("Nobody can answer `input()` during grading. Use the function's arguments."),
    r"FileNotFoundError ": (
        "It opens a file that is not there during grading. Use the function's arguments."
    ),
}
