# Event sources, which are off unless a project turns them on.

test_listener_in_the_process() {
    exits 0 ilc "$FIXTURES/events.dll" -O0 --feature System.Diagnostics.Tracing.EventSource.IsSupported=true
    exits 0 ./events
    has "$out" '^Sold hat 1 [0-]+$'
    has "$out" '^Sold coat 2 [0-]+7$'
}
