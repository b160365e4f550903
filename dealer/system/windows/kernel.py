"""The calls of kernel32 that Python does not offer: jobs and events."""

import _winapi
import ctypes
import sys
from ctypes import c_int64, c_size_t, c_uint64
from ctypes.wintypes import DWORD, HANDLE

assert sys.platform == "win32"

TICKS_PER_SECOND = 10_000_000
"""Windows counts processor time in ticks of 100 ns."""

_ACCOUNTING, _PROCESS_IDS, _EXTENDED_LIMITS = 1, 3, 9
"""Values of JOBOBJECTINFOCLASS. The structures below are the ones that go with them."""
_DIE_ON_UNHANDLED_EXCEPTION = 0x400
"""Without this, a process that crashes stays until somebody closes a dialog box."""
_KILL_ON_JOB_CLOSE = 0x2000
_MAX_LISTED_PROCESSES = 1024
_KILLED = 1

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = _kernel32.CreateEventW.restype = HANDLE


class _Accounting(ctypes.Structure):
    _fields_ = (
        ("user_time", c_int64),
        ("kernel_time", c_int64),
        ("times_of_this_period", c_int64 * 2),
        ("counts", DWORD * 4),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", c_size_t * _MAX_LISTED_PROCESSES))


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", c_int64 * 2),
        ("flags", DWORD),
        ("working_set_limits", c_size_t * 2),
        ("process_limit", DWORD),
        ("affinity", c_size_t),
        ("classes", DWORD * 2),
        ("io_counters", c_uint64 * 6),
        ("memory_figures", c_size_t * 4),
    )


class Job:
    """A set of processes that no child can leave. They die when our process ends in any way."""

    def __init__(self) -> None:
        self._handle = _checked(_kernel32.CreateJobObjectW(None, None))
        limits = _ExtendedLimits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
        _checked(_kernel32.SetInformationJobObject(*self._about(_EXTENDED_LIMITS, limits)))

    def add(self, pid: int) -> None:
        process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid)
        try:
            _checked(_kernel32.AssignProcessToJobObject(HANDLE(self._handle), HANDLE(process)))
        finally:
            _winapi.CloseHandle(process)

    def pids(self) -> list[int]:
        """Of its living processes."""
        found = _ProcessIds()
        _kernel32.QueryInformationJobObject(*self._about(_PROCESS_IDS, found), None)
        return list(found.ids[: found.listed])

    def cpu_seconds(self) -> float:
        """Of all processes that it has ever held."""
        found = _Accounting()
        _kernel32.QueryInformationJobObject(*self._about(_ACCOUNTING, found), None)
        return float(found.user_time + found.kernel_time) / TICKS_PER_SECOND

    def kill(self) -> None:
        _kernel32.TerminateJobObject(HANDLE(self._handle), _KILLED)

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)

    def _about(self, kind: int, structure: ctypes.Structure) -> tuple[object, ...]:
        return HANDLE(self._handle), kind, ctypes.byref(structure), ctypes.sizeof(structure)


class Event:
    """A flag that stays set, and that can be awaited together with a process."""

    def __init__(self) -> None:
        self.handle = _checked(_kernel32.CreateEventW(None, True, False, None))

    def set(self) -> None:
        _checked(_kernel32.SetEvent(HANDLE(self.handle)))

    def close(self) -> None:
        _winapi.CloseHandle(self.handle)


def has_console() -> bool:
    return bool(_kernel32.GetConsoleCP())


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
