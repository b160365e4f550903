"""What the processes of a job use of the machine.

psutil cannot tell a thread that waits for a core from one that sleeps. A fair clock needs that, so
this reads the system's own table of processes, which is laid out as winternl.h says.
"""

import ctypes
import math
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes import c_int64, c_size_t, c_void_p
from ctypes.wintypes import LONG, ULONG, USHORT
from time import perf_counter

import psutil

from cardhall.dealer.system.interface import Activity, Footprint
from cardhall.dealer.system.windows import kernel

assert sys.platform == "win32"

CPU_TIME_RESOLUTION = 1 / 64

_SYSTEM_PROCESS_INFORMATION = 5
_FIRST_TABLE_BYTES = 256 * 1024
_FRESH_SECONDS = 0.005
"""The table takes milliseconds to read, so agents that are sampled together share one reading."""
_NOT_TOLD = 0
_WANTS_A_CORE = (1, 2, 3, 6, 7)
"""The thread states Ready, Running, Standby, Transition and DeferredReady."""
_WAITING = 5
_FOR_THE_DISK = (2, 9)
"""The wait reasons PageIn and WrPageIn."""
_RECENT_SECONDS = 0.1

_ntdll = ctypes.WinDLL("ntdll")


class _Process(ctypes.Structure):
    """SYSTEM_PROCESS_INFORMATION. Its threads follow it in the table."""

    _fields_ = (
        ("next_offset", ULONG),
        ("thread_count", ULONG),
        ("reserved", c_int64 * 4),
        ("user_time", c_int64),
        ("kernel_time", c_int64),
        ("name_lengths", USHORT * 2),
        ("name", c_void_p),
        ("priority", LONG),
        ("pid", c_size_t),
        ("parent", c_size_t),
        ("handles_and_session", ULONG * 2),
        ("other_sizes", c_size_t * 10),
        ("committed_bytes", c_size_t),
        ("further_sizes", c_size_t * 2),
        ("io_counters", c_int64 * 6),
    )


class _Thread(ctypes.Structure):
    """SYSTEM_THREAD_INFORMATION."""

    _fields_ = (
        ("times", c_int64 * 3),
        ("wait_time", ULONG),
        ("start_and_ids", c_void_p * 3),
        ("priorities", LONG * 2),
        ("context_switches", ULONG),
        ("state", ULONG),
        ("wait_reason", ULONG),
    )

    @property
    def is_busy(self) -> bool:
        is_paging = self.state == _WAITING and self.wait_reason in _FOR_THE_DISK
        return is_paging or self.state in _WANTS_A_CORE


class ProcessTable:
    """The system's table of all processes and their threads."""

    def __init__(self) -> None:
        self._buffer = ctypes.create_string_buffer(_FIRST_TABLE_BYTES)
        self._read_at = -math.inf

    def rows_of(self, job: kernel.Job) -> Iterator[tuple[_Process, list[_Thread]]]:
        if perf_counter() > self._read_at + _FRESH_SECONDS:
            self._read()
        pids, offset = set(job.pids()), 0
        while True:
            process = _Process.from_buffer(self._buffer, offset)
            if process.pid in pids:
                threads = _Thread * process.thread_count
                yield (
                    process,
                    list(threads.from_buffer(self._buffer, offset + ctypes.sizeof(process))),
                )
            if not process.next_offset:
                return
            offset += process.next_offset

    def _read(self) -> None:
        needed = ULONG()
        while _ntdll.NtQuerySystemInformation(
            _SYSTEM_PROCESS_INFORMATION, self._buffer, len(self._buffer), ctypes.byref(needed)
        ):
            is_too_small = needed.value > len(self._buffer)
            self._buffer = ctypes.create_string_buffer(2 * max(needed.value, _FIRST_TABLE_BYTES))
            if not is_too_small:
                break  # The new table is empty, so every agent counts as asleep.
        self._read_at = perf_counter()


class Meter:
    """The measure of one job."""

    def __init__(self, job: kernel.Job, table: ProcessTable) -> None:
        self._job = job
        self._table = table
        self._cpu_seconds = 0.0
        self._sampled_at = self._computed_at = -math.inf

    def activity(self) -> Activity:
        rows = list(self._table.rows_of(self._job))
        threads = [thread for _, own in rows for thread in own]
        ticks = sum(process.user_time + process.kernel_time for process, _ in rows)
        # Only the job knows of children that have ended. Wine keeps no such account.
        cpu_seconds = max(self._job.cpu_seconds(), ticks / kernel.TICKS_PER_SECOND)
        if all(thread.state == _NOT_TOLD for thread in threads):
            return Activity(cpu_seconds, int(self._has_just_computed(cpu_seconds)))
        return Activity(cpu_seconds, sum(thread.is_busy for thread in threads))

    def footprint(self) -> Footprint:
        """Threads do not count here, since the system's loader keeps a few in every process."""
        processes = [process for process, _ in self._table.rows_of(self._job)]
        return Footprint(sum(each.committed_bytes for each in processes), len(processes))

    def _has_just_computed(self, cpu_seconds: float) -> bool:
        """The best guess at whether it is busy where threads have no state, as under Wine."""
        now = perf_counter()
        if cpu_seconds > self._cpu_seconds and now < self._sampled_at + _RECENT_SECONDS:
            self._computed_at = now
        self._cpu_seconds, self._sampled_at = cpu_seconds, now
        return now < self._computed_at + _RECENT_SECONDS


def task_limit() -> int | None:
    return None


def is_running(pid: int) -> bool:
    return psutil.pid_exists(pid)


def stop_watcher(process: subprocess.Popen[bytes]) -> Callable[[], bool]:
    def is_stopped() -> bool:
        with suppress(psutil.Error):
            return process.poll() is None and psutil.Process(process.pid).status() == "stopped"
        return False

    return is_stopped
