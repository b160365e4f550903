"""A script that runs a command without the network, where no namespace can be made.

It has libseccomp refuse every kind of socket but the local one, to the command and all that this
starts. The library also ends a process that tries the system calls of another architecture.
"""

import ctypes
import errno
import os
import signal
import socket
import sys

assert sys.platform == "linux"

# These are from seccomp.h.
_ALLOW = ctypes.c_uint32(0x7FFF0000)
_REFUSE = ctypes.c_uint32(0x00050000 | errno.EACCES)
_NOT_EQUAL = 1


class _Comparison(ctypes.Structure):
    """A condition on one argument of a system call."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("unused", ctypes.c_uint64),
    )


def _leave_the_network() -> None:
    """Raises `OSError` if the library is missing or the kernel refuses."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))

    def refuse(call: bytes, *conditions: _Comparison) -> None:
        number = library.seccomp_syscall_resolve_name(call)
        array = (_Comparison * len(conditions))(*conditions)
        _require(library.seccomp_rule_add_array(rules, _REFUSE, number, len(array), array))

    refuse(b"socket", _Comparison(0, _NOT_EQUAL, socket.AF_UNIX))
    refuse(b"io_uring_setup")  # A ring could make sockets without that call.
    _require(library.seccomp_load(rules))


def _require(status: int) -> None:
    if status < 0:
        raise OSError(-status, os.strerror(-status))


if __name__ == "__main__":
    try:
        _leave_the_network()
    except OSError as error:
        sys.exit(str(error))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])
