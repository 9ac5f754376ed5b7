#!/bin/sh
# Runs a program with the libraries that lie beside it, and none of this machine's.
self=$0
if [ -L "$self" ]; then self=$(readlink -f "$self"); fi
name=${self##*/}
tools=${self%"$name"}@WAY_UP@/libexec
exec "$tools/@LOADER@" --inhibit-cache --library-path '$ORIGIN' "$tools/$name" "$@"
