#!/usr/bin/env bash
# Usage: manual_page.sh ILC OUTPUT
# Makes the manual page from ilc's own help, so that the two cannot differ.
set -euo pipefail

ilc() {
    ${EMULATOR:-} "$ILC" "$@"
}

# help2man runs this script in turn, to read the help of ilc and of each of its commands.
case $1 in
--version) ilc --version | cut -d' ' -f1,2 ;;
--help)
    help=$(ilc --help)
    sed -E '2 s/^ +ilc/  or:  ilc/; s/^Commands.*:$/*Commands*/; s/^Exit status: /*Exit status*\n/' <<<"$help" |
        awk '/^[A-Z][A-Za-z ]*:$/ && !done++ { print "*Options*\n" } { print }'
    for command in $(sed -nE '/^Commands/,/^$/ s/^  ([a-z-]+).*/\1/p' <<<"$help"); do
        printf '\n*ilc %s*\n' "$command"
        ilc "$command" --help | sed -E '1 s/^Usage: //'
    done
    ;;
*)
    # help2man hands the command to a shell unquoted, so it must not hold the path of the sources.
    (cd "$(dirname "$0")" && ILC=$1 help2man --no-info --include manual.h2m ./manual_page.sh) >"$2"
    ;;
esac
