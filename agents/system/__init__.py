"""What differs between Windows and POSIX systems, as far as an agent's process needs it.

This is one half of the only interface to the operating system. `cardhall.dealer.system` is the
other half, which holds what the dealer alone needs.
"""

import sys

if sys.platform == "win32":
    from cardhall.agents.system import windows as _system
else:
    from cardhall.agents.system import posix as _system

InputPipe = _system.InputPipe
OutputPipes = _system.OutputPipes
LIMITS_RETRANSMISSION = _system.LIMITS_RETRANSMISSION

call_before_termination = _system.call_before_termination
find_program = _system.find_program
inherited_file = _system.inherited_file
is_broken_pipe = _system.is_broken_pipe
is_small = _system.is_small
runnable = _system.runnable
crash_reason = _system.crash_reason
