#!/usr/bin/env bash
# Usage: literals.sh SOURCE EXECUTABLE
# Each literal that starts with "dead " must be gone. Those that start with "live " show that the search can see one.
set -euo pipefail
texts=$(strings --all "$2" && strings --all --encoding=l "$2")
literals=$(grep --only-matching --extended-regexp '"(live|dead) [^"]+"' "$1" | tr -d '"')
while read -r literal; do
    [[ $texts == *"$literal"* ]] && found=live || found=dead
    [ "$found" = "${literal%% *}" ] || { echo "\"$literal\" is $found in $2" >&2 && exit 1; }
done <<<"$literals"
