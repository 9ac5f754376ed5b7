# Builds that succeed: what is read, what is written, and what the executable is like.

test_needs_no_arguments() {
    use answer library
    echo "what dotnet build left" >answer
    local before
    before=$(touch answer.dbg && listing && rm answer.dbg)
    exits 0 ilc
    same "$(cat "$out" "$err")" ""
    same "$(listing)" "$before"
    exits 42 ./answer
}

test_reports_alone() {
    cp "$FIXTURES/answer.dll" "$FIXTURES/library.dll" .
    exits 0 ilc --map map.xml
    same "$(listing)" "answer.dll library.dll map.xml"
    exits 0 ilc --dot graph.dot
    same "$(listing)" "answer.dll graph.dot library.dll map.xml"
    has map.xml 'answer_Program__Kept'
    has graph.dot 'Program\.Kept\(int\)'
}

test_stands_alone() {
    exits 0 ilc "$FIXTURES/zoo.dll"
    same "$(listing)" "zoo zoo.dbg"
    rm zoo.dbg
    llvm-readelf-22 --file-header --dynamic --program-headers zoo >headers
    has headers 'Type: +DYN'
    has headers 'FLAGS_1.*PIE'
    has headers 'GNU_STACK.* RW +0x'
    lacks headers 'TEXTREL|RPATH|RUNPATH'
    grep NEEDED headers >needed
    same "$(grep -Ev '\[(lib(c|m)\.so|ld-linux)' needed)" ""
    exits 0 env -i ./zoo
    same "$(cat "$out")" chirp
}

test_same_bytes() {
    mkdir one two
    (cd one && use zoo && ilc zoo.dll -o zoo --map map.xml --dot graph.dot --dot-scope all -j1)
    (cd two && use zoo && ilc zoo.dll -o zoo --map map.xml --dot graph.dot --dot-scope all -j2 --no-cache)
    diff --brief --recursive one two
}

test_reference_beside_the_input() {
    exits 0 ilc "$FIXTURES/client.dll" -o app
    exits 21 ./app
}

test_response_file_with_references() {
    mkdir "my libraries"
    use client
    cp "$FIXTURES/library.dll" "my libraries"
    printf '\xef\xbb\xbf# ends in CR\rclient.dll\r\n\r\n-r "my libraries/library.dll"\r\n--framework\r\n"%s"\r\n' "$PACK" >arguments
    NUGET_PACKAGES=absent exits 0 ilc @arguments -o 'a $(b) "c"'
    exits 21 './a $(b) "c"'
}

test_switches_and_knobs() {
    use knobs
    cat >knobs.runtimeconfig.json <<'END'
{"runtimeOptions": {"configProperties": {
    "System.Globalization.Invariant": true, "Test.Switch": true, "Test.Knob": "a \"b\" c"}}}
END
    ilc knobs.dll -o configured
    ilc knobs.dll -o overridden --feature Test.Switch=false
    rm knobs.*
    same "$(./configured)" $'on\ntrue\na "b" c'
    same "$(./overridden)" $'off\nfalse\na "b" c'
}

test_levels_and_processors() {
    local flags
    for flags in -O0 -Os '-O3 --cpu native' '--cpu x86-64'; do
        exits 0 ilc "$FIXTURES/answer.dll" -o app $flags
        exits 42 ./app
        rm app
    done
}

test_verbose() {
    exits 0 ilc "$FIXTURES/answer.dll" -v
    same "$(cat "$out")" ""
    [ "$(grep -Ec '^[a-z].* [0-9]+\.[0-9]+ s ' "$err")" -ge 3 ] || fail "too few phases: $(cat "$err")"
    has "$err" ' s .*[0-9]+ methods'
    lacks "$err" $'\r'
}

test_progress_on_a_terminal() {
    use answer
    TERM=xterm script --quiet --return --command '"$ILC" answer.dll --no-cache' /dev/null </dev/null >screen
    has screen $'\r[a-z].* [0-9]+/[0-9]+'
    same "$(tail -c 4 screen)" $'\r\033[K'
}
