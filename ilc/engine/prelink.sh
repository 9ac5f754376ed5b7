#!/bin/sh
# Makes the engine's library: one object, with all that the first archive's ilc_* symbols reach in any of the archives.
# No other name is left visible, but those that gdb looks for, so none can meet a name in a user's native code.
# Usage: prelink.sh OUTPUT ENGINE_ARCHIVE ARCHIVE..., with the tools in LD, NM, OBJCOPY and AR
set -eu
output=$1
shift
object=$(dirname "$1")/ilc_engine.o
roots=$("$NM" --extern-only --defined-only --format=just-symbols "$1" | sed -n 's/^ilc_.*/--undefined=&/p')
# Each function keeps a section of its own, so that a program's link can still drop those that it does not reach.
"$LD" --relocatable --gc-sections --unique $roots -o "$object" --start-group "$@" --end-group
"$OBJCOPY" --wildcard --keep-global-symbol='ilc_*' --keep-global-symbol='__jit_debug_*' "$object"
rm -f "$output"
"$AR" rcsD "$output" "$object"
