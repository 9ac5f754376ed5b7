"""Starts the compiled traced.cs, and speaks to it. The tests run in the folder that prepare.sh has filled."""
import os
import resource
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from protocol import answer, collect, message, receive

BUILT = Path.cwd()
PATIENCE = 60  # seconds; only a failure waits for so long


def await_(condition, subject="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {subject}"
        time.sleep(0.02)


def prepare_child():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.umask(0)
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:  # a shell ignores them in the background
        signal.signal(number, signal.SIG_DFL)


class TracedCase(unittest.TestCase):
    """Each test has a temporary folder of its own, so the tools see only its programs."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/tmp")))  # a socket's path is short
        self.environment = os.environ | {"TMPDIR": str(self.folder), "TERM": "xterm", "LC_ALL": "C.UTF-8"}
        self.tool_environment = self.environment | {
            "DOTNET_EnableDiagnostics": "0", "DOTNET_ROLL_FORWARD": "Major", "DOTNET_TieredPGO": "0",
            "DOTNET_ROOT": str(Path(os.environ["DOTNET"]).resolve().parent)}

    def spawn(self, command, environment):
        process = self.enterContext(subprocess.Popen(
            command, env=environment, cwd=self.folder, encoding="utf-8", preexec_fn=prepare_child,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        self.addCleanup(process.kill)
        return process

    def launch(self, *words, name="traced", **variables):
        self.program = self.spawn([BUILT / name, *words], self.environment | variables)

    def start(self, **options):
        self.launch(**options)
        self.say("hello")

    def send(self, word):
        print(word, file=self.program.stdin, flush=True)

    def say(self, *words):
        """Gives the lines that the program prints as it obeys."""
        lines = []
        for word in words:
            self.send(word)
            while (line := self.program.stdout.readline()) != word + "\n":
                self.assertTrue(line, f"the program has ended: {lines}")
                lines.append(line.strip())
        return lines

    def sockets(self):
        return list(self.folder.glob(f"dotnet-diagnostic-{self.program.pid}-*-socket"))

    def connect(self, request=b""):
        connection = self.enterContext(socket.socket(socket.AF_UNIX))
        connection.connect(str(self.sockets()[0]))
        connection.settimeout(PATIENCE)
        connection.sendall(request)
        return connection

    def open_session(self, *choices, **options):
        connection = self.connect(collect(*choices, **options))
        is_served, session = answer(connection)
        self.assertTrue(is_served)
        return connection, session

    def finish_session(self, connection, session):
        self.assertEqual(answer(self.connect(message(0x0201, session))), (True, session))
        return self.read_stream(connection)

    def read_stream(self, connection):
        (self.folder / "stream.nettrace").write_bytes(receive(connection))
        return self.read_trace("stream.nettrace")

    def output_of(self, process):
        output = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, 0, output)
        return output

    def read_trace(self, name):
        return self.output_of(self.spawn([os.environ["DOTNET"], BUILT / "read_trace.dll", name], self.tool_environment))
