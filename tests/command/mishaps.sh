# Whatever befalls a build, the old outputs stay, nothing is left lying about, and the next build is sound.

prepare() {
    use answer
    export ILC_CACHE_DIR=$scratch/cache TMPDIR=$scratch/temporary
    mkdir "$TMPDIR"
    echo old >app
}

is_untouched() {
    same "$(cat app)" old
    same "$(ls -A "$TMPDIR"; listing | grep -o '\.ilc[^ ]*')" ""
}

builds_soundly() {
    exits 0 ilc answer.dll -O0 -o app
    exits 42 ./app
}

# A limit on the size of files fails writes as a full disk does.
test_full_disk() {
    prepare
    local kibibytes
    for kibibytes in 1 200; do
        (
            trap '' XFSZ
            ulimit -f $kibibytes
            exits 1 ilc answer.dll -O0 -o app
        )
        has "$err" '^ilc: error.*(too large|linking failed)'
        is_untouched
    done
    exits 1 ilc answer.dll -O0 -o app --map /dev/full
    has "$err" '^ilc: error.*/dev/full: .*No space left'
    is_untouched
    builds_soundly
}

# Nobody reads the pipe, so the build cannot end before the signal comes.
test_interrupt() {
    prepare
    mkfifo map
    env --default-signal=INT "$ILC" answer.dll -O0 -o app --map map &
    until compgen -G '.ilc-*' >/dev/null && compgen -G "$TMPDIR/.ilc-*" >/dev/null; do
        kill -0 $!
        sleep 0.02
    done
    kill -INT $!
    exits 130 wait $!
    is_untouched
    builds_soundly
}

test_builds_at_once() {
    prepare
    local first
    ilc answer.dll -O0 -o app &
    first=$!
    ilc answer.dll -O0 -o app
    wait $first
    exits 42 ./app
    mv app together
    builds_soundly
    cmp app together
}

test_damaged_cache() {
    prepare
    builds_soundly
    mv app sound
    local file offset
    for file in $(find "$ILC_CACHE_DIR" -type f); do
        for ((offset = 100; offset < $(stat -c %s "$file"); offset += 20011)); do
            printf damage | dd of="$file" bs=1 seek=$offset conv=notrunc status=none
        done
    done
    builds_soundly
    cmp app sound
    find "$ILC_CACHE_DIR" -type f -exec truncate --size 1000 {} +
    builds_soundly
    cmp app sound
}

# Makes stand_in.so from the C on standard input, to be preloaded in place of a function of the C library.
make_stand_in() {
    if grep -q '__[at]san_init' "$ILC"; then skip "the sanitizers replace these functions themselves"; fi
    clang-22 -shared -fPIC -x c - -o "$scratch/stand_in.so"
}

# Memory runs out on the first worker thread, which imports methods.
test_lack_of_memory() {
    prepare
    make_stand_in <<'END'
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>
void *reallocarray(void *old, size_t count, size_t size) {
    return gettid() == getpid() ? realloc(old, count * size) : NULL;
}
END
    exits 1 env LD_PRELOAD="$scratch/stand_in.so" "$ILC" answer.dll -O0 -j 1 -o app
    same "$(cat "$err")" "ilc: out of memory"
    same "$(cat app)" old
}

test_internal_error() {
    ulimit -c 0
    make_stand_in <<<'int vasprintf(char **text, const char *format, __builtin_va_list values) { return -1; }'
    exits 134 env LD_PRELOAD="$scratch/stand_in.so" "$ILC" absent.dll -o app
    has "$err" '^ilc: internal error: cannot format the message'
}
