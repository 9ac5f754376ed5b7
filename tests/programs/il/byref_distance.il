// Subtracts two byrefs into one array, when a collection that may move the array comes between them.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly byref_distance {}

.class private abstract sealed Program extends [System.Runtime]System.Object
{
    // Keeps every 64th of many arrays. The last one, in element 0, lies above the holes.
    .method static int32[][] Sparse() noinlining
    {
        .locals init (int32[][] all, int32 i)
        ldc.i4 20000 dup stloc i newarr int32[] stloc all
    fill:
        ldloc all ldloc i ldc.i4.1 sub dup stloc i ldc.i4.s 10 newarr int32 stelem.ref
        ldloc i brtrue fill
    thin:
        ldloc i ldc.i4.s 63 and brfalse kept
        ldloc all ldloc i ldnull stelem.ref
    kept:
        ldloc i ldc.i4.1 add dup stloc i ldc.i4 20000 blt thin
        ldloc all ret
    }

    // The mode is Aggressive.
    .method static void Compact() noinlining
    {
        ldc.i4.2 ldc.i4.3 call void [System.Runtime]System.GC::Collect(int32, valuetype [System.Runtime]System.GCCollectionMode)
        ret
    }

    .method static int64 Offsets(int32[][] all, int32 count) noinlining aggressiveoptimization
    {
        .locals init (int32& last, int64 sum, int32 i)
        ldarg all ldc.i4.0 ldelem.ref ldarg count ldelema int32 stloc last
    next:
        call void Program::Compact()
        ldloc last ldarg all ldc.i4.0 ldelem.ref ldloc i ldelema int32 sub conv.i8
        ldarg count ldc.i4 1000 mul conv.i8 add ldloc sum add stloc sum
        ldloc i ldc.i4.1 add dup stloc i ldarg count blt next
        ldloc sum ret
    }

    .method static void Main(string[] args)
    {
        .entrypoint
        call int32[][] Program::Sparse() ldarg args ldlen conv.i4 ldc.i4.3 add
        call int64 Program::Offsets(int32[][], int32) call void [System.Console]System.Console::WriteLine(int64)
        ret
    }
}
