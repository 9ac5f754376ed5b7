# --dot

# Writes `nodes`, with lines "shape style label", and `edges`, with lines "tail -> head|style|reason".
read_graph() {
    gvpr -q 'N { printf("%s %s %s\n", $.shape, $.style, $.label) }' graph.dot | sed 's/\\n//g' >nodes
    gvpr -q 'E { printf("%s -> %s|%s|%s\n", $.tail.label, $.head.label, $.style, $.label) }' graph.dot |
        sed 's/\\n//g' >edges
}

test_draws_all_five_marks() {
    ilc "$FIXTURES/zoo.dll" -O0 --dot graph.dot
    read_graph
    has nodes '^box solid <Module>\.StartupCodeMain'
    has nodes '^box solid Zoo\.Sparrow\.Call\(\)$'
    has nodes '^ellipse solid Zoo\.Sparrow$'
    has nodes '^ellipse dotted Zoo\.Wolf$'
    has nodes '^box dashed .*Zoo\.Creature\.Call\(\)$'
    has edges '^Zoo\.Sparrow -> Zoo\.Sparrow\.Call\(\)\|dashed\|'
    has edges 'Zoo\.Creature\.Call\(\) -> Zoo\.Sparrow\.Call\(\)\|dashed\|'
    has edges '^Zoo\.Program\.Main\(\) -> Zoo\.Sparrow\|\|'
    lacks edges '\| *$'
    lacks nodes 'Migrate|Wolf\.Call|^ellipse solid Zoo\.Wolf|^box solid System\.'
    [ "$(wc -l <nodes)" -le 25 ] || fail "too large to read: $(cat nodes)"
    exits 0 dot -Tsvg graph.dot
    same "$(cat "$err")" ""
    has "$out" '>&lt;Module&gt;\.StartupCodeMain'
}

test_draws_everything() {
    ilc "$FIXTURES/zoo.dll" -O0 --dot graph.dot --dot-scope all
    read_graph
    has edges '^Zoo\.Sparrow\.Call\(\) -> System\.Console\.WriteLine\(string\)\|'
    has nodes '^ellipse solid (string|System\.String)$'
    lacks nodes 'Migrate|Wolf\.Call'
}
