"""An auto-grader for numerical and machine-learning courses.

`__init__.pyi` lists the public names. Each is imported when first used, so that the command line
starts quickly.
"""

from grader import startup

startup.leave_current_folder()

import lazy_loader  # noqa: E402

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
