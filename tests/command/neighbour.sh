# How a compiled program shares the machine's memory.

prints() {
    local expected=$1
    shift
    exits 0 "$@"
    same "$(cat "$out")" "$expected"
}

test_memory() {
    use neighbour
    exits 0 ilc neighbour.dll -o neighbour
    prints done prlimit --as=9011200000 ./neighbour threads
    prints done prlimit --data=430000000 ./neighbour native
    prints done env DOTNET_GCHeapHardLimit=4000000 ./neighbour hoarders
    prints 'True done' env DOTNET_GCHeapHardLimit=2C00000 ./neighbour scatter
    prints done timeout 100 ./neighbour idle
    prints '1 done' ./neighbour small

    # Only where the kernel writes core files to the current folder.
    if [ "$(cat /proc/sys/kernel/core_pattern)" = core ] && [ "$(ulimit -Hc)" = unlimited ]; then
        exits 134 prlimit --core=unlimited ./neighbour crash
        [ "$(cat core* | head -c 100000000 | wc -c)" -lt 100000000 ] || fail "the core file is too large"
    fi
}

# The JIT prints the same.
test_background_collection_can_be_turned_off() {
    use neighbour
    sed -i 's/"configProperties": {/&"System.GC.Concurrent": false,/' neighbour.runtimeconfig.json
    exits 0 ilc neighbour.dll -o neighbour -O0
    prints 'False Batch False False Batch False True done' ./neighbour modes
    prints 'True Interactive True False SustainedLowLatency True True done' env DOTNET_gcConcurrent=1 ./neighbour modes
}
