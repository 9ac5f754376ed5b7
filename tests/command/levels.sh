# One executable for two levels of processor. QEMU stands in for both, so these do not depend on this machine's.
at_base() {
    qemu-x86_64 -cpu Nehalem "$@"
}

at_upper() {
    qemu-x86_64 -cpu Haswell "$@"
}

runs_at_both() {
    exits 4 at_base "$1"
    same "$(cat "$out")" base
    exits 5 at_upper "$1"
    same "$(cat "$out")" upper
}

code_of() {
    llvm-objdump-22 --no-show-raw-insn "--disassemble-symbols=levels_Program__$2" "$1" >"$out"
}

test_only_what_asks_or_gains_has_two_bodies() {
    ilc "$FIXTURES/levels.dll" -o levels --map map.xml --keep-symbols
    runs_at_both ./levels
    same "$(llvm-nm-22 --format=just-symbols levels | sed -nE 's/^levels_Program__(Asks|Sums|Walks)/\1/p' | xargs)" \
        "Asks Asks.v2 Asks.v3 Sums Sums.v2 Sums.v3 Walks"
    same "$(grep -c 'Name="levels_Program__Sums' map.xml)" 1
    code_of levels Sums.v3
    has "$out" 'vpaddd.*ymm'
    has "$out" 'call.*<levels_Program__Asks\.v3>'

    ilc "$FIXTURES/levels.dll" --cpu x86-64-v2
    exits 4 at_upper ./levels
    llvm-nm-22 levels.dbg >symbols
    lacks symbols '\.v[23]$'
}

test_static_and_shared() {
    ilc "$FIXTURES/levels.dll" --static
    runs_at_both ./levels

    # The first call chooses its body before the runtime has started.
    ilc "$FIXTURES/levels.dll" --shared
    echo 'int has_avx2(void); int main(void) { return has_avx2(); }' | clang-22 -x c - -L. -llevels -o host
    LD_LIBRARY_PATH=. exits 0 at_base ./host
    LD_LIBRARY_PATH=. exits 1 at_upper ./host
}

test_a_profile_from_either_level_applies() {
    ilc "$FIXTURES/levels.dll" -o counting --profile-generate
    runs_at_both ./counting
    nm counting.dbg >symbols
    has symbols 'SpanHelpers__SequenceEqual\.v3$' # as hot code would have it
    exits 0 ilc "$FIXTURES/levels.dll" --profile-use levels.profile
    same "$(cat "$err")" ""
    runs_at_both ./levels
}

test_a_debugger_steps_through_a_guard() {
    local source mask
    source=$(dirname "${BASH_SOURCE[0]}")/fixtures/levels.cs
    ilc "$FIXTURES/levels.dll" -g -O0
    for mask in '' -AVX2; do
        gdb --batch --nx -ex "set environment GLIBC_TUNABLES=glibc.cpu.hwcaps=$mask" \
            -ex "break levels.cs:$(grep -n '// call$' "$source" | cut -d: -f1)" -ex run -ex step -ex next -ex backtrace \
            ./levels >"$out" 2>&1 || true
        ! grep -q 'ptrace: Operation not permitted' "$out" || skip "tracing is not allowed here"
        has "$out" '^#0 +Program.Asks .*levels.cs:'
        has "$out" '^#1 .* Program.Main '
    done
}
