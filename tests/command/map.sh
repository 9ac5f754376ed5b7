# --map

query() {
    xmllint --xpath "$1" map.xml
}

# The kind of the node with this name, or nothing.
kind_of() {
    query "name(/ObjectNodes/*[@Name='$1'])"
}

# One line for each of these nodes, with the value of an attribute.
attributes() {
    query "$1/@$2" | sed -E 's/^ [A-Za-z]+="(.*)"$/\1/; s/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g'
}

test_describes_the_executable() {
    ilc "$FIXTURES/zoo.dll" -O0 -o zoo --map map.xml
    has map.xml '^  <MethodCode Name="zoo_Zoo_Sparrow__Call" Length="[1-9][0-9]*" Hash="[0-9a-f]{64}"'
    same "$(kind_of zoo__Module___StartupCodeMain)" MethodCode
    same "$(query 'name(/*/*[contains(name(), "EEType") and contains(@Name, "zoo_Zoo_Sparrow")])')" ConstructedEEType
    same "$(query 'name(/*/*[contains(name(), "EEType") and contains(@Name, "zoo_Zoo_Wolf")])')" EEType
    lacks map.xml 'Migrate|Wolf__'
    same "$(query 'count(/*/MethodCode[not(@Hash) or @Length = 0])')" 0

    # The length of data also counts the bytes before its symbol.
    local sized='/ObjectNodes/MethodCode'
    paste -d ' ' <(attributes "$sized" Length) <(attributes "$sized" Name) | sort >listed
    llvm-nm-22 --defined-only --print-size --radix=d zoo | sed -E 's/^[0-9]+ 0*([0-9]+) . /\1 /' | sort >symbols
    has listed ' zoo_Zoo_Program__Main$'
    same "$(comm -23 listed symbols | head)" ""
    same "$(comm -23 <(attributes '/ObjectNodes/*[@Length > 0]' Name | sort) <(cut -d ' ' -f 2- symbols | sort))" ""
    lacks symbols 'Migrate|Wolf__'
}

test_tells_inlined_from_pruned() {
    ilc "$FIXTURES/answer.dll" --map map.xml
    same "$(kind_of answer_Program__Kept)" MethodCode
    same "$(kind_of answer_Program__Inlined)" InlinedMethod
    lacks map.xml Program__Pruned
}

# This method has no relocations, so its bytes in the executable are those that were hashed.
test_hashes_the_bytes() {
    ilc "$FIXTURES/answer.dll" -o app --map map.xml
    local address size start offset
    read -r address size _ < <(llvm-nm-22 --print-size app.dbg | grep ' answer_Program__Kept$')
    read -r start offset < <(llvm-readelf-22 --sections app | sed -nE 's/.* \.text +PROGBITS +(\w+) (\w+) .*/\1 \2/p')
    dd if=app of=bytes bs=1 skip=$((0x$address - 0x$start + 0x$offset)) count=$((0x$size)) status=none
    same "$(query 'string(/*/*[@Name="answer_Program__Kept"]/@Hash)')  -" "$(sha256sum <bytes)"

    ilc "$FIXTURES/answer.dll" --map alone.xml
    cmp map.xml alone.xml
}
