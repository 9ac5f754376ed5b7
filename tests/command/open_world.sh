# What --dynamic code and --defer leave in the image.

kind_of() {
    xmllint --xpath "name(/*/*[@Name='$1'])" map.xml
}

test_named_types_are_dormant_and_constructors_stay_whole() {
    use opened
    ilc opened.dll --map map.xml
    lacks map.xml 'Unseen|OnlyNamed__|DeferredMethod|__Selector_'

    ilc opened.dll --map map.xml --dynamic code --verify-ir
    same "$(kind_of opened_OnlyNamed__Finalize)" DeferredMethod
    lacks map.xml 'OnlyNamed__Corners|NeverMade__Finalize'
    same "$(kind_of opened_Shape__Corners)" MethodCode
    has map.xml '"__Selector_opened_Shape__Corners"'
    has map.xml '"__Static_opened_Sentinels__Unseen"'
}

test_deferred_methods_are_stubs_that_mark_nothing() {
    use opened
    ilc opened.dll --map map.xml --defer all -g
    same "$(kind_of opened_Program__Main)" DeferredMethod
    same "$(kind_of ilc_managed_first_call)" MethodCode
    has map.xml '"__StubCell_opened_Program__Main"'
    lacks map.xml 'opened_(Program__Count|Shape)'

    exits 0 ilc size opened.dll Program.Main --defer all
    has "$out" 'Program.Main'
}

test_code_that_is_not_marked_may_set_a_switch() {
    use opened
    local switches=(--feature Test.Late=false --feature Test.Untouched=false)
    exits 0 ilc why opened.dll Program.Main -v --no-cache --dynamic code "${switches[@]}"
    has "$err" 'may set the switch Test.Late'
    lacks "$err" 'may set the switch Test.Untouched'
    exits 0 ilc why opened.dll Program.Main -v --no-cache --dynamic load "${switches[@]}"
    has "$err" 'may set the switch Test.Untouched'
}

test_only_the_calls_that_training_never_made_are_cold_by_default() {
    use cold
    ilc cold.dll --dynamic code -O0 -o app --map map.xml
    has map.xml '<MethodCode Name="[^"]*XmlConvert__EncodeName'
    has map.xml '<DeferredMethod Name="[^"]*SymbolicRegexRunnerFactory___ctor'
    lacks map.xml '<MethodCode Name="[^"]*SymbolicRegexMatcher'
    exits 7 ./app a
}

test_cold_code_is_left_to_the_engine_for_size_or_by_a_profile() {
    use cold
    local rare='Name="[^"]*XmlConvert__EncodeNmToken|Name="[^"]*XmlConvert__EncodeName'
    ilc cold.dll --dynamic code --profile-generate -o counting --map map.xml
    lacks map.xml "<DeferredMethod ($rare)"
    exits 3 ./counting
    for choice in -Os --profile-use=cold.profile; do
        exits 0 ilc cold.dll --dynamic code "$choice" -o app --map map.xml
        same "$(cat "$err")" ''
        has map.xml "<DeferredMethod ($rare)"
        lacks map.xml '<DeferredMethod Name="(cold_|[^"]*String__JoinCore)'
        ILC_ENGINE_STATS=1 exits 3 ./app
        has "$err" 'compiled 0 methods'
        exits 7 ./app a
    done
}
