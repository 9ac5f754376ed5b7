#!/usr/bin/env bash
# Usage: check.sh EXPECTED EXECUTABLE [ILC ARGUMENT...]
# Builds the executable if a compiler is given, runs it under $LAUNCHER if that is set, and compares what it does with the
# expected file. It then does the same under each of QEMU's processors in $EMULATED_CPUS.
set -eu
expected=$1 executable=$2
shift 2
if [ ! -f "$expected" ]; then
    echo "$expected is missing; ./dev expect writes it" >&2
    exit 1
fi
if [ $# -gt 0 ]; then
    mkdir -p "$(dirname "$executable")"
    echo "$* -o $executable"
    "$@" -o "$executable"
fi
"$(dirname "$0")/transcript.sh" ${LAUNCHER:-} "$executable" >"$executable.actual"
diff --text --unified "$expected" "$executable.actual"
for cpu in ${EMULATED_CPUS:-}; do
    echo "on $cpu"
    "$(dirname "$0")/transcript.sh" qemu-x86_64 -cpu "$cpu" "$executable" | diff --text --unified "$expected" -
done
