"""Checks the rule of imports that docs/architecture.md states. Usage: imports.py ROOT"""
import re
import sys
import unittest
from pathlib import Path

# A file belongs to the longest of these that its path starts with. It may include its own rank and lower ones.
RANKS = {
    "support/": 0, "runtime/format/": 0,
    "depgraph/": 1, "codegen/ir/": 1,
    "ilc/front/metadata/": 2.0, "ilc/front/types/": 2.1, "ilc/front/import/": 2.2,
    "ilc/analysis/preinit/": 3.0, "ilc/analysis/mark/": 3.1, "ilc/analysis/infer/": 3.2, "ilc/analysis/reflect/": 3.2,
    "ilc/optimize/": 4, "codegen/": 5, "ilc/emit/": 6, "ilc/engine/": 6.5, "ilc/driver/": 7,
    "ilc/explain/": 8, "ilc/main.c": 9,
}
ENGINE_SEES = ("runtime/unwind.h", "runtime/fatal.h", "runtime/threads.h", "runtime/processor.h",
               "runtime/x64/assembly.inc", "runtime/arm64/assembly.inc")
COLLECTOR_SEES = ("runtime/gc/", "runtime/format/", "runtime/embedder.h")


def rank(path):
    return RANKS.get(max((folder for folder in RANKS if path.startswith(folder)), key=len, default=None))


def fault(path, header):
    """Why the file may not include the header, or None."""
    if header.startswith("llvm"):
        return None if path.startswith("codegen/llvm/") else "only codegen/llvm may know LLVM"
    if not header.startswith(("support/", "runtime/", "depgraph/", "codegen/", "ilc/", "tests/", ".")):
        return None
    if header.endswith("/internal.h") and not path.startswith(header.removesuffix("internal.h")):
        return "that header is private to its folder"
    if path.startswith("ilc/engine/") and header in ENGINE_SEES:
        return None
    if path.startswith("runtime/gc/"):
        return None if header.startswith(COLLECTOR_SEES) else "the collector sees the runtime through embedder.h"
    if header.startswith("runtime/gc/") and header != "runtime/gc/gc.h":
        return "the collector is seen through gc.h"
    for folder in ("runtime/x64/", "runtime/arm64/"):
        if header.startswith(folder) and not path.startswith((folder, "runtime/processor.h")):
            return "the processor is seen through processor.h"
    if path.startswith("runtime/") and rank(path) is None:
        return None if header.startswith(("runtime/", "support/leb128.h")) else "the runtime links with nothing else"
    if rank(path) is None or rank(header) is None:
        return "one of the two is in no layer of the compiler"
    if rank(header) > rank(path):
        return "that is a higher layer"
    if header.startswith("ilc/") and not path.startswith("ilc/"):
        return "only ilc/ knows .NET"
    if path.startswith("ilc/front/") and header.startswith("depgraph/"):
        return "the front end links with only support and the IR"
    return None


def includes(root):
    for folder in ("support", "runtime", "depgraph", "codegen", "ilc"):
        for file in sorted((root / folder).rglob("*")):
            if file.suffix in (".c", ".h", ".S", ".inc"):
                for header in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(), re.MULTILINE):
                    yield file.relative_to(root).as_posix(), header


class Imports(unittest.TestCase):
    def test_the_tree_keeps_the_rule(self):
        found = list(includes(ROOT))
        self.assertGreater(len(found), 500)
        faults = [f"{path} includes {header}: {fault(path, header)}" for path, header in found if fault(path, header)]
        self.assertFalse(faults, "\n" + "\n".join(faults))

    def test_each_kind_of_breach_is_found(self):
        for path, header in [
            ("ilc/optimize/inline.c", "codegen/codegen.h"),
            ("ilc/front/types/types.c", "ilc/front/import/import.h"),
            ("ilc/analysis/preinit/memory.c", "ilc/analysis/mark/world.h"),
            ("ilc/optimize/fields.c", "ilc/front/import/internal.h"),
            ("codegen/object/link.c", "llvm-c/Core.h"),
            ("codegen/build.c", "ilc/front/types/types.h"),
            ("ilc/front/import/flow.c", "depgraph/depgraph.h"),
            ("ilc/emit/image/image.c", "runtime/threads.h"),
            ("runtime/threads.c", "support/map.h"),
            ("runtime/gc/mark.c", "runtime/threads.h"),
            ("runtime/threads.c", "runtime/gc/heap.h"),
            ("runtime/faults.c", "runtime/x64/registers.h"),
            ("ilc/new/file.c", "support/map.h"),
            ("ilc/optimize/inline.c", "../driver/console.h"),
        ]:
            with self.subTest(path=path, header=header):
                self.assertTrue(fault(path, header))


if __name__ == "__main__":
    ROOT = Path(sys.argv.pop(1))
    unittest.main()
