"""The seccomp allowlist. Whatever is not named here fails with EPERM."""

import errno
import fcntl
import mmap
import os
import socket
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, LE, MASKED_EQ, Arg

# Landlock decides which paths these may touch. It does not see chmod, chown, utime or xattr,
# nor truncate before ABI 3, so those are left out.
_FILES = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 fsync fdatasync
    ftruncate stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir unlink unlinkat rmdir
    rename renameat renameat2
"""
_MEMORY = "brk munmap mremap mprotect"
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

_CLONE_THREAD = 0x00010000
_CLONE_NAMESPACES = 0x7E020000
_LAST_HARMLESS_ADVICE = 25


def compile_filter() -> bytes:
    """The filter as a BPF program, made once so that each process has only to load it."""
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    # A search tree. The kernel tries every call against the filter each time that one is loaded.
    rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)

    def allow(name: str, *conditions: Arg) -> None:
        # An older libseccomp does not know the newest calls, which then stay refused.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(ALLOW, name, *conditions)

    for group in _FILES, _MEMORY, _THREADS, _TIME, _SIGNALS, _WAITING, _FACTS:
        for name in group.split():
            allow(name)
    for name, flags in ("open", 1), ("openat", 2):
        # Before ABI 3, O_TRUNC would empty a file that is opened only for reading.
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    for name, mode in ("mkdir", 1), ("mkdirat", 2):
        # A folder that its owner cannot list would hide its size from the watcher.
        allow(name, Arg(mode, MASKED_EQ, 0o700, 0o700))
    # Shared mappings could hold memory and fill files without counting towards any limit.
    allow("mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0))
    allow("madvise", Arg(2, LE, _LAST_HARMLESS_ADVICE))
    allow("clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_NAMESPACES, _CLONE_THREAD))
    allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    # asyncio needs a pair. A datagram pair could send to any address.
    allow("socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    for command in "F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL":
        allow("fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for command in "TCGETS", "TIOCGWINSZ", "FIOCLEX", "FIONCLEX", "FIONBIO":
        allow("ioctl", Arg(1, EQ, getattr(termios, command)))
    # Seccomp cannot read its flags. On ENOSYS the C library falls back to clone.
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")

    with open(os.memfd_create("filter"), "w+b") as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
