# Waits until its owner closes the pipe or dies, even by SIGKILL, and then cleans up after it.
# $1 is the mark in the environment of the guarded processes; $2, if given, a folder to remove.
trap '' HUP INT TERM
read -r _

# On Linux, the mark also finds the processes that have left the group.
marked() { grep -lsF "$1" /proc/[0-9]*/environ; }

# A fork server now gives its agents SIGTERM and half a second, so we allow it a whole one.
kill -s TERM 0
for _ in 1 2 3 4 5 6 7 8 9 10; do
    left=$(marked "$1")
    [ -n "$left" ] || break
    sleep 0.1
done
for environ in ${left:+$(marked "$1")}; do
    pid=${environ#/proc/}
    kill -s KILL -- "-${pid%/environ}" "${pid%/environ}"
done
[ -z "$2" ] || rm -rf -- "$2"
kill -s KILL 0
