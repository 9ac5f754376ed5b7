# The files in released/ were written by release 6616ec4, and every later release must open them. Never write them anew.

released=$(dirname "${BASH_SOURCE[0]}")/released

# It was recorded from a program with the same Often and Once, and another Main.
test_profile() {
    local flags=("$FIXTURES/tiers.dll" --profile-use "$released/tiers.profile")
    exits 0 ilc "${flags[@]}" --dump-profile
    has "$out" $'^100000\t[0-9]+\ttiers\tProgram.Often\\(long\\)$'
    has "$out" $'^1\t[0-9]+\ttiers\tProgram.Once\\(long\\)$'
    exits 0 ilc "${flags[@]}" --map map.xml
    has map.xml 'Name="tiers_Program__Often" .*Tier="2"'
    has map.xml 'Name="tiers_Program__Once" .*Tier="1"'
}

test_keep_file() {
    local keep=$released/uninitialized_bool.keep.xml
    exits 0 ilc "$FIXTURES/uninitialized_bool.dll" -O0 -o app --keep "$keep"
    same "$(cat "$err")" ""
    same "$(./app | head -4 | xargs)" "Int32: 0 Boolean: False Decimal: 0 TimeSpan: 00:00:00"

    # This program needs nothing that the file names.
    exits 1 ilc why "$FIXTURES/answer.dll" -O0 System.TimeSpan..cctor
    exits 0 ilc why "$FIXTURES/answer.dll" -O0 System.TimeSpan..cctor --keep "$keep"
    has "$out" '^The method System.TimeSpan..cctor\(\) is in the program'
}

test_map() {
    echo '<ObjectNodes/>' >empty.xml
    ilc diff empty.xml "$released/zoo.map.xml" --top 0 --json >all.json
    same "$(jq -c '[.new, .came.count, .kind_count]' all.json)" '[128316,2128,11]'
    same "$(jq '.came.nodes[] | select(.name == "zoo__Module___StartupCodeMain") | .new' all.json)" 45

    # Its names are still those of today's maps, so a comparison matches them.
    ilc "$FIXTURES/zoo.dll" --map today.xml
    ilc diff "$released/zoo.map.xml" today.xml --top 0 --json >change.json
    jq -e '.went.count < 2128 / 2 and all(.went.nodes[]; .name != "zoo__Module___StartupCodeMain")' change.json
}

# Each of 300 windows holds 10,000 bytes, and stays subscribed to one client.
test_heap_snapshot() {
    local heap=$released/event_leak.heap
    ilc heap "$heap" --top 0 --json >heap.json
    same "$(jq -c '[.objects, .bytes, .type_count]' heap.json)" '[924,3035240,24]'
    same "$(jq -c '.types[] | select(.name == "Window") | [.count, .own, .retained]' heap.json)" '[300,7200,3014400]'
    exits 0 ilc heap "$heap" --why Window
    has "$out" '^300 Window objects .* the event Client.Received, through the static Client.Instance, by their handler OnReceived'
}
