"""What the common exceptions mean."""

# By a pattern for the exception's class and text, followed by the forms of its line's variables.
ADVICE = {
    r"\w+ .*NoneType": "A value there is None.",
    r"\w+ .*'ellipsis'": "It uses a value that is still `...`. Fill that in first.",
    r"\w+ .*(out of range|empty).* is an empty": "An empty sequence has no items.",
    r"TypeError .*(for \^|bitwise_xor)": "In Python `^` is not a power.",
    r"TypeError .*(function|method)' object is not subs": "A call needs round brackets.",
    r"TypeError .*(operand|supported between).*(function|method)'": "A function is not called.",
    r"TypeError '(list|tuple|str)' object cannot be": "A whole sequence stands for a number.",
    r"TypeError '\S*float\d*' object cannot be": "A size or a count there must be an integer.",
    r"TypeError \w+ indices must be": "What stands in the square brackets is no position.",
    r"TypeError .*(is not iterable|has no len)": "A single value is used as a sequence.",
    r"TypeError .*(multiply sequence|only concatenate|operand type|not supported between)": (
        "The two sides of an operator there are of kinds that do not go together."
    ),
    r"TypeError Cannot cast": "An update in place cannot store floats in an array of integers.",
    r"TypeError .*not callable": "Round brackets there call something that is no function.",
    r"TypeError .*argument": "A call there passes other arguments than its function takes.",
    r"ValueError .*broadcast": "Two arrays there have shapes that do not fit entry by entry.",
    r"ValueError .*(matmul|not aligned)": (
        "In a matrix product, the first factor needs as many columns as the second has rows."
    ),
    r"ValueError .*truth value": "A condition there is an array, not one True or False.",
    r"\w+ .*to unpack": "The number of names left of `=` differs from the number of values.",
    r"\w+ .*(element with a sequence|to Python scalars)": "An array stands for a single number.",
    r"\w+ .*too many indices": "You index an array that has fewer dimensions than you use.",
    r"\w+ .*(index to scalar|not subscriptable)": "You index a single value, which has no items.",
    r"IndexError .*out of (range|bounds)": (
        "Indices run from 0 to the length minus 1, and sizes change from one input to the next."
    ),
    r"RecursionError ": "A function calls itself without end. Check the case that should stop it.",
    r"UnboundLocalError ": "A variable is read before any line that ran has given it a value.",
    r"EOFError ": "Nobody can answer `input()` during grading. Use the function's arguments.",
    r"FileNotFoundError ": "That file is not there during grading. Use the function's arguments.",
}
