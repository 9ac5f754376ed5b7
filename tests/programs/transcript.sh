#!/usr/bin/env bash
# Usage: transcript.sh COMMAND...
# Runs a command in an empty folder and prints what a .expected file holds: its standard output, and then the line
# "[exit status N]" unless N is zero.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
ulimit -c 0
"$@" </dev/null || echo "[exit status $?]"
