# How a compiled program ends. Statuses and reports are the JIT's, but that a report also shows inlined frames.

build_endings() {
    ulimit -c 0
    use endings
    exits 0 ilc endings.dll -o endings "$@"
}

# ends HOW STATUS OUTPUT. A shell may have started the test with SIGINT ignored.
ends() {
    exits "$2" env --default-signal ./endings "$1"
    same "$(paste -sd ',' "$out")" "$3"
}

report() {
    sed 's| in .*/endings.cs| in endings.cs|' "$err"
}

check_unhandled() {
    ends throw 134 ""
    same "$(report)" "Unhandled exception. System.InvalidOperationException: no way on
   at Program.Inlined(Int32 count) in endings.cs:line 10
   at Program.Caller(Int32 count) in endings.cs:line 13
   at Program.Main(String[] args) in endings.cs:line 56"
    ends throw-on-thread 134 ""
    has "$err" '^Unhandled exception\. System.InvalidOperationException: no way on$'
    ends throw-through-native 134 ""
    has "$err" '^   at Program.Compare\(Void\* left, Void\* right\)'
    ends throw-observed 134 "observed True"
    ends fail-fast 134 ""
    same "$(head -2 "$err")" $'Process terminated.\ngave up'
    has "$err" '^   at Program.Main\('
}

check_faults() {
    ends null 134 ""
    has "$err" '^Unhandled exception\. System.NullReferenceException: '
    same "$(report | sed -n 2p)" "   at Program.Read(Int32* address) in endings.cs:line 16"
    ends wild 134 ""
    has "$err" '^System.AccessViolationException: '
    has "$err" '^   at Program.Read\('
    local how
    for how in overflow overflow-on-thread; do
        ends $how 134 ""
        same "$(head -1 "$err")" "Stack overflow."
        has "$err" '^Repeated [0-9]+ times:$'
        has "$err" '^   at Program.Recurse\('
        [ "$(wc -l <"$err")" -lt 20 ] || fail "the report is long: $(head -30 "$err")"
    done
}

check_exits() {
    ends return 3 "exit event"
    ends exit 7 "exit event"
    ends foreground 3 "thread ends,exit event"
    ends interrupt 130 ""
    ends interrupt-cancelled 3 "went on,exit event"
    ends terminate 143 ""
    ends terminate-cancelled 3 "went on,exit event"
    exits 3 bash -c 'set -o pipefail; env --default-signal ./endings flood | head -1'
}

test_optimized() {
    build_endings
    check_unhandled
    check_faults
    check_exits
}

test_unoptimized() {
    build_endings -O0
    check_unhandled
    check_faults
}

# The C library's tunable hides a feature of the processor from the program.
test_processor_lacks_a_feature() {
    use answer
    exits 0 ilc answer.dll -o answer --cpu x86-64-v3
    exits 1 env GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 ./answer
    has "$err" 'compiled for a processor that has .*avx2.*--cpu'
    same "$(cat "$out")" ""
}
