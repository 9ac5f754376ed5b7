# Tiers, --profile-generate and --profile-use

tier_of() {
    xmllint --xpath "string(/*/MethodCode[@Name='$1']/@Tier)" map.xml
}

test_attributes_choose_tiers() {
    ilc "$FIXTURES/tiers.dll" --map map.xml
    same "$(tier_of tiers_Program__Untouched)" 0
    same "$(tier_of tiers_Program__Eager)" 2
    same "$(tier_of tiers_Program__Total)" 2
    same "$(xmllint --xpath 'count(/*/MethodCode[not(@Tier)])' map.xml)" 0

    # The built-in profile leads to the parser, and not to its slow path for very long numbers.
    has map.xml 'Number__TryParseNumber[^"]*" .*Tier="2"'
    has map.xml 'Number__NumberToFloatingPointBitsSlow[^"]*" .*Tier="1"'
}

test_built_in_profile_is_sorted() {
    local table
    for table in "$(dirname "${BASH_SOURCE[0]}")"/../../ilc/optimize/profile/{counts,run_methods}.inc; do
        sed -nE 's/^(TYPE\(|\{)"([^"]*)".*/\2/p' "$table" >names
        has names '^System.SpanHelpers$'
        sort --check --unique names
    done
}

test_the_framework_is_compiled_for_work_that_no_loop_leads_to() {
    local hot_pool='Name="\w*(ThreadPoolWorkQueue\w*__(Dispatch|Dequeue|LocalPop)|__RunFromThreadPool)[^"]*" .*Tier="2"'
    exits 0 ilc "$FIXTURES/queued.dll" --map map.xml
    has map.xml 'ThreadPoolWorkQueue__Dispatch"'
    lacks map.xml "$hot_pool"
    exits 0 ilc "$FIXTURES/serialized.dll" -o app --map map.xml
    has map.xml "$hot_pool"

    local converter
    for converter in 'ObjectDefaultConverter_1&lt;serialized_(Order|Card)&gt;__OnTryWrite' \
        'SmallObject\w+_5&lt;serialized_Line__String__Double__Object__Object&gt;___ctor' \
        'ListOfTConverter_2&lt;[^"]*serialized_Line&gt;__OnWriteResume' 'DictionaryOfTKeyTValueConverter_3&lt;[^"]*__OnWriteResume' \
        'EnumConverter_1&lt;serialized_Stage&gt;__Write' 'NullableConverter_1&lt;Int16&gt;__Write' \
        'JsonPropertyInfo_1&lt;Double&gt;__GetMemberAndWriteJson'; do
        has map.xml "<MethodCode Name=\"\w*$converter"
    done
    lacks map.xml '<MethodCode Name="\w*JsonPropertyInfo_1&lt;\w*Half&gt;__GetMemberAndWriteJson'
    exits 0 ./app
    same "$(cat "$out")" '{"Lines":[{"Item":"tea","Weight":2.5}],"Payment":{"Digits":12},"Counts":{"Sent":1}} [1.5]'
}

test_an_await_that_ends_at_once_allocates_no_task() {
    ilc "$FIXTURES/awaited.dll" -o app
    exits 0 ./app
    same "$(cat "$out")" '0 bytes for each await'
}

test_the_forecast_finds_hot_code_and_likely_receivers() {
    exits 0 ilc "$FIXTURES/forecast.dll" -o app --keep-symbols --map map.xml --dump-ir Program.Total
    same "$(tier_of forecast_Program__Total)" 2
    same "$(tier_of forecast_Program__Length)" 1
    same "$(tier_of forecast_Program__Recover)" 1
    has "$err" 'mul .* 1009'
    lacks "$err" 'mul .* 1013'
    same "$(./app)" 3090902997

    # The processor finds a null array.
    objdump --disassemble=forecast_Program__Length app >code
    has code 'ret'
    lacks code 'call'

    ilc "$FIXTURES/forecast.dll" -o counting --profile-generate
    ./counting >/dev/null
    exits 0 ilc "$FIXTURES/forecast.dll" --dump-forecast forecast.profile
    has "$out" '^traits ALWAYS '
    has "$out" '^node 0.0001 0.75 [1-9][0-9]* [1-9]'
    has "$out" '^edge [0-9]+ [0-9]+ 0 1 '
}

test_debug_builds_are_at_tier_0() {
    local name
    for name in debug_build debug_booleans; do
        exits 0 ilc "$FIXTURES/$name.dll" --map map.xml -v
        has "$err" "$name is at tier 0: its DebuggableAttribute"
        same "$(tier_of ${name}_Program__Main)" 0
        has map.xml 'Name="S_P_CoreLib.*Tier="1"'
    done
    exits 0 ilc "$FIXTURES/debug_booleans.dll" --map map.xml -v -O2
    lacks "$err" 'is at tier 0'
    same "$(tier_of debug_booleans_Program__Main)" 1
}

test_profile_guides_and_changes_nothing() {
    ilc "$FIXTURES/tiers.dll" -o counting --profile-generate
    local usual unusual size
    usual=$(./counting)
    unusual=$(ILC_PROFILE_FILE=unusual.profile ./counting x)
    size=$(stat -c %s tiers.profile)
    ./counting >/dev/null
    [ "$(stat -c %s tiers.profile)" -gt "$size" ] || fail "a second run added nothing"

    exits 0 ilc "$FIXTURES/tiers.dll" -o app --profile-use tiers.profile --map map.xml --verify-ir
    same "$(cat "$err")" ""
    same "$(tier_of tiers_Program__Often)" 2
    same "$(tier_of tiers_Program__Once)" 1
    same "$(./app)" "$usual"
    same "$(./app x)" "$unusual"

    # The common receiver is inlined behind a guard, and the others are not.
    exits 0 ilc "$FIXTURES/tiers.dll" --map map.xml --profile-use tiers.profile --dump-ir Program.Total
    has "$err" 'Square'
    lacks "$err" 'Cube'

    exits 0 ilc "$FIXTURES/tiers.dll" --profile-use tiers.profile --dump-profile
    has "$out" $'^200000\t[0-9]+\ttiers\tProgram.Often\\(long\\)$'

    # Another program's profile is stale.
    exits 0 ilc "$FIXTURES/answer.dll" --profile-use tiers.profile
    has "$err" '^ilc: warning: tiers.profile: ignored [1-9][0-9]* of its [0-9]+ methods'
    exits 42 ./answer

    head -c 100 tiers.profile >short.profile
    refuses 1 'short.profile: is not a profile, or was cut short' "$FIXTURES/answer.dll" --profile-use short.profile

    # SIGTERM still ends the program, after it has written its counts.
    mkfifo lines
    ILC_PROFILE_FILE=ended.profile ./counting wait >lines &
    read -r _ <lines
    kill -TERM $!
    exits 143 wait $!
    has ended.profile '^ilcprof1'

    echo precious >notes.txt
    ILC_PROFILE_FILE=notes.txt exits 0 ./counting
    has "$err" '^notes.txt: is not a profile'
    same "$(cat notes.txt)" precious
}

code_of() {
    objdump --no-show-raw-insn --disassemble="contexts_Program__$1" app >code
}

test_profile_tells_callers_apart() {
    local flags=("$FIXTURES/contexts.dll" --cpu x86-64-v2)
    exits 0 ilc "${flags[@]}" -o counting --profile-generate --no-cache -v
    has "$err" 'the quick generator compiled'
    same "$(./counting)" "$("$DOTNET" "$FIXTURES/contexts.dll")"
    ilc "${flags[@]}" -o app --keep-symbols --profile-use contexts.profile --map map.xml --verify-ir
    same "$(./app)" "$("$DOTNET" "$FIXTURES/contexts.dll")"
    same "$(./app x)" "$("$DOTNET" "$FIXTURES/contexts.dll" x)"

    # Each caller tests for its own receiver, and what they both inline is left at tier 1.
    code_of OfLeaves
    has code 'Leaf>'
    lacks code 'Twig'
    code_of OfTwigs
    has code 'Twig>'
    lacks code 'Leaf'
    same "$(tier_of contexts_Program__Shared)" 1

    # Twenty types share one method, which is inlined behind a test of the slot.
    code_of OfMany
    has code '\$0x3f1,'

    # The usual case is tested for before the table, and the callee lies behind its caller.
    code_of Apply
    same "$(grep -Eo -m1 'cmp +\$0x[0-9a-f]+' code | tr -s ' ')" 'cmp $0x5'
    same "$(nm -n app | grep -A1 'Program__Interpret$' | tail -1 | cut -d' ' -f3)" contexts_Program__Apply
}

test_damaged_contexts_change_nothing() {
    ilc "$FIXTURES/contexts.dll" -o counting --profile-generate
    local right start cut seed
    right=$(./counting)
    start=$(grep -abo -m1 ilcprof2 contexts.profile | sed -n '1s/:.*//p')
    for cut in 4 20 30 60; do
        head -c $((start + cut)) contexts.profile >short.profile
        refuses 1 'short.profile: is not a profile, or was cut short' "$FIXTURES/contexts.dll" --profile-use short.profile
    done

    # Counts become extreme, and calls and targets take each other's places.
    for seed in 1 2 3; do
        python3 - $seed <<'END'
import array, random, sys
random.seed(sys.argv[1])
words = array.array("Q", open("contexts.profile", "rb").read())
free, at = [], 0
while at < len(words):
    if words[at].to_bytes(8, "little") == b"ilcprof2":
        free += [at + 1, at + 2]
        at += 3
    end = at + 4 + words[at + 3] % 2**32 * 2 + (words[at + 3] >> 32) * 16
    free += range(at + 4, end)
    at = end
names = [words[at] for at in free if words[at] >> 40]
for at in random.sample(free, len(free) // 5):
    words[at] = random.choice(names if words[at] >> 40 else [0, 1, 10**6, 2**63, 2**64 - 1])
open("damaged.profile", "wb").write(words)
END
        ilc "$FIXTURES/contexts.dll" -o app --profile-use damaged.profile --verify-ir --quick half
        same "$(./app)" "$right"
    done
}

test_bad_profiles() {
    use answer
    : >empty.profile
    printf 'ilcprof9%040d' 0 >newer.profile
    refuses 1 'missing.profile: No such file' answer.dll --profile-use missing.profile
    refuses 1 'empty.profile: is not a profile' answer.dll --profile-use empty.profile
    refuses 1 'newer.profile: is not a profile of this version' answer.dll --profile-use newer.profile
    refuses 2 'cannot be combined' answer.dll --profile-use empty.profile --profile-generate
}
