"""The kinds of archive that are never opened."""

from grader.errors import UnreadableError

_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst")


def is_other_archive(name: str) -> bool:
    return name.lower().endswith(_OTHER_ARCHIVES)


def refuse_other_archive(name: str) -> None:
    if is_other_archive(name):
        raise UnreadableError(
            f"{name} is not a zip, and other archives are not opened. Unpack it, or make it a zip."
        )
