# Event sources, which are off unless the program creates a listener or its project turns them on.

test_listener_in_the_process() {
    exits 0 ilc "$FIXTURES/events.dll" -O0
    lacks events 'dotnet-diagnostic-' # only the switch brings the tools' socket
    exits 0 ./events
    has "$out" '^Sold hat 1 [0-]+$'
    has "$out" '^Sold coat 2 [0-]+7$'
    has "$out" '^worker 1$'
    has "$out" '^collected 1 1 1 0 0 0 True$'
    has "$out" '^16 sizes$'
    has "$out" '^thrown System.FormatException bad hat 80131537 16$'
}

test_turned_off_by_the_user() {
    exits 0 ilc "$FIXTURES/events.dll" -O0 --feature System.Diagnostics.Tracing.EventSource.IsSupported=false
    exits 0 ./events
    same "$(cat "$out")" ""
}
