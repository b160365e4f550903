"""A chat server on loopback that is slow, chatty and sometimes too busy."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS = 7


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        chat = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        server, prompt = self.server, chat[0]["content"]
        with server.lock:
            server.asked[prompt] += 1
            is_busy = server.asked[prompt] == 1 and len(prompt) % 5 == 0
            server.refusals += is_busy
        if is_busy:
            self._send(429, {"error": {"message": "slow down"}})
            return
        time.sleep(server.seconds)
        message = {"role": "assistant", "content": server.reply(chat)}
        usage = {"prompt_tokens": TOKENS - 1, "completion_tokens": 1, "total_tokens": TOKENS}
        self._send(200, {"choices": [{"index": 0, "message": message}], "usage": usage})

    def _send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "10")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, address):
        """A client that has run out of time hangs up."""


@contextmanager
def model_server(reply, seconds):
    """`reply` makes a text from the chat so far. The server's `url` is its base URL."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.reply, server.seconds, server.lock = reply, seconds, threading.Lock()
        server.asked, server.refusals = Counter(), 0
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
