# What reflection keeps, and how to add to it: --keep, ILC_RECORD_MISSING, --reflection and embedded files.

pair='Pair`2[System.Half,System.Guid]'

test_no_metadata_without_reflection() {
    ilc "$FIXTURES/zoo.dll" -O0 --map map.xml
    lacks map.xml 'ilc_metadata|System_Reflection_Runtime'
    exits 0 ilc "$FIXTURES/unforeseen.dll" -O0 -v --map map.xml --dynamic none
    has map.xml ilc_metadata
    has "$err" 'reflection metadata is needed'
}

test_known_reflection_is_right_without_an_engine() {
    ilc "$FIXTURES/closed_world.dll" -o app --forbid Ilc.Dynamic
    same "$(./app)" "$("$DOTNET" "$FIXTURES/closed_world.dll")"
}

test_a_suppression_does_not_hide_unknown_types() {
    local ways=(Itself ByLibrary Operators) chosen way
    local reasons=('no annotation describes' 'lets the class library reflect' 'GetUserDefinedBinaryOperator')
    for chosen in 0 1 2; do
        local features=()
        for way in 0 1 2; do features+=(--feature "${ways[way]}=$([ $way = $chosen ] && echo true || echo false)"); done
        exits 1 ilc "$FIXTURES/suppressed.dll" -O0 --dot /dev/null --forbid Ilc.Dynamic "${features[@]}"
        has "$err" "${reasons[chosen]}"
    done
}

test_recording_adds_what_was_missing() {
    ilc "$FIXTURES/unforeseen.dll" -O0 -o app --dynamic none
    ILC_RECORD_MISSING=keep.xml exits 0 ./app Crate "$pair" method method
    has "$out" '^Crate$'
    has "$out" '^The type .Pair.2.* was not compiled.*--keep FILE: <Type Name="Pair'
    has "$out" 'Triple.* was not compiled.*<GenericArgument Name="System.ValueType'
    same "$(wc -l <keep.xml)" 3

    exits 0 ilc "$FIXTURES/unforeseen.dll" -o app --dynamic none --keep keep.xml
    lacks "$err" 'matches nothing'
    same "$(./app "$pair" method)" "$pair"$'\nValueType Object String[]'
}

# The first round finds that types do not list their members, and the second that those members were not compiled.
test_every_recorded_line_is_accepted() {
    touch keep.xml
    for _ in 1 2 3; do
        exits 0 ilc "$FIXTURES/recorded.dll" -O0 -o app --reflection annotated --keep keep.xml
        lacks "$err" 'matches nothing'
        ILC_RECORD_MISSING=keep.xml exits 0 ./app
    done
    has keep.xml '<Property Name="Secret">'
    has "$out" '^function pointer: .* no keep file can name it'
    same "$(grep -v '^function pointer' "$out")" "$("$DOTNET" "$FIXTURES/recorded.dll" | grep -v '^function pointer')"
}

test_a_stored_record_may_have_a_property_as_a_method() {
    echo '<Type Name="Locker, recorded"><Method Name="Secret"></Method></Type>' >keep.xml
    exits 0 ilc "$FIXTURES/recorded.dll" -O0 -o app --reflection annotated --keep keep.xml
    lacks "$err" 'matches nothing'
    exits 0 ./app
    has "$out" '^property: 1$'
}

test_the_name_of_an_assembly_may_have_spaces() {
    cp "$FIXTURES/library.dll" 'my library.dll'
    echo '<Assembly Name="my library" preserve="nothing"/>' >keep.xml
    exits 0 ilc "$FIXTURES/answer.dll" -r 'my library.dll' -O0 --dot /dev/null --keep keep.xml
    same "$(cat "$err")" ""
}

test_descriptors_and_rd_xml_as_people_save_them() {
    printf '<?xml version="1.0" encoding="utf-16"?>\n<linker><assembly fullname="System.Runtime">
        <type fullname="System.Text.StringBuilder"><method name=".ctor"/></type>
        <type fullname="System.Version" preserve="all"/></assembly></linker>' | iconv -t UTF-16 >linker.xml
    printf '\xEF\xBB\xBF<Directives>\r\n\r\n<APPLICATION><Assembly Name="unforeseen">\r\n<Type name="%s" Dynamic="required all"/>\r\n</Assembly></APPLICATION></Directives>\r\n' \
        "$pair" >rd.xml
    exits 0 ilc "$FIXTURES/unforeseen.dll" -o app --dynamic none --keep linker.xml --keep rd.xml
    lacks "$err" 'matches nothing'
    same "$(./app System.Text.StringBuilder System.Version "$pair")" $'\n0.0\n'"$pair"
}

test_a_line_that_matches_nothing_gets_a_warning() {
    printf '<Type Name="Absent"/>\n<Type Name="Crate"><Field Name="lid"/></Type>\n<Assembly Name="Nowhere"/>\n' >keep.xml
    exits 0 ilc "$FIXTURES/unforeseen.dll" -O0 --dot /dev/null --keep keep.xml
    has "$err" 'keep.xml:1: <Type> "Absent" matches nothing'
    has "$err" 'keep.xml:2: <Field> "lid" matches nothing'
    has "$err" 'keep.xml:3: <Assembly> "Nowhere" matches nothing'
}

test_bad_keep_files_are_refused() {
    use unforeseen
    printf '<linker>\n<type>\n</linker>' >broken.xml
    echo 'Crate' >plain.txt
    echo '<?ilc-keep version="2"?>' >newer.xml
    refuses 1 'absent.xml: cannot read' unforeseen.dll --keep absent.xml
    refuses 1 'broken.xml: invalid XML on line 3' unforeseen.dll --keep broken.xml
    refuses 1 'plain.txt: invalid XML on line 1' unforeseen.dll --keep plain.txt
    refuses 1 'newer.xml: is not version 1' unforeseen.dll --keep newer.xml
    refuses 2 'would overwrite the input newer.xml' unforeseen.dll --keep newer.xml -o newer.xml
    refuses 2 'expected auto or annotated' unforeseen.dll --reflection some
}

test_annotated_mode_warns_and_keeps_less() {
    exits 0 ilc "$FIXTURES/unforeseen.dll" -O0 -o app --reflection annotated
    has "$err" 'warning: Program.*reflects on a type that no annotation describes'
    exits 0 ./app Crate
    has "$out" 'ctor.* of .Crate. was not compiled'
}

test_embedded_descriptors_and_substitutions() {
    ilc "$FIXTURES/embedding.dll" -o app --dynamic none
    same "$(./app "$pair")" $'chatty\n'"$pair"
    ilc "$FIXTURES/embedding.dll" -O0 -o app --dynamic none --feature Embedding.IsChatty=false
    same "$(./app)" quiet
}

test_substitutions_match_as_illinks_do() {
    ilc "$FIXTURES/embedding.dll" -O0 -o app --dynamic none
    same "$(./app stubs)" $'stubbed: True True True\nkept: False False False False False True'
}

test_wildcards_match_as_illinks_do() {
    cat >keep.xml <<'END'
<linker><assembly fullname="shop, Version=0.0.0.0">
  <type fullname="Shop.Order*"><method name="Describe"/></type>
  <type fullname="Shop.*Model"/>
  <type fullname="Shop.Cart/*"/>
  <type fullname="Shop.Box`1"><method name="Describe"/></type>
</assembly><assembly fullname="System.Runtime"><type fullname="*.Environment/Special*Option"/></assembly></linker>
END
    exits 0 ilc "$FIXTURES/shop.dll" -O0 -o app --reflection annotated --keep keep.xml
    lacks "$err" 'matches nothing'
    same "$(./app Shop.{Order,OrderLine,UserModel,Cart+Item,Cart,Unnamed,'Box`1[System.Int32]'} | xargs)" "order line model item - - box"
}

# described KEEP_FILE: what reflection can call of each type, with that file.
described() {
    echo "$1" >keep.xml
    exits 0 ilc "$FIXTURES/shop.dll" -r "$FIXTURES/library.dll" -O0 --quick all -o app --reflection annotated --keep keep.xml
    lacks "$err" 'matches nothing'
    ./app Shop.{Order,OrderLine,UserModel,Cart,Cart+Item,Till,'Box`1[System.Int32]'} 2>/dev/null | xargs
}

test_rd_xml_keeps_only_what_it_asks_for() {
    same "$(described '<Directives><Application><Assembly Name="shop" Dynamic="Required All">
        <Namespace Name="Shop"><Type Name="Order" Dynamic="Excluded"/></Namespace>
        <Type Name="Shop.Cart" Dynamic="Excluded"/>
        <Type Name="Shop.UserModel"><Method Name="Describe" Dynamic="Excluded"/></Type>
      </Assembly></Application></Directives>')" "- line - - - till box"
    same "$(described '<Directives><Library><Assembly Name="library"/><Assembly Name="shop">
        <Type Name="Shop.Order"/> <Type Name="Shop.OrderLine" Dynamic="All"/> <Type Name="Shop.Till" Dynamic="Public"/>
        <Type Name="Shop.UserModel" Dynamic="Excluded"><Method Name="Describe" Dynamic="Required"/></Type>
        <Type Name="Shop.Cart" Activate="Required All"/>
      </Assembly></Library></Directives>')" "- - model - - till -"
    exits 1 ilc why "$FIXTURES/shop.dll" -r "$FIXTURES/library.dll" -O0 --reflection annotated --keep keep.xml Library.Triple

    # Exceptions once offered this line, for a list with no root.
    echo '<Assembly Name="library"/>' >keep.xml
    exits 0 ilc why "$FIXTURES/shop.dll" -r "$FIXTURES/library.dll" -O0 --reflection annotated --keep keep.xml Library.Triple
}

test_a_type_that_is_not_required_is_kept_if_it_is_used() {
    same "$(described '<linker><assembly fullname="shop">
        <type fullname="Shop.Order" preserve="all" required="false"/>
        <type fullname="Shop.OrderLine" required="false"><method name="Describe"/></type>
        <type fullname="Shop.UserModel" required="true"/>
        <type fullname="Shop.Till" required="false"><method name="Describe"/></type>
        <type fullname="Shop.B*" required="false"/>
      </assembly></linker>')" "- - model - - till box"
}

test_a_package_invokes_the_methods_of_its_delegates() {
    ilc "$FIXTURES/script_host.dll" -o app --dynamic none
    same "$(./app)" 1999
}
