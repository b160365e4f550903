"""Run the local agents' processes: start them, time them, pause them and end them."""

from collections.abc import Hashable
from contextlib import ExitStack
from dataclasses import dataclass

from cardhall.agents.system.interface import PAUSE_AFTER_SECONDS, TERM_SECONDS
from cardhall.dealer import system
from cardhall.dealer.common.log import Logger
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import CardhallError, StartError
from cardhall.dealer.processes.launcher import AgentProcess, Launcher
from cardhall.dealer.processes.output import GameLabels, OutputSink
from cardhall.dealer.processes.sandbox import Sandbox
from cardhall.dealer.system.interface import Footprint
from cardhall.dealer.transport.clock import DealerTime
from cardhall.dealer.transport.session import AgentSession, Stage
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.ticket import Ticket

_SAMPLING_SECONDS_A_GAME = 0.002
"""The pause between samples grows by this for each running game, since each makes one slower."""
_END_SECONDS = TERM_SECONDS + 2.0
"""If a terminated agent's end has not been reported by then, whatever watches it is stuck too."""


@dataclass(eq=False)
class _Supervised:
    """A local process, and what has been observed of it."""

    process: AgentProcess
    is_built_in: bool
    terminated_at: float | None = None


class _OffTheClock:
    """A sink whose time no agent is charged, since our stderr may be blocked."""

    def __init__(self, sink: OutputSink, time: DealerTime) -> None:
        self._sink = sink
        self._time = time

    def write(self, name: str, data: bytes) -> None:
        with self._time.standing_still():
            self._sink.write(name, data)


class Supervisor:
    """The owner of the local processes, which keeps each session in step with its own."""

    def __init__(
        self, sandbox: Sandbox | None, time: DealerTime, log: Logger, *, side_by_side: bool
    ) -> None:
        self._spawner = system.Spawner()
        self._launcher = Launcher(self._spawner, sandbox, side_by_side=side_by_side)
        self._time = time
        self._log = log
        self._children: dict[AgentSession, _Supervised] = {}

    def fileno(self) -> int:
        """Readable when `poll_processes` has something to do."""
        return self._spawner.fileno()

    def is_running(self, session: AgentSession) -> bool:
        return session in self._children

    def footprint(self, session: AgentSession) -> Footprint:
        """What the agent holds. Where games share a process, its reserved memory counts too."""
        child = self._children.get(session)
        reserved = not session.hello.hosts_games
        return child.process.footprint(reserved=reserved) if child else Footprint(0, 0)

    def start(
        self,
        session: AgentSession,
        entrant: Entrant,
        sandbox_key: Hashable,
        ticket: Ticket,
        output: OutputSink,
    ) -> None:
        output = GameLabels(_OffTheClock(output, self._time), session.game_numbers)
        try:
            with self._time.standing_still():  # It may have to be built.
                process = self._launcher.start(entrant, sandbox_key, ticket, output)
        except StartError as error:
            session.lose(Fault(Cause.NO_START, str(error), error.detail))
            return
        except OSError as error:  # A full disk, say, is no agent's fault.
            raise CardhallError(f"cannot start a process: {error.strerror}") from None
        self._children[session] = _Supervised(process, entrant.is_built_in)
        self._log.info("agent_started", agent=entrant.name)

    def poll_processes(self, seconds: float = 0) -> None:
        """Take in what the processes have printed, and which of them have ended."""
        for read in self._spawner.news(seconds):
            read()

    def wake(self, session: AgentSession) -> None:
        """Resume the agent if it is paused, since it is about to be sent a frame."""
        if child := self._children.get(session):
            child.process.set_paused(False)

    def look_at(self, session: AgentSession, now: float) -> None:
        """Tell the session how its process has spent the time, or that it has ended."""
        child = self._children.get(session)
        if child is None or session.stage is Stage.GONE:
            return
        if ending := child.process.ending:
            session.lose(ending)
        elif session.is_human:
            return  # It serves its page at all times, and so must never be paused.
        elif not (clocks := session.running_clocks):
            # It must not compute out of turn. A host pauses its children itself.
            may_compute = not (child.is_built_in or session.hello.hosts_games)
            if may_compute and now - session.clock.sampled_at > PAUSE_AFTER_SECONDS:
                child.process.set_paused(True)
        else:
            interval = max(self._time.tick / 2, _SAMPLING_SECONDS_A_GAME * len(clocks))
            if any(now - clock.sampled_at >= interval for clock in clocks):
                _sample(child.process, session, now)

    def glance_at(self, session: AgentSession) -> None:
        """See `Clock.add_glance`."""
        if child := self._children.get(session):
            session.clock.add_glance(child.process.activity())

    def end(self, session: AgentSession, now: float) -> bool:
        """Terminate the process of a session that has gone. True once it is no more."""
        child = self._children.get(session)
        if child is None or child.process.ending:
            return True
        if child.terminated_at is None:
            child.terminated_at = now
            child.process.terminate()
        return now > child.terminated_at + _END_SECONDS

    def release(self, session: AgentSession) -> None:
        """Forget an ended process. Its last output becomes the detail of a fault that has none."""
        if child := self._children.pop(session, None):
            child.process.close()
            if (fault := session.fault) and not fault.detail:
                session.fault = fault.with_detail(child.process.last_output)

    def close(self) -> None:
        """End whatever still runs."""
        with ExitStack() as stack:
            stack.callback(self._launcher.close)
            stack.callback(self._spawner.close)
            for session in self._children:
                stack.callback(self.release, session)
            while [each for each in self._children if not self.end(each, self._time.now())]:
                self.poll_processes(self._time.tick)


def _sample(process: AgentProcess, session: AgentSession, now: float) -> None:
    activity, clocks, games = process.activity(), session.running_clocks, session.game_clocks
    for clock in clocks:
        clock.add_sample(activity, now, len(clocks))
    own = process.activities({pid for pid, _ in games}) if games else {}
    for pid, clock in games:
        clock.add_sample(own.get(pid, activity), now, 1 if pid in own else len(clocks))
