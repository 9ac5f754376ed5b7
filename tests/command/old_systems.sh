# Outputs under an old glibc, and --sysroot. That glibc comes from conda-forge, and is kept for later runs.
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
conda=${XDG_CACHE_HOME:-$HOME/.cache}/ilc-glibc-2.28
sysroot=$conda/x86_64-conda-linux-gnu/sysroot
arm_sysroot=$conda/aarch64-conda-linux-gnu/sysroot

needs_old_glibc() {
    [ -e "$conda/complete" ] && return
    command -v micromamba >/dev/null || skip "micromamba fetches the old glibc"
    mkdir -p "${conda%/*}"
    (
        flock 9
        [ -e "$conda/complete" ] || micromamba create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge \
            sysroot_linux-64=2.28 sysroot_linux-aarch64=2.28 openssl=3
        touch "$conda/complete"
    ) 9>"$conda.lock"
}

# on_old_glibc EMULATED_CPU PROGRAM...: "host" is the real processor.
on_old_glibc() {
    local emulator=()
    [ "$1" = host ] || emulator=(qemu-x86_64 -cpu "$1")
    "${emulator[@]}" "$sysroot/lib64/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$sysroot/lib64:$conda/lib" "${@:2}"
}

symbols_of() {
    llvm-nm-22 --dynamic --defined-only --format=just-symbols "$1" | tr -s @ | sort
}

# An old loader looks for each symbol in the library that the stubs named.
test_stubs_offer_only_what_an_old_glibc_has() {
    needs_old_glibc
    local stub
    for stub in "$BUILD"/lib/ilc/linux-x64/glibc/*.so.*; do
        same "$(comm -23 <(symbols_of "$stub") <(symbols_of "$sysroot/lib64/${stub##*/}"))" ""
    done
    for stub in "$BUILD"/lib/ilc/linux-arm64/glibc/*.so.*; do
        same "$(comm -23 <(symbols_of "$stub") <(symbols_of "$arm_sysroot/lib64/${stub##*/}") | grep -v '^__send@')" ""
    done
}

# Whatever a program may reach: the runtime, the engine, and the class library's native code.
test_no_archive_needs_a_new_glibc() {
    local folder pack
    for folder in "$BUILD"/lib/ilc/linux-*; do
        pack=${PACK//linux-x64/${folder##*/}}
        local archives=("$folder"/libilc_*.a "$pack"/native/lib{System.*,aotminipal,z,brotli*}.a)
        llvm-nm-22 --undefined-only "${archives[@]}" | sed -n 's/^ *U //p' | sort -u >used
        { llvm-nm-22 --defined-only --format=just-symbols "${archives[@]}" "$folder"/{libgcc.a,glibc/*.[ao]} --quiet &&
            for stub in "$folder"/glibc/*.so.*; do symbols_of "$stub"; done; } | cut -d@ -f1 | sort -u >offered
        has used '^pthread_create$'
        # The program and the linker define the rest.
        same "$(comm -23 used offered | grep -Ev '^(ilc_|__real_|__(start|stop)_ilc_|__(ehdr|init_array)_|etext$|_GLOBAL_OFFSET_TABLE_$)')" ""
    done
}

test_engine_threads_sockets_and_cryptography() {
    needs_old_glibc
    local flags
    for flags in --old-glibc "--sysroot=$sysroot"; do
        ilc "$FIXTURES/system_services.dll" -O0 -o app $flags
        exits 0 on_old_glibc host ./app
        same "$(xargs <"$out")" "BA7816BF 1024 Timeout"
        exits 0 ./app
        same "$(xargs <"$out")" "BA7816BF 1024 Timeout"
    done
}

# An old glibc does not tell what the processor has.
test_features_of_the_processor() {
    needs_old_glibc
    ilc "$FIXTURES/answer.dll" -O0 --cpu x86-64-v3 --old-glibc
    exits 42 on_old_glibc Haswell ./answer
    exits 1 on_old_glibc Haswell,-bmi2 ./answer
    has "$err" 'a processor that has bmi2\.'
    exits 1 on_old_glibc Haswell,-xsave ./answer
    has "$err" 'a processor that has avx\.'

    # A constructor chooses the level, and there the executable must run those itself.
    ilc "$FIXTURES/levels.dll" --old-glibc
    exits 4 on_old_glibc Nehalem ./levels
    exits 5 on_old_glibc Haswell ./levels
}

test_other_outputs_with_a_sysroot() {
    needs_old_glibc
    ilc "$FIXTURES/standalone.dll" -O0 --static --sysroot "$sysroot"
    exits 0 ./standalone
    same "$(xargs <"$out")" "aaa 4950 70.4 True True"

    ilc "$FIXTURES/exports.dll" -O0 --shared --header exports.h --sysroot "$sysroot"
    clang-22 --sysroot="$sysroot" -fuse-ld=lld -nostdlib -I. "${BASH_SOURCE[0]%/*}/fixtures/exports_host.c" \
        "$sysroot"/usr/lib64/{Scrt1,crti,crtn}.o "$PWD/libexports.so" -L"$sysroot/usr/lib64" -lpthread -lc -o host
    exits 0 on_old_glibc host --library-path "$sysroot/lib64:." ./host
}

test_arm64() {
    needs_old_glibc
    local flags
    for flags in --old-glibc "--sysroot=$arm_sysroot"; do
        ilc "$FIXTURES/standalone.dll" -O0 --target linux-arm64 $flags
        exits 0 qemu-aarch64 -L "$arm_sysroot" ./standalone
        same "$(xargs <"$out")" "aaa 4950 70.4 True True"
    done
    same "$(llvm-readelf-22 --program-headers standalone | awk '$1 == "LOAD" { print $NF }' | uniq)" 0x10000
}

# Debian's cross folder has scripts with absolute paths, and its packages have absolute links.
test_sysroots_of_debian() {
    local root
    for root in /usr/aarch64-linux-gnu "$ARM64_ROOT"; do
        ilc "$FIXTURES/answer.dll" -O0 --target linux-arm64 --sysroot "$root"
        exits 42 qemu-aarch64 -L "$root" ./answer
    done
}

test_wrong_sysroots() {
    use answer
    mkdir empty
    refuses 2 '--old-glibc: cannot be combined' answer.dll --sysroot empty --old-glibc
    refuses 1 "absent: no such folder; .*install conda-forge's sysroot_linux-64 " answer.dll --sysroot absent
    refuses 1 'empty: has no libc.so.6 for linux-arm64; .*sysroot_linux-aarch64' answer.dll --sysroot empty --target linux-arm64
    refuses 1 'empty: has no libc.a for linux-x64' answer.dll --sysroot empty --static
    refuses 1 'has no libc.so.6 for linux-x64' answer.dll --sysroot /usr/aarch64-linux-gnu
}
