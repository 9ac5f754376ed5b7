# Assemblies from other compilers and versions, and in odd places.

# Each library reaches the class library through the assembly that its target framework names.
test_older_frameworks() {
    local target name main=''
    for target in netstandard=2:0:0:0 mscorlib=4:0:0:0 System.Runtime=6:0:0:0 System.Runtime.Extensions=9:0:0:0; do
        name=for_${target//[.:=]/_}
        assemble "$name" <<END
.assembly extern ${target%=*} as Library { .ver ${target#*=} }
.class public Step extends [System.Runtime]System.Object {
    .method public static int32 Next(int32) {
        ldarg.0 ldc.i4 -10 call int32 [Library]System.Math::Abs(int32) add ret
    }
}
END
        main+=" call int32 [$name]Step::Next(int32)"
        echo ".assembly extern $name {}" >>app.il
    done
    echo ".method static int32 Main() { .entrypoint ldc.i4.2 $main ret }" >>app.il
    assemble app <app.il
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "6.0.0"}}}' >app.runtimeconfig.json
    exits 0 ilc app.dll -O0
    same "$(cat "$err")" ""
    exits 42 ./app
}

# The SDK's own assemblies are ReadyToRun: they hold the JIT's machine code beside their IL.
test_ready_to_run() {
    local library=${CSC_ASSEMBLY%/*}/Microsoft.CodeAnalysis.dll span='[Microsoft.CodeAnalysis]Microsoft.CodeAnalysis.Text.TextSpan'
    grep -qaP 'RTR\x00' "$library" || fail "$library is not ReadyToRun"
    assemble app <<END
.assembly extern Microsoft.CodeAnalysis {}
.method static int32 Main() {
    .entrypoint
    ldc.i4.2 ldc.i4 40 newobj instance void $span::.ctor(int32, int32)
    box $span unbox $span call instance int32 $span::get_End() ret
}
END
    exits 0 ilc app.dll -O0 -r "$library"
    exits 42 ./app
}

test_module_initializer_runs_before_a_static_is_read() {
    assemble library <<'END'
.class public Settings { .field public static int32 answer }
.method static specialname rtspecialname void .cctor() { ldc.i4 42 stsfld int32 Settings::answer ret }
END
    assemble app <<'END'
.assembly extern 'library' {}
.method static int32 Main() { .entrypoint ldsfld int32 ['library']Settings::answer ret }
END
    exits 0 ilc app.dll -O0
    exits 42 ./app
}

test_odd_paths() {
    local folder='-é ü @x' temporary=$PWD/'t e;m$p'
    mkdir -- "$folder" "$temporary"
    cp -- "$FIXTURES"/{client,library}.dll "$folder"
    mv -- "$folder/client.dll" "$folder/-naïve one.dll"
    TMPDIR=$temporary ILC_CACHE_DIR=-cäche exits 0 ilc -O0 -o "$folder/-o ut" --map -mäp.xml -- "$folder/-naïve one.dll"
    exits 21 "./$folder/-o ut"
    has ./-mäp.xml Library__Triple
    same "$(ls -A "$temporary")" ""
    cd -- "./$folder"
    exits 0 ilc -O0 -- '-naïve one.dll'
    exits 21 './-naïve one'
}
