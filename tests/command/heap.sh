# --heap-snapshots and ilc heap

summary() {
    ilc heap "$1" --why "$2" --json | jq -r '.routes[].summary'
}

count_of() {
    ilc heap "$1" --top 0 --json | jq --arg name "$2" '[.types[] | select(.name == $name) | .count] | add // 0'
}

wait_for() {
    local tries
    for ((tries = 0; tries < 1200; tries++)); do
        [ ! -e "$1" ] || return 0
        sleep 0.1
    done
    fail "$1 was not written"
}

check_holders() {
    same "$(summary $1 Listener)" \
        '1 Listener object (24 bytes) is held by the static event Program.Ticked, by its handler Hear'
    [[ $(summary $1 Captured) == *'by the static event Program.Ticked, by the handler Program.'*'<Subscribe>'* ]]
    same "$(summary $1 Cached)" \
        '20 Cached objects (2.0 MB) are held by the field Cache.Entries, through the static Program.pair.Item2'
    same "$(summary $1 Handled)" '1 Handled object (24 bytes) is held by a GC handle'
    same "$(summary $1 PerThread)" '1 PerThread object (24 bytes) is held by a thread static'
    same "$(ilc heap $1 --why Attached --json | jq -r '.routes[].path[].reference' | paste -sd '|')" \
        'the static Program.key|a dependent handle'
    same "$(ilc heap $1 --why Garbage)" 'No object of Garbage is alive.'
}

check_signals() {
    local line
    mkfifo requests replies
    ILC_HEAP_SNAPSHOT=live ./holders <requests >replies &
    local program=$!
    exec 3>requests 4<replies
    for line in 1 2; do
        echo more >&3
        read -r <&4
        kill -USR2 $program
        wait_for live.$line
    done
    echo exit >&3
    exits 7 wait $program
    same "$(count_of live.1 Link) $(count_of live.2 Link) $(count_of live Link)" '1000 2000 2000'
    same "$(summary live.1 OnStack)" "1 OnStack object (24 bytes) is held by a thread's stack"
    check_holders live.1
    exits 0 ilc heap live.1 live.2
    has "$out" '^2,000 +\+1,000 +\+24,000 +\+24,000 +Link$'
    lacks "$out" Cached
}

check_refusals() {
    local size length
    size=$(stat -c %s last)
    for length in 4 9 100 $((size / 2)) $((size - 1)); do
        head -c $length last >cut
        refuses 1 "cut: truncated heap snapshot: .* $length bytes" heap cut
    done
    { head -c $((size - 1000)) last; printf heap-end; } >gap
    { printf 'ilc-heap\2'; tail -c +10 last; } >future
    refuses 1 'gap: damaged heap snapshot' heap gap
    refuses 1 'future: a heap snapshot of version 2' heap last future
    refuses 1 'holders: not a heap snapshot' heap holders
    refuses 1 'absent: No such file' heap absent
    refuses 1 'has no type named Lisener; nearest: Listener' heap last --why Lisener
    refuses 2 'would overwrite the input last' heap last --why Link --dot last
    refuses 2 '--dot: needs --why' heap last --dot paths.dot
    refuses 2 '--why: takes one snapshot' heap last last --why Link
}

test_finds_what_holds_each_object() {
    ilc "$FIXTURES/holders.dll" --heap-snapshots -o holders
    ./holders </dev/null
    same "$(listing)" "holders holders.dbg"
    echo 200000 | ILC_HEAP_SNAPSHOT=last ./holders
    check_holders last
    exits 0 ilc heap last
    has "$out" '^200,000 +4,800,000 +4,800,000 +Link$'
    has "$out" '^ +20 +480 +2,000,960 +Cached$'
    same "$(summary last Link)" '200,000 Link objects (4.8 MB) are held by the static Program.chain'
    ilc heap last --why Cached --dot paths.dot
    same "$(gvpr -q 'E { print($.label) }' paths.dot | sort | xargs)" '.Entries ._entries [].value'
    check_signals
    check_refusals
    exits 0 env ILC_HEAP_SNAPSHOT=absent/last ./holders </dev/null
    has "$err" 'absent/last: cannot write the heap snapshot: No such file'
}

test_other_programs_pay_nothing() {
    ilc "$FIXTURES/answer.dll" -O0 -o answer
    lacks answer 'ILC_HEAP_SNAPSHOT|ilc_snapshot_names|census'
}
