# -o FOLDER/, content, and what may be overwritten beside the executable.

# A build's folder, as the SDK leaves it.
make_build() {
    mkdir -p out/{wwwroot/.well-known,runtimes/win/lib,fr,publish,plugins}
    (cd out && use answer)
    echo '{"runtimeTarget": {"name": "t"}, "targets": {"t": {}}, "libraries": {}}' >out/answer.deps.json
    echo launcher >out/answer
    echo first >out/appsettings.json
    echo 'true' >out/tool.sh && chmod +x out/tool.sh
    touch out/wwwroot/.well-known/keys out/wwwroot/index.html out/runtimes/win/lib/x.dll out/fr/x.resources.dll \
        out/publish/answer.runtimeconfig.json out/plugins/extra.dll
}

test_a_folder_gets_the_content_and_nothing_of_the_jits() {
    make_build
    exits 0 ilc out/answer.dll -O0 -o site/v1/
    has "$err" '^ilc: wrote beside site/v1/answer: appsettings.json, plugins/extra.dll, tool.sh, '
    same "$(cd site/v1 && find . -type f | sort | paste -sd ' ')" \
        './.ilc-written ./answer ./appsettings.json ./plugins/extra.dll ./tool.sh ./wwwroot/.well-known/keys ./wwwroot/index.html'
    exits 42 site/v1/answer
    [ -x site/v1/tool.sh ] && [ ! -x site/v1/appsettings.json ]

    ilc out/answer.dll -O0 -o out/wwwroot/inner/ 2>/dev/null
    ilc out/answer.dll -O0 -o out/wwwroot/inner/ 2>/dev/null
    [ ! -e out/wwwroot/inner/wwwroot/inner ]
}

test_a_file_names_what_it_leaves_behind() {
    make_build
    touch tool.sh
    exits 0 ilc out/answer.dll -O0 -o app
    same "$(cat "$err")" 'ilc: left in out: appsettings.json, plugins/ and wwwroot/; -o FOLDER/ copies such content too'
    same "$(listing)" 'app out tool.sh'
    exits 0 ilc out/answer.dll -O0 -o out/app
    same "$(cat "$err")" ''
}

test_only_what_ilc_wrote_is_overwritten() {
    make_build
    mkdir site && echo mine >site/tool.sh
    exits 0 ilc out/answer.dll -O0 -o site/
    has "$err" '^ilc: warning: .*site/tool.sh: left as it is'
    same "$(cat site/tool.sh)" mine

    echo second >out/appsettings.json
    exits 0 ilc out/answer.dll -O0 -o site/
    has "$err" '^ilc: wrote beside site/answer: appsettings.json$'
    same "$(cat site/appsettings.json)" second

    echo edited >site/appsettings.json
    exits 0 ilc out/answer.dll -O0 -o site/
    has "$err" 'site/appsettings.json: left as it is'
    same "$(cat site/appsettings.json)" edited
}

test_a_foreign_library_is_not_replaced() {
    make_build
    echo '{"runtimeTarget": {"name": "t"}, "targets": {"t": {"P/1": {"native": {"libp.so": {}}}}}, "libraries": {}}' \
        >out/answer.deps.json
    echo ours >out/libp.so
    echo theirs >libp.so
    refuses 1 'libp.so: ilc did not write this file' out/answer.dll -O0 -o app
}

test_a_failed_build_leaves_no_folder() {
    make_build
    exits 1 ilc out/answer.dll -O0 -o site/v1/ --max-size 1KB
    same "$(listing)" out
    touch site
    refuses 1 'site: cannot write: Not a directory' out/answer.dll -o site/
}
