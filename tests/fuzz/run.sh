#!/usr/bin/env bash
# Usage: run.sh BUILD TARGET COMMAND...
# Gathers a target's seeds from what the tests have built in BUILD, and runs the command with the seeds as last arguments:
# as files, or as one folder if SEED_FOLDER is set.
set -euo pipefail
build=$1 target=$2
shift 2
seeds=$(mktemp -d)
trap 'rm -rf "$seeds"' EXIT
export ILC_CACHE_DIR=$build/cache
programs=$build/tests/programs sample=$build/tests/command/fixtures/zoo

case $target in
metadata)
    cp "$build/tests/types/facts.dll" "$programs"/{il/calls/calls,reported/covariant_slots/covariant_slots}.dll "$seeds"
    ;;
il)
    cp "$programs"/il/{calls/calls,memory/memory,regions/regions}.dll "$seeds"
    cp "$programs"/language/{unsafe_memory/unsafe_memory,exception_filters/exception_filters}.dll "$seeds"
    ;;
pdb) cp "$sample.pdb" "$seeds" ;;
profile)
    "$build/bin/ilc" "$sample.dll" -o "$seeds/zoo" --profile-generate --strip
    ILC_PROFILE_FILE=$seeds/zoo.profile "$seeds/zoo"
    rm "$seeds/zoo"
    ;;
snapshot)
    "$build/bin/ilc" "$sample.dll" -o "$seeds/zoo" -O0 --heap-snapshots
    ILC_HEAP_SNAPSHOT=$seeds/zoo.heap "$seeds/zoo"
    rm "$seeds/zoo"
    ;;
request) python3 -B "$(dirname "$0")/../diagnostics/protocol.py" "$seeds" ;;
esac
if [ -n "${SEED_FOLDER:-}" ]; then "$@" "$seeds"; else "$@" "$seeds"/*; fi
