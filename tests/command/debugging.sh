# Compiled programs under gdb and perf.
source_file=$(dirname "${BASH_SOURCE[0]}")/fixtures/debugged.cs

# The place of the line that ends with this comment.
at() {
    echo "debugged.cs:$(grep -n "// $1\$" "$source_file" | cut -d: -f1)"
}

# debug PROGRAM COMMAND...: leaves what gdb printed in $out, without addresses.
debug() {
    local program=$1
    shift
    gdb --batch --nx "${@/#/--eval-command=}" "$program" >"$out" 2>&1 || true
    sed -Ei 's/0x[0-9a-f]{4,}/ADDRESS/g' "$out"
    ! grep -q 'ptrace: Operation not permitted' "$out" || skip "tracing is not allowed here"
}

test_variables() {
    export LC_ALL=C.UTF-8
    ilc "$FIXTURES/debugged.dll" -g
    debug ./debugged "break $(at call)" "break $(at iterator)" "break $(at 'first loop')" "break $(at 'second loop')" \
        "break $(at handler)" run 'info locals' 'print *coat' 'print *coat.Pockets' 'print *words.Items[1]' \
        'print *coat.Price.Currency' "print 'Shop.Program.sold'" step backtrace 'info args' next next \
        'print share * Price.Cents' 'print Name' finish continue 'print step' continue 'print index' continue \
        'print index' continue 'print error._message' 'print saved'
    has "$out" '^greeting = u"héllo"$'
    has "$out" '^coat = ADDRESS$'
    has "$out" '<vtable for debugged_Shop_Coat>}, Name = u"parka", Note = <not associated>}, Size = Small, Price = \{Cents = 250,'
    has "$out" '= \{Length = 3, Items = \{4, 5, 6\}\}$'
    has "$out" '= \{Length = 3, Chars = u"two"\}$'
    has "$out" '= \{Length = 3, Chars = u"EUR"\}$'
    has "$out" '^\$5 = 2$'
    has "$out" '^#0 +Shop.Coat.Discount \(this=ADDRESS, percent=20, '
    has "$out" "^#1 +ADDRESS in Shop.Program.Main \(args=ADDRESS\) at .*$(at call)$"
    has "$out" '^reason = u"héllo"$'
    same "$(sed -nE 's/^(Value returned is )?\$([6-9]|1.) = //p' "$out" | paste -sd ' ')" \
        "50 u\"parka\" 50 10 10 120 u'x' u\"two\" 50"

    debug ./debugged "break $(at throw)" run next next next next
    has "$out" '// handler$'
}

test_optimized_code() {
    ilc "$FIXTURES/debugged.dll" -g -O2
    debug ./debugged "break $(at second)" run backtrace
    has "$out" "^#0 +Shop.Coat.Discount \(\) at .*$(at second)$"
    has "$out" "^#1 +ADDRESS in Shop.Program.Main \(\) at .*$(at call)$"
}

test_split_debug_data() {
    mkdir out
    ilc "$FIXTURES/debugged.dll" -o out/app --strip --split-debug 'out/-my app.dbg'
    same "$(cd out && listing)" "-my app.dbg app"
    llvm-readelf-22 --sections out/app >sections
    lacks sections '\.debug_|\.symtab'
    debug out/app 'break Shop.Coat.Discount' run 'print percent'
    has "$out" 'Shop.Coat.Discount .* at .*debugged.cs:'
    has "$out" '^\$1 = 20$'

    use answer
    refuses 2 'would remove' answer.dll -g --strip
    refuses 2 'two outputs' answer.dll -o same --split-debug same
    refuses 1 'absent/app.dbg: .*No such file' answer.dll -O0 --split-debug absent/app.dbg
    ilc answer.dll -O0 --strip
    llvm-readelf-22 --sections answer >sections
    lacks sections '\.symtab'
    exits 42 ./answer
}

has_symbols() {
    llvm-readelf-22 --sections "$1" | grep -Fc .symtab || true
}

test_symbols_lie_beside_the_executable() {
    mkdir out moved
    # `size` measures an executable with the default name, which is as long as this one.
    touch out/debugger && ln -s out/debugger link
    ilc "$FIXTURES/debugged.dll" -o link
    same "$(cd out && listing)" "debugger debugger.dbg"
    [ -x out/debugger ] && [ ! -x out/debugger.dbg ]
    same "$(has_symbols out/debugger) $(has_symbols out/debugger.dbg)" "0 1"
    same "$(ilc size "$FIXTURES/debugged.dll" --json | jq .file_size)" "$(stat -c %s out/debugger)"
    exits 0 llvm-readelf-22 --all out/debugger out/debugger.dbg
    same "$(cat "$err")" ""

    mv out/debugger out/debugger.dbg moved
    debug moved/debugger 'break debugged_Shop_Program__Spin' 'run 1' backtrace
    has "$out" '^#1 .* debugged_Shop_Program__Main '
    lacks "$out" 'warning: .*debugger'
    perf record --event cpu-clock:u --no-buildid-cache --output probe true || skip "perf is not allowed here"
    exits 0 perf record --event cpu-clock:u --no-buildid-cache -g moved/debugger 30000000
    exits 0 perf script --fields ip,sym
    has "$out" ' debugged_Shop_Program__Spin(\.v[23])?$'
    has "$out" ' debugged_Shop_Program__Main$'
}

test_symbols_stay_inside_or_go() {
    mkdir out
    local flag
    for flag in -O0 -g --keep-symbols --strip; do ilc "$FIXTURES/answer.dll" --quick all $flag -o out/app$flag; done
    ilc "$FIXTURES/answer.dll" -o /dev/null
    ilc "$FIXTURES/answer.dll" -O0 --split-debug lines
    same "$(listing) $(cd out && listing)" "answer lines out app--keep-symbols app--strip app-O0 app-g"
    same "$(for file in out/* answer; do has_symbols "$file"; done | xargs)" "1 0 1 1 1"
    llvm-nm-22 answer >symbols
    has symbols ' [tT] main$'

    use answer
    refuses 2 'cannot be combined' answer.dll --strip --keep-symbols
    refuses 2 'app.dbg: two outputs' answer.dll -o app --map app.dbg
    echo old >app && echo old >app.dbg
    exits 1 ilc answer.dll -o app --max-size 1KB
    same "$(cat app app.dbg | xargs)" "old old"
}

# The symbols of an earlier build that lie in the input's folder are not content.
test_a_folder_gets_its_own_symbols() {
    mkdir out
    (cd out && use answer && echo stale >answer.dbg)
    exits 0 ilc out/answer.dll -o site/
    same "$(cd site && listing)$(cat "$err")" "answer answer.dbg"
    same "$(has_symbols site/answer.dbg)" 1
}

# As `dotnet publish` builds with StackTraceSupport=false. The table of traces is compressed, so it is asked too.
test_source_paths_can_be_left_out() {
    exits 0 ilc "$FIXTURES/endings.dll" -O0 --split-debug endings.dbg --feature System.Diagnostics.StackTrace.IsSupported=false
    exits 134 ./endings throw
    has "$err" '^   at Program.Caller\(Int32 count\)$'
    lacks endings 'endings\.cs|tests/command'
    has endings.dbg 'endings\.cs'
}
