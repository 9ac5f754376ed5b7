# Programs past the limits of docs/limits.md are refused in little memory and processor time. Those below them build.

main_with() {
    echo ".method static int32 Main() { .entrypoint $* ldc.i4 42 ret }"
}

repeat() {
    local i
    for ((i = 0; i < $1; i++)); do printf %s "$2"; done
}

be_frugal() {
    ulimit -v 1500000 -t 30
}

refuses_il() {
    assemble app
    be_frugal
    refuses 1 "app.dll: .*($1)" app.dll -j1
}

test_cyclic_types() {
    refuses_il 'A derives from itself' <<<".class A extends B {} .class B extends A {} $(main_with ldtoken A pop)"
    refuses_il 'interfaces that inherit themselves' <<END
.class interface I implements J {} .class interface J implements I {} $(main_with ldtoken I pop)
END
    refuses_il 'S contains itself' <<END
.class value sealed S { .field valuetype S inner } $(main_with sizeof S pop)
END
    refuses_il 'more than 1024 deep|more than 200 deep' <<END
.class value sealed S<T> { .field valuetype S<!T> inner } $(main_with 'sizeof valuetype S<int32> pop')
END
}

test_deep_signature() {
    refuses_il 'nests more than 256 deep' <<<"$(main_with "ldtoken int32$(repeat 10000 '[]') pop")"
}

chain_of_classes() {
    local i
    echo '.class C0 {}'
    for ((i = 1; i <= $1; i++)); do echo ".class C$i extends C$((i - 1)) {}"; done
    main_with "ldc.i4.1 newarr C$1 pop"
}

test_deep_inheritance() {
    refuses_il 'more than 1024 classes' <<<"$(chain_of_classes 5000)"
    chain_of_classes 1000 | assemble app
    exits 0 ilc app.dll -O0 -j1
    exits 42 ./app
}

# Each level doubles the copies of the innermost block.
test_finally_within_finally() {
    local i body=nop
    for ((i = 0; i < 40; i++)); do body=".try { leave L$i } finally { $body endfinally } L$i: nop"; done
    main_with "$body" | assemble app
    be_frugal
    exits 0 ilc app.dll -O0 -j1
    has "$err" '^ilc: warning.*Main.* will throw .*more than 20000 ways through its finally blocks'
}

test_loop_within_loop() {
    local i locals='' body='ldsfld int32 sum ldc.i4.1 add stsfld int32 sum'
    for ((i = 0; i < 190; i++)); do
        locals+="int32 v$i, "
        body="ldc.i4.0 stloc v$i L$i: $body ldloc v$i ldc.i4.1 add dup stloc v$i ldloc end blt L$i"
    done
    assemble app <<END
.field static int32 sum
.field static int32 count
$(main_with ".locals init (${locals}int32 end) ldc.i4.1 stsfld int32 count ldsflda int32 count volatile. ldind.i4
             stloc end $body")
END
    be_frugal
    exits 0 ilc app.dll -j1 -o app --map map.xml
    exits 42 ./app
    has map.xml 'Name="app__Module___Main".* Tier="1"'
}

# Class Cn overrides Walk, which calls Walk. It also inherits each of the methods Mn, all of which are called.
many_overrides() {
    local i constructor='.method public specialname rtspecialname instance void .ctor() { ret }'
    echo ".class B { .field static class B next $constructor .method public virtual instance void Walk() { ret }"
    for ((i = 0; i < $2; i++)); do echo ".method public virtual instance void M$i() { ret }"; done
    echo '}'
    for ((i = 0; i < $1; i++)); do
        echo ".class C$i extends B { $constructor .method public virtual instance void Walk()"
        echo '{ ldsfld class B B::next callvirt instance void B::Walk() ret } }'
    done
    echo '.method static int32 Main() { .entrypoint newobj instance void B::.ctor() stsfld class B B::next'
    for ((i = 0; i < $1; i++)); do echo "newobj instance void C$i::.ctor() pop"; done
    for ((i = 0; i < $2; i++)); do echo "ldsfld class B B::next callvirt instance void B::M$i()"; done
    echo 'ldsfld class B B::next callvirt instance void B::Walk() ldc.i4 42 ret }'
}

builds_frugally() {
    assemble app
    be_frugal
    exits 0 ilc app.dll -j1 -o app --analysis plain
    exits 42 ./app
}

test_many_calls_with_many_targets() {
    builds_frugally <<<"$(many_overrides 12000 0)"
}

test_many_classes_inherit_many_methods() {
    builds_frugally <<<"$(many_overrides 2600 2600)"
}

test_invalid_il_warns() {
    assemble app <<END
.method static void Broken() { pop ret }
$(main_with '.try { call void Broken() ldnull throw }
             catch [System.Runtime]System.InvalidProgramException { leave done } done:')
END
    exits 0 ilc app.dll -O0
    has "$err" '^ilc: warning.*Broken\(\) will throw .*the stack underflows'
    exits 42 ./app
}
