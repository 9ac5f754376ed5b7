#!/usr/bin/env bash
# Makes shared libraries without code that offer what glibc 2.27 did, the oldest that .NET 10 runs on. What is linked
# against them runs on that and every later one. A newer glibc keeps each old version of each symbol, so it says what to offer.
# Usage: make_stubs.sh MACHINE FOLDER LIBRARY..., with the tools in LD, NM and CC
set -euo pipefail
export LC_ALL=C
machine=$1 folder=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Prints "LIBRARY NAME VERSION ADDRESS SIZE KIND" for each symbol that is still offered, in its newest version that is
# old enough.
old_symbols() {
    "$NM" --dynamic --defined-only --format=posix --radix=d "$1" | sed 's/@@\(.*\)/ \1 current/; s/@/ /' | sort -k1,1 -k2,2V |
        awk -v library="${1##*/}" '
        # Most of the symbols that moved into libc from another library got a new version then.
        function old_home(name) {
            if (library != "libc.so.6" || !(name in has_moved) || name == "__libc_start_main") return library
            if (name ~ /^(_*pthread|sem)_/) return "libpthread.so.0"
            if (name ~ /^dl/) return "libdl.so.2"
            if (name ~ /^(aio|lio|mq|shm|timer)_/) return "librt.so.1"
        }
        $3 != "A" && split($2, part, /[_.]/) >= 3 {
            if (part[3] <= 27) line[$1] = $1 " " $2 " " $4 " " $5 " " $3
            if (part[3] >= 32) has_moved[$1]
            if ($6 == "current") is_current[$1]
        }
        END { for (name in line) if (name in is_current && old_home(name)) print old_home(name), line[name] }'
}

for library; do old_symbols "$library"; done | sort >"$scratch/symbols"
for library in $(cut -d' ' -f1 "$scratch/symbols" | uniq); do
    # Names for one variable keep one address, since a program may make its own copy of the variable.
    awk -v library="$library" -v script="$scratch/versions" '
        $1 == library {
            is_data = $6 !~ /[TWi]/
            place = is_data ? ".L" $4 : ".Lcode"
            if (!is_defined[place]++) printf "%s\n.balign 32\n%s: .zero %d\n", is_data ? ".bss" : ".text", place, is_data ? $5 : 4
            printf ".globl %s\n.set %s, %s\n.type %s, %%%s\n", $2, $2, place, $2, is_data ? "object" : "function"
            if (is_data) printf ".size %s, %d\n", $2, $5
            names[$3] = names[$3] $2 ";"
        }
        END { for (version in names) print version, "{", names[version], "};" | "sort >" script }' "$scratch/symbols" >"$scratch/stub.s"
    "$CC" --target="$machine-linux-gnu" -c "$scratch/stub.s" -o "$scratch/stub.o"
    "$LD" -shared --strip-all --soname="$library" --version-script="$scratch/versions" "$scratch/stub.o" -o "$folder/$library"
    # For a user's -lm and the like.
    [[ $library != lib* ]] || echo "INPUT($library)" >"$folder/${library%.*}"
done
