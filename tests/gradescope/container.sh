# container.sh ROOT SCENE LIBRARIES FOLDER... -- COMMAND...: run in ROOT as in a container. Needs `unshare`.
# The machine's folders are there read-only, so no change of permissions can reach them.
set -eu
root=$1
scene=$2
umask 022
mount --bind "$root" "$root"
# Not at their own path, which may lie in a folder that gets closed, such as /tmp.
mkdir -p "$root/opt/libraries"
mount --bind -o ro "$3" "$root/opt/libraries"
shift 3
mkdir -p "$root/dev" "$root/proc"
mount -t proc proc "$root/proc"
mount -t tmpfs -o mode=755 tmpfs "$root/dev"
mknod -m 666 "$root/dev/null" c 1 3
mknod -m 666 "$root/dev/urandom" c 1 9
for shared in /tmp /var/tmp /dev/shm; do
    mkdir -p "$root$shared"
    mount -t tmpfs -o mode=1777 tmpfs "$root$shared"
done
while [ "$1" != -- ]; do
    mkdir -p "$root$1"
    mount --bind -o ro "$1" "$root$1"
    shift
done
shift
if [ "$scene" ]; then
    mkdir -p "$root/scene"
    mount --bind "$scene" "$root/scene"
fi
# Of the capabilities that Docker gives by default, those that bear on files and processes.
capabilities=-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid
exec chroot "$root" setpriv --bounding-set="$capabilities" env -u TMPDIR "$@"
