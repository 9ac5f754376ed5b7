# The runtime and the engine on Arm64, under the emulator.
scripts=$(dirname "${BASH_SOURCE[0]}")
source "$scripts/arm64.sh"

cross_compile() {
    clang-22 --target=aarch64-linux-gnu -fuse-ld=lld "$@"
}

# Puts a script in the place of an executable, so that the checks of other scripts can run it.
wrap_in_emulator() {
    mv "$1" "$1.arm64"
    echo "#!/bin/sh
          exec prlimit --as=8000000000 qemu-aarch64 -L /usr/aarch64-linux-gnu ./$1.arm64 \"\$@\"" >"$1"
    chmod +x "$1"
}

# orders FUNCTION PATTERN: what the function calls, and its instructions that order memory, have this among them.
orders() {
    local found
    found=$(llvm-objdump-22 --disassemble-symbols="$1" --reloc --no-show-raw-insn --no-leading-addr "$library" 2>/dev/null |
        sed -En '/OUTLINED_/d; s/.*R_AARCH64_(CALL|JUMP)26\s+(\.text\.)?(\w+).*/\3/p; s/^\s+(dmb|dsb|dc|ic)\s+(\w+).*/\1:\2/p
                 s/^\s+(ldar|stlr|ldaxr|stlxr|isb)[bh]?\b.*/\1/p' | xargs)
    [[ " $found " =~ \ $2\  ]] || fail "$1 has \"$found\", expected /$2/"
}

# docs/memory-ordering.md says why.
test_the_libraries_order_memory() {
    local library
    for library in "$BUILD"/lib/ilc/linux-arm64/libilc_runtime{,_shared}.a; do
        orders ilc_enter_native stlr
        orders ilc_leave_native 'stlr ldar gc_wait_to_return'
        orders ilc_leave_managed stlr
        orders gc_call_outside 'ilc_enter_native ilc_leave_native'
        orders gc_wait_to_return 'stlr ldar .*stlr ldar'
        orders gc_stop_world 'stlr ldar'
        orders gc_resume_world 'stlr ldaxr stlxr'
        orders gc_end_shift 'stlr ldar'
        orders gc_work_in_shift 'ldaxr stlxr ldar ldaxr stlxr'
        orders ilc_copy_references dmb:ish
        orders RhBulkMoveWithWriteBarrier dmb:ish
        orders RhpAssignRef stlr
        orders RhpCheckedXchg 'ldaxr stlxr dmb:ish'
        orders RhpCheckedLockCmpXchg 'ldaxr stlxr dmb:ish'
        orders RhHandleSet stlr
        orders RhHandleSetDependentSecondary stlr
        orders RhHandleGetDependent ldar
        orders ilc_find_site 'ldar .*ldaxr stlxr stlr'
        orders ilc_flush_code 'dc:cvau dsb:ish ic:ivau dsb:ish isb'
    done
    library=$BUILD/lib/ilc/linux-arm64/libilc_engine.a
    orders code_write ilc_flush_code
    orders isa_publish_code 'dmb:ish syscall'
    orders install 'code_write installed_add isa_publish_code'
    orders area_stub 'code_write isa_publish_code'
    orders area_selector_test 'code_write isa_publish_code'
    orders area_countdown 'code_write isa_publish_code'
    orders fill_slot 'area_selector_test stlr'
    orders compile stlr
    orders engine_run dmb:ish
    orders ask_slowly stlr
    orders ilc_engine_is_assignable ldar
    orders memo_get 'ldar ldar'
    orders installed_at 'ldar ldar'
    orders final_value ldar

    # Clang would move one half of a pair past an acquire or a release. Only assembly may have pairs outside its frame.
    llvm-objdump-22 --disassemble "$BUILD"/lib/ilc/linux-arm64/libilc_runtime.a |
        awk '/file format/ { is_c = /\.c\.o/ } is_c && /\t(ldp|stp)\t/ && !/\[(sp|x29)/' >pairs
    lacks pairs .
}

test_registers_addresses_and_pages() {
    local machine
    echo 'static int read(int *place) { return *place; } int read_signed(int *place) { return read(place); }' |
        clang-22 --target=aarch64-linux-gnu -mbranch-protection=pac-ret -c -x c - -o signing.o
    for_arm64 processor_state --direct-pinvoke signing --link signing.o
    for machine in '-cpu max' '-cpu cortex-a53 -p 16384' '-p 65536'; do
        exits 0 emulate $machine ./processor_state
        same "$(xargs <"$out")" "12345678 12497500 caught"
    done
    ulimit -c 0
    exits 134 emulate ./processor_state misaligned
    has "$err" '^System.DataMisalignedException: '
    has "$err" '^   at Program.Misaligned\('
    # Addresses of 39 bits, and a stack that may take all of them.
    exits 0 prlimit --stack=unlimited qemu-aarch64 -L /usr/aarch64-linux-gnu -R $((1 << 39)) ./processor_state
}

test_endings() {
    source "$scripts/endings.sh"
    report() { sed 's| in .*/endings.cs| in endings.cs|; /^qemu: uncaught/d' "$err"; }
    build_endings --target linux-arm64
    wrap_in_emulator endings
    check_unhandled
    check_faults
    check_exits
}

test_the_engine() {
    source "$scripts/late_code.sh"
    build --target linux-arm64 --static --direct-pinvoke libc
    wrap_in_emulator late_code
    works env QEMU_PAGESIZE=65536
    works env ILC_ENGINE_HOT=1
    check_endings
}

# The loader puts the thread statics of a library that it opens beside the executable's if there is room.
test_a_library_that_the_host_opens() {
    local room
    for_arm64 exports --shared --header exports.h --dynamic code --defer half
    cross_compile -shared -fPIC -I. "$fixture_sources/exports_host.c" -L. -lexports -o libhost.so
    cross_compile -x c - -o host <<'END'
#include <dlfcn.h>
int main(void) { return ((int (*)(int, char **))dlsym(dlopen("libhost.so", RTLD_NOW), "main"))(1, 0); }
END
    for room in 0 65536; do
        exits 0 emulate -E LD_LIBRARY_PATH=. -E GLIBC_TUNABLES=glibc.rtld.optional_static_tls=$room ./host
    done
}
