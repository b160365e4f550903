"""An agent that speaks the protocol by hand, sharing no code with the kit."""

import os

import msgpack
import zmq

PATIENCE_MS = 120_000


class RawAgent:
    def __init__(self, ticket=None, *, routing_id=None):
        endpoint, self.secret, *key = (ticket or os.environ["CARDHALL_TICKET"]).split(",")
        self.context = zmq.Context()
        self.socket = self.context.socket(zmq.DEALER)
        self.socket.rcvtimeo = PATIENCE_MS
        self.socket.reconnect_ivl = -1
        if routing_id:
            self.socket.routing_id = routing_id
        if key:
            self.socket.curve_publickey, self.socket.curve_secretkey = zmq.curve_keypair()
            self.socket.curve_serverkey = key[0].encode()
        self.socket.connect(endpoint)

    def send(self, *messages):
        self.socket.send(msgpack.packb(messages))

    def receive(self):
        return msgpack.unpackb(self.socket.recv())

    def greet(self, **fields):
        """The dealer's answer to a hello."""
        self.send(
            {"type": "hello", "version": 1, "secret": self.secret, "legal_moves": True} | fields
        )
        [answer] = self.receive()
        return answer

    def messages(self):
        while True:
            for message in self.receive():
                if message["type"] == "bye":
                    return
                yield message

    def requests(self):
        return (message for message in self.messages() if message["type"] == "request")

    def play(self):
        """Make the first legal move, until the dealer says goodbye."""
        for request in self.requests():
            self.send(reply_to(request))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.destroy(linger=1000)


def reply_to(request, **fields):
    names = {"table": request["table"], "request": request["request"]}
    return {"type": "reply", **names, "move": request["legal_moves"][0]} | fields
