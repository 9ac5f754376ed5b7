# The assemblies that a program with an engine carries, and the engine's hot code.

build() {
    exits 0 ilc -v --dynamic code --defer all "$@"
}

test_what_is_carried() {
    use carried library phrases
    mkdir fr
    cp "$FIXTURES/phrases.resources.dll" fr
    echo "no assembly" >native.dll
    build carried.dll --map map.xml
    for name in carried library phrases fr/phrases.resources System.Private.CoreLib System.Formats.Tar netstandard; do
        has "$err" "^embedded $name.dll in [0-9]+ bytes\$"
    done
    lacks "$err" 'native.dll|System.Private.Xml'
    has map.xml '<EmbeddedAssembly Name="ilc_assembly_library.dll" Length="[1-9]'

    # With a deps.json, what lies beside the program is no part of it.
    echo '{"runtimeTarget": {"name": "t"}, "targets": {"t": {"library/1": {"runtime": {"library.dll": {}}}}},
           "libraries": {"library/1": {"type": "package"}}}' >carried.deps.json
    build carried.dll
    has "$err" '^embedded library.dll '
    lacks "$err" phrases
    has "$err" '; 0 were not in the cache$'
}

test_the_executable_does_not_depend_on_the_folder() {
    mkdir first second
    (cd first && use carried && build carried.dll)
    (cd second && use carried)
    build "$PWD/second/carried.dll" -o second/carried -j 1
    cmp first/carried second/carried
}

test_inlined_frames_stay_in_traces() {
    use carried
    build carried.dll
    rm carried.dll carried.pdb
    exits 0 env ILC_ENGINE_HOT=1000000 ILC_ENGINE_STATS=1 ./carried
    has "$err" ' 0 of them again'
    has "$out" '^   at Program.Inner\(Int32 x\) in .*carried.cs:line [0-9]+$'
    mv "$out" plain
    exits 0 env ILC_ENGINE_STATS=1 ./carried
    has "$err" ' [1-9][0-9]* of them again'
    diff plain "$out"
}

# CoreLib converts the text with an assembly that it does not refer to, and gives null if that fails. Nothing in the
# image leads to this library's code.
test_an_assembly_that_only_the_class_library_names() {
    use answer
    assemble defaults <<'END'
.method static object Make(class [System.Runtime]System.Type) {
    ldarg.0 ldstr "42"
    newobj instance void [System.Runtime]System.ComponentModel.DefaultValueAttribute::.ctor(class [System.Runtime]System.Type, string)
    ret
}
END
    build answer.dll
    has "$err" '^embedded System.ComponentModel.TypeConverter.dll '
}

# A library may walk the references of a facade, which lead to assemblies that nothing else needs.
test_references_of_facades() {
    use answer
    build answer.dll
    lacks "$err" '^embedded System.Private.Uri.dll '
    assemble walker <<'END'
.method static void Walk(class [System.Runtime]System.Reflection.Assembly) {
    ldarg.0
    callvirt instance class [System.Runtime]System.Reflection.AssemblyName[] [System.Runtime]System.Reflection.Assembly::GetReferencedAssemblies()
    pop ret
}
END
    build answer.dll
    has "$err" '^embedded System.Private.Uri.dll '
}
