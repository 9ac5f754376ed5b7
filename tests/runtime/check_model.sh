#!/usr/bin/env bash
# Usage: check_model.sh MODEL COMPILER [RULE...]
# Searches every state of a spin model. It must hold, and must break when any one of the rules is left out.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
model=$1 compiler=$2

search() {
    spin "-P$compiler -E -x c" "-DWITHOUT=$1" -a "$model"
    "$compiler" -w -DSAFETY -DNOFAIR pan.c -o pan
    ./pan -n -w20 -m1000000 >report
    echo "without $1: $(grep -E 'errors:|states, stored' report | paste -sd ' ')"
}

search 0
grep -q 'errors: 0$' report
if grep -E 'too small|not completed' report; then exit 1; fi
for rule in "${@:3}"; do
    search "$rule"
    grep -q 'assertion violated' report
done
