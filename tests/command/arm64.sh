# Programs for Arm64, under the emulator. It orders memory as x64 does, so the order is read from their machine code.
fixture_sources=$(dirname "${BASH_SOURCE[0]}")/fixtures

for_arm64() {
    ilc "$FIXTURES/$1.dll" --target linux-arm64 "${@:2}"
}

emulate() {
    prlimit --as=8000000000 qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"
}

# The instructions of a method of ordering.cs that order or write memory or load a pair, but for those that use the stack.
order_of() {
    llvm-objdump-22 --no-show-raw-insn "--disassemble-symbols=ordering_Program__$1" ordering |
        grep -Ev '\[(sp|x29)' | grep -Eo '\b(dmb.*|st[a-z]+|lda[a-z]+|ldp|ld(clr|set)[a-z]+|cas[a-z]+|swp[a-z]+)' | xargs
}

expect_order() {
    local method
    for method in "${@:2}"; do
        [[ $(order_of "$method") =~ ^$1$ ]] || fail "$method has \"$(order_of "$method")\", expected /$1/"
    done
}

test_compiled_code_keeps_the_memory_model() {
    local level
    for level in -O0 -O2 -O3; do
        for_arm64 ordering $level --keep-symbols
        expect_order 'stlr strb' Field Element Through # the reference, and then its card
        expect_order '(st[a-z]+ )+stlr strb' Fresh
        expect_order 'stlr strb stlr strb' Struct
        expect_order 'dmb ish( st[a-z]+)*' LargeStruct
        expect_order 'stlr' Static Release ReleaseReal
        expect_order 'ldar' Acquire AcquireReal Initialized
        expect_order 'dmb ish' Barrier ReadBarrier WriteBarrier
        expect_order 'str' Plain
        expect_order '(ldar )?stlr( strb)?' Ready # -O0 runs the static constructor
        expect_order 'ldar' AroundAcquire
        expect_order 'str stlr str' AroundRelease
    done
    expect_order 'str' Empty
    expect_order 'ldaddal ldaxr stlxr dmb ish' Add
    expect_order 'ldclral ldaxr stlxr dmb ish' And
    expect_order 'ldsetal ldaxr stlxr dmb ish' Or
    expect_order 'casalb ldaxrb stlxrb dmb ish' Swap
    expect_order 'swpal ldaxr stlxr dmb ish strb' Exchange
    for_arm64 ordering --cpu neoverse-n1 --keep-symbols
    expect_order ldaddal Add AroundAdd
    expect_order ldapr AroundAcquire
    expect_order casalb Swap
}

test_atomics_with_and_without_their_instructions() {
    local cpu
    for_arm64 ordering
    for cpu in cortex-a53 max; do
        same "$(emulate -cpu $cpu ./ordering)" "$("$DOTNET" "$FIXTURES/ordering.dll")"
    done
    for_arm64 ordering --cpu armv8.1-a
    exits 1 emulate -cpu cortex-a53 ./ordering
    has "$err" lse
}

test_each_size_of_page() {
    local size
    for_arm64 answer
    for size in 4096 16384 65536; do exits 42 emulate -p $size ./answer; done
    same "$(llvm-readelf-22 --segments answer | awk '$1 == "LOAD" { print $NF }' | sort -u)" 0x10000
}

test_static_and_shared() {
    for_arm64 answer --static
    exits 42 qemu-aarch64 ./answer

    for_arm64 levels --shared
    echo 'int has_avx2(void); int main(void) { return 7 + has_avx2(); }' |
        clang-22 --target=aarch64-linux-gnu -fuse-ld=lld -x c - -L. -llevels -o host
    exits 7 emulate -E LD_LIBRARY_PATH=. ./host
}

test_a_debugger_shows_lines_and_variables() {
    local emulator
    for_arm64 debugged -g
    emulate -g "$PWD/socket" ./debugged >/dev/null &
    emulator=$!
    until [ -S socket ] || ! kill -0 $emulator; do sleep 0.1; done
    gdb-multiarch --batch --nx -ex 'set sysroot /usr/aarch64-linux-gnu' -ex "target remote $PWD/socket" \
        -ex "break debugged.cs:$(grep -n '// second$' "$fixture_sources/debugged.cs" | cut -d: -f1)" -ex continue \
        -ex backtrace -ex 'print share' -ex up -ex 'print coat.Price.Cents' -ex continue ./debugged >"$out" 2>&1
    wait $emulator
    has "$out" '^#0 +Shop.Coat.Discount \(this=0x[0-9a-f]+, percent=20, '
    has "$out" '^#1 .* in Shop.Program.Main '
    has "$out" '^\$1 = 0\.2'
    has "$out" '^\$2 = 250$'
}

test_the_program_knows_its_system() {
    for_arm64 ordering
    same "$(emulate ./ordering system)" "linux-arm64 Arm64 16"
}

test_bad_targets_and_processors() {
    use answer
    refuses 2 '--target win-x64: expected linux-x64 or linux-arm64' answer.dll --target win-x64
    refuses 2 '--cpu x86-64-v3: unknown processor; try armv8' answer.dll --cpu x86-64-v3 --target linux-arm64
    refuses 2 '--cpu neoverse-n1: unknown processor; try native, x86' answer.dll --cpu neoverse-n1
    refuses 2 '--cpu native: this machine is not linux-arm64' answer.dll --target linux-arm64 --cpu native
    refuses 1 'not the class library \(.*NativeAOT.linux-arm64\)' answer.dll --target linux-arm64 --framework "$PACK/../.."
}

test_native_libraries_are_those_of_the_target() {
    use answer
    mkdir -p runtimes/linux-{x64,arm64}/native
    echo 'int one;' | clang-22 -shared -x c - -o runtimes/linux-x64/native/libone.so
    echo 'int one;' | clang-22 --target=aarch64-linux-gnu -fuse-ld=lld -shared -x c - -o runtimes/linux-arm64/native/libone.so
    cp runtimes/linux-x64/native/libone.so libtwo.so
    cat >answer.deps.json <<'END'
{"runtimeTarget": {"name": "net"}, "targets": {"net": {"Two/1.0": {"native": {"libtwo.so": {}}}, "One/1.0": {"runtimeTargets": {
    "runtimes/linux-x64/native/libone.so": {"rid": "linux-x64", "assetType": "native"},
    "runtimes/linux-arm64/native/libone.so": {"rid": "linux-arm64", "assetType": "native"}}}}}}
END
    exits 0 ilc answer.dll --target linux-arm64 -o out/
    cmp out/libone.so runtimes/linux-arm64/native/libone.so
    has "$err" 'libtwo.so: is for another processor.*-r linux-arm64'
    lacks "$err" 'libone.so: is for'
}
