# Static executables, shared libraries, and native code that the linker binds.
sources=$(dirname "${BASH_SOURCE[0]}")/fixtures

# Full RELRO, and no segment that is both writable and executable.
is_hardened() {
    llvm-readelf-22 --program-headers --dynamic "$1" >headers
    has headers GNU_RELRO
    has headers 'FLAGS.*BIND_NOW'
    has headers 'GNU_STACK.* RW +0x'
    lacks headers ' RWE |TEXTREL'
}

# An old loader knows no packed relocations.
runs_on_old_glibc() {
    llvm-readelf-22 --dynamic --version-info "$1" >versions
    lacks versions RELR
    has versions 'Name: GLIBC_2\.2\.5 '
    lacks versions 'Name: GLIBC_(2\.(2[89]|[3-9][0-9])|[^2])'
}

make_triple() {
    echo 'int triple(int number) { return 3 * number; }' >triple.c
    clang-22 -fPIC -c triple.c
    ar rcs ./-triple.a triple.o
}

test_executable_is_hardened() {
    ilc "$FIXTURES/answer.dll" -O0 --old-glibc
    is_hardened answer
    runs_on_old_glibc answer
}

test_static_in_an_empty_root() {
    mkdir root
    exits 0 ilc "$FIXTURES/standalone.dll" --static -o root/app
    same "$(cat "$err")" ""
    is_hardened root/app
    lacks headers 'INTERP|NEEDED'
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(unshare --map-root-user)
    PATH=$PATH:/usr/sbin
    "${as_root[@]}" chroot / true || skip "chroot is not allowed here"
    exits 0 "${as_root[@]}" chroot root /app
    same "$(cat "$out")" $'aaa 4950 70.4\nTrue\nTrue'
}

test_static_says_what_cannot_work() {
    cp "$FIXTURES/natives.dll" .
    exits 0 ilc natives.dll -O0 --static
    has "$err" '^ilc: warning: --static: Program.triple\(int\) loads triple .*--direct-pinvoke'
    has "$err" '^ilc: warning: --static: .*OpenSSL'
    has "$err" '^ilc: warning: --static: .*ICU.*InvariantGlobalization'

    make_triple
    exits 0 ilc natives.dll -O0 --static --direct-pinvoke libtriple.so --direct-pinvoke 'c!abs' --link -triple.a
    lacks "$err" 'loads (triple|libc)'
    exits 33 ./natives
}

test_direct_pinvoke() {
    use natives
    make_triple
    ilc natives.dll --direct-pinvoke triple --link triple.o
    exits 33 ./natives

    clang-22 -shared triple.o -o libtriple.so
    ilc natives.dll -O0 --direct-pinvoke triple --linker-arg=-L. --linker-arg=-ltriple --linker-arg '-rpath=$ORIGIN'
    llvm-readelf-22 --dynamic natives >headers
    has headers 'NEEDED.*libtriple.so'
    exits 33 ./natives

    refuses 1 'undefined symbol: triple' natives.dll -O0 --direct-pinvoke triple
    refuses 1 'absent.a: .*No such file' natives.dll --link absent.a
    refuses 2 'would overwrite the input' natives.dll --link triple.o -o triple.o
}

test_shared_library() {
    exits 0 ilc "$FIXTURES/exports.dll" --shared --old-glibc --header exports.h
    same "$(cat "$err")" ""
    same "$(listing)" "exports.h libexports.so libexports.so.dbg"
    is_hardened libexports.so
    runs_on_old_glibc libexports.so
    has headers 'SONAME.*\[libexports.so\]'
    same "$(llvm-nm-22 --dynamic --defined-only --format=just-symbols libexports.so | xargs)" \
        "add halver middle note read_or send_byte start_count total twice"

    has exports.h '^int32_t add\(int32_t left, int32_t register_\);$'
    has exports.h '^    struct Point Point;$'
    clang-22 -x c++ -fsyntax-only -Wall -Wextra -Werror exports.h
    clang-22 -Wall -Wextra -Werror -I. "$sources/exports_host.c" -L. -lexports -o host
    LD_LIBRARY_PATH=. exits 0 ./host
    LD_LIBRARY_PATH=. exits 0 ./host with-a-handler

    cp libexports.so second.so
    exits 0 python3 -X faulthandler "$sources/exports_host.py" ./libexports.so ./second.so
    same "$(cat "$out")" "42 42 42 42"
}

test_wrong_libraries() {
    use answer library
    refuses 1 'library.dll: has nothing to export' library.dll --shared
    refuses 2 'needs the library' --shared
    refuses 2 'cannot be combined' answer.dll --shared --static
    refuses 2 'needs --shared' answer.dll --header answer.h
    refuses 2 'two outputs' library.dll --shared -o same --header same

    local name pattern
    while read -r name pattern; do
        LC_ALL=C sed "s/middle/$name/" "$FIXTURES/exports.dll" >exports.dll
        refuses 1 "cannot export Exports\..* as $name: .*$pattern" exports.dll --shared
    done <<'END'
mid-le no name in C
ilc_me the runtime
halver another method
END
    LC_ALL=C sed s/middle/malloc/ "$FIXTURES/exports.dll" >exports.dll
    exits 0 ilc exports.dll --shared -O0 --dot graph.dot
    has "$err" '^ilc: warning: .*entry point malloc has the name of a function of the C library'
}
