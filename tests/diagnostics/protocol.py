"""A tool's side of the diagnostics protocol. As a command, it writes requests for the fuzzer into a folder."""
import struct
import sys
from pathlib import Path

MAGIC = b"DOTNET_IPC_V1\0"
SAMPLER = "Microsoft-DotNETCore-SampleProfiler"
RUNTIME = "Microsoft-Windows-DotNETRuntime"
ALL = 2**64 - 1


def message(command, payload=b""):
    return MAGIC + struct.pack("<HBBH", 20 + len(payload), command >> 8, command & 255, 0) + payload


def text(value):
    units = (value + "\0").encode("utf-16-le")
    return struct.pack("<I", len(units) // 2) + units


def choice(provider, keywords=ALL, level=5, arguments="", only=None, but=()):
    ids = but if only is None else only
    return (struct.pack("<QI", keywords, level) + text(provider) + text(arguments) +
            struct.pack(f"<?I{len(ids)}I", only is not None, len(ids), *ids))


def collect(*choices, megabytes=16):
    """The request CollectTracing5, with stacks and the rundown."""
    return message(0x0206, struct.pack("<IIIQ?I", 0, megabytes, 1, 0x80020139, True, len(choices)) + b"".join(choices))


def receive(connection, size=None):
    """That many bytes, or all until the end."""
    got = b""
    while len(got) != size and (more := connection.recv(size - len(got) if size else 1 << 20)):
        got += more
    return got


def answer(connection):
    """Whether the request was served, and the answer's payload."""
    magic, size, kind, outcome, _ = struct.unpack("<14sHBBH", receive(connection, 20))
    assert (magic, kind) == (MAGIC, 255)
    return outcome == 0, receive(connection, size - 20)


if __name__ == "__main__":
    old_choice = struct.pack("<QI", 1, 4) + text("Shop") + struct.pack("<I", 0)
    for number, request in enumerate([
        collect(choice("Shop🎩", arguments='size=7;note="a=b;c";bare', only=[1, 2]), choice(SAMPLER)),
        message(0x0202, struct.pack("<III", 16, 1, 1) + old_choice),
        message(0x0204, struct.pack("<II??I", 16, 1, True, False, 1) + old_choice),
        message(0x0201, bytes(8)),
        message(0x0408),
    ]):
        Path(sys.argv[1], f"{number}.request").write_bytes(request)
