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
