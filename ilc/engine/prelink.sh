#!/bin/sh
# Makes the engine's library: one object, with all that the first archive's ilc_* symbols reach in any of the archives.
# No other name is left visible, but those that gdb looks for, so none can meet a name in a user's native code.
# Usage: prelink.sh LINKER OUTPUT ENGINE_ARCHIVE ARCHIVE...
set -eu
linker=$1 output=$2
shift 2
object=$(dirname "$1")/ilc_engine.o
roots=$(nm --extern-only --defined-only --format=just-symbols "$1" | sed -n 's/^ilc_.*/--undefined=&/p')
# Each function keeps a section of its own, so that a program's link can still drop those that it does not reach.
"$linker" --relocatable --gc-sections --unique $roots -o "$object" --start-group "$@" --end-group
objcopy --wildcard --keep-global-symbol='ilc_*' --keep-global-symbol='__jit_debug_*' "$object"
rm -f "$output"
ar rcsD "$output" "$object"
