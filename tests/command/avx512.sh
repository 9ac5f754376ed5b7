# AVX-512 and the classes after it. Most machines can only compile these.

dot_products_in() {
    llvm-objdump-22 -d --no-show-raw-insn "$1" | grep -Eo 'vpdp[a-z]+\s+[^,]*,\s+%[xy]' | sed -E 's/\s.*%//' | sort -u
}

# A method that cannot be compiled would get a warning.
test_every_method_compiles() {
    make_calls
    exits 0 ilc calls.dll --cpu diamondrapids --verify-ir --keep-symbols -o by_llvm
    same "$(cat "$err")" ""
    exits 0 ilc calls.dll --cpu diamondrapids --quick all --keep-symbols -o by_quick
    same "$(cat "$err")" ""
    same "$(dot_products_in by_quick | wc -l)" 32
    same "$(dot_products_in by_quick)" "$(dot_products_in by_llvm)"
}

# The JIT cannot compile every fused operation with a rounding mode.
test_every_method_agrees_with_the_jit() {
    grep -qw avx512_vbmi2 /proc/cpuinfo || skip "this processor lacks AVX-512"
    make_calls
    local unsure='Fused.*FloatRoundingMode' share
    DOTNET_PreferredVectorBitWidth=512 "$DOTNET" calls.dll | grep -v "$unsure" >expected
    for share in half all; do
        ilc calls.dll --cpu native --quick $share
        ./calls | grep -v "$unsure" | diff expected -
    done
}

test_a_loop_keeps_its_vectors_whole() {
    ilc "$FIXTURES/wide_loop.dll" --cpu x86-64-v4 --keep-symbols
    objdump -d --no-show-raw-insn --disassemble=wide_loop_Program__SumOfSquares wide_loop >"$out"
    has "$out" 'vpmulld .*%zmm'
    lacks "$out" 'vinsert'
    ilc "$FIXTURES/wide_loop.dll" --cpu cascadelake
    nm wide_loop.dbg >"$out"
    lacks "$out" SumOfSquares
}
