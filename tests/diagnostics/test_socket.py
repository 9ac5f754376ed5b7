"""The socket's life, the protocol, and tools that misbehave."""
import os
import re
import signal
import socket
import stat
import struct
import unittest

from protocol import MAGIC, RUNTIME, SAMPLER, answer, choice, collect, message, receive, text
from traced import PATIENCE, TracedCase, await_

BAD_ENCODING, UNKNOWN_COMMAND, UNKNOWN_MAGIC, NOT_SUPPORTED = 0x80131384, 0x80131385, 0x80131386, 0x80131515
INVALID_ARGUMENT, FAILED = 0x80070057, 0x80004005
RESUME, DESCRIBE = message(0x0401), message(0x0408)


class Life(TracedCase):
    def test_only_its_owner_may_connect(self):
        self.start()
        self.assertEqual(stat.S_IMODE(self.sockets()[0].stat().st_mode), 0o600)

    def test_turned_off(self):
        for variable in "DOTNET_EnableDiagnostics", "COMPlus_EnableDiagnostics", "DOTNET_EnableDiagnostics_IPC":
            self.start(**{variable: "0", "DOTNET_DiagnosticPorts": "port"})
            self.assertEqual(self.sockets(), [])

    def test_runs_without_a_temporary_folder(self):
        self.start(TMPDIR="missing")
        self.assertEqual(self.output_of(self.program), "")

    def end(self, how):
        if isinstance(how, str):
            self.send(how)
        elif how:
            self.program.send_signal(how)
        else:
            self.program.stdin.close()

    def test_removed_at_each_end(self):
        requests = [(number, -number) for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)]
        for how, status in [(None, 0), ("exit", 3), ("unhandled", -signal.SIGABRT), ("crash", -signal.SIGSEGV),
                            *requests]:
            for words in [], ["handle"]:  # that gives the class library its own handlers
                with self.subTest(how=how, words=words):
                    self.start()
                    self.say(*words)
                    self.assertEqual(len(self.sockets()), 1)
                    self.end(how)
                    self.assertEqual(self.program.wait(PATIENCE), status)
                    self.assertEqual(self.sockets(), [])

    def test_a_training_run_still_writes_its_profile(self):
        self.start(name="emitting", ILC_PROFILE_FILE="run.profile")
        self.end(signal.SIGTERM)
        self.assertEqual(self.program.wait(PATIENCE), -signal.SIGTERM)
        self.assertEqual([file.name for file in self.folder.iterdir()], ["run.profile"])

    def test_a_canceled_hangup_changes_nothing(self):
        self.start()
        self.say("cancel")
        self.program.send_signal(signal.SIGHUP)
        self.assertEqual(self.program.stdout.readline(), "hangup\n")
        self.assertTrue(answer(self.connect(DESCRIBE))[0])
        self.program.send_signal(signal.SIGHUP)
        self.assertEqual(self.program.wait(PATIENCE), -signal.SIGHUP)
        self.assertEqual(self.sockets(), [])

    def test_a_trace_is_finished_at_the_end(self):
        for how, status in ("unhandled", -signal.SIGABRT), (signal.SIGTERM, -signal.SIGTERM):
            with self.subTest(how=how):
                self.start()
                connection, _ = self.open_session(choice("Shop"), choice(SAMPLER))
                self.say("sell")
                self.end(how)
                self.assertRegex(self.read_stream(connection), r"Shop/Sold .*Program\.Sell")
                self.assertEqual(self.program.wait(PATIENCE), status)

    def test_children_get_no_descriptors(self):
        self.start(DOTNET_EnableEventPipe="1")
        self.open_session(choice("Shop"))
        listing = "\n".join(self.say("child"))
        self.assertIn("pipe:", listing)
        self.assertNotRegex(listing, "socket:|nettrace")

    def test_a_trace_in_a_file(self):
        self.launch("sell", DOTNET_EnableEventPipe="1", DOTNET_EventPipeOutputPath="{pid}.nettrace",
                    DOTNET_EventPipeConfig="Shop:2:5:size=7,Late🎩")
        self.output_of(self.program)
        self.assertEqual(re.findall(r"(?m)^(?:Shop|Late🎩)/\w+", self.read_trace(f"{self.program.pid}.nettrace")),
                         ["Shop/Told", "Shop/Restocked", "Late🎩/Opened"])


class Ports(TracedCase):
    def listen(self, name):
        port = self.enterContext(socket.socket(socket.AF_UNIX))
        port.bind(str(self.folder / name))
        port.listen()
        port.settimeout(PATIENCE)
        return port

    def ask(self, port, request):
        connection = self.enterContext(port.accept()[0])
        magic, cookie, process = struct.unpack("<8s16sQ2x", receive(connection, 34))
        self.assertEqual((magic, process), (b"ADVR_V1\0", self.program.pid))
        connection.sendall(request)
        return connection, cookie

    def test_each_suspending_port_must_resume(self):
        self.launch("sell", DOTNET_DefaultDiagnosticPortSuspend="1",
                    DOTNET_DiagnosticPorts=f"{self.folder}/late;absent,nosuspend,suspend;")
        await_(self.sockets)
        port = self.listen("late")
        port.accept()[0].close()
        connection, cookie = self.ask(port, DESCRIBE)
        self.assertEqual(answer(connection)[1][12:28], cookie)
        for _ in range(2):
            self.assertTrue(answer(self.ask(port, RESUME)[0])[0])
        connection, _ = self.ask(port, collect(choice("Shop")))
        self.assertTrue(answer(connection)[0])
        self.assertTrue(answer(self.connect(RESUME))[0])
        self.assertIn("Shop/Sold", self.read_stream(connection))
        self.output_of(self.program)


class Protocol(TracedCase):
    def setUp(self):
        super().setUp()
        self.start(SHOP="hät")

    def test_description(self):
        payload = answer(self.connect(DESCRIBE))[1]
        self.assertEqual(struct.unpack_from("<IQ", payload), (1, self.program.pid))
        self.assertIn(text(str(self.program.args[0])) + text("Linux"), payload)
        self.assertRegex(payload[28:].decode("utf-16-le"), r"(?s)traced\0..10\.0\.\d+\0..linux-\w+\0$")

    def test_environment(self):
        connection = self.connect(message(0x0402))
        size = struct.unpack("<IH", answer(connection)[1])[0]
        variables = receive(connection)
        self.assertEqual(len(variables), size)
        self.assertIn(text("SHOP=hät"), variables)

    def test_refusals(self):
        good = collect(choice("Shop"))
        for request, error in [
            (message(0x0101, text("core") + bytes(8)), NOT_SUPPORTED),  # a dump
            (message(0x0301), NOT_SUPPORTED),  # a profiler
            (message(0x0206, struct.pack("<I", 1)), NOT_SUPPORTED),  # user_events
            (collect(choice(RUNTIME, 0x1980001)), NOT_SUPPORTED),  # dotnet-gcdump
            (message(0x0207), UNKNOWN_COMMAND),
            (message(0x7777), UNKNOWN_COMMAND),
            (b"GET / HTTP/1.1\r\n\r\n\r\n", UNKNOWN_MAGIC),
            (MAGIC + bytes(6), BAD_ENCODING),
            (good[:-3], BAD_ENCODING),
            (message(0x0206, good[20:-3]), BAD_ENCODING),
            (good.replace(text("Shop"), b"\xff\xff\xff\xff" + text("Shop")[4:]), BAD_ENCODING),
            (good.replace(text("Shop"), text("Shop")[:-2] + b"s\0"), BAD_ENCODING),
            (collect(), BAD_ENCODING),
            (message(0x0201, bytes(8)), INVALID_ARGUMENT),
        ]:
            with self.subTest(request=request):
                connection = self.connect(request)
                connection.shutdown(socket.SHUT_WR)
                self.assertEqual(answer(connection), (False, struct.pack("<I", error)))
        self.assertEqual(self.say("enabled"), ["False"])

    def test_each_session_gets_what_it_chose(self):
        sessions = [self.open_session(choice("shop", **options)) for options in ({"only": [3]}, {"but": [3]})]
        self.say("sell")
        first = self.finish_session(*sessions[0])
        self.say("sell")
        second = self.finish_session(*sessions[1])
        self.assertEqual(re.findall(r"(?m)^Shop/(\w+)", first), ["Browsed"])
        self.assertEqual(re.findall(r"(?m)^Shop/(\w+)", second), ["Sold", "Restocked"] * 2)
        self.assertEqual(self.say("enabled"), ["False"])

    def test_a_source_that_disposes_of_itself_when_enabled(self):
        self.say("fickle")
        session = self.open_session(choice("Fickle"), choice("Shop"))
        self.say("fickle", "sell")
        self.assertIn("Shop/Sold", self.finish_session(*session))

    def test_a_source_that_hangs_does_not_keep_stacks_from_being_sampled(self):
        self.say("stuck")
        self.connect(collect(choice("Stuck")))
        self.assertEqual(self.program.stdout.readline(), "hanging\n")
        self.connect(collect(choice("Stuck")))
        session = self.open_session(choice(SAMPLER))
        self.assertIn("lost 0", self.finish_session(*session))

    def test_tools_that_vanish_leave_nothing(self):
        def descriptors():
            return len(os.listdir(f"/proc/{self.program.pid}/fd"))
        before = descriptors()
        silent = self.connect(MAGIC)
        connections = [self.open_session(choice("Shop"), choice(RUNTIME))[0] for _ in range(64)]
        self.assertEqual(answer(self.connect(collect(choice("Shop")))), (False, struct.pack("<I", FAILED)))
        self.assertEqual(self.say("enabled"), ["True"])
        for connection in silent, *connections:
            connection.close()
        await_(lambda: self.say("enabled") == ["False"] and descriptors() == before)

    def test_a_tool_that_stalls_loses_events_and_holds_up_nothing(self):
        stalled = self.open_session(choice("Shop"), megabytes=1)
        self.open_session(choice("Shop"), megabytes=1)  # this one never reads
        self.say("flood")
        events = self.finish_session(*stalled)
        kept, lost = events.count("Shop/Restocked"), int(re.search(r"(?m)^lost (\d+)", events)[1])
        self.assertEqual(kept + lost, 20000)
        self.assertLess(kept, 4000)
        self.assertEqual(self.output_of(self.program), "")


if __name__ == "__main__":
    unittest.main()
