#!/usr/bin/env bash
# Makes an installed ilc independent of the machine. The programs move to libexec, along with every library that they
# load, glibc and its loader too, and scripts take their places.
# Usage: make_portable.sh PREFIX LLVM_LIBRARY_FOLDER LOADER_NAME, with the tools in CC, NM and READELF
set -euo pipefail
export LC_ALL=C
prefix=$1 llvm=$2 loader=$3
tools=$prefix/libexec licences=$prefix/share/doc/ilc/third-party
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir -p "$tools" "$licences"

# Notes the Debian package that a file of this machine comes from.
credit() {
    local path
    path=$(realpath "$1")
    dpkg-query --search "*${path#/usr}" | cut -d: -f1 >>"$scratch/packages"
}

# The loader becomes the running executable, from which ilc finds the prefix, so it lies as deep as ilc did.
move_program() {
    local place=$prefix/$1 way_up=$2
    cp --dereference "$place" "$tools"
    rm "$place"
    sed "s|@WAY_UP@|$way_up|; s|@LOADER@|$loader|" "$(dirname "$0")/launcher.sh" >"$place"
    chmod +x "$place"
}

libraries_of() {
    "$READELF" --dynamic "$@" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u
}

# Debian's LLVM serves twenty processors, and loads a theorem prover. This one has only what the two programs reach.
link_llvm() {
    local name version
    name=$(libraries_of "$tools/ilc" | grep '^libLLVM')
    "$NM" --dynamic --format=just-symbols "$tools/ilc" "$tools/ld.lld" | grep -v ':$' >"$scratch/symbols"
    version=$(sed -n '/@LLVM/ { s/.*@//p; q }' "$scratch/symbols")
    # The linker starts every back end, so the unwanted ones stand for a step that may be taken any number of times.
    sed -nE '/^LLVMInitialize(X86|AArch64)/! s/^(LLVMInitialize.*)@LLVM.*/--defsym=\1=LLVMInitializeX86TargetInfo/p' \
        "$scratch/symbols" >"$scratch/options"
    sed -nE '/^LLVMInitialize/ { /X86|AArch64/! d }; s/(.*)@LLVM.*/--undefined=\1/p' "$scratch/symbols" >>"$scratch/options"
    # What the linker itself defines stays visible too, so that the variables of inline functions exist once.
    { echo "$version { global:" && sed -n 's/@LLVM.*//; /^[^@]\+$/ s/$/;/p' "$scratch/symbols" && echo 'local: *; };'; } \
        >"$scratch/versions"
    "$CC" -fuse-ld=lld -shared -s -o "$tools/$name" -Wl,-soname,"$name",--version-script="$scratch/versions",--undefined-version \
        -Wl,@"$scratch/options",--gc-sections,-Bsymbolic-functions,--no-undefined,-z,pack-relative-relocs \
        "$llvm"/lib{LLVM,Polly}*.a -l:libstdc++.so.6 -l:libzstd.so.1 -lxml2 -lz -lm
    credit "$llvm/$name"
    credit "$llvm/libPolly.a"
}

# libxml2 asks ICU only about encodings that .NET's own XML reader does not know either. Its tables have 30 MiB.
leave_out_icu_tables() {
    local name
    name=$(libraries_of "$("$CC" -print-file-name=libicuuc.so)" | grep '^libicudata')
    echo "const char icudt${name##*.}_dat[64];" | "$CC" -x c - -shared -s -Wl,-soname,"$name" -o "$tools/$name"
}

copy_libraries_of() {
    local name path
    for name in $(libraries_of "$@"); do
        [ -e "$tools/$name" ] && continue
        path=$("$CC" -print-file-name="$name")
        cp --dereference "$path" "$tools/$name"
        credit "$path"
        copy_libraries_of "$path"
    done
}

write_licences() {
    local package
    for package in $(sort -u "$scratch/packages"); do cp "/usr/share/doc/$package/copyright" "$licences/$package.txt"; done
    cp --dereference /usr/share/common-licenses/{Apache-2.0,GPL-2,GPL-3,LGPL-2.1} "$licences"
    {
        cat "$(dirname "$0")/third_party.txt"
        sort -u "$scratch/packages" | xargs dpkg-query --show --showformat='${Package;-20} ${source:Package}=${source:Version}\n'
    } >"$licences/README.txt"
}

credit "$prefix/lib/ilc/ld.lld"
credit "$("$CC" -print-file-name=libc.a)"
credit "$("$CC" -print-file-name=libgcc.a)"
move_program bin/ilc ..
move_program lib/ilc/ld.lld ../..
link_llvm
leave_out_icu_tables
copy_libraries_of "$tools"/*
write_licences
