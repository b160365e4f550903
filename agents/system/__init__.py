"""What differs between Windows and POSIX systems, as far as an agent's process needs it.

This is one half of the only interface to the operating system. `cardhall.dealer.system` is the
other half, which holds what the dealer alone needs.
"""

import sys

from cardhall.protocol.faults import Cause, Fault

if sys.platform == "win32":
    from cardhall.agents.system import windows as _system
else:
    from cardhall.agents.system import posix as _system

InputPipe = _system.InputPipe
OutputPipes = _system.OutputPipes
LIMITS_RETRANSMISSION = _system.LIMITS_RETRANSMISSION
OWN_GROUP = _system.OWN_GROUP
PIPE_DELAY_SECONDS = _system.PIPE_DELAY_SECONDS

call_before_termination = _system.call_before_termination
clear_orphans = _system.clear_orphans
crash_reason = _system.crash_reason
end_as = _system.end_as
find_program = _system.find_program
has_children = _system.has_children
is_broken_pipe = _system.is_broken_pipe
is_outside_kill = _system.is_outside_kill
kill = _system.kill
python_command = _system.python_command
runnable = _system.runnable
set_paused = _system.set_paused
terminate = _system.terminate


def ending_of(status: int) -> Fault:
    """The fault of an agent whose process ended with this return code."""
    if end := crash_reason(status):
        return Fault(
            Cause.KILLED, f"its process died of {end.name}", is_from_outside=is_outside_kill(status)
        )
    return Fault(Cause.EXITED, f"its process ended with status {status}")
