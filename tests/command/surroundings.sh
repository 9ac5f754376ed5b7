# What a compiled program takes from its environment. Each expected value is the JIT's.

test_cultures() {
    use cultures
    exits 0 ilc cultures.dll -o cultures --feature System.Globalization.Invariant=false
    exits 0 ./cultures
    has "$out" '^German \(Germany\): 1\.234\.567,5 Samstag, 9\. März 2024 I Apple äpple irmak ırmak zebra$'
    has "$out" '^Turkish .* 9 Mart 2024 Cumartesi İ Apple äpple ırmak irmak zebra$'
    has "$out" '^Swedish .* Apple irmak ırmak zebra äpple$'
    same "$(tail -4 "$out" | paste -sd ,)" "1 fi,7,xn--bcher-kva.example CHF,6 True"
    exits 134 env DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 ./cultures
    has "$err" 'CultureNotFoundException'
}

text_in() {
    LC_ALL=$1 ./surroundings text | od -An -tx1 | tr -d ' \n'
}

test_locale_and_heap_limit() {
    use surroundings
    exits 0 ilc surroundings.dll -o surroundings
    same "$(text_in C)" 61c3a9e282acf09f9880efbfbd7cf09f98800a
    same "$(text_in de_DE.ISO-8859-1@euro 2>"$err")" 61e93f3f3f3f7c3f3f0a
    same "$(text_in en_US.ascii 2>"$err")" 613f3f3f3f3f7c3f3f0a
    same "$(echo third | ./surroundings echo)" first,second,third

    same "$(./surroundings memory)" 200
    exits 0 env DOTNET_GCHeapHardLimit=0x4000000 ./surroundings memory
    has "$out" '^(5[0-9]|6[0-3])$'
}

# Each line is what the program is to print, its arguments, and then after a semicolon its variables.
prints_with_variables() {
    local expected arguments variables
    while IFS=';' read -r expected arguments variables; do
        # shellcheck disable=SC2086 # both are lists of words
        same "$arguments $variables: $(env $variables ./settings $arguments | paste -sd ' ')" "$arguments $variables: $expected"
    done
}

test_settings_of_the_runtime() {
    use settings
    sed -i 's/"configProperties": {/&"System.GC.HeapHardLimit": 209715200, "System.GC.HighMemoryPercent": 50,\
        "System.Threading.DefaultStackSize": "0x200000",/' settings.runtimeconfig.json
    exits 0 ilc settings.dll -o settings -O0
    prints_with_variables <<'END'
200;heap;
200;heap;DOTNET_GCHeapHardLimit=
200;heap;DOTNET_GCHeapHardLimitPercent=1
256;heap;DOTNET_GCHeapHardLimit= COMPlus_GCHeapHardLimit=10000000
128;heap;DOTNET_GCHeapHardLimit=8000000 COMPlus_GCHeapHardLimit=10000000
384;heap;DOTNET_GCHeapHardLimit=0 DOTNET_GCTotalPhysicalMemory=20000000
256;heap;DOTNET_GCHeapHardLimit=0 DOTNET_GCTotalPhysicalMemory=20000000 COMPlus_GCHeapHardLimitPercent=32
272;heap;DOTNET_GCHeapHardLimitSOH=8000000 DOTNET_GCHeapHardLimitLOH=8000000 DOTNET_GCHeapHardLimitPOH=1000000
300;heap;DOTNET_GCTotalPhysicalMemory=3E800000 DOTNET_GCHeapHardLimitSOHPercent=A DOTNET_GCHeapHardLimitLOHPercent=A DOTNET_GCHeapHardLimitPOHPercent=A
286;heap GCHeapHardLimitSOH 100000000 GCHeapHardLimitLOH 100000000 GCHeapHardLimitPOH 100000000;
RefreshMemoryLimit failed with invalid hard limit. 200;heap GCHeapHardLimitSOH 100000000;
256;load;DOTNET_GCTotalPhysicalMemory=20000000
128;load;DOTNET_GCTotalPhysicalMemory=20000000 DOTNET_GCHighMemPercent=19
10;processors;DOTNET_PROCESSOR_COUNT= COMPlus_PROCESSOR_COUNT=10
2048 2048 2048;stack;
2048 2048 2048;stack;DOTNET_Thread_DefaultStackSize=0
3072 3072 3072;stack;DOTNET_Thread_DefaultStackSize=300000
64 64 64;stack;COMPlus_Thread_DefaultStackSize=10000
END
    # The JIT does not start either.
    exits 134 env DOTNET_GCHeapHardLimitSOH=8000000 ./settings heap
    has "$err" 'GCHeapHardLimitPOH must be set together'
}
