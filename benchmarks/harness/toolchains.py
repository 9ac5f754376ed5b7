"""Makes a program runnable with the JIT, NativeAOT or ilc.

Assemblies and NativeAOT's executables do not depend on ilc, so every build folder shares one cache of them.
"""

from __future__ import annotations

import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from processes import Command, Environment, Run, progress, succeed
from programs import ROOT

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ilc-benchmarks"
BUILD_OUTPUTS = ("bin", "obj")
MEMORY_LIMIT = 10 << 30  # bytes; a compiler that runs away fails before it fills the machine

# `dotnet publish` would add seconds of MSBuild to the build of a small program. So NativeAOT's compiler is run directly
# on single files, with the options that the SDK gives it for this project.
MODEL_PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>
<PublishAot>true</PublishAot><InvariantGlobalization>true</InvariantGlobalization>
</PropertyGroup></Project>"""
MODEL_OWN_OPTIONS = ("-o:", "--exportsfile:", "--nosinglewarnassembly:")
NATIVEAOT_ARCHIVES = """libSystem.Native.a libSystem.IO.Compression.Native.a libSystem.Net.Security.Native.a
    libSystem.Security.Cryptography.Native.OpenSsl.a libbootstrapper.o libRuntime.WorkstationGC.a
    libeventpipe-disabled.a libRuntime.VxsortDisabled.a libstandalonegc-disabled.a libaotminipal.a
    libstdc++compat.a libz.a libbrotlienc.a libbrotlidec.a libbrotlicommon.a""".split()
NATIVEAOT_LINK_FLAGS = "-fuse-ld=bfd -pthread -ldl -lrt -lm -pie -Wl,--as-needed,--eh-frame-hdr,--gc-sections".split()
# For speed, and for this processor.
NATIVEAOT_TUNING = ["--Ot", "--instruction-set:native", "--feature:System.Linq.Enumerable.IsSizeOptimized=false"]
PROJECT_TUNING = ["-p:OptimizationPreference=Speed", "-p:IlcInstructionSet=native"]


def digest(program: Path, circumstances: str) -> str:
    """Changes with the name or the content of any source file."""
    files = [program] if program.is_file() else sorted(program.rglob("*"))
    total = hashlib.sha256(circumstances.encode())
    for file in files:
        name = file.relative_to(program.parent)
        if file.is_file() and not any(part in BUILD_OUTPUTS for part in name.parts):
            total.update(repr((str(name), file.read_bytes())).encode())
    return total.hexdigest()[:12]


def empty_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Fills the folder, unless an earlier call did so to the end."""
    finished = folder / ".finished"
    if not finished.exists():
        fill(empty_folder(folder))
        finished.touch()
    return folder


def processor(field: str) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line.partition(":")[2].strip() for line in lines if line.startswith(field))


def stripped_kib(executable: Path) -> float:
    with tempfile.NamedTemporaryFile() as copy:
        succeed(["objcopy", "--strip-debug", "--strip-unneeded", executable, copy.name])
        return os.path.getsize(copy.name) / 1024


@dataclass(frozen=True)
class Built:
    executable: Path
    cost: Run


@dataclass(frozen=True)
class Toolchains:
    ilc: Path
    dotnet: Path
    csc: list[str]
    folder: Path  # for what depends on ilc

    @functools.cached_property
    def sdk_version(self) -> str:
        """That of the SDK which cmake/global.json chooses."""
        return succeed([self.dotnet, "--version"], folder=ROOT / "cmake").output.strip()

    def cached(self, program: Path, kind: str, circumstances: str = "") -> Path:
        return CACHE / f"{program.stem}-{kind}-{digest(program, self.sdk_version + circumstances)}"

    def run_sdk(self, project: Path, verb: str, *options: str | Path) -> Run:
        """Works on a copy, so that the source tree stays clean and nothing is left from an earlier build."""
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(project, Path(scratch, project.name), ignore=shutil.ignore_patterns(*BUILD_OUTPUTS))
            shutil.copy(ROOT / "cmake/global.json", copy)
            return succeed([self.dotnet, verb, "-c", "Release", "--disable-build-servers", "-p:NuGetAudit=false",
                            *options], folder=copy)

    def assembly(self, program: Path) -> Path:
        """The program as a Release build leaves it, with its dependencies beside it."""
        def build(folder: Path) -> None:
            if program.is_dir():
                self.run_sdk(program, "build", "-o", folder)
                return
            if "\n#:" in program.read_text():
                succeed([self.dotnet, "build", program, "-c", "Release", "-o", folder, "--disable-build-servers",
                         "-p:PublishAot=false", "-p:InvariantGlobalization=true", "-p:TreatWarningsAsErrors=true",
                         "-p:NuGetAudit=false"], folder=ROOT / "cmake")
                return
            shutil.copy(ROOT / "cmake/program.runtimeconfig.json", folder / f"{program.stem}.runtimeconfig.json")
            succeed([*self.csc, "-debug:portable", "-nullable:annotations", f"-out:{folder}/{program.stem}.dll",
                     program])

        return once(self.cached(program, "il"), build) / f"{program.stem}.dll"

    def with_jit(self, program: Path) -> Command:
        return [self.dotnet, self.assembly(program)]

    def with_ilc(self, program: Path, flags: Command = (), variant: str = "default",
                 cache: Path | None = None) -> Built:
        progress(f"{program.stem}: building with ilc ({variant})")
        executable = empty_folder(self.folder / program.stem / variant) / program.stem
        environment: Environment = {"ILC_CACHE_DIR": cache} if cache else {}
        command: Command = [self.ilc, self.assembly(program), "-o", executable, *flags]
        return Built(executable, succeed(["prlimit", f"--data={MEMORY_LIMIT}", *command], environment))

    def with_nativeaot(self, program: Path, tuning: Sequence[str] = ()) -> Path:
        # A project may ask for this processor's instructions by itself.
        folder = self.cached(program, "nativeaot", " ".join([*tuning, processor("flags")]))
        return once(folder, lambda _: self.build_with_nativeaot(program, folder, tuning)) / program.stem

    def build_with_nativeaot(self, program: Path, folder: Path, tuning: Sequence[str] = ()) -> float:
        """Returns the seconds that it took."""
        progress(f"{program.stem}: building with NativeAOT")
        if program.is_dir():
            return self.run_sdk(program, "publish", "-r", "linux-x64", "-p:PublishAot=true", "-o", folder,
                                *(PROJECT_TUNING if tuning else [])).seconds
        options = self.nativeaot_options()
        native = next(Path(line.removeprefix("-r:")).parent for line in options if line.endswith(".CoreLib.dll"))
        version, packages = native.parents[2].name, native.parents[4]
        compiler = packages / "runtime.linux-x64.microsoft.dotnet.ilcompiler" / version / "tools/ilc"
        object_file, response_file = folder / "program.o", folder / "options.rsp"
        response_file.write_text("\n".join([str(self.assembly(program)), f"-o:{object_file}", *options, *tuning]))
        compiling = succeed([compiler, f"@{response_file}"])
        linking = succeed(["gcc", object_file, "-o", folder / program.stem,
                           *(native / archive for archive in NATIVEAOT_ARCHIVES), *NATIVEAOT_LINK_FLAGS])
        object_file.unlink()
        return compiling.seconds + linking.seconds

    def nativeaot_options(self) -> list[str]:
        def publish(folder: Path) -> None:
            project = empty_folder(folder / "model")
            (project / "model.csproj").write_text(MODEL_PROJECT)
            (project / "model.cs").write_text("return 0;")
            self.run_sdk(project, "publish", "-r", "linux-x64", f"-p:NativeIntermediateOutputPath={folder}/")

        response_file = once(CACHE / f"nativeaot-{self.sdk_version}", publish) / "model.ilc.rsp"
        _assembly, *options = response_file.read_text().splitlines()
        return [option for option in options if not option.startswith(MODEL_OWN_OPTIONS)]
