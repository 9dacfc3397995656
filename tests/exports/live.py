"""An emulated DGT board on a pseudo-terminal, moved in real time, and a `run` that reads it."""

import re
import signal
import subprocess
import threading
import time

from tests.exports.support import Hands
from tests.support import COMMAND, DEADLINE_S, wait_for


class LiveHands(Hands):
    """Quick hands: every move is pressed, so nothing rests on how long a step takes."""

    def __init__(self, served):
        self.served = served
        self.set_up()

    def send(self, kind, *fields):
        self.served.act(kind(0, *fields))

    def wait(self, seconds):
        time.sleep(seconds / 8)


class Run:
    def __init__(self, data, port, *options):
        arguments = ["run", "--board", f"dgt:{port}", "--data", data, "--console", "off", "--json", *options]
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.output = []
        self._reading = threading.Thread(target=lambda: self.output.extend(self.process.stdout), daemon=True)
        self._reading.start()

    def said(self, pattern):
        def search():
            assert self._reading.is_alive(), "".join(self.output)
            return re.search(pattern, "".join(self.output))

        return wait_for(search)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        status = self.process.wait(DEADLINE_S)
        self._reading.join(DEADLINE_S)
        self.process.stdout.close()
        return status
