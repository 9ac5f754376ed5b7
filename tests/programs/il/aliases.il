// Two names for one thing: static fields on the same data, and a method whose own class has overridden it.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly aliases {}

.data low = int32(1)
.data high = int32(2)

.class private Speaker extends [System.Runtime]System.Object
{
    .method public specialname rtspecialname instance void .ctor()
    {
        ldarg.0 call instance void [System.Runtime]System.Object::.ctor() ret
    }

    .method public newslot virtual instance string Old() { ldstr "old" ret }
    .method public newslot virtual instance string New() { .override Speaker::Old ldstr "new" ret }
}

.class private abstract sealed Program extends [System.Runtime]System.Object
{
    .field static int32 first at low
    .field static int32 second at low
    .field static int32 upper at high
    .field static int64 whole at low

    .method static void Main()
    {
        .entrypoint
        ldc.i4.7 stsfld int32 Program::first
        ldsfld int32 Program::second call void [System.Console]System.Console::WriteLine(int32)
        ldc.i4.3 stsfld int32 Program::upper
        ldsfld int64 Program::whole call void [System.Console]System.Console::WriteLine(int64)

        newobj instance void Speaker::.ctor()
        dup call instance string Speaker::Old() call void [System.Console]System.Console::WriteLine(string)
        dup callvirt instance string Speaker::Old() call void [System.Console]System.Console::WriteLine(string)
        ldftn instance string Speaker::Old()
        newobj instance void class [System.Runtime]System.Func`1<string>::.ctor(object, native int)
        callvirt instance !0 class [System.Runtime]System.Func`1<string>::Invoke()
        call void [System.Console]System.Console::WriteLine(string)
        ret
    }
}
