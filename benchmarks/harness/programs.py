"""The programs that are measured. Each is one C# file, or a folder that holds a project of the same name."""

from __future__ import annotations

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCHMARKS = ROOT / "benchmarks"

# These take a scale as their argument. Ten is about a second.
WORKLOADS = sorted((BENCHMARKS / "workloads").iterdir())
KERNELS = sorted((BENCHMARKS / "kernels").glob("*.cs"))

HELLO = ROOT / "tests/programs/headline/hello.cs"

# The list is fixed, so that a new test does not move the mean. NativeAOT runs all of these as the JIT does.
SMALL_PROGRAMS = [ROOT / "tests/programs" / f"{name}.cs" for name in """
    language/covariant_returns language/default_interface_methods language/enum_names language/exception_filters
    language/generic_virtual_methods language/records_patterns language/rectangular_arrays language/static_abstract_math
    language/type_initializers language/unsafe_accessor language/unsafe_memory language/variance_casts
    library/compression_roundtrip library/dates_and_guids library/files_and_streams library/hashes_and_aes
    library/json_documents library/loopback_http library/process_echo library/regex_matching
    library/special_collections library/text_encodings library/wide_numbers library/xml_documents
""".split()]

MARKDIG_DOCS = BENCHMARKS / "applications/markdig_docs"
ROSLYN_COMPILE = BENCHMARKS / "applications/roslyn_compile"
APPLICATIONS = [
    MARKDIG_DOCS,
    BENCHMARKS / "applications/commandline_backup",
    ROOT / "tests/command/applications/sqlite_inventory",
    ROSLYN_COMPILE,
]

MVC_CATALOG = BENCHMARKS / "applications/mvc_catalog"  # NativeAOT cannot run it
WEB = BENCHMARKS / "web"
MVC = BENCHMARKS / "mvc"
LIBRARY = ROOT / "examples/library"
CACHE_STALLS = BENCHMARKS / "cache_stalls.cs"
CHURN = BENCHMARKS / "churn.cs"

# The built-in profile is trained on these, and on nothing above.
LOOPS = BENCHMARKS / "training/loops"
SERVERS = BENCHMARKS / "training/servers"
TOUR = BENCHMARKS / "training/tour"
CORPUS = sorted((BENCHMARKS / "corpus").glob("*.cs"))


def enum_maps(classes: int) -> str:
    """A program whose classes each have five static dictionaries, keyed by enums of their own."""
    lines = ["using System;", "using System.Collections.Generic;"]
    lines += [f"Console.WriteLine(Table{number}.Sum());" for number in range(classes)]
    keys = "ABCDE"
    for number in range(classes):
        lines += [f"static class Table{number}", "{"]
        for key in keys:
            lines += [f"    enum Key{key} {{ Only }}",
                      f"    static readonly Dictionary<Key{key}, int> {key} = new() {{ [Key{key}.Only] = {number} }};"]
        lines += [f"    public static int Sum() => {' + '.join(f'{key}[Key{key}.Only]' for key in keys)};", "}"]
    return "\n".join(lines) + "\n"
