"""The seccomp allowlist. Whatever is not named here fails with EPERM."""

import contextlib
import errno
import fcntl
import mmap
import os
import socket
import tempfile
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, LE, MASKED_EQ, Arg

# Landlock decides which paths these may touch. It does not see truncate before ABI 3.
_FILES = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 fsync fdatasync
    ftruncate stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir unlink unlinkat rmdir
    rename renameat renameat2
"""
# Landlock does not see these at all, and `shutil.copy`, `tarfile` and SQLite give up when they
# fail. So they report success and do nothing. A process alone in its folder needs no lock.
_PRETENDED = "chmod fchmod fchmodat chown fchown lchown fchownat utimensat flock"
# `shutil.copy2` goes on when a file system has no extended attributes.
_UNSUPPORTED = "listxattr llistxattr flistxattr"
_MEMORY = "brk munmap mremap mprotect msync"
_THREADS = """
    futex set_robust_list set_tid_address rseq gettid sched_yield sched_getaffinity getcpu
    exit exit_group
"""
_TIME = """
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep
    alarm setitimer getitimer pause restart_syscall
"""
# Handling a signal is allowed. Sending one is not, since Landlock stops that only from ABI 6.
_SIGNALS = "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending sigaltstack"
_WAITING = """
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait pipe pipe2
    sendto recvfrom getsockname shutdown
"""
_FACTS = "getpid getppid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo"
# What the grader's own processes need beyond that. All that they start inherits the filter.
_GRADING = """
    fork vfork execve wait4 waitid arch_prctl prctl sendmsg recvmsg getsockopt symlink symlinkat
    landlock_create_ruleset landlock_add_rule landlock_restrict_self
"""
# Signals go through the supervisor, which knows its processes by their session and group.
_PRETENDED_IN_GRADING = "kill setsid"

_CLONE_THREAD = 0x00010000
_CLONE_NAMESPACES = 0x7E020000
_LAST_HARMLESS_ADVICE = 25


def compile_filter(*, for_grading: bool = False) -> bytes:
    """The filter as a BPF program, made once so that each process has only to load it.

    The one `for_grading` is for an enclosure, in which workers and fork servers run.
    """
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    # Not KILL_PROCESS, which gVisor lacks.
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, ERRNO(errno.EPERM))
    # A search tree, from libseccomp 2.5 on. The kernel tries every call against each new filter.
    with contextlib.suppress(OSError):
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)

    def answer(action: int, names: str, *conditions: Arg) -> None:
        for name in names.split():
            # An older libseccomp does not know the newest calls, which then stay refused.
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
                rules.add_rule(action, name, *conditions)

    def allow(names: str, *conditions: Arg) -> None:
        answer(ALLOW, names, *conditions)

    for group in _FILES, _MEMORY, _THREADS, _TIME, _SIGNALS, _WAITING, _FACTS:
        allow(group)
    answer(ERRNO(0), _PRETENDED)
    answer(ERRNO(errno.ENOTSUP), _UNSUPPORTED)
    for name, flags in ("open", 1), ("openat", 2):
        # Before ABI 3, O_TRUNC would empty a file that is opened only for reading.
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    for name, mode in ("mkdir", 1), ("mkdirat", 2):
        # A folder that its owner cannot list would hide its size from the watcher.
        allow(name, Arg(mode, MASKED_EQ, 0o700, 0o700))
    allow("umask", Arg(0, MASKED_EQ, 0o700, 0))
    # Shared memory without a file would count towards no limit once most of it is unmapped.
    for flag in mmap.MAP_SHARED, mmap.MAP_ANONYMOUS:
        allow("mmap", Arg(3, MASKED_EQ, flag, 0))
    allow("madvise", Arg(2, LE, _LAST_HARMLESS_ADVICE))
    if for_grading:
        allow(_GRADING)
        answer(ERRNO(0), _PRETENDED_IN_GRADING)
        allow("clone", Arg(0, MASKED_EQ, _CLONE_NAMESPACES, 0))
        allow("prlimit64", Arg(0, EQ, 0))
        for timeout in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
            allow("setsockopt", Arg(1, EQ, socket.SOL_SOCKET), Arg(2, EQ, timeout))
        packets = Arg(1, MASKED_EQ, 0xF, socket.SOCK_SEQPACKET)
        allow("socketpair", Arg(0, EQ, socket.AF_UNIX), packets)
    else:
        allow("clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_NAMESPACES, _CLONE_THREAD))
        allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    # asyncio needs a pair. A datagram pair could send to any address.
    allow("socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    for command in "F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL":
        allow("fcntl", Arg(1, EQ, getattr(fcntl, command)))
    allow("fcntl", Arg(1, EQ, fcntl.F_GETLK))
    for lock in fcntl.F_SETLK, fcntl.F_SETLKW:
        answer(ERRNO(0), "fcntl", Arg(1, EQ, lock))
    for command in "TCGETS", "TIOCGWINSZ", "FIOCLEX", "FIONCLEX", "FIONBIO":
        allow("ioctl", Arg(1, EQ, getattr(termios, command)))
    # Seccomp cannot read its flags. On ENOSYS the C library falls back to clone.
    answer(ERRNO(errno.ENOSYS), "clone3")

    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
