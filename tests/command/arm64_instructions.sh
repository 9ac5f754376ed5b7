# The Arm classes, portable vectors and C's convention on Arm64, under the emulator. The expected files come from the
# Arm64 JIT, by tests/programs/arm64_jit.sh with DOTNET_TieredCompilation=0.

sources=$(dirname "${BASH_SOURCE[0]}")/fixtures

emulate() {
    LD_LIBRARY_PATH=$PWD qemu-aarch64 -L "$ARM64_ROOT" "$@"
}

# A method that cannot be compiled would get a warning. `calls all` tells which overload differs.
test_every_method_agrees_with_the_jit() {
    make_calls arm64
    local share name
    for share in none all; do
        exits 0 ilc calls.dll --target linux-arm64 --quick $share --verify-ir
        same "$(cat "$err")" ""
        emulate ./calls | diff "$sources/every_instruction.arm64.expected" -
        llvm-objdump-22 -d --no-show-raw-insn --mattr=+all calls >"$out"
        for name in aese aesimc sha1c sha256h2 crc32cx pmull sdot sqrdmlah tbx umaxp sqxtun frecpe; do
            has "$out" "\s$name\s"
        done
    done
    # This processor lacks two of the classes, which the program asks about when it runs.
    emulate -cpu cortex-a53 ./calls | diff <(grep -v '^Arm\.\(Dp\|Rdm\)\.' "$sources/every_instruction.arm64.expected") -
}

test_numbers_layouts_and_calls_agree_with_the_jit() {
    clang-22 --target=aarch64-linux-gnu -fuse-ld=lld -O2 -shared -fPIC -o libarm64_ways.so "$sources/arm64_ways.c"
    local share
    for share in none all; do
        ilc "$FIXTURES/arm64_ways.dll" --target linux-arm64 --quick $share --verify-ir
        emulate ./arm64_ways | diff "$sources/arm64_ways.expected" -
        exits 0 emulate ./arm64_ways relay
        same "$(sed -n 1p "$out")" "<5, 106> <1, 2> <103, 104> <103, 103, 103, 103> <1, 2> 107 <109, 109> <110, 11> -12"
        same "$(sed -n 2p "$out")" "<13, 13, 13, 13> <16, 16, 16, 16> 117"
        same "$(sed -n 3p "$out")" "<1, 1, 1, 1> <18, 18, 18, 18>"
    done
}
