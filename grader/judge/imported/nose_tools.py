"""`nose.tools`, which many courses' tests import, and which does not run on Python 3.12.

It is unittest's assertions under other names. Fork servers preload this module.
"""

import re
import sys
import unittest
from types import ModuleType

_OTHER_NAMES = {
    "ok_": "assertTrue",
    "eq_": "assertEqual",
    "assert_equals": "assertEqual",
    "assert_not_equals": "assertNotEqual",
    "assert_almost_equals": "assertAlmostEqual",
    "assert_raises_regexp": "assertRaisesRegex",
    "assert_regexp_matches": "assertRegex",
}


def _install() -> None:
    case, nose, tools = unittest.TestCase(), ModuleType("nose"), ModuleType("nose.tools")
    methods = (name for name in dir(case) if re.fullmatch("assert[A-Za-z]+", name))
    names = {re.sub("([A-Z])", r"_\1", name).lower(): name for name in methods} | _OTHER_NAMES
    vars(tools).update({name: getattr(case, method) for name, method in names.items()})
    vars(nose).update(tools=tools, __path__=[])
    sys.modules.update({"nose": nose, "nose.tools": tools})


_install()
