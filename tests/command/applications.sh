# Whole projects, with real NuGet packages, as `dotnet build` leaves them.

# Copies a project here, builds it into out/, and compiles it to bin/app.
compile_project() {
    cp -r "$1" project
    "$DOTNET" build project -c Release -o out --disable-build-servers -p:NuGetAudit=false >build.log || fail "$(cat build.log)"
    mkdir bin
    exits 0 ilc "out/$(basename "$1").dll" -o bin/app
    same "$(cat "$err")" ""
}

runs_like_the_jit() {
    compile_project "$(dirname "${BASH_SOURCE[0]}")/applications/$1"
    mkdir jit compiled
    (cd jit && "$DOTNET" "../out/$1.dll") >expected
    rm -r out
    (cd compiled && ../bin/app) >actual
    diff expected actual
}

test_a_serializer() {
    runs_like_the_jit yaml_deployment
    has actual '^limits shared: True$'
}

test_a_package_with_a_native_library() {
    runs_like_the_jit sqlite_inventory
    same "$(cd bin && listing)" "app libe_sqlite3.so"
}

test_satellite_resources() {
    runs_like_the_jit greetings
    has actual '^fr: Bonjour$'
}

test_the_web_service_example() {
    compile_project "$EXAMPLES/service"
    coproc service { exec bin/app --urls http://127.0.0.1:0; }
    trap "kill $service_PID; rm -rf '$scratch'" EXIT
    local line
    while read -r line <&"${service[0]}" && [[ $line != *"Now listening on: "* ]]; do :; done
    local notes=${line##* }/notes
    same "$(curl -sS --noproxy '*' --json '{"text":"buy tea"}' "$notes")" '{"id":1,"text":"buy tea"}'
    same "$(curl -sS --noproxy '*' "$notes/1" "$notes")" '{"id":1,"text":"buy tea"}[{"id":1,"text":"buy tea"}]'
    same "$(curl -sS --noproxy '*' -w '%{http_code}' "$notes/2")" 404
}
