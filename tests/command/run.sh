#!/usr/bin/env bash
# Usage: run.sh SCRIPT FUNCTION
# Runs one test in an empty folder, with the helpers below. CMakeLists.txt sets ILC, FIXTURES and the like.
set -Eeuo pipefail
export LC_ALL=C

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
out=$scratch/stdout err=$scratch/stderr

fail() {
    local frame=0
    echo "$*" >&2
    while caller $frame >&2; do frame=$((frame + 1)); done
    exit 1
}

# For a test that the machine forbids. ctest lists it as not run.
skip() {
    echo "$*" >&2
    exit 77
}

ilc() {
    "$ILC" "$@"
}

# Copies fixtures here, each with the files that go with it.
use() {
    local name
    for name in "$@"; do cp "$FIXTURES/$name".* .; done
}

# assemble NAME [ATTRIBUTE]: makes NAME.dll from the IL on standard input, which may mention [System.Runtime].
assemble() {
    { echo ".assembly extern System.Runtime {} .assembly '$1' { ${2:+.custom instance void $2::.ctor()} }" && cat; } >"$scratch/source.il"
    "$ILASM" -nologo -quiet -dll "-output=$1.dll" "$scratch/source.il"
}

# Makes calls.dll, which calls each method of AVX-512, or with the argument arm64 of the Arm classes.
make_calls() {
    "$DOTNET" "$FIXTURES/every_instruction.dll" "$@" >calls.cs
    "$DOTNET" "$CSC_ASSEMBLY" "@$BUILD/dotnet/references.rsp" -nologo -unsafe -optimize -warn:0 -out:calls.dll calls.cs
    cp "$FIXTURES/every_instruction.runtimeconfig.json" calls.runtimeconfig.json
}

# exits STATUS COMMAND...: leaves what the command printed in $out and $err.
exits() {
    local expected=$1 status=0
    shift
    "$@" >"$out" 2>"$err" || status=$?
    [ "$status" = "$expected" ] || fail "$*: exit status $status, expected $expected: $(cat "$err")"
}

same() {
    [ "$1" = "$2" ] || fail "got \"$1\", expected \"$2\""
}

# has FILE PATTERN and lacks FILE PATTERN take extended regular expressions.
has() {
    grep -Eq -e "$2" "$1" || fail "no /$2/ in $1: $(head -c 2000 "$1")"
}

lacks() {
    [ -f "$1" ] || fail "$1 is missing"
    ! grep -E -e "$2" "$1" || fail "/$2/ is in $1"
}

# The names in this folder, hidden ones too, on one line.
listing() {
    ls -A | paste -sd ' '
}

snapshot() {
    find . -type f -exec sha256sum {} + | sort
}

# refuses STATUS PATTERN ARGUMENT...: ilc says one line that matches, and changes no file.
refuses() {
    local status=$1 pattern=$2 before
    shift 2
    before=$(snapshot)
    exits "$status" ilc "$@"
    [ "$(wc -l <"$err")" = 1 ] || fail "ilc $*: expected one line, got: $(cat "$err")"
    has "$err" "^ilc: error: .*($pattern)"
    same "$(cat "$out")" ""
    same "$(snapshot)" "$before"
}

mkdir "$scratch/work"
cd "$scratch/work"
source "$1"
"$2"
