"""Runs untrusted code in a confined process, the guest, and lets only plain data back out.

`__init__.pyi` lists what the other stages may use. Each name is imported when first used, so that
the command line starts quickly and the fork server loads nothing of the trusted side.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
