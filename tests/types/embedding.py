"""Checks that the front end is fit to be linked into a user's program.

Usage: embedding.py SOURCES CC FRONT IR SUPPORT"""
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

# The one function that the program must define. Without it the linker would take that of support/unhandled.c.
HOST = "void failure_unhandled(int kind, const char *message) { for (;;) {} }"
ENDS_THE_PROCESS = {"exit", "_exit", "_Exit", "quick_exit", "abort", "__assert_fail", "err", "errx", "raise", "kill"}
CHANGES_THE_PROCESS = {"atexit", "signal", "sigaction", "setenv", "setlocale", "chdir", "stdout", "stderr"}
PUBLIC_HEADERS = {"import.h", "aliases.h", "awaits.h", "notes.h", "survey.h", "traces.h"}


def run(*command, text=""):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


class Embedding(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """Makes one object of all of the front end and the IR, and of the parts of `support` that they use."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program, cls.whole, host = (f"{folder.name}/{name}" for name in ("program", "whole.o", "host.o"))
        run(CC, "-x", "c", "-c", "-", "-o", host, text=HOST)
        run(CC, "-r", "-o", cls.whole, host, "-Wl,--whole-archive", FRONT, IR, "-Wl,--no-whole-archive", SUPPORT)

    def test_it_links_alone_into_a_static_executable(self):
        """The linker warns of each function of the C library that loads shared libraries, except iconv."""
        run(CC, "-static", "-Wl,--fatal-warnings", self.whole, "-x", "c", "-", "-o", self.program,
            "-lxxhash", "-lz", "-llz4", "-lm", text="int main(void) {}")
        self.assertNotIn("iconv_open", self.imports())

    def imports(self):
        return set(run("nm", "--undefined-only", "--format=just-symbols", self.whole).split())

    def test_it_leaves_the_process_alone(self):
        self.assertIn("calloc", self.imports())
        self.assertFalse(self.imports() & (ENDS_THE_PROCESS | CHANGES_THE_PROCESS))

    def test_its_only_variables_are_thread_local(self):
        """Thread-locals are of the type TLS. Constants that hold addresses are in .data.rel.ro."""
        rows = [line.split("|") for line in run("nm", "--format=sysv", self.whole).splitlines() if "|" in line]
        objects = [(row[0].strip(), row[6].strip()) for row in rows if row[3].strip() == "OBJECT"]
        self.assertGreater(len(objects), 20)
        self.assertFalse([name for name, section in objects if not section.startswith((".rodata", ".data.rel.ro"))])

    def test_other_folders_include_only_the_public_headers_of_the_importer(self):
        files = set(SOURCES.glob("ilc/**/*.[ch]")) - set(SOURCES.glob("ilc/front/import/**/*"))
        headers = set(re.findall(r'include "ilc/front/import/(.*)"', "".join(file.read_text() for file in files)))
        self.assertIn("import.h", headers)
        self.assertFalse(headers - PUBLIC_HEADERS)


if __name__ == "__main__":
    SOURCES = Path(sys.argv[1])
    CC, FRONT, IR, SUPPORT = sys.argv[2:]
    unittest.main(argv=sys.argv[:1])
