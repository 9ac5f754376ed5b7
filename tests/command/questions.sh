# The cache of graphs, the origins of chains, and what `size` advises

small=(-O0 --feature Printing.Reflects=false)

own_cache() {
    export ILC_CACHE_DIR=$scratch/cache
}

# The program, with printing.dll as the package Paper.Printing.
use_invoice() {
    use invoice printing
    cat >invoice.deps.json <<'END'
{"runtimeTarget": {"name": "t"},
 "targets": {"t": {"invoice/1.0.0": {"runtime": {"invoice.dll": {}}}, "Paper.Printing/2.0.0": {"runtime": {"lib/printing.dll": {}}}}},
 "libraries": {"invoice/1.0.0": {"type": "project"}, "Paper.Printing/2.0.0": {"type": "package"}}}
END
}

# recalls ARGUMENT... and analyses ARGUMENT...: the question is answered, with or without the cache.
recalls() {
    exits 0 ilc "$@" -v
    has "$err" '^recall .* from the cache$'
    lacks "$err" '^analyse'
}

analyses() {
    exits 0 ilc "$@" -v
    has "$err" '^analyse'
}

test_a_build_answers_later_questions() {
    own_cache
    use zoo
    ilc zoo.dll -o zoo
    local question
    for question in 'why Sparrow.Call' 'why zoo_Zoo_Sparrow__Call --json' 'why System.Text --top 40 --json' 'size Sparrow' \
        'size --top 0 --json'; do
        recalls $question
        mv "$out" cached
        mv "$ILC_CACHE_DIR/graphs" graphs
        analyses $question
        cmp cached "$out"
        rm -r "$ILC_CACHE_DIR/graphs"
        mv graphs "$ILC_CACHE_DIR"
    done
    exits 1 ilc why Wolf.Call -v
    has "$err" 'Zoo.Wolf.Call\(\) is not in the program'
    lacks "$err" '^analyse'

    exits 0 ilc zoo.dll -o zoo -v
    lacks "$err" '^(gather|store)'
    ilc zoo.dll -o with_a_longer_name
    ilc zoo.dll --report report.html
    recalls size --json
    same "$(jq .file_size "$out")" "$(stat -c %s with_a_longer_name)"
    rm -r "$ILC_CACHE_DIR/graphs"
    same "$(ilc size --json | jq .file_size)" "$(stat -c %s with_a_longer_name)"
}

test_a_question_answers_the_next() {
    own_cache
    use zoo
    analyses why Sparrow.Call -O0
    recalls why Wolf -O0
    analyses size -O0
    recalls size -O0 Sparrow
    recalls why Sparrow.Call -O0
    analyses why Sparrow.Call -O0 --no-cache
    analyses why Sparrow.Call -O0 --verify-ir
    analyses why-not Wolf.Call -Os
    recalls why Sparrow.Call -Os
}

test_any_change_is_noticed() {
    own_cache
    use zoo
    echo '<linker/>' >keep.xml
    local question=(why zoo.dll Sparrow.Call -O0 --keep keep.xml) change
    analyses "${question[@]}"
    touch zoo.dll keep.xml
    recalls why zoo.dll Sparrow.Call --keep "$PWD/keep.xml" -j1 -O0
    for change in 'echo >>zoo.dll' 'echo >>zoo.pdb' 'echo >>keep.xml' 'echo >>zoo.runtimeconfig.json' \
        'cp "$FIXTURES/library.dll" .' 'mkdir de; cp "$FIXTURES/phrases.resources.dll" de'; do
        eval "$change"
        analyses "${question[@]}"
    done
    same "$(ls "$ILC_CACHE_DIR/graphs" | wc -l)" 1
    analyses "${question[@]}" --feature A=true

    # Another compiler, which differs only in its build id.
    mkdir -p other/bin
    ln -s "$(dirname "$ILC")/../lib" other/lib
    objcopy -O binary --only-section .note.gnu.build-id "$ILC" note
    printf 'new!' | dd of=note bs=1 seek=16 conv=notrunc status=none
    objcopy --strip-debug --update-section .note.gnu.build-id=note "$ILC" other/bin/ilc
    recalls "${question[@]}"
    ILC=other/bin/ilc analyses "${question[@]}"
}

test_a_damaged_or_full_cache_costs_only_time() {
    own_cache
    use zoo
    ilc zoo.dll -O0 -o zoo
    recalls why Sparrow.Call
    mv "$out" expected
    local graph damage
    graph=$(echo "$ILC_CACHE_DIR"/graphs/*)
    for damage in 'printf XXXX | dd of="$graph" bs=1 seek=90000 conv=notrunc status=none' 'truncate -s -9 "$graph"' \
        'printf 2 | dd of="$graph" bs=1 seek=10 conv=notrunc status=none' ': >"$graph"'; do
        eval "$damage"
        analyses why Sparrow.Call
        cmp expected "$out"
        recalls why Sparrow.Call
    done

    touch -d yesterday "$ILC_CACHE_DIR"/graphs/graph-{1..100}
    truncate -s 600M "$ILC_CACHE_DIR/graphs/graph-large"
    touch -d 'last year' "$ILC_CACHE_DIR/graphs/graph-large"
    truncate -s -1 "$ILC_CACHE_DIR"/builds/*
    analyses why Sparrow.Call
    lacks "$err" 'last build'
    same "$(ls "$ILC_CACHE_DIR/graphs" | wc -l)" 64
    ILC_CACHE_DIR=/dev/null/cache analyses why Sparrow.Call -O0
}

test_a_question_is_about_the_last_build() {
    own_cache
    mkdir -p project/obj elsewhere
    cd project/obj
    use pruned
    cd ..
    ilc obj/pruned.dll -o app --analysis plain -O0
    recalls why obj/pruned.dll Flows.Loud
    has "$err" '^ilc: answering for the last build, which had -O0 --analysis=plain$'
    recalls size --json
    has "$err" '^ilc: answering for .*/obj/pruned\.dll, which was last built from here$'
    same "$(jq .file_size "$out")" "$(stat -c %s app)"
    (cd ../elsewhere && recalls why ../project/obj/pruned.dll Flows.Loud)
    echo >>obj/pruned.dll
    analyses why Flows.Loud

    # Any option that shapes the program replaces them all, and a report is no build.
    refuses 1 'Flows.Loud\(\) is not in the program' why obj/pruned.dll Flows.Loud --analysis context
    ilc obj/pruned.dll --dot /dev/null
    recalls why Flows.Loud
    ilc obj/pruned.dll -o app
    refuses 1 'Flows.Loud\(\) is not in the program' why obj/pruned.dll Flows.Loud
}

test_a_question_takes_the_processor_of_the_last_build() {
    own_cache
    use zoo
    local option
    for option in --target=linux-arm64 --cpu=x86-64-v2; do
        ilc zoo.dll -O0 -o zoo $option
        rm -r "$ILC_CACHE_DIR/graphs"
        same "$(ilc size --json | jq .file_size)" "$(stat -c %s zoo)"
    done
}

test_the_users_map_of_the_link_is_written() {
    own_cache
    ilc "$FIXTURES/answer.dll" -O0 -o app --linker-arg=-Map=link.map
    has link.map ' \.text$'
}

# No step may hang on the root but the start itself and what the runtime calls.
check_origins() {
    same "$(jq -r '[.matches[].chain | . as $chain | .[] |
        select(.causes == [] or ($chain[.causes[0] - 1].name | startswith("<Module>.StartupCodeMain"))) | .reason] |
        unique - ["the root", "a setting", "calls", "called by the runtime", "called by lowered code",
            "the model for arrays", "reflection itself needs"] | join("|")' "$out")" ""
}

test_reflection_leads_back_to_code_or_a_setting() {
    use_invoice
    printf '<linker>\n<assembly fullname="invoice">\n<type fullname="Archive"/>\n</assembly>\n</linker>\n' >keep.xml
    local mode
    for mode in '--dynamic none' '--dynamic auto -Os'; do
        exits 0 ilc why invoice.dll Customer..ctor --keep keep.xml $mode
        has "$out" '^ +[0-9]+ +[0-9]+ +invoice\.cs:21 +calls +Printing\.Printer\.Copy\(System\.Type\)$'
        has "$out" ' printing\.cs:27 +reflects on any type +Customer\.\.ctor\(\)$'
        has "$out" '^invoice\.cs:21 +Program\.Main\(string\[\]\) +calls +Printing\.Printer\.Copy'
        exits 0 ilc why invoice.dll Archive.Store --keep keep.xml $mode
        has "$out" '^ +1 +a setting +keep\.xml$'
        has "$out" '^keep\.xml:3 +keep\.xml +keeps +Archive\.Store\(\)$'
        exits 0 ilc why invoice.dll System.Reflection --keep keep.xml $mode --top 1000 --json
        check_origins
    done
}

test_why_tells_what_would_remove_it() {
    use_invoice
    local filter='.matches[0].removal | [.verdict, (.places | map(.source) | sort)[], .features[], .packages[]] | join(" ")'
    removal() {
        ilc why invoice.dll "$1" "${small[@]}" --json | jq -r "$filter"
    }
    same "$(removal Printer.Round)" 'goes invoice.cs:14 invoice.cs:15'
    same "$(removal BigInteger.Pow)" 'goes invoice.cs:19 Paper.Printing'
    same "$(removal Printer.Stamp)" 'goes invoice.cs:19 Printing.Dates=false Paper.Printing'
    same "$(removal ThrowHelpers.ThrowNullReferenceException)" needed
    exits 0 ilc why invoice.dll Printer.Stamp "${small[@]}"
    has "$out" '^It would go with --feature Printing\.Dates=false\.$'
    exits 1 ilc why invoice.dll Printer.Stamp "${small[@]}" --feature Printing.Dates=false
}

# saves KIND ARGUMENT...: the advice of this kind is within a third of what a build with the arguments saves.
saves() {
    local kind=$1 advised real
    shift
    advised=$(jq "first(.savings[] | select(.change | test(\"$kind\"))).bytes" size.json)
    ilc invoice.dll "${small[@]}" -o changed "$@"
    real=$(($(stat -c %s invoice) - $(stat -c %s changed)))
    ((3 * advised > 2 * real && 3 * advised < 4 * real)) || fail "$kind: $advised were advised, and $real saved"
}

test_size_shows_causes_packages_and_savings() {
    use_invoice
    ilc invoice.dll "${small[@]}" -o invoice
    ilc size --json --top 200 >size.json
    same "$(jq '.packages | map(.bytes) | add' size.json)" "$(stat -c %s invoice)"
    jq -e '.packages[] | select(.name == "Paper.Printing") | .retained > 20 * .bytes and .origin.line > 0' size.json
    # The steps from Print down to BigInteger have one row, and Main has none.
    same "$(jq -r '[.nodes[].name | select(test("Printer\\.(First|Second|Third)"))] | length' size.json)" 3
    same "$(jq -r '[.causes[].name | select(test("Printer\\.(First|Second|Third)|BigInteger|Main"))] | length' size.json)" 1
    jq -e '.file_size > (.causes | map(.retained) | add)' size.json

    exits 0 ilc size
    has "$out" '^ +[0-9,]+ +[0-9.]+% +[0-9]+ +[0-9,]+ +invoice\.cs:[0-9]+ +Paper\.Printing$'
    has <(tail -n 6 "$out") '^ *[0-9,]+000 +estimate +--feature Printing\.Dates=false$'
    has <(tail -n 6 "$out") '^ *[0-9,]+ +counted +leave out the symbols'
    saves Printing.Dates --feature Printing.Dates=false
    saves symbols --strip

    ilc size --dot packages.dot >/dev/null
    gvpr -q 'E { printf("%s -> %s:%s\n", $.tail.label, $.head.label, $.label) }' packages.dot | sed 's/\\n/ /g; s/  */ /g' >edges
    has edges '^invoice [0-9.]+ [a-zA-Z]+ -> Paper\.Printing [0-9.]+ [a-zA-Z]+: invoice\.cs:[0-9]+: calls Printer\.'
    has edges '^Paper\.Printing .* -> System\.Runtime\.Numerics .*: printing\.cs:21: calls BigInteger\.'
    ilc invoice.dll "${small[@]}" --dot built.dot --dot-scope packages
    cmp packages.dot built.dot
    exits 0 dot -Tsvg packages.dot
    ilc size --report report.html >/dev/null
    has report.html '^<!DOCTYPE html>'
    refuses 2 'expected user, packages or all' invoice.dll --dot graph.dot --dot-scope some
}

# Each of 40 packages calls the next.
test_the_picture_of_many_packages_stays_small() {
    local number body=ret
    for number in {40..0}; do
        assemble p$number <<END
.assembly extern p$((number + 1)) {}
.class public C extends [System.Runtime]System.Object { .method public static void Run() { $body } }
END
        body="call void [p$number]C::Run() ret"
    done
    assemble app <<<".assembly extern p0 {} .method static void Main() { .entrypoint $body }"
    ilc app.dll -O0 --dot graph.dot --dot-scope packages
    same "$(gvpr -q 'BEG_G { print(nNodes($G), " ", nEdges($G)) }' graph.dot)" '25 23'
    has graph.dot '"[0-9]+ more, '
    has graph.dot ' calls C\.Run '
}
