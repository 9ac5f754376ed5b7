# The cache spares a build most of its work after an edit, and never changes a byte.

# compile NAME OPTION...
compile() {
    "$DOTNET" "$CSC_ASSEMBLY" "@$BUILD/dotnet/references.rsp" -nologo -unsafe -optimize -warn:0 -deterministic \
        "-out:$1.dll" "${@:2}" "${BASH_SOURCE[0]%/*}/fixtures/rebuilt.cs"
}

build() {
    ILC_CACHE_DIR=cache exits 0 ilc app.dll -o app --dynamic code --keep-symbols -v "$@"
}

# The first number after these words, in what the last build said.
count_after() {
    grep -Po -m1 "$1 \K[0-9]+" "$err"
}

# Builds with the cache, and then without its imported bodies, or as the first argument says. Leaves the cache as it was.
builds_the_same() {
    build "${@:2}"
    cp "$err" cached.log
    mv app cached
    mv cache/imports imports
    build "${@:2}" $1
    rm -rf cache/imports
    mv imports cache/imports
    cmp app cached
    cp cached.log "$err"
}

test_edits_give_the_bytes_of_a_fresh_build() {
    local loud=(--feature Test.Loud=true)
    cp "$FIXTURES/answer.runtimeconfig.json" app.runtimeconfig.json
    compile packets -target:library -define:LIBRARY
    compile app -r:packets.dll
    build "${loud[@]}"
    same "$(./app)" $'first 7 11\n4 4'
    mv app fresh
    build "${loud[@]}"
    cmp app fresh

    # Another literal, statement, call, layout and class.
    compile app -r:packets.dll -define:EDITED
    builds_the_same --no-cache "${loud[@]}"
    same "$(./app)" $'edited 4 12\nStock { Count = 2 } True\n16 4'
    (($(count_after imported) * 10 < $(count_after 'and found'))) || fail "little was reused: $(grep imported "$err")"
    (($(count_after shapes,) * 10 < $(count_after operations\;))) || fail "little was reused: $(grep shapes "$err")"

    builds_the_same "" --feature Test.Loud=false
    has <(./app) '^edited 4 2$'

    compile packets -target:library -define:LIBRARY,EDITED
    builds_the_same "" "${loud[@]}"
    has <(./app) '^16 16$'

    for file in cache/imports/*; do
        printf damage | dd of="$file" bs=1 seek=5000 conv=notrunc status=none
    done
    build "${loud[@]}"
    same "$(count_after 'and found')" 0
    cmp app cached
}

# The build is stopped once it has opened the program, and goes on with the old one.
test_an_edit_during_a_build_spoils_no_later_one() {
    export ILC_CACHE_DIR=cache
    local options=(app.dll --quick all -O0 -j1) line
    cp "$FIXTURES/answer.runtimeconfig.json" app.runtimeconfig.json
    compile packets -target:library -define:LIBRARY
    compile app -r:packets.dll -define:EMITS,REWORDED
    mv app.dll edited
    compile app -r:packets.dll -define:EMITS
    mkfifo said
    "$ILC" "${options[@]}" -v 2>said &
    {
        while read -r line && [[ $line != load* ]]; do :; done
        kill -STOP $!
        mv edited app.dll
        kill -CONT $!
        cat >/dev/null
    } <said
    wait $!
    has <(./app) '^first '
    exits 0 ilc why "${options[@]}" '"second "'
    ilc "${options[@]}"
    has <(./app) '^second '
}

# The library holds the size of the program's struct as a number, and mentions nothing of the program.
test_a_library_may_read_a_program_whose_file_is_renamed() {
    export ILC_CACHE_DIR=cache
    local size
    assemble sizes <<'END'
.assembly extern app {}
.class public Sizes extends [System.Runtime]System.Object {
    .method public static int32 Of(int32) { sizeof [app]Item ret }
}
END
    for size in 4 16; do
        assemble app <<END
.assembly extern sizes {}
.class public sequential sealed Item extends [System.Runtime]System.ValueType { .size $size }
.method static int32 Main() { .entrypoint ldc.i4.0 call int32 [sizes]Sizes::Of(int32) ret }
END
        mv app.dll renamed.dll
        ilc renamed.dll -o app --dynamic code --quick all -O0
        exits $size ./app
    done
}
