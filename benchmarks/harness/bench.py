"""Holds ilc against NativeAOT and the JIT, and prints the tables of docs/performance.md."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import collector
import footprint
import rebuilding
import service
import speed
import training
import web
from processes import Failure, progress
from settings import Settings
from toolchains import Toolchains, processor


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above zero, not {text!r}")
    return int(text)


OPTIONS: dict[str, dict[str, Any]] = {
    "only": dict(nargs="+", metavar="PROGRAM", help="measure only these"),
    "skip": dict(nargs="+", metavar="PROGRAM", help="leave these out"),
    "scale": dict(type=positive, help="how much work a run does; 10 is about a second (default %(default)s)"),
    "rounds": dict(type=positive, help="how often to measure (default %(default)s)"),
    "seconds": dict(type=positive, help="how long one measurement lasts (default %(default)s)"),
    "live": dict(type=positive, nargs="+", metavar="MB", help="the sizes of the live heap (default %(default)s)"),
}
UNSET: dict[str, Any] = dict(only=[], skip=[], scale=0, rounds=0, seconds=0, live=[])


@dataclass(frozen=True)
class Topic:
    measure: Callable[[Toolchains, Settings], list[str]]
    summary: str
    defaults: dict[str, Any]  # of the options that it takes


TOPICS = {
    "workloads": Topic(speed.workloads, "the speed of real libraries, at default settings",
                       dict(only=[], skip=[], scale=20, rounds=3)),
    "kernels": Topic(speed.kernels, "the speed of small kernels, tuned for the processor",
                     dict(only=[], skip=[], scale=20, rounds=2)),
    "size": Topic(footprint.size, "the size of executables, and their start-up", dict(only=[], skip=[], rounds=2)),
    "build": Topic(footprint.build, "the time to compile", dict(only=[], skip=[], rounds=1)),
    "rebuild": Topic(rebuilding.rebuild, "the time to compile again after an edit", dict(only=[], skip=[])),
    "web": Topic(web.web, "ASP.NET services under load", dict(seconds=5, rounds=2)),
    "service": Topic(service.service, "MVC and EF Core, against a ReadyToRun publish", dict(seconds=15, rounds=2)),
    "collector": Topic(collector.collector, "pauses and memory with a large heap",
                       dict(only=[], skip=[], seconds=20, live=[100, 1024])),
}


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, fromfile_prefix_chars="@")
    # These come from the file that benchmarks/CMakeLists.txt writes.
    for tool in ("--ilc", "--dotnet", "--folder"):
        parser.add_argument(tool, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--csc", action="append", required=True, help=argparse.SUPPRESS)
    topics = parser.add_subparsers(dest="topic", required=True, metavar="TOPIC")
    for name, topic in TOPICS.items():
        options = topics.add_parser(name, help=topic.summary, description=f"Measures {topic.summary}.")
        options.set_defaults(**UNSET)
        for option, default in topic.defaults.items():
            options.add_argument(f"--{option}", default=default, **OPTIONS[option])
    topics.add_parser("train").add_argument("table", choices=training.TRAINERS)  # for `./dev train`
    return parser.parse_args(arguments)


def main() -> int:
    options = parse(sys.argv[1:])
    tools = Toolchains(options.ilc.absolute(), options.dotnet, options.csc, options.folder)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that what is running is ended too
    try:
        if options.topic == "train":
            training.TRAINERS[options.table](tools)
            return 0
        progress(f"{len(os.sched_getaffinity(0))} cores of {processor('model name')}, .NET SDK {tools.sdk_version}")
        settings = Settings(**{option: getattr(options, option) for option in OPTIONS})
        print("\n\n".join(table for table in TOPICS[options.topic].measure(tools, settings) if table))
        return 0
    except Failure as failure:
        progress(f"bench: {failure}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
