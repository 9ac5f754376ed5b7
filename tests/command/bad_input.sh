# Input that cannot be compiled: exit status 1, one line with the file and the cause, and outputs as they were.

rejects() {
    echo old | tee app map.xml >graph.dot
    refuses 1 "$@" -o app --map map.xml --dot graph.dot
}

test_missing_file() {
    rejects 'absent.dll: .*No such file' absent.dll
    rejects 'two lines.dll: .*No such file' $'two\nlines.dll'
    mkdir folder.dll
    rejects 'folder.dll: .*directory' folder.dll
}

test_native_file() {
    cp /bin/true native.dll
    rejects 'native.dll: .*(native|not a .*assembly)' native.dll
    mv native.dll native
    refuses 1 'native: .*(native|not a .*assembly)' native
}

test_project_or_source() {
    echo '<Project Sdk="Microsoft.NET.Sdk"/>' >app.csproj
    echo 'return 0;' >App.CS
    rejects 'app.csproj: .*dotnet build.*\.dll' app.csproj
    rejects 'App.CS: .*dotnet build.*\.dll' App.CS
}

test_reference_assembly() {
    use client
    assemble library '[System.Runtime]System.Runtime.CompilerServices.ReferenceAssemblyAttribute' <<'END'
.class public Library { .method public static int32 Triple(int32) { ldnull throw } }
END
    rejects 'library.dll: is a reference assembly.* pass ' library.dll
    rejects 'library.dll: is a reference assembly.* pass ' client.dll
}

test_truncated_file() {
    local size
    for size in 100 300 700 1500; do
        head -c $size "$FIXTURES/answer.dll" >cut.dll
        rejects 'cut.dll: .*(truncated|cut short|damaged)' cut.dll
    done
    : >empty.dll
    rejects 'empty.dll: .+' empty.dll
}

test_library() {
    use library
    rejects 'library.dll: .*entry point' library.dll
}

test_missing_reference() {
    use client
    rejects 'client.dll.*library' client.dll
    rejects 'absent.dll: .*No such file' client.dll -r absent.dll
}

test_truncated_reference() {
    use client
    head -c 700 "$FIXTURES/library.dll" >library.dll
    rejects 'library.dll: .*(truncated|cut short|damaged)' client.dll
}

test_configuration() {
    use answer
    echo '{"runtimeOptions": ' >answer.runtimeconfig.json
    rejects 'answer.runtimeconfig.json: invalid JSON on line' answer.dll
    echo '{"runtimeOptions": {"configProperties": []}}' >answer.runtimeconfig.json
    rejects 'answer.runtimeconfig.json: "configProperties" should be an object' answer.dll
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0"}}}' \
        >answer.runtimeconfig.json
    rejects 'answer.runtimeconfig.json: .* 11.0.0' answer.dll
    echo '{"runtimeOptions": {"frameworks": [{"name": "Microsoft.WindowsDesktop.App"}]}}' >answer.runtimeconfig.json
    rejects 'answer.runtimeconfig.json: .*WindowsDesktop' answer.dll
    echo '{"runtimeOptions": {"frameworks": [{"name": "Microsoft.AspNetCore.App"}]}}' >answer.runtimeconfig.json
    DOTNET_ROOT=$PWD rejects 'answer.runtimeconfig.json: .*AspNetCore.* not installed' answer.dll
    echo '[' >answer.deps.json
    rejects 'answer.deps.json: invalid JSON' answer.dll
}

test_class_library() {
    use answer
    local older=packages/microsoft.netcore.app.runtime.nativeaot.linux-x64/9.0.1
    mkdir -p empty "$older/runtimes/linux-x64/lib/net9.0"
    rejects 'absent: no such folder' answer.dll --framework absent
    rejects 'empty: not the class library' answer.dll --framework empty
    rejects '9.0.1: .*\.NET 9' answer.dll --framework "$older"
    DOTNET_ROOT=absent NUGET_PACKAGES=packages rejects '9.0.1: .*\.NET 9' answer.dll
    DOTNET_ROOT=absent NUGET_PACKAGES=empty rejects 'empty: the class library .*--framework' answer.dll
}

test_unwritable_output() {
    use answer
    echo old >app
    mkdir folder
    refuses 1 'absent/app: .*No such file' answer.dll -o absent/app
    refuses 1 'folder: .*directory' answer.dll -o folder
    refuses 1 'absent/map.xml: .*No such file' answer.dll -o app --map absent/map.xml
}
