# Warnings are few, and each leads to a line, a package or a setting of the user's.

# client.dll calls Library.Triple, in a library.dll whose methods go on to the bodies given here.
make_library() {
    use client
    local number=0 body methods='' calls=''
    for body in "$@"; do
        number=$((number + 1))
        methods+=".method static void Part$number() { $body ret } "
        calls+="call void Library::Part$number() "
    done
    assemble library <<<".assembly extern Absent {}
        .class public sequential sealed Odd extends [System.Runtime]System.ValueType { .field object item }
        .class public Library extends [System.Runtime]System.Object { $methods
            .method static pinvokeimpl(\"odd\") void Native(valuetype Odd&) preservesig {}
            .method static pinvokeimpl(\"KERNEL32.dll\") void Beep() preservesig {}
            .method static pinvokeimpl(\"sound\") void Ring() preservesig {}
            .method public static int32 Triple(int32) { $calls ldc.i4.0 ret } }"
}

# lists_library_as TYPE: writes the program's deps.json.
lists_library_as() {
    echo '{"runtimeTarget": {"name": "t"}, "targets": {"t": {"Some.Package/1": {"runtime": {"library.dll": {}}}}},
           "libraries": {"Some.Package/1": {"type": "'"$1"'"}}}' >client.deps.json
}

# warns COUNT OPTION...
warns() {
    exits 0 ilc client.dll -O0 --dot /dev/null "${@:2}"
    same "$(grep -c warning "$err" || true)" "$1"
}

test_what_a_package_can_do_without_is_only_noted() {
    make_library 'call void [Absent]First::Run()' 'call void [Absent]Second::Run()' 'ldc.i4.0 conv.i call void Library::Native(valuetype Odd&)'
    lists_library_as package
    warns 0
    warns 3 --all-warnings

    # Nothing has brought what a plain file needs.
    lists_library_as reference
    warns 2
    has "$err" 'in Some\.Package, Library\.Part. will throw .* Absent.* gets there from .*Main.*client\.cs:2\); .* 1 more such method$'
}

test_a_package_that_differs_gets_one_warning() {
    local finds='ldnull call class [System.Runtime]System.Type [System.Runtime]System.Type::GetType(string) pop'
    make_library "$finds" "$finds" "$finds" 'call void [System.Runtime]System.Math::Gone()' 'pop'
    lists_library_as package
    warns 2 --dynamic none
    has "$err" 'in Some\.Package, Library\.Part. calls Type\.GetType, .*--dynamic none.*client\.cs:2\); .* 2 more such methods$'
    has "$err" 'in Some\.Package, Library\.Part. will throw .* 1 more such method$'
    warns 5 --dynamic none --all-warnings

    # The second build reads what the first imported from the cache.
    warns 1 --dynamic code
    warns 1 --dynamic code
}

test_a_static_executable_needs_no_library_of_windows() {
    make_library 'call void Library::Beep()' 'call void Library::Ring()'
    exits 0 ilc client.dll -O0 --quick all --static
    has "$err" 'Library\.Ring loads sound .*client\.cs:2\)$'
    lacks "$err" KERNEL32
}

test_a_method_that_never_runs_gets_none() {
    exits 0 ilc "$FIXTURES/unreached.dll" --dynamic none --dot /dev/null --analysis plain
    has "$err" 'Program\.Never\(string\) calls Type\.GetType'
    exits 0 ilc "$FIXTURES/unreached.dll" --dynamic none --dot /dev/null
    same "$(wc -l <"$err")" 1
    has "$err" '^ilc: warning: Program\.Always\(string\) calls Type\.GetType, and calls Assembly\.Load, .*/unreached\.cs:16\)$'
}

test_many_stale_lines_are_counted() {
    use answer
    printf '<Type Name="Gone%d"/>\n' {1..30} >keep.xml
    exits 0 ilc answer.dll -O0 --dot /dev/null --keep keep.xml
    same "$(wc -l <"$err")" 9
    has "$err" 'warning: --all-warnings lists all 30 lines'
    exits 0 ilc answer.dll -O0 --dot /dev/null --keep keep.xml --all-warnings
    same "$(wc -l <"$err")" 30
}
