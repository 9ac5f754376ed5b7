# Feature switches that the program sets while it runs.

test_only_those_that_are_set_stay_unfolded() {
    exits 0 ilc "$FIXTURES/switches.dll" -O0 --feature Test.Defined=false --feature Test.Untouched=false -o switches --map map.xml
    exits 0 ./switches
    same "$(paste -sd '|' "$out")" "False False|True True|1,5"
    has map.xml 'Program__Main'
    lacks map.xml 'EventListener|UTF7Encoding__|_RuntimeEventSource'
}
