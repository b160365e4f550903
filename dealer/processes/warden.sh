# Waits until its owner closes the pipe or dies, even by SIGKILL, and then cleans up after it.
# $1 is the mark in the environment of the guarded processes; $2, if given, a folder to remove.
trap '' HUP INT TERM
read -r _

# On Linux, this also finds processes that have left the group.
for environ in $(grep -lsF "$1" /proc/[0-9]*/environ); do
    pid=${environ#/proc/}
    kill -s KILL "${pid%/environ}"
done
[ -z "$2" ] || rm -rf -- "$2"
kill -s KILL 0
