# --report, in Chromium
source "$(dirname "${BASH_SOURCE[0]}")/browser.bash"

# shows SELECTOR PATTERN
shows() {
    evaluate "document.querySelector('$1').innerText.replace(/\s+/g, ' ')"
    grep -Eq -e "$2" <<<"$value" || fail "no /$2/ in $1: $value"
}

check_keys() {
    shows '[aria-selected]' "$(jq -r '.assemblies[0].name | gsub("[()]"; ".")' size.json)"
    press ArrowDown
    local second
    second=$(jq -r '.assemblies[1].name | gsub("[()]"; ".")' size.json)
    shows '#details h2' "^$second$"
    press Enter
    shows '#trail' "^pruned ?$second$"
    press Backspace
    shows '#trail' '^pruned$'
    shows '[aria-selected]' "$second"
}

check_search() {
    press /
    type_text 'square SIDES'
    shows '#list-title' '^1 found$'
    shows '#details' 'allocates: Pruned\.Square at pruned\.cs:59 .* override \(from [0-9] and [0-9]\): Pruned\.Square\.Sides\(\)$'
    shows '#details .yours' '^allocates: Pruned\.Square at'
    press Enter
    shows '#trail' '^pruned ?pruned ?Pruned ?Pruned\.Square$'
    shows '[aria-selected]' 'Sides\(\)$'

    press /
    type_text '</script>'
    shows '#list' '"</script><img src=x onerror='
    evaluate 'document.images.length + document.title'
    [[ $value == '0pruned: '* ]] || fail "a name became markup: $value"
    press Escape
    shows '#list' 'Sides'
}

check_mouse() {
    press Backspace Backspace Backspace
    evaluate '(() => {
        const tile = treemap.tiles.find(({ item }) => item.kind == "method"), frame = treemap.canvas.getBoundingClientRect();
        return [frame.x + tile.x + tile.width / 2, frame.y + tile.y + tile.height / 2, tile.item.name].join(" ");
    })()'
    local x y name
    read -r x y name <<<"$value"
    click 1 "$x" "$y"
    evaluate 'document.querySelector("#details li:last-child button").textContent'
    same "$value" "$name"
    click 2 "$x" "$y"
    shows '#trail' '^pruned ?System\.Private\.CoreLib$'
}

test_page_works_by_keyboard_and_mouse() {
    ilc "$FIXTURES/pruned.dll" -O0 --report report.html
    same "$(listing)" report.html
    lacks report.html '(src|href)=|https?:|url\('
    ilc size "$FIXTURES/pruned.dll" -O0 --json >size.json
    open_page report.html
    evaluate 'document.title.replaceAll(",", "")'
    same "$value" "pruned: $(jq .file_size size.json) bytes"
    check_keys
    check_search
    check_mouse
    close_page
}
