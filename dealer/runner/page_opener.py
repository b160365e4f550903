"""Open the page of a `browser` seat that the dealer has started."""

from cardhall.agents.hosting import follow_invitation
from cardhall.dealer.processes.output import OutputSink


class PageOpener:
    """A sink that passes the seat's output on, and opens the address that it finds in there."""

    def __init__(self, sink: OutputSink) -> None:
        self._sink = sink
        self.has_spoken = False
        """The address is the first thing that the seat prints."""

    def write(self, name: str, data: bytes) -> None:
        self._sink.write(name, data)
        self.has_spoken = True
        follow_invitation(data.decode(errors="replace"))
