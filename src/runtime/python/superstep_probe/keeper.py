"""Does the job of src/launch/process/keeper.ts without Node: runs one command in a terminal and reports its exit.

This file is run as a script, by any Python 3.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys


def keep(address_file: str) -> int:
    with open(address_file) as file:
        port, secret = file.read().split(":")
    with socket.create_connection(("127.0.0.1", int(port))) as connection:

        def report(**message: object) -> None:
            connection.sendall(json.dumps(message).encode() + b"\n")

        report(type="ready", secret=secret)
        report(type="environment", variables=dict(os.environ))
        command = json.loads(connection.makefile("rb").readline())
        environment = command["environment"]
        executable = shutil.which(command["executable"], path=environment.get("PATH")) or command["executable"]
        # The terminal sends Ctrl+C to the program too. An ignored signal would stay ignored there.
        signal.signal(signal.SIGINT, lambda *_: None)
        try:
            child = subprocess.Popen([executable, *command["args"]], cwd=command["cwd"], env=environment)
        except OSError as error:
            report(type="failed", message=f"Cannot start {executable} ({error.strerror}).")
            return 1
        report(type="started", pid=child.pid)
        code = child.wait()
        name = signal.Signals(-code).name if code < 0 else None
        report(type="ended", ending={"code": None if name else code, "signal": name})
        connection.shutdown(socket.SHUT_WR)
        return 1 if name else code


if __name__ == "__main__":
    try:
        sys.exit(keep(sys.argv[1]))
    except (OSError, ValueError):
        sys.exit("This debug session has ended. Start it again from the editor.")
