# The choices that .NET's host makes from runtimeconfig.json and deps.json. Where it can, `dotnet` confirms each.

pack_name=microsoft.netcore.app.runtime.nativeaot.linux-x64

# configure NAME VERSION [MEMBERS]: writes NAME.runtimeconfig.json, with more members of runtimeOptions.
configure() {
    echo "{\"runtimeOptions\": {${3:+$3,} \"framework\": {\"name\": \"Microsoft.NETCore.App\", \"version\": \"$2\"}}}" \
        >"$1.runtimeconfig.json"
}

# depend NAME ASSETS...: writes NAME.deps.json, with one package for each argument.
depend() {
    local name=$1 number=0 assets
    local targets="\"$name/1\": {\"runtime\": {\"$name.dll\": {}}}"
    local libraries="\"$name/1\": {\"type\": \"project\", \"serviceable\": false, \"sha512\": \"\"}"
    for assets in "${@:2}"; do
        number=$((number + 1))
        targets+=", \"Package$number/1\": {$assets}"
        libraries+=", \"Package$number/1\": {\"type\": \"package\", \"serviceable\": false, \"sha512\": \"\"}"
    done
    echo "{\"runtimeTarget\": {\"name\": \"t\"}, \"targets\": {\"t\": {$targets}}, \"libraries\": {$libraries}} // end" >"$name.deps.json"
}

# both_exit STATUS NAME: on the JIT, and compiled into an empty folder.
both_exit() {
    exits "$1" "$DOTNET" "$2.dll"
    rm -rf bin && mkdir bin
    ilc "$2.dll" -O0 -o bin/app
    exits "$1" bin/app
}

# rival ASSEMBLY CLASS METHOD: app.dll exits with 1 by the framework's copy of the method, and with 7 by a package's.
rival() {
    assemble "$1" <<<".class public $2 { .method public static string $3(string) { ldstr \"package\" ret } }"
    assemble app <<END
.assembly extern $1 {}
.method static int32 Main() {
    .entrypoint ldstr "a" call string [$1]$2::$3(string) call instance int32 [System.Runtime]System.String::get_Length() ret
}
END
}

listed_as() {
    depend app "\"runtime\": {\"lib/$1.dll\": {\"assemblyVersion\": \"$2\", \"fileVersion\": \"$3\"}}"
}

test_the_newer_copy_of_an_assembly_wins() {
    local name=System.Web.HttpUtility
    rival $name $name UrlEncode
    configure app 10.0.0
    both_exit 1 app
    listed_as $name 11.0.0.0 1.0.0.0 && both_exit 7 app
    listed_as $name 9.0.0.0 99.0.0.0 && both_exit 1 app
    listed_as $name 10.0.0.0 10.0.60000.1 && both_exit 7 app
    listed_as $name 10.0.0.0 10.0.9.1 && both_exit 1 app

    # A library's build leaves its packages elsewhere, and `dotnet publish` names them.
    listed_as $name 11.0.0.0 1.0.0.0
    mkdir cache && mv $name.dll cache
    ilc app.dll -O0 -r cache/$name.dll
    exits 7 ./app
    exits 0 ilc app.dll -O0
    has "$err" "^ilc: warning: $name.dll: missing"
}

test_the_same_holds_against_aspnet_core() {
    local name=Microsoft.AspNetCore.WebUtilities
    assemble $name <<<".class public $name.ReasonPhrases { .method public static string GetReasonPhrase(int32) { ldstr \"package\" ret } }"
    assemble app <<END
.assembly extern $name {}
.method static int32 Main() {
    .entrypoint ldc.i4 200 call string [$name]$name.ReasonPhrases::GetReasonPhrase(int32)
    call instance int32 [System.Runtime]System.String::get_Length() ret
}
END
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.AspNetCore.App", "version": "10.0.0"}}}' >app.runtimeconfig.json
    listed_as $name 8.0.0.0 8.0.0.0 && both_exit 2 app
    listed_as $name 11.0.0.0 11.0.0.0 && both_exit 7 app
    sed -i 's/10.0.0/10.0.9999/' app.runtimeconfig.json
    refuses 1 'needs Microsoft.AspNetCore.App 10.0.9999 or a later patch, which is not installed' app.dll
}

test_a_package_need_not_have_what_ilc_replaces() {
    rival System.Console System.Console Echo
    configure app 10.0.0
    listed_as System.Console 11.0.0.0 11.0.0.0 && both_exit 7 app
    rival Microsoft.Extensions.DependencyInjection Container Echo
    listed_as Microsoft.Extensions.DependencyInjection 6.0.0.0 6.0.0.0 && both_exit 7 app
}

# native_library FILE NUMBER
native_library() {
    mkdir -p "$(dirname "$1")"
    echo "int number(void) { return $2; }" | clang-22 -x c -shared -fPIC - -o "$1"
}

variant() {
    echo "\"$1\": {\"rid\": \"$2\", \"assetType\": \"native\"}"
}

test_native_files_follow_deps_json() {
    cp "$FIXTURES/numbered.dll" .
    configure numbered 10.0.0
    native_library runtimes/linux/native/libnumber.so 1
    native_library runtimes/unix/native/libnumber.so 2
    native_library runtimes/unix/native/libother.so 0
    native_library runtimes/linux-x64/native/libnumber.so 3
    native_library odd/number 4
    native_library runtimes/debian/libnumber.so 5
    echo notes >odd/README
    local linux unix
    linux=$(variant runtimes/linux/native/libnumber.so linux)
    unix=$(variant runtimes/unix/native/libnumber.so unix)

    depend numbered "\"runtimeTargets\": {$unix, $(variant runtimes/unix/native/libother.so unix), $linux}"
    both_exit 11 numbered
    same "$(cd bin && listing)" ".ilc-written app libnumber.so"
    ilc numbered.dll -O0 -o app # beside a runtimes folder
    exits 11 ./app
    rm libnumber.so

    depend numbered "\"runtimeTargets\": {$unix}" "\"runtimeTargets\": {$linux}"
    both_exit 22 numbered
    depend numbered "\"runtimeTargets\": {$linux, $(variant runtimes/linux-x64/native/_._ linux-x64)}" "\"runtimeTargets\": {$unix}"
    both_exit 22 numbered
    depend numbered '"native": {"native/number": {"localPath": "odd/number"}, "native/README": {"localPath": "odd/README"}}'
    both_exit 44 numbered
    same "$(cd bin && listing)" ".ilc-written app number"

    depend numbered "\"runtimeTargets\": {$linux, $(variant runtimes/debian/libnumber.so debian-x64)}"
    both_exit 11 numbered
    configure numbered 10.0.0 '"configProperties": {"System.Runtime.Loader.UseRidGraph": true}'
    local status=0
    "$DOTNET" numbered.dll || status=$?
    both_exit $status numbered
}

test_json_as_the_host_reads_it() {
    cp "$FIXTURES/knobs.dll" .
    local value='[18446744073709551615, -9223372036854775808, 99999999999999999999, 1e30, 1.50, 2E3, -1.25e-7, 0.001,
                  {"é\n\"": null}, false]'
    printf '\xEF\xBB\xBF// Edited by hand\r\n{"runtimeOptions": { /* any patch */\r\n%s\r\n%s}}\r\nend' \
        '"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}, "rollForward": "latestMINOR",' \
        "\"configProperties\": {\"Test.Switch\": false, \"Test.Switch\": true, \"Test.Knob\": $value}" >knobs.runtimeconfig.json
    ilc knobs.dll -O0
    same "$(./knobs)" "$("$DOTNET" knobs.dll)"
    configure knobs 10.0.0 '"configProperties": null'
    ilc knobs.dll -O0
    same "$(./knobs)" off

    printf '{\n"runtimeOptions": {},\n}' >knobs.runtimeconfig.json
    refuses 1 'knobs.runtimeconfig.json: invalid JSON on line 3' knobs.dll
    echo '{}' | iconv -t UTF-16 >knobs.runtimeconfig.json
    refuses 1 'knobs.runtimeconfig.json: is not UTF-8' knobs.dll
    printf '[%.0s' {1..1000} >knobs.runtimeconfig.json
    refuses 1 'knobs.runtimeconfig.json: .*nested' knobs.dll
}

# Every patch here is the one real class library under another name. `dotnet` stands for a feed that has the file $feed.
make_patches() {
    local version
    export NUGET_PACKAGES=$PWD/packages DOTNET_ROOT=$PWD/root
    mkdir -p packages/$pack_name root
    for version in "$@"; do ln -s "$PACK/../.." "packages/$pack_name/$version"; done
    cat >root/dotnet <<END
#!/usr/bin/env bash
[[ \$* =~ ClassLibraryVersion=([^ ]+) ]] && version=\${BASH_REMATCH[1]}
[ -e "$PWD/feed/\$version" ] || { echo "no \$version in the feed" && exit 1; }
ln -s "$PACK/../.." "$PWD/packages/$pack_name/\$version"
END
    chmod +x root/dotnet
    cp "$FIXTURES/answer.dll" .
}

chooses() {
    exits 0 ilc answer.dll -O0 -v --dot /dev/null
    has "$err" "^class library: .*/$1\$"
}

test_the_patch_is_chosen_at_each_run() {
    make_patches 10.0.900 10.0.1000 10.0.1001-rc.1 11.0.0
    chooses 10.0.1000
    configure answer 10.0.900 '"rollForward": "LatestMajor"' && chooses 10.0.1000
    configure answer 10.0.900 '"rollForward": "Disable"' && chooses 10.0.900
    DOTNET_ROLL_FORWARD=LatestPatch chooses 10.0.1000
    configure answer 10.0.899 '"applyPatches": false' && chooses 10.0.900
    configure answer 10.0.1001-preview.7 && chooses 10.0.1001-rc.1
    configure answer 8.0.5 '"rollForward": "Disable"' && chooses 10.0.1000
    has "$err" 'warning: .*asks for exactly Microsoft.NETCore.App 8.0.5'
    configure answer 10.0.0 '"rollForward": "Sideways"'
    refuses 1 '"Sideways" is no way to roll forward' answer.dll

    # The SDK has been updated.
    configure answer 10.0.0
    mkdir -p feed root/shared/Microsoft.NETCore.App/{10.0.1002,10.0.1003}
    touch root/shared/Microsoft.NETCore.App/10.0.1002/Microsoft.NETCore.App.deps.json
    chooses 10.0.1000
    has "$err" 'warning: .*cannot fetch the class library 10.0.1002, so the program gets 10.0.1000'
    touch feed/10.0.1002
    chooses 10.0.1002
    chooses 10.0.1002
    lacks "$err" fetching
}

test_the_minimum_patch_is_honoured() {
    make_patches 10.0.900
    configure answer 10.0.901
    exits 1 ilc answer.dll
    has "$err" 'error: answer.runtimeconfig.json: needs .NET 10.0.901 or a later patch.* no 10.0.901 in the feed'
    DOTNET_ROOT=absent refuses 1 '10.0.901 or a later patch\) is not here' answer.dll
    refuses 1 'needs .NET 10.0.901 or a later patch, and the class library in .* is 10\.0\.[0-9]+$' answer.dll --framework "$PACK"
    mkdir feed && touch feed/10.0.901
    chooses 10.0.901
}

# Each patch here has renamed one thing that a pass, or runtime/managed, would otherwise miss in silence.
test_a_patch_that_lacks_a_name_is_refused() {
    local name corelib=native/System.Private.CoreLib.dll
    use answer
    cp -rs "$PACK" pack
    for name in GetUninitializedObject GetCallingAssembly 'PinnedGCHandle`1' DetermineLibraryNameVariations; do
        rm pack/$corelib
        sed "s/$name\x00/${name%?}_\x00/" "$PACK/$corelib" >pack/$corelib
        refuses 1 "CoreLib.dll: .*$name.*another patch" answer.dll --framework pack
    done
}

test_a_later_dotnet_is_refused() {
    use answer
    echo '{"runtimeOptions": {"includedFrameworks": [{"name": "Microsoft.NETCore.App", "version": "11.0.1"}]}}' \
        >answer.runtimeconfig.json
    refuses 1 'needs Microsoft.NETCore.App 11.0.1, and ilc compiles for .NET 10' answer.dll
    printf '%s\n' '.assembly extern System.Runtime { .ver 11:0:0:0 } .assembly app {}' \
        '.method static void Main() { .entrypoint ret }' >app.il
    "$ILASM" -nologo -quiet -dll -output=app.dll app.il
    refuses 1 'app.dll: was built for .NET 11' app.dll
}

test_satellites_of_a_variant_lie_beside_the_program() {
    mkdir -p runtimes/unix fr
    use translated
    cp "$FIXTURES/phrases.dll" runtimes/unix
    cp "$FIXTURES/phrases.resources.dll" fr
    configure translated 10.0.0
    depend translated '"runtimeTargets": {"runtimes/unix/phrases.dll": {"rid": "unix", "assetType": "runtime"}},
                       "resources": {"lib/fr/phrases.resources.dll": {"locale": "fr"}}'
    both_exit 1 translated
}
