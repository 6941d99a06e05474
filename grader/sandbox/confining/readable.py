"""Which paths student code may read: Python and its libraries, with no secret among them."""

import contextlib
import csv
import importlib.util
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

# Libraries take a file that exists for one that they can open: openpyxl the table of file types,
# joblib the processor's description and the container's quota.
_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/local/share/fonts
    /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime /dev/urandom /proc/cpuinfo /proc/meminfo
    /etc/mime.types /etc/httpd/conf/mime.types /etc/apache2/mime.types /sys/fs/cgroup/cpu.max
    /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


@dataclass(frozen=True)
class Libraries:
    # The part of `sys.path` that holds any. An editable install puts the course there too.
    import_path: list[str]
    # Whole folders of installed packages, and single libraries that lie among other files.
    paths: list[str]
    # The file, or "" for a namespace, and the folders of each such single library.
    apart: dict[str, tuple[str, list[str]]]


def find_libraries(names: Iterable[str]) -> Libraries:
    """Everything that is installed, and the named libraries wherever they are."""
    own = {*site.getsitepackages(), site.getusersitepackages()}
    folders = [path for path in dict.fromkeys(sys.path) if os.path.isabs(path)]
    whole = [path for path in folders if path in own or Path(path).name in _PACKAGE_FOLDERS]
    pieces = [piece for path in folders if path not in whole for piece in _installed_in(path)]
    apart = {}
    for name in names:
        if spec := importlib.util.find_spec(name):
            file = spec.origin if spec.origin and spec.has_location else ""
            inside = list(spec.submodule_search_locations or ())
            found = [path for path in inside or [file] if path]
            if outside := [path for path in found if os.path.dirname(path) not in whole]:
                apart[name] = file, inside
                pieces += outside
    linked = {target for path in whole for target in _linked_from(path)}
    used = {*whole, *map(os.path.dirname, pieces)}
    return Libraries([path for path in folders if path in used], [*whole, *pieces, *linked], apart)


def _linked_from(folder: str) -> Iterator[str]:
    """Spack, Nix and uv can fill a folder with links to packages, or to each of their files."""
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            entry = os.path.join(folder, name)
            if os.path.islink(entry):
                target = Path(os.path.realpath(entry))
            elif os.path.islink(start := os.path.join(entry, "__init__.py")):
                target = Path(os.path.realpath(start)).parent
            else:
                continue
            yield str(target.parent if target.parent.name in _PACKAGE_FOLDERS else target)


def _installed_in(folder: str) -> set[str]:
    """What `pip install --target` has put in a folder that may hold anything else too."""
    tops = set()
    for record in Path(folder).glob("*.dist-info/RECORD"):
        rows = csv.reader(record.read_text("utf-8", "replace").splitlines())
        tops |= {PurePosixPath(row[0]).parts[0] for row in rows if row}
    return {os.path.join(folder, top) for top in tops - {"..", "/", "__pycache__"}}


def loader_path(variable: str = "LD_LIBRARY_PATH") -> list[str]:
    """Without relative entries, which would lead to wherever the command was called."""
    return [path for path in os.environ.get(variable, "").split(":") if os.path.isabs(path)]


def _shared_objects() -> Iterator[str]:
    """Where a Python from a cluster's module system finds its C libraries."""
    built_in = re.findall(r"-rpath[=,](/[^\s,:]+)", sysconfig.get_config_var("LDFLAGS") or "")
    for folder in map(Path, (*loader_path(), *built_in)):
        if folder.name in ("lib", "lib64"):
            yield str(folder)
        else:
            yield from map(str, folder.glob("*.so*"))


def readable_paths(libraries: Iterable[str], private: Iterable[Path]) -> list[str]:
    """`libraries` and the system's own, less everything in `private`."""
    python = (sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib")
    time_zones = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    named = (*libraries, *python, *time_zones, *_shared_objects(), *_SYSTEM.split())
    roots = {Path(os.path.realpath(path)) for path in named if path}
    secrets = {path.resolve() for path in private}
    around_secrets = {parent for secret in secrets for parent in secret.parents}

    def without_secrets(path: Path) -> Iterator[Path]:
        # Landlock can only grant, so a folder that holds a secret is granted piece by piece.
        if path in secrets or not os.path.exists(path):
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
