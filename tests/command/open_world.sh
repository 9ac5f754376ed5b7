# What --dynamic code and --defer leave in the image.

kind_of() {
    xmllint --xpath "name(/*/*[@Name='$1'])" map.xml
}

table_of() {
    kind_of "_ZTV${#1}$1"
}

test_named_types_are_dormant_and_constructors_stay_whole() {
    ilc "$FIXTURES/opened.dll" --map map.xml
    lacks map.xml 'Unseen|OnlyNamed__|DeferredMethod|__Selector_'

    ilc "$FIXTURES/opened.dll" --map map.xml --dynamic code --verify-ir
    same "$(table_of opened_OnlyNamed)" ConstructedEEType
    same "$(table_of opened_NeverMade)" EEType
    same "$(kind_of opened_OnlyNamed__Finalize)" DeferredMethod
    same "$(kind_of opened_OnlyNamed__Corners)" ""
    same "$(kind_of opened_Shape__Corners)" MethodCode
    has map.xml '"__Selector_opened_Shape__Corners"'
    has map.xml '"__Static_opened_Sentinels__Unseen"'
}

test_deferred_methods_are_stubs_that_mark_nothing() {
    ilc "$FIXTURES/opened.dll" --map map.xml --defer all -g
    same "$(kind_of opened_Program__Main)" DeferredMethod
    same "$(kind_of ilc_managed_first_call)" MethodCode
    has map.xml '"__StubCell_opened_Program__Main"'
    lacks map.xml 'opened_(Program__Count|Shape)'

    exits 0 ilc size "$FIXTURES/opened.dll" Program.Main --defer all
    has "$out" 'Program.Main'
}
