"""What calls into libraries do, as far as it matters for skipping a statement.

A library's function leaves its arguments alone unless it is listed here. A method changes its
object unless it is listed here.
"""

import ast
import re
import sys
from enum import StrEnum, auto
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Touch(StrEnum):
    # May read or bind any name.
    ANY_NAME = auto()
    READS_FILES = auto()
    WRITES_FILES = auto()
    SHARED_RANDOM = auto()


_CHANGES_FIRST = _words(
    "shuffle copyto put putmask put_along_axis place fill_diagonal at next setattr delattr"
    " heappush heappop heapify heapreplace heappushpop insort insort_left insort_right"
    " setitem delitem iadd isub imul __setitem__ __setattr__ update_wrapper"
)
_UNARY_UFUNCS = _words("abs absolute exp log negative sign sqrt square")
_BINARY_UFUNCS = _words("add subtract multiply divide power maximum minimum matmul dot")
CHANGING_KEYWORD = re.compile(r"out|inplace|copy|overwrite_\w+|random_state|rng|seed")
STORING_METHODS = _words("append appendleft extend insert add update setdefault put __setitem__")
CONTAINER_METHODS = STORING_METHODS | _words("pop popitem remove discard clear sort reverse fill")
READING_METHODS = _words(
    "all any argmax argmin argsort astype clip conj copy cumsum diagonal dot flatten item max"
    " mean min nonzero prod ravel repeat reshape round squeeze std sum take tolist trace"
    " transpose var count index get items keys values format join split strip lower upper replace"
    " startswith endswith describe head tail info to_numpy"
    " add_subplot annotate axhline axvline bar clabel colorbar contour contourf grid hist imshow"
    " legend loglog plot plot_surface savefig scatter semilogx semilogy show suptitle text"
    " tight_layout set_size_inches set_title set_xlabel set_ylabel set_xlim set_ylim"
)
# Their result is a new object, though it may hold old ones.
MAKES_NEW = _words(
    "array zeros ones empty full eye zeros_like ones_like empty_like full_like arange linspace"
    " copy deepcopy list dict set sorted tolist flatten dot mean sign"
)
MAKES_IMMUTABLE = _words("int float bool str len range finfo")
NUMBERS = _words("inf nan pi e newaxis eps")
# Merely reading their result uses it up.
MAKES_ITERATOR = _words("iter map filter zip enumerate reversed open count cycle chain product")
# The builtins that a numerical library's `import *` may hide.
SHADOWED_BUILTINS = _words("abs all any bool divmod max min pow round sum")
FOR_DISPLAY = _words("IPython ipywidgets matplotlib mpl_toolkits plotly seaborn tqdm")
# Their settings matter even to code that does not import them.
ALWAYS_IN_USE = _words("builtins numpy os site sys warnings")

_ANY_NAME = _words("exec eval globals __import__ __builtins__ __main__")
_SETTER = re.compile(
    r"set(?!diff|xor)\w+|\w+_set|(?:filter|reset)warnings|simplefilter|chdir|putenv|addsitedir"
    r"|register\w*|use|rc|reload|basicConfig|__enter__"
)
_READS_FILES = re.compile(
    r"open|load\w*|read\w*|genfromtxt|fromfile|imread|memmap|exists|is_?file|listdir|glob|connect"
)
_WRITES_FILES = re.compile(
    r"save(?!fig)\w*|write\w*|dump|tofile|to_(?:csv|json|pickle|parquet|excel|sql)|mkdir|makedirs"
    r"|copyfile|copytree|extract|extractall|unpack_archive|unlink|touch|memmap"
)


def is_light(module: str) -> bool:
    package = module.partition(".")[0]
    return package == "numpy" or package in sys.stdlib_module_names


def changed_arguments(callee: tuple[str, ...], arguments: list[ast.expr]) -> list[ast.expr]:
    name = callee[-1]
    if name in _CHANGES_FIRST or (len(callee) > 1 and callee[0] in ("list", "dict", "set")):
        return arguments[:1]
    # A ufunc writes into the argument that follows its operands.
    if name in _UNARY_UFUNCS:
        return arguments[1:]
    return arguments[2:] if name in _BINARY_UFUNCS else []


def is_setting(dotted: str) -> bool:
    """Whether calling this, such as `numpy.seterr` or `sys.path.append`, changes its library."""
    parts = dotted.split(".")
    return bool(_SETTER.fullmatch(parts[-1])) or (len(parts) > 2 and parts[-1] in CONTAINER_METHODS)


@lru_cache(maxsize=4096)
def touches(dotted: str) -> frozenset[Touch]:
    """What the use of a name such as `numpy.loadtxt` or `exec` involves."""
    parts = dotted.split(".")
    found = set()
    if parts[0] in _ANY_NAME or parts[-1] in ("__globals__", "f_globals"):
        found.add(Touch.ANY_NAME)
    if dotted.startswith("sys.modules.") or dotted in ("builtins.exec", "builtins.eval"):
        found.add(Touch.ANY_NAME)
    if _READS_FILES.fullmatch(parts[-1]):
        found.add(Touch.READS_FILES)
    if _WRITES_FILES.fullmatch(parts[-1]) or parts[0] == "shutil":
        found.add(Touch.WRITES_FILES)
    if dotted in ("os.remove", "os.rename", "os.replace"):
        found.add(Touch.WRITES_FILES)
    if "random" in parts and parts[-1] not in ("default_rng", "RandomState", "Generator"):
        found.add(Touch.SHARED_RANDOM)
    return frozenset(found)
