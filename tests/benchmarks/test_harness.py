"""The logic of benchmarks/harness, on figures that are given. Nothing here is compiled or timed."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

import bench
import collector
import counts
import footprint
import programs
import rebuilding
import service
import speed
import training
import web
from comparing import ILC, JIT, NATIVEAOT, PROFILED, fastest_runs
from processes import Failure, Run, run, succeed
from settings import Settings
from tables import two_digits
from toolchains import digest, once

PAGE = (programs.ROOT / "docs/performance.md").read_text()

WRK_REPORT = """Running 5s test @ http://127.0.0.1:40000/text
  1 threads and 32 connections
  Latency Distribution
     50%  300.00us
     99%  {latency}
  400000 requests in 5.00s, 60.00MB read
{trouble}Requests/sec:  80123.45
Transfer/sec:     12.00MB
"""


def took(seconds, mib=1, output="42\n", status=0):
    return Run(status, output, "", seconds, mib * 1024)


class Tables(unittest.TestCase):
    def rows(self, table):
        """Also checks that the page has a table with the same heading."""
        heading, rule, *rows = table.split("\n")
        self.assertIn(f"\n{heading}\n{rule}\n", PAGE)
        return rows

    def test_speed_has_geometric_means(self):
        results = {"a": {ILC: took(1, 10), PROFILED: took(2), NATIVEAOT: took(4, 20), JIT: took(10)},
                   "b": {ILC: took(3, 80), PROFILED: took(6), NATIVEAOT: took(3, 10), JIT: took(7.5)}}
        self.assertEqual(self.rows(speed.tabulate("Kernel", results)), [
            "| a | 0.25 | 0.50 | 0.10 | 10 / 20 |",
            "| b | 1.00 | 2.00 | 0.40 | 80 / 10 |",
            "| **Geometric mean** | **0.50** | **1.00** | **0.20** | **2.00** |"])

    def test_service_has_the_best_start_and_the_mean_rate(self):
        rounds = [service.Round(1.25, 2048, 100, 4096), service.Round(1.5, 1024, 300, 3072)]
        self.assertEqual(self.rows(service.tabulate({ILC: rounds}, {ILC: 3 << 20})),
                         ["| ilc | 3 | 1,250 | 2 | 200 | 4 |"])

    def test_size_groups_the_programs_that_were_measured(self):
        first, second = programs.SMALL_PROGRAMS[:2]
        kib = {programs.HELLO: (100, 1000), first: (1, 4), second: (5, 5), programs.MARKDIG_DOCS: (1500, 2000)}
        groups, applications = footprint.size_tables(kib, dict.fromkeys(kib, (0.0008, 0.002)))
        self.assertEqual(self.rows(groups), ["| hello: 100 KiB, 0.8 ms | 0.10 | 0.40 |",
                                             "| Small programs, geometric mean of 2 | 0.50 | 0.40 |",
                                             "| Applications, geometric mean of 1 | 0.75 | 0.40 |"])
        self.assertEqual(self.rows(applications), ["| markdig_docs | 1,500 / 2,000 |"])

    def test_build_leaves_out_what_was_not_measured(self):
        groups, applications, cases = footprint.build_tables({programs.MARKDIG_DOCS: (5, 20)}, [["Case", "1 s"]])
        self.assertEqual(self.rows(groups), ["| Applications, geometric mean of 1 | 0.25 |"])
        self.assertEqual(self.rows(applications), ["| markdig_docs | 5.0 / 20.0 |"])
        self.assertEqual(self.rows(cases), ["| Case | 1 s |"])
        self.assertEqual(footprint.build_tables({}, []), ["", "", ""])

    def test_a_rebuild_is_held_against_the_first_build_of_its_program(self):
        made = rebuilding.rebuild_table({programs.MVC_CATALOG: 60}, {(programs.MVC_CATALOG, "A class"): 9})
        self.assertEqual(self.rows(made), ["| mvc_catalog | A class | 9.0 / 60.0 | 0.15 |"])

    def test_each_edit_fits_its_program(self):
        for program, edits in rebuilding.EDITS.items():
            text = (program / f"{program.name}.cs").read_text()
            for edit in edits.values():
                self.assertNotEqual(rebuilding.edited(text, edit), text)

    def test_web_has_mean_rates_and_the_range_of_latencies(self):
        ours = [web.Round({"Text": web.Load(70_000, 1.5, 9)}, 20 * 1024),
                web.Round({"Text": web.Load(90_000, 0.9, 7)}, 28 * 1024)]
        theirs = [web.Round({"Text": web.Load(60_400, 2.3, 10)}, 90 * 1024)]
        self.assertEqual(self.rows(web.tabulate({ILC: ours, JIT: theirs})),
                         ["| Text | ilc | 80,000 | 8.0 | 0.80 | 1.5 | 28 |",
                          "| Text | JIT | 60,000 | 10.0 | 1.00 | 2.3 | 90 |"])

    def test_collector_reads_the_summary(self):
        report = "1 2 3\nlongest pause 484.6 ms, most held 2433 MB, paused 9 % of the time, 180712 records a second\n"
        row = [ILC, collector.size_of(1024), *collector.churn_cells(report)]
        self.assertEqual(self.rows(collector.table(collector.CHURN_HEADING, [row])),
                         ["| ilc | 1 GB | 484.6 | 2,433 | 181,000 |"])
        self.assertRaisesRegex(Failure, "no summary", collector.churn_cells, "1 2 3\n")

    def test_collector_reads_the_stalls(self):
        report = "longest-ms=4.2 stalled-ms=787 requests=3542451 peak-mib=1237 sound=True\n"
        row = [ILC, collector.size_of(100), *collector.stalls_cells(report)]
        self.assertEqual(self.rows(collector.table(collector.STALLS_HEADING, [row])),
                         ["| ilc | 100 MB | 4.2 | 1,237 | 3.5 |"])
        self.assertRaisesRegex(Failure, "no summary", collector.stalls_cells, report.replace("True", "False"))

    def test_two_digits(self):
        self.assertEqual(list(map(two_digits, (0.5, 1.04, 9.96, 123_456))), ["0.50", "1.0", "10", "120,000"])

    def test_the_page_names_every_topic(self):
        for topic in bench.TOPICS:
            self.assertIn(f"\n./dev bench {topic}\n", PAGE)


class Comparing(unittest.TestCase):
    def race(self, ours, jit):
        order, results = [], {ILC: iter(ours), JIT: iter(jit)}

        def pretend(command):
            order.append(command[0])
            return next(results[command[0]])

        with contextlib.redirect_stderr(io.StringIO()):
            return fastest_runs("app", {ILC: [ILC], JIT: [JIT]}, len(ours), pretend), order

    def test_builds_take_turns_and_the_fastest_run_counts(self):
        fastest, order = self.race([took(3), took(2)], [took(4), took(5)])
        self.assertEqual((fastest[ILC].seconds, fastest[JIT].seconds), (2, 4))
        self.assertEqual(order, [ILC, JIT, ILC, JIT])

    def test_a_wrong_run_gives_no_figure_even_if_it_is_not_the_fastest(self):
        for wrong, message in ((took(9, output="43\n"), r"app \(ilc\): line 1 is '43', but '42'"),
                               (took(9, output="42"), "line 2"), (took(9, status=134), "exit status 134")):
            self.assertRaisesRegex(Failure, message, self.race, [took(1), wrong], [took(1), took(1)])

    def test_failing_alike_gives_no_figure(self):
        self.assertRaisesRegex(Failure, "status 1 on the JIT", self.race, [took(1, status=1)], [took(1, status=1)])

    def test_wrk_reports(self):
        for latency, milliseconds in (("500.00us", 0.5), ("  1.25ms", 1.25), ("  1.50s ", 1500)):
            self.assertEqual(web.read_load(WRK_REPORT.format(latency=latency, trouble=""), 2),
                             web.Load(80123.45, milliseconds, 5))
        for trouble in ("  Non-2xx or 3xx responses: 3\n", "  Socket errors: connect 0, read 1\n"):
            self.assertRaises(Failure, web.read_load, WRK_REPORT.format(latency="1.00ms", trouble=trouble), 2)

    def test_commands(self):
        result = run(["sh", "-c", 'ls -A; echo "$WORD"; exit 3'], {"WORD": Path("a b")})
        self.assertEqual((result.status, result.output), (3, "a b\n"))
        self.assertRaisesRegex(Failure, "exit status 3\nno good", succeed, ["sh", "-c", "echo no good >&2; exit 3"])


class Choosing(unittest.TestCase):
    def choose(self, only, skip):
        return [program.stem for program in Settings(only, skip, 1, 1, 1, []).choose([Path("a.cs"), Path("b")])]

    def test_only_and_skip(self):
        self.assertEqual([self.choose([], []), self.choose(["b"], []), self.choose([], ["b"])],
                         [["a", "b"], ["b"], ["a"]])
        self.assertRaisesRegex(Failure, "no program c; it has a, b", self.choose, [], ["c"])
        self.assertRaisesRegex(Failure, "leave no program", self.choose, ["a"], ["a"])

    def test_a_topic_takes_only_its_own_options(self):
        tools = ["--ilc=i", "--dotnet=d", "--folder=f", "--csc=c"]
        options = bench.parse([*tools, "kernels", "--only", "nbody", "--scale", "1"])
        self.assertEqual((options.only, options.scale, options.rounds), (["nbody"], 1, 2))
        for wrong in (["web", "--scale", "1"], ["kernels", "--rounds", "0"], ["sped"]):
            with contextlib.redirect_stderr(io.StringIO()):
                self.assertRaises(SystemExit, bench.parse, [*tools, *wrong])

    def test_every_file_that_is_named_exists(self):
        for path in (*footprint.PROGRAMS, programs.WEB, programs.MVC, programs.CHURN, programs.LOOPS, programs.SERVERS,
                     programs.TOUR, programs.LIBRARY, training.COUNT_TABLE, training.RUN_TABLE):
            self.assertTrue(path.exists(), path)


class Cache(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_the_key_follows_sources_and_settings_but_not_build_outputs(self):
        source = self.folder / "app.cs"
        source.write_text("one")
        first = digest(self.folder, "sdk")
        (self.folder / "obj").mkdir()
        (self.folder / "obj/assets.json").write_text("{}")
        self.assertEqual(digest(self.folder, "sdk"), first)
        self.assertNotEqual(digest(self.folder, "next sdk"), first)
        source.write_text("two")
        self.assertNotEqual(digest(self.folder, "sdk"), first)

    def test_a_build_that_broke_off_is_done_again(self):
        def break_off(folder):
            (folder / "half").touch()
            raise Failure

        entry = self.folder / "entry"
        self.assertRaises(Failure, once, entry, break_off)
        once(entry, lambda folder: (folder / "whole").touch())
        once(entry, break_off)
        self.assertEqual([file.name for file in entry.glob("[!.]*")], ["whole"])


class Training(unittest.TestCase):
    @staticmethod
    def dump(*methods):
        """A run of two billion instructions. Each method is its calls, work, name, pattern and further lines."""
        text = f"1\t{2_000_000_000 - sum(method[1] for method in methods)}\town\tMain()\n"
        for calls, work, name, pattern, *details in methods:
            text += f"{calls}\t{work}\tlibrary\tN.{name}\n"
            text += "".join(f" {line}\n" for line in [f"row N {name} {pattern}", *details]).replace(" ", "\t")
        return text

    def test_rows_are_scaled_summed_and_sifted(self):
        loops = self.dump((300, 400_000, "Generic/0/9", "a1"), (300, 400_000, "Generic/0/9", "b2"),
                          (2, 100_000, "Rare/0/9", "0"), (1000, 2000, "Small/0/1", "0"),
                          (40_000, 98_000, "Busy/0/1", "0"))
        self.assertEqual(counts.tabulate(loops, [], []).splitlines()[1:],
                         ['TYPE("N",', 'ROW("Busy/0/1", 2e4, 5e4)', 'ROW("Generic/0/9", 3e2, 4e5)', ")"])

    def test_background_work_keeps_its_runs_blocks_and_targets(self):
        work = (2048, 60_000, "Work/1/20", "0", "block 4 2048 1024", "block 9 1024", "target 9 c3 1024", "block 15 0")
        start_up = (10, 5000, "Start/0/30", "0", "block 4 10 10", "block 9 10")
        table = counts.tabulate(self.dump(), [self.dump(start_up), self.dump(work)], [1, 2])
        self.assertEqual(table.splitlines()[1:],
                         ['TYPE("N",', 'BUSY("Work/1/20", 3e1, 1e3, "0:AG", "4aa5Y6A", "9:c3:z")', ")"])

    def test_methods_that_ran_are_listed_by_definition(self):
        record = "\n".join([
            '<?ilc-keep version="1"?>',
            '<Code Type="N.List`1+Walker[[Cart, own]], library" Name="Next" Parameters="()"></Code>',
            '<Code Type="N.List`1+Walker[[N.Key, library]], library" Name=".ctor" Parameters="(T a, T[,] b)"></Code>',
            '<Code Type="A+&lt;B&lt;K\\,V&gt;&gt;d, library" Name="Next" Parameters="()"></Code>',
            '<Code Kind="Initializer" Type="N.Made, library" Name="Initialize" Number="0"></Code>',
            '<Code Type="Cart, own" Name="Add" Parameters="()"></Code>'])
        self.assertEqual(training.tabulate_runs([record], ["own"]).splitlines()[1:],
                         ['{"A+<B<K,V>>d", " Next/0 "},', '{"N.List`1+Walker", " .ctor/2 Next/0 "},'])


if __name__ == "__main__":
    unittest.main()
