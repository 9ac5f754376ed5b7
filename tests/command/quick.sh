# What whole programs do not show of the quick generator.
sources=$(dirname "${BASH_SOURCE[0]}")/fixtures

# Its thread-locals lie in a block that the loader makes.
test_shared_library() {
    exits 0 ilc "$FIXTURES/exports.dll" --shared --header exports.h --quick all --no-cache -v
    has "$err" 'the quick generator compiled [1-9][0-9]* shapes'
    clang-22 -I. "$sources/exports_host.c" -L. -lexports -o host
    LD_LIBRARY_PATH=. exits 0 ./host
}

# Each of its thread-locals is found through a descriptor.
test_shared_library_on_arm64() {
    exits 0 ilc "$FIXTURES/exports.dll" --target linux-arm64 --shared --header exports.h --quick all
    clang-22 --target=aarch64-linux-gnu -fuse-ld=lld -I. "$sources/exports_host.c" -L. -lexports -o host
    LD_LIBRARY_PATH=. exits 0 qemu-aarch64 -L /usr/aarch64-linux-gnu ./host
}

# gdb unwinds from the callee's first instruction to find where its prologue ends.
test_stepping_into_a_call() {
    ilc "$FIXTURES/debugged.dll" -g --quick all
    local line
    line=$(grep -n '// call$' "$sources/debugged.cs" | cut -d: -f1)
    gdb --batch --nx -ex "break debugged.cs:$line" -ex run -ex step -ex backtrace ./debugged >"$out" 2>&1 || true
    ! grep -q 'ptrace: Operation not permitted' "$out" || skip "tracing is not allowed here"
    has "$out" '^#0 +Shop.Coat.Discount \(this=0x[0-9a-f]+, percent=20, '
    has "$out" "^#1 .* in Shop.Program.Main .*debugged.cs:$line\$"
}

test_unknown_share() {
    refuses 2 '--quick some: expected all, half or none' "$FIXTURES/zoo.dll" --quick some
}
