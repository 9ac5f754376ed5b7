# Assemblies that a program loads while it runs.

# The plug-in with all that it needs, without its dependency, and as another build of the same name.
make_plugins() {
    mkdir -p plugins/{whole/{fr,runtimes/unix/native},bare,other}
    cp "$FIXTURES"/{plugin,plugin_helper,phrases}.dll plugins/whole
    cp "$FIXTURES/phrases.resources.dll" plugins/whole/fr
    cp "$FIXTURES/plugin.dll" plugins/bare
    touch plugins/whole/runtimes/unix/native/libsums.so
    (cd plugins/other && assemble plugin </dev/null)
    cat >plugins/whole/plugin.deps.json <<'END'
{"runtimeTarget": {"name": "net"},
 "targets": {"net": {
   "plugin/1.0": {"runtime": {"plugin.dll": {}}},
   "helper/1.0": {"runtime": {"lib/net10.0/plugin_helper.dll": {}},
                  "runtimeTargets": {"runtimes/win/native/sums.dll": {"rid": "win", "assetType": "native"},
                                     "runtimes/unix/native/libsums.so": {"rid": "unix", "assetType": "native"}}}}},
 "libraries": {"plugin/1.0": {"type": "project", "serviceable": false, "sha512": ""},
               "helper/1.0": {"type": "package", "serviceable": true, "sha512": ""}}}
END
}

test_a_plugin_that_ilc_never_saw() {
    mkdir -p built/fr deployed
    cp "$FIXTURES"/{plugin_host.*,phrases.dll} built
    cp "$FIXTURES/phrases.resources.dll" built/fr
    sed -i 's/"configProperties": {/& "System.Globalization.PredefinedCulturesOnly": false,/' built/*.runtimeconfig.json
    make_plugins
    exits 0 "$DOTNET" built/plugin_host.dll "$PWD/plugins"
    cp "$out" expected
    has expected 'first, framework: <power>22539340290692258087863249</power>'

    exits 0 ilc built/plugin_host.dll -O0 --dynamic auto -o deployed/host
    has "$err" 'plugin_host\.dll'
    cmp built/plugin_host.dll deployed/plugin_host.dll
    rm -r built
    XDG_CACHE_HOME=$PWD/cache exits 0 deployed/host "$PWD/plugins"
    diff expected "$out"
    [ -s cache/ilc-frameworks/*/System.Private.CoreLib.dll ] || fail "the framework was not written out"
    XDG_CACHE_HOME=$PWD/cache ILC_GC_STRESS=5000 exits 0 deployed/host "$PWD/plugins"
    diff expected "$out"
}

test_a_reference_that_only_the_program_finds() {
    use resolving
    mkdir deployed
    echo mine >deployed/resolving.dll
    exits 0 ilc resolving.dll -O0 --dynamic auto -o deployed/app
    has "$err" 'warning.*deployed/resolving\.dll'
    same "$(cat deployed/resolving.dll)" mine
    exits 0 deployed/app "$FIXTURES" "$FIXTURES/plugin.dll" 500
    same "$(cat "$out")" "missing: plugin_helper, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null
derived, helper call 1
some are refused"
    exits 0 deployed/app emit
    same "$(cat "$out")" "derived, emitted
True"
}

test_a_program_that_looks_at_its_own_files() {
    mkdir -p built/{parts/deep,pages} deployed alone
    (cd built && use own_files library)
    touch built/parts/{deep/part.dll,part.json} built/pages/index.html
    echo '{"runtimeTarget": {"name": "t"},
           "targets": {"t": {"p/1": {"runtime": {"own_files.dll": {}, "library.dll": {}}}}},
           "libraries": {"p/1": {"type": "project", "serviceable": false, "sha512": ""}}}' >built/own_files.deps.json
    exits 0 "$DOTNET" built/own_files.dll
    cp "$out" expected
    has expected '^listed library$'

    exits 0 ilc built/own_files.dll -O0 -o deployed/app
    has "$err" '^ilc: left in built: pages/;'
    [ -e deployed/parts/deep/part.dll ] && [ -e deployed/parts/part.json ] || fail "the folder of assemblies is missing"
    exits 0 deployed/app
    diff expected "$out"

    cp deployed/app alone
    exits 0 alone/app
    diff <(grep -v ^listed expected) "$out"
}
