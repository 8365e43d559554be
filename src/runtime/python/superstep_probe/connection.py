"""The socket to the debugger."""

import _socket
import json
import os
import threading
import time
from collections.abc import Callable

from .protocol import PROTOCOL_VERSION, Message

FLUSH_CHARACTERS = 1 << 20
WELCOME_SECONDS = 30
QUICK_STEP_SECONDS = 0.05
MANY_STEPS = 100
# Linux then gathers writes for up to 200 ms, and still delivers them if the process is killed.
GATHER = getattr(_socket, "MSG_MORE", 0)

to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Connection:
    """Callers hold the session's lock. If the debugger goes away, `mode` becomes "closed" and nothing more is sent."""

    def __init__(self, address: str) -> None:
        port, secret = address.split(":")
        # The plain socket type, because servers and test tools replace the usual one to forbid or defer its calls.
        self._socket = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM)
        self._received = bytearray()
        self._lines: list[str] = []
        self._nodes: list[str] = []
        self._characters = 0
        self._passed_at = 0.0
        self._quick_steps = 0
        self.mode = "record"
        try:
            self._socket.settimeout(WELCOME_SECONDS)
            self._socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            self._socket.connect(("127.0.0.1", int(port)))
        except OSError:
            self.close()
        hello = {"type": "hello", "protocol": PROTOCOL_VERSION, "secret": secret, "pid": os.getpid()}
        self.send({**hello, "language": "python"})
        self.flush()
        welcome = self._receive()
        if welcome:
            self.mode = welcome["mode"]
            self._socket.settimeout(None)
        else:
            self.close()

    def send(self, event: Message) -> None:
        self._close_nodes()
        self._lines.append(to_json(event))

    def send_node(self, node: str) -> None:
        self._nodes.append(node)
        self._characters += len(node)
        if self._characters > FLUSH_CHARACTERS:
            self.flush()

    def flush_step(self) -> None:
        """As `flush`, but many quick steps do not each wake the debugger, which costs as much as they do."""
        previous, self._passed_at = self._passed_at, time.monotonic()
        is_quick = self._passed_at - previous < QUICK_STEP_SECONDS
        self._quick_steps += is_quick
        self.flush(GATHER if is_quick and self._quick_steps > MANY_STEPS else 0)

    def flush(self, flags: int = 0) -> None:
        self._close_nodes()
        lines, self._lines, self._characters = self._lines, [], 0
        if lines and self.mode != "closed":
            try:
                self._socket.sendall("\n".join([*lines, ""]).encode(), flags)
            except OSError:
                self.close()

    def listen(self, obey: Callable[[Message], None], closed: Callable[[], None]) -> None:
        def read() -> None:
            while command := self._receive():
                obey(command)
            self.close()
            closed()

        thread = threading.Thread(target=read, name="superstep", daemon=True)
        # With these, debugpy lets the thread run while the program is at a line breakpoint.
        vars(thread).update(pydev_do_not_trace=True, is_pydev_daemon_thread=True)
        thread.start()

    def close(self) -> None:
        self.mode = "closed"
        self._socket.close()

    def _close_nodes(self) -> None:
        if self._nodes:
            nodes, self._nodes = self._nodes, []
            self._lines.append(f'{{"type":"values","nodes":[{",".join(nodes)}]}}')

    def _receive(self) -> Message | None:
        while (end := self._received.find(b"\n")) < 0:
            try:
                chunk = self._socket.recv(1 << 20)
            except OSError:
                return None
            if not chunk:
                return None
            self._received += chunk
        command: Message = json.loads(self._received[:end])
        del self._received[: end + 1]
        return command
