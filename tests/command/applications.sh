# Whole projects, with real NuGet packages, as `dotnet build` leaves them.

# Copies a project here, and builds it into out/.
build_project() {
    cp -r "$1" project
    "$DOTNET" build project -c Release -o out --disable-build-servers -p:NuGetAudit=false >build.log || fail "$(cat build.log)"
}

# Builds it, and compiles it to bin/app.
compile_project() {
    build_project "$1"
    mkdir bin
    exits 0 ilc "out/$(basename "$1").dll" -o bin/app
    same "$(grep -Ev '^ilc: (wrote beside|left in) ' "$err")" ""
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
    same "$(cd bin && listing)" ".ilc-written app app.dbg libe_sqlite3.so"
}

test_satellite_resources() {
    runs_like_the_jit greetings
    has actual '^fr: Bonjour$'
}

# Starts a service, whose log then comes from ${service[0]}, and sets $url.
serve() {
    coproc service { exec "$1" --urls http://127.0.0.1:0; }
    trap "kill $service_PID; rm -rf '$scratch'" EXIT
    local line
    while read -r line <&"${service[0]}" && [[ $line != *"Now listening on: "* ]]; do :; done
    url=${line##* }
}

test_the_web_service_example() {
    compile_project "$EXAMPLES/service"
    serve bin/app
    local notes=$url/notes
    same "$(curl -sS --noproxy '*' --json '{"text":"buy tea"}' "$notes")" '{"id":1,"text":"buy tea"}'
    same "$(curl -sS --noproxy '*' "$notes/1" "$notes")" '{"id":1,"text":"buy tea"}[{"id":1,"text":"buy tea"}]'
    same "$(curl -sS --noproxy '*' -w '%{http_code}' "$notes/2")" 404
}

# EF Core, an MVC controller and a proxy. LLVM's optimiser would take minutes over them.
test_the_database_service_example() {
    build_project "$EXAMPLES/library"
    exits 0 ilc out/library.dll -O0 -o deploy/
    rm -r out
    cd deploy
    serve ./library
    ask() { curl -sS --noproxy '*' -w ' %{http_code}' "$url/books$1" "${@:2}"; }
    same "$(ask '' --json '{"title":"Emma"}')" '{"id":1,"title":"Emma","loans":0} 200'
    same "$(ask '' --json '{"title":"Ulysses"}')" '{"id":2,"title":"Ulysses","loans":0} 200'
    ask '' --json '{"title":""}' >refusal
    has refusal '"Title":\["The Title field is required\."\].* 400$'
    same "$(ask /2/loans/ann -X POST)" ' 204'
    same "$(ask /3/loans/bob -X POST -o /dev/null)" ' 404'
    same "$(ask '?top=1')" '[{"id":2,"title":"Ulysses","loans":1}] 200'
    [ -s library.db ] || fail "appsettings.json did not name the database"
    timeout 10 grep -q 'Lend(2, ann)' <&"${service[0]}" || fail "the proxy logged no call"
}
