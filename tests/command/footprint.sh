# The size of executables, and rebuilds from the cache.

# The bound is 0.35 of NativeAOT's hello world.
test_small_program_stays_small() {
    use zoo
    exits 0 ilc zoo.dll -o app
    strip app
    local size
    size=$(stat -c %s app)
    ((size <= 391 * 1024)) || fail "the stripped executable has $size bytes"
}

test_code_cached_by_another_program_gives_the_same_bytes() {
    use answer tiers
    export ILC_CACHE_DIR=$scratch/cache
    exits 0 ilc answer.dll -o other
    mkdir cached fresh again
    exits 0 ilc tiers.dll -o cached/app -j 3
    exits 0 ilc tiers.dll -o fresh/app -j 1 --no-cache
    diff --recursive cached fresh
    exits 0 ilc tiers.dll -o again/app -v
    has "$err" ' shapes, 0 compiled'
    diff --recursive again fresh
}
