# The engine's code among its neighbours: the host, the collector, native code, gdb and perf.
sources=$(dirname "${BASH_SOURCE[0]}")/fixtures

build() {
    ulimit -c 0
    use late_code
    exits 0 ilc late_code.dll --dynamic code --defer all "$@"
    "$DOTNET" late_code.dll work >expected
}

# works COMMAND...: the program, started that way, prints what it does on the JIT.
works() {
    exits 0 "$@" ./late_code work
    diff expected "$out"
}

line_of() {
    grep -n "// $1\$" "$sources/late_code.cs" | cut -d: -f1
}

check_endings() {
    exits 134 ./late_code unhandled
    has "$err" '^Unhandled exception\. System.NullReferenceException: '
    has "$err" "^   at Program.Innermost\(Link link, Int32 depth\) in .*late_code.cs:line $(line_of faults)\$"
    exits 134 ./late_code wild
    has "$err" '^System.AccessViolationException: '
    has "$err" '^   at Program.Read\('
    exits 134 ./late_code overflow
    same "$(head -1 "$err")" "Stack overflow."
    has "$err" '^Repeated [0-9]+ times:$'
    has "$err" '^   at Program.Recurse\(Int32 depth, Int32 step\)$'
    exits 134 ./late_code overflow-while-compiling
    has "$err" '^   at Program.Deepen\[T\]\(Int32 depth\)$'
}

check_memory() {
    exits 0 ./late_code maps
    has "$out" ' r-xp .*/memfd:ilc-code'
    lacks "$out" ' .wx. '
    exits 0 ./late_code start
    has "$out" '^passed on'
    lacks "$out" 'ilc-code'
    # Its output goes through a pipe, which the limit does not apply to.
    (ulimit -f 0 && ./late_code work) | diff expected -
    (ulimit -f 16 && ./late_code work) | diff expected -
}

build_confine() {
    clang-22 "$sources/confine.c" -o confine
    ./confine files /bin/true || skip "seccomp is not allowed here"
}

check_strict_hosts() {
    build_confine
    works ./confine files
    exits 0 ./confine files ./late_code maps
    lacks "$out" 'ilc-code| .wx. '
    exits 134 ./confine code ./late_code work
    has "$err" 'no new executable memory.*--dynamic none'
    lacks "$err" 'Stack overflow'
}

test_in_an_executable() {
    build --heap-snapshots
    works
    works env ILC_GC_STRESS=5000
    check_endings
    check_memory
    ILC_HEAP_SNAPSHOT=held exits 0 ./late_code hold
    exits 0 ilc heap held --why Program.Link
    has "$out" '^1,?000 Program.Link objects '
    has "$out" 'Program.Holder<Program.Key<long>>.Own'
    check_strict_hosts
}

test_reflection_needs_no_executable_memory() {
    build_confine
    use late_code
    exits 0 ilc late_code.dll --dynamic code -O0
    exits 0 ./confine code ./late_code reflect System.DateOnly
    same "$(head -1 "$out")" 'Void Add(System.DateOnly), True, False'
    has "$out" 'no new executable memory.*--dynamic none'
}

test_static_with_wide_vectors() {
    grep -q avx2 /proc/cpuinfo || skip "this processor has no AVX2"
    build --static --cpu x86-64-v3 --direct-pinvoke libc
    works
    check_endings
}

test_in_a_shared_library() {
    exits 0 ilc "$FIXTURES/exports.dll" --shared --header exports.h --dynamic code --defer all
    same "$(llvm-nm-22 --dynamic --defined-only --format=just-symbols libexports.so | xargs)" \
        "add halver middle note read_or send_byte start_count total twice"
    clang-22 -I. "$sources/exports_host.c" -L. -lexports -o host
    LD_LIBRARY_PATH=. exits 0 ./host
    cp libexports.so second.so
    exits 0 python3 -X faulthandler "$sources/exports_host.py" ./libexports.so ./second.so
    same "$(cat "$out")" "42 42 42 42"
}

check_gdb() {
    gdb --batch --nx -ex 'set breakpoint pending on' -ex 'break Program.Innermost' -ex run -ex backtrace -ex next \
        --args ./late_code unhandled >"$out" 2>&1 || true
    ! grep -q 'ptrace: Operation not permitted' "$out" || skip "tracing is not allowed here"
    has "$out" "^#0 .*Program.Innermost \(\) at .*late_code.cs:$(line_of first)\$"
    has "$out" "^#1 .* in Program.Middle \(\) at .*late_code.cs:$(line_of calls)\$"
    has "$out" '^#[0-9]+ .* in _start '
    has "$out" "^$(line_of faults)\s.*// faults\$"
}

check_perf() {
    mkdir maps
    DOTNET_PerfMapJitDumpPath=maps exits 0 ./late_code spin 1
    same "$(ls maps)" ""
    DOTNET_PerfMapJitDumpPath=maps DOTNET_PerfMapEnabled=1 exits 0 ./late_code spin 1
    has maps/perf-*.map '^[0-9a-f]+ [0-9a-f]+ late_code_Program__Spin$'

    perf record --event cpu-clock:u --no-buildid-cache --output probe true || skip "perf is not allowed here"
    DOTNET_PerfMapEnabled=1 exits 0 perf record --event cpu-clock:u --no-buildid-cache -g ./late_code spin 100000000
    exits 0 perf script --fields pid,ip,sym
    rm "/tmp/perf-$(awk 'NR == 1 { print $1 }' "$out").map"
    has "$out" ' late_code_Program__Spin$'
    has "$out" ' late_code_Program__Main$'
}

test_gdb_and_perf() {
    build
    check_gdb
    check_perf
}
