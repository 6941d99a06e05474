"""What takes a process's rights away: Landlock, seccomp, resource limits and file permissions."""
