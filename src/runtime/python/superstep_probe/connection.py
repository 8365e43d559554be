"""The socket to the debugger."""

import _socket
from _socket import AF_INET, IPPROTO_TCP, SHUT_WR, SOCK_STREAM, TCP_NODELAY
from collections.abc import Callable
from typing import cast

from .environment import EnvironmentWatch
from .protocol import PROTOCOL_VERSION, Message
from .unpatched import System, from_json
from .unpatched import to_json as to_json

# A large value is sent in parts of about this size, so that the probe never holds all of its text.
FLUSH_CHARACTERS = 1 << 20
# Long enough for a busy editor. After that the program runs unobserved rather than never.
WELCOME_SECONDS = 30
# The debugger only has to read what is left in the socket's buffer. A frozen one must not keep the process alive.
GOODBYE_SECONDS = 5
# Steps that follow each other faster than this are too quick to watch, so they may arrive late.
QUICK_STEP_SECONDS = 0.05
# A run with fewer quick steps than this is cheap anyway, and each of its steps is sent at once.
MANY_STEPS = 100
# Linux then gathers writes for up to 200 ms, and still delivers them if the process is killed.
GATHER = getattr(_socket, "MSG_MORE", 0)


class Connection:
    """Callers hold the session's lock. If the debugger goes away, `mode` becomes "closed" and nothing more is sent."""

    def __init__(self, address: str) -> None:
        port, secret = address.split(":")
        self._socket = System.Socket(AF_INET, SOCK_STREAM)
        self._received = bytearray()
        self._lines: list[str] = []
        self._nodes: list[str] = []
        self._characters = 0
        self._last_step_at = 0.0
        self._quick_steps = 0
        self._is_shut_down = False
        # None until `hello` has been sent, which must be the first line.
        self._environment: EnvironmentWatch | None = None
        self.mode = "record"
        self.welcome: Message = {}
        try:
            self._socket.settimeout(WELCOME_SECONDS)
            self._socket.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
            self._socket.connect(("127.0.0.1", int(port)))
        except OSError:
            self.close()
        hello = {"type": "hello", "protocol": PROTOCOL_VERSION, "secret": secret, "pid": System.process_id()}
        self.send({**hello, "language": "python"})
        self.flush()
        self._environment = EnvironmentWatch()
        welcome = self._receive()
        if welcome:
            self.mode, self.welcome = welcome["mode"], welcome
            self._socket.settimeout(None)
        else:
            self.close()

    @property
    def is_lost(self) -> bool:
        """The debugger went away while the program was still running."""
        return self.mode == "closed" and not self._is_shut_down

    def send(self, event: Message) -> None:
        self._queue_nodes()
        self._lines.append(to_json(event))

    def send_node(self, node: str) -> None:
        self._nodes.append(node)
        self._characters += len(node)
        if self._characters > FLUSH_CHARACTERS:
            self.flush()

    def flush_step(self) -> None:
        """As `flush`, but many quick steps do not each wake the debugger, which costs as much as they do."""
        previous, self._last_step_at = self._last_step_at, System.seconds()
        is_quick = self._last_step_at - previous < QUICK_STEP_SECONDS
        self._quick_steps += is_quick
        self.flush(GATHER if is_quick and self._quick_steps > MANY_STEPS else 0)

    def flush(self, flags: int = 0) -> None:
        self._queue_nodes()
        lines, self._lines, self._characters = self._lines, [], 0
        if lines and self.mode != "closed":
            # The debugger must know a secret before it meets a value that holds it.
            lines[:0] = map(to_json, self._environment.changes() if self._environment else ())
            try:
                self._socket.sendall("\n".join([*lines, ""]).encode(), flags)
            except OSError:
                self.close()

    def listen(self, handle: Callable[[Message], None], closed: Callable[[], None]) -> None:
        def read() -> None:
            while command := self._receive():
                handle(command)
            # After `shut_down` the process is ending, and a stopped run must not go on.
            if not self._is_shut_down:
                self.close()
                closed()

        System.start_thread(read, ())

    def shut_down(self) -> None:
        """Waits until the debugger has read everything. Windows discards unsent data when a process just exits."""
        self.flush()
        self._is_shut_down = True
        try:
            self._socket.settimeout(GOODBYE_SECONDS)
            self._socket.shutdown(SHUT_WR)
            while self._socket.recv(FLUSH_CHARACTERS):
                pass
        except OSError:
            # The debugger has gone already, so nothing is left to deliver.
            pass
        self.close()

    def close(self) -> None:
        """Closes this process's handle only. A forked child's parent goes on using the socket."""
        self.mode = "closed"
        self._socket.close()

    def _queue_nodes(self) -> None:
        if self._nodes:
            nodes, self._nodes = self._nodes, []
            self._lines.append(f'{{"type":"values","nodes":[{",".join(nodes)}]}}')

    def _receive(self) -> Message | None:
        while (end := self._received.find(b"\n")) < 0:
            try:
                chunk = self._socket.recv(FLUSH_CHARACTERS)
            except OSError:
                return None
            if not chunk:
                return None
            self._received += chunk
        command = cast(Message, from_json(self._received[:end].decode()))
        del self._received[: end + 1]
        return command
