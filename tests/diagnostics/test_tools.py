"""What dotnet-counters, dotnet-stack and dotnet-trace show of a compiled program."""
import json
import os
import re
import subprocess
import termios
import unittest
from pathlib import Path

from protocol import RUNTIME
from traced import BUILT, TracedCase, await_


class Tools(TracedCase):
    def start_tool(self, tool, *arguments, environment=None):
        command = [BUILT / "tools" / f"dotnet-{tool}", *map(str, arguments)]
        return self.spawn(command, environment or self.tool_environment)

    def run_tool(self, *arguments, **options):
        return self.output_of(self.start_tool(*arguments, **options))

    def start_monitor(self, counters):
        """Gives the terminal that it runs in, which never blocks."""
        terminal, inside = os.openpty()
        termios.tcsetwinsize(terminal, (60, 150))
        os.set_blocking(terminal, False)
        command = [BUILT / "tools/dotnet-counters", "monitor", "-p", str(self.program.pid), "--counters", counters]
        tool = self.enterContext(subprocess.Popen(command, env=self.tool_environment, start_new_session=True,
                                                  stdin=inside, stdout=inside, stderr=inside))
        self.addCleanup(tool.kill)
        os.close(inside)
        return self.enterContext(open(terminal, "r+b", buffering=0))

    def stacks(self):
        """Each thread's methods, by its id."""
        report = self.run_tool("stack", "report", "-p", self.program.pid)
        found = re.findall(r"Thread \(0x(\w+)\):\n((?:  .*\n)*)", report)
        return {int(thread, 16): " <".join(lines.splitlines()).replace("  ", " ") for thread, lines in found}

    def trace_words(self, words, *options):
        """Traces the program from its start, which the tool holds."""
        environment = {name: value for name, value in self.tool_environment.items() if "Diagnostics" not in name}
        self.run_tool("trace", "collect", *options, "-o", "run.nettrace", "--", BUILT / "traced", *words.split(),
                      environment=environment)
        return self.read_trace("run.nettrace")

    def test_meters_need_no_engine(self):
        found = re.findall("Ilc_Dynamic__Code|MetricsEventSource___cctor", (BUILT / "traced.map.xml").read_text())
        self.assertEqual(set(found), {"MetricsEventSource___cctor"})

    def test_ps(self):
        self.start()
        self.assertRegex(self.run_tool("counters", "ps"), rf"(?m)^ *{self.program.pid} +traced ")

    def test_stacks_of_running_blocked_and_native_threads(self):
        self.start()
        self.say("threads")
        stacks = self.stacks()
        self.assertLessEqual(set(stacks), {int(task.name) for task in Path(f"/proc/{self.program.pid}/task").iterdir()})
        self.assertRegex(stacks[self.program.pid], r"^ \[Native Frames\] < .*ReadLine.* < traced!Program\.Main\(.*\)$")
        whole = "\n".join(stacks.values())
        self.assertRegex(whole, r"(?m)^ CPU_TIME < traced!Program\.Spin\(\) < .*Thread\.StartThread")
        self.assertRegex(whole, r"(?m)^ \[Native Frames\] < (traced!Program\.pause\(\) < )?traced!Program\.StayNative")
        self.assertRegex(whole, r"Thread\.Sleep.* < traced!Program\.Doze\(.*\) < traced!Program\.DozeIndirectly\(\) < ")
        self.assertRegex(whole, r"traced!Program\.Doze\(.*\) < traced!Program\.CompareSlowly")

    def test_stack_through_emitted_code(self):
        self.start(name="emitting")
        self.say("emit")
        self.assertRegex("\n".join(self.stacks().values()),
                         r"Program\.Doze\(.*\) < emitting!dynamicClass\.Emitted\(Int32\) < emitting!Program.*<Obey>")

    def test_meters_and_counters_in_two_tools_at_once(self):
        self.start()
        table, screen = self.folder / "meters.csv", self.folder / "screen"
        self.start_tool("counters", "collect", "-p", self.program.pid, "--format", "csv", "-o", table,
                        "--counters", "System.Runtime,Shop.Sales")
        terminal = self.start_monitor(r"EventCounters\System.Runtime")
        wanted = [(table, r"Shop.Sales,shop.hats,Metric,42\n"), (table, r"shop.sales .*\[item=hat\],Rate,[1-9]"),
                  (table, r"shop.prices.*Percentile=50.*,9.5"), (table, r"dotnet.gc.collections.*gen2.*,[1-9]"),
                  (table, r"dotnet.exceptions.*FormatException.*,[1-9]"), (table, r"dotnet.assembly.count.*,[1-9]"),
                  (screen, r"Working Set \(MB\) +[1-9]"), (screen, r"Exception Count \(Count / 1 sec\) +[1-9]")]

        def shows_all():
            self.say("sell", "throw", "collect")
            shown = terminal.read(1 << 16) or b""
            terminal.write(b"\x1b[1;1R" * shown.count(b"\x1b[6n"))  # the tool asks where the cursor is
            with screen.open("ab") as file:
                file.write(shown)
            wanted[:] = [(file, pattern) for file, pattern in wanted
                         if not file.exists() or not re.search(pattern, file.read_text())]
            return not wanted
        await_(shows_all, wanted)

    def test_default_profile_with_its_reports(self):
        events = self.trace_words("threads rest throw collect collect", "--format", "Speedscope")
        self.assertRegex(events, rf"{RUNTIME}/Exception/Start ExceptionType=System.FormatException "
                                 r"ExceptionMessage=bad hat .* at Program\.Stumble\(\) < Program\.Obey")
        self.assertRegex(events, rf"{RUNTIME}/GC/Triggered Reason=Induced .* Program\.Obey")
        self.assertEqual(re.findall("(?m)^collection.*", events), ["collection 2 Induced True True"] * 2)
        self.assertIn("lost 0", events)
        frames = json.loads((self.folder / "run.speedscope.json").read_text())["shared"]["frames"]
        self.assertIn({"name": "traced!Program.StayNative()"}, frames)
        report = self.run_tool("trace", "report", "run.nettrace", "topN", "--inclusive", "-n", 40)
        self.assertIn("Program.Main(", report)
        self.run_tool("trace", "convert", "run.nettrace", "--format", "Chromium")
        self.assertIn("Program.StayNative()", (self.folder / "run.chromium.json").read_text())

    def test_profile_of_collections(self):
        events = self.trace_words("throw collect", "--profile", "gc-collect")
        self.assertIn("collection 2 Induced True True", events)
        self.assertNotIn("Exception/Start", events)

    def test_profile_of_allocations(self):
        events = self.trace_words("allocate", "--profile", "gc-verbose")
        for name in "System.String", "System.ValueTuple`2[System.Int64,System.Int64]":
            amounts = re.findall(rf"Amount64=([\d,]+) .*TypeName={re.escape(name)} .*Program\.Allocate", events)
            self.assertAlmostEqual(sum(int(amount.replace(",", "")) for amount in amounts), 4e6, delta=3e5)

    def test_providers(self):
        events = self.trace_words("sell contend", "--providers",
                                  f'Shop:1:4:size=7;note="a=b;c",Late🎩:0:5,{RUNTIME}:0x4000:4')
        self.assertRegex(events, r"Shop/Sold item=hät 🎩 count=2 price=9.50* in [0-]+7 at .*Program\.Sell\(\) < ")
        self.assertIn("Shop/Told arguments=[size, 7][note, a=b;c] ", events)
        self.assertIn('Late🎩/Opened ={ "Door":"front", "Hour":9 }', events)
        self.assertRegex(events, r"Contention/Start .*Program\.Queue\(\)")
        self.assertNotRegex(events, "Restocked|Browsed")


if __name__ == "__main__":
    unittest.main()
