# What a compiled program takes from its environment. Each expected value is the JIT's.

test_cultures() {
    use cultures
    exits 0 ilc cultures.dll -o cultures -O0 --feature System.Globalization.Invariant=false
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
