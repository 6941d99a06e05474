"""Which paths student code may read: Python and its libraries, with no secret among them."""

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM = (
    "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo "
    "/etc/ld.so.cache /etc/localtime /dev/urandom"
)


def import_path(libraries: Iterable[str]) -> list[str]:
    """Where libraries are installed. Not `sys.path`, where an editable install puts the course."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    for name in libraries:
        spec = importlib.util.find_spec(name)
        if spec and spec.origin:
            origin = Path(spec.origin)
            installed.add(str(origin.parents[1] if origin.stem == "__init__" else origin.parent))
    return list(dict.fromkeys(path for path in sys.path if path in installed))


def readable_paths(libraries: Iterable[str], private: Iterable[Path]) -> list[str]:
    """`libraries` and the system's own, less everything in `private`."""
    python = (sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib")
    roots = {Path(path).resolve() for path in (*libraries, *python, *_SYSTEM.split())}
    secrets = {path.resolve() for path in private}
    around_secrets = {parent for secret in secrets for parent in secret.parents}

    def without_secrets(path: Path) -> Iterator[Path]:
        # Landlock can only grant, so a folder that holds a secret is granted piece by piece.
        if path in secrets or not path.exists():
            return
        if path not in around_secrets:
            yield path
            return
        for entry in os.scandir(path):
            # A link's target is granted in its own right or not at all.
            if not entry.is_symlink():
                yield from without_secrets(Path(entry.path))

    granted = {piece for root in roots for piece in without_secrets(root)}
    return sorted(str(path) for path in granted if granted.isdisjoint(path.parents))
