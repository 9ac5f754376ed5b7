# When a program gets the engine, and what then goes into its image: --dynamic, hints, --keep and ILC_RECORD_MISSING.

program=$FIXTURES/doors.dll

# doors NEEDS RECURS ARGUMENT...: runs ilc with the fixture's two switches.
doors() {
    local needs=$1 recurs=$2
    shift 2
    ilc "$@" --feature "Needs=$needs" --feature "Recurs=$recurs"
}

test_known_reflection_needs_no_engine() {
    exits 0 doors false false "$program" -O0 -o app -v --forbid Ilc.Dynamic
    lacks "$err" 'engine|warning'
    same "$(./app)" "$("$DOTNET" "$program")"
}

test_each_need_gets_a_warning_without_an_engine() {
    exits 0 doors true false "$program" -O0 --dynamic none --dot /dev/null --msbuild
    local name count=0
    for name in $(sed -n '/^static class Needs/,/Run(/s/^    static [a-z]* \([A-Za-z]*\)(.*/\1/p' \
        "$(dirname "${BASH_SOURCE[0]}")/fixtures/doors.cs"); do
        has "$err" "^ilc : warning ILC2009: Needs\.$name\("
        count=$((count + 1))
    done
    [ "$count" -ge 18 ] || fail "only $count methods were checked"
    has "$err" 'Needs.FindsType\(string\) calls Type.GetType, '
    lacks "$err" 'Manages\.'
}

test_why_shows_the_call_that_needs_it() {
    exits 0 doors true false why "$program" Dynamic.Load -O0 -v --no-cache
    has "$out" 'doors.cs:[0-9]+ +calls Assembly.LoadFrom +Ilc.Dynamic.Load\(\)$'
    has "$out" '^To remove it, take this out, and any other call that --dynamic none warns of'
    has "$err" '^the engine is needed'
    has "$err" '^the whole framework is needed'

    exits 0 doors false true why "$program" Dynamic.Code -O0 -v --no-cache
    has "$out" 'recurs on ever deeper type arguments +Ilc.Dynamic.Code\(\)$'
    lacks "$err" warning

    exits 0 ilc why "$FIXTURES/answer.dll" Dynamic.Code -O0 --dynamic code
    has "$out" '^--dynamic +asked for by an option'
}

test_forbid_refuses_it() {
    exits 1 ilc "$FIXTURES/hinted.dll" -O0 --forbid Ilc.Dynamic
    has "$err" 'hinted.cs:[0-9]+ +calls (Assembly.GetType|Type.MakeGenericType) +Ilc.Dynamic.Code\(\)$'
    has "$err" 'holds what --forbid names: Ilc.Dynamic'
}

# Only the engine's code calls `triple`, and the library lacks another function that the program declares.
test_hints_and_a_record_leave_the_engine_nothing() {
    echo 'int triple(int number) { return 3 * number; }' | clang-22 -x c -fPIC -c - -o triple.o
    ar rcs triple.a triple.o
    local build=("$FIXTURES/hinted.dll" -O0 -o app --direct-pinvoke triple --link triple.a)
    local expected=$'log of Cart: 2 1.5\ncell 01:00:00 False 01:00:00\n01:00:00 6 15\n64'

    exits 0 ilc "${build[@]}"
    ILC_RECORD_MISSING=keep.xml ILC_ENGINE_STATS=1 exits 0 ./app Cart
    same "$(cat "$out")" "$expected"
    has "$err" '^ilc: the engine compiled [1-9][0-9]* methods in [0-9.]+ ms'
    lacks keep.xml 'Type="(Cart|Log`1)'
    has keep.xml '^<Code Type="Cell`1\[\[System.TimeSpan, [^>]* Name="Pair" [^>]*><GenericArgument Name="System.TimeSpan, '
    has keep.xml '^<Code Kind="unboxer"><Code Type="Cell'
    has keep.xml '^<Code Kind="invoker" '
    has keep.xml ' Name="System.Collections.IList.get_IsFixedSize" '
    has keep.xml '^<Code Kind="delegate thunk" '

    exits 0 ilc "${build[@]}" --keep keep.xml
    same "$(cat "$err")" ""
    ILC_RECORD_MISSING=again.xml ILC_ENGINE_STATS=1 exits 0 ./app Cart
    same "$(cat "$out")" "$expected"
    [ ! -e again.xml ] || fail "the engine still compiled $(cat again.xml)"
    has "$err" 'compiled 0 methods'

    exits 0 ilc size "$FIXTURES/hinted.dll" -O0
    has "$out" ' \(engine\)$'
    has "$out" '^ *[0-9,]+ +estimate +do without the engine: the code at hinted\.cs:[0-9]+ calls '
}

test_a_stale_or_damaged_line_gets_a_warning() {
    cat >keep.xml <<'END'
<Code Type="Absent" Name="a" Parameters="()"/>
<Code Type="Cart" Name="Describe" Parameters="(Int64 count)"/>
<Code Type="Cell`1" Name="ToString" Parameters="()"/>
<Code Kind="unboxer"><Code Type="Cart" Name="Describe" Parameters="(Int32 count, Double weight)"/></Code>
<Code Kind="delegate thunk" Type="System.Action" Number="99"/>
<Code Kind="invoker" Type="System.Object"><Type Name="System.Int32"/><Type Name="System.Void"/></Code>
<Code Kind="locator" Type="Cart" Name="absent" Number="1"/>
<Code Kind="other" Type="Cart"/>
<Code Type="Cart" Name="Describe" Parameters="(Int32 count, Double weight)"/>
END
    exits 0 ilc "$FIXTURES/hinted.dll" -O0 --dot /dev/null --keep keep.xml
    same "$(sed -n 's/.*keep.xml:\([0-9]*\): <Code> .* matches nothing/\1/p' "$err" | xargs)" "1 2 3 4 5 6 7 8"
}

test_the_engine_shows_only_its_own_names() {
    nm --extern-only --defined-only --format=just-symbols "$(dirname "$ILC")/../lib/ilc/linux-x64/libilc_engine.a" >names
    has names '^ilc_engine_compile$'
    same "$(grep -Ev '^(ilc_|__jit_debug_|$)' names || true)" ""
}
