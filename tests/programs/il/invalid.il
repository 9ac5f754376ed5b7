// A method with invalid IL, or that mentions what cannot be loaded, throws when it is called. The rest still runs.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly invalid {}

.class sealed sequential Pair extends [System.Runtime]System.ValueType { .field public int64 a .field public int64 b }
.class sealed explicit Overlap extends [System.Runtime]System.ValueType
{
    .field [0] public object reference
    .field [0] public int64 number
}
.class sealed explicit Union`1<T> extends [System.Runtime]System.ValueType { .field [0] public int64 number }
.class Automatic extends [System.Runtime]System.Object {}
.class sequential OverAutomatic extends Automatic { .method specialname rtspecialname void .ctor() { ret } }
.class Plain`1<T> extends [System.Runtime]System.Object {}
.class Growing`1<T> extends class Plain`1<class Growing`1<class Growing`1<!T>>> {}
.class FromSealed extends [System.Runtime]System.String {}

.method static void Underflow() noinlining { pop ret }
.method static void Leftover() noinlining { ldc.i4.1 ret }
.method static void FallsOffTheEnd() noinlining { nop }
.method static void UnknownOpcode() noinlining { .emitbyte 0xA6 ret }
.method static void CutInstruction() noinlining { .emitbyte 0x20 ret }
.method static void BranchOutside() noinlining { br.s 100 ret }
.method static void NoSuchLocal() noinlining { ldloc.3 pop ret }
.method static void NoSuchArgument() noinlining { ldarg.0 pop ret }
.method static void UnevenStacks() noinlining { call int32 One() brtrue.s done ldnull done: ret }
.method static void StrayEndFinally() noinlining { endfinally }
.method static void StrayRethrow() noinlining { rethrow }
.method static void ReturnFromTry() noinlining { .try { ret } finally { endfinally } }
.method static void AllocateInHandler() noinlining
{
    .try { leave.s done } finally { ldc.i4.4 localloc pop endfinally }
done:
    ret
}
.method static void ReadConstant() noinlining { ldsfld int32 [System.Runtime]System.Int32::MaxValue pop ret }
.method static void ArgumentList() noinlining { arglist pop ret }
.method static void Overlapping() noinlining { sizeof Overlap pop ret }
.method static void SealedBase() noinlining { ldc.i4.1 newarr FromSealed pop ret }
.method static void GenericUnion() noinlining { sizeof valuetype Union`1<int32> pop ret }
.method static void MixedLayouts() noinlining { newobj instance void OverAutomatic::.ctor() pop ret }
.method static void GrowingBases() noinlining { ldc.i4.1 newarr class Growing`1<int32> pop ret }
.method static void MissingType() noinlining { ldtoken [System.Runtime]System.Absent pop ret }
.method static void MissingMethod() noinlining { call void [System.Console]System.Console::Absent() ret }
.method static void MissingField() noinlining { ldsfld int32 [System.Console]System.Console::absent pop ret }

.method static int32 One() noinlining { ldc.i4.1 ret }

.method static void Try(string name, method void *() code)
{
    ldarg.0 call void [System.Console]System.Console::Write(string)
    .try
    {
        ldarg.1 calli void()
        ldstr " returns" call void [System.Console]System.Console::WriteLine(string)
        leave.s done
    }
    catch [System.Runtime]System.Exception
    {
        ldstr " throws " call void [System.Console]System.Console::Write(string)
        callvirt instance class [System.Runtime]System.Type object::GetType()
        call void [System.Console]System.Console::WriteLine(object)
        leave.s done
    }
done:
    ret
}

#define TRY "call void Try(string, method void *())"

.method static void Main()
{
    .entrypoint
    ldstr "Underflow" ldftn void Underflow() TRY
    ldstr "Leftover" ldftn void Leftover() TRY
    ldstr "FallsOffTheEnd" ldftn void FallsOffTheEnd() TRY
    ldstr "UnknownOpcode" ldftn void UnknownOpcode() TRY
    ldstr "CutInstruction" ldftn void CutInstruction() TRY
    ldstr "BranchOutside" ldftn void BranchOutside() TRY
    ldstr "NoSuchLocal" ldftn void NoSuchLocal() TRY
    ldstr "NoSuchArgument" ldftn void NoSuchArgument() TRY
    ldstr "UnevenStacks" ldftn void UnevenStacks() TRY
    ldstr "StrayEndFinally" ldftn void StrayEndFinally() TRY
    ldstr "StrayRethrow" ldftn void StrayRethrow() TRY
    ldstr "ReturnFromTry" ldftn void ReturnFromTry() TRY
    ldstr "AllocateInHandler" ldftn void AllocateInHandler() TRY
    ldstr "ReadConstant" ldftn void ReadConstant() TRY
    ldstr "ArgumentList" ldftn void ArgumentList() TRY
    ldstr "Overlapping" ldftn void Overlapping() TRY
    ldstr "SealedBase" ldftn void SealedBase() TRY
    ldstr "GenericUnion" ldftn void GenericUnion() TRY
    ldstr "MixedLayouts" ldftn void MixedLayouts() TRY
    ldstr "GrowingBases" ldftn void GrowingBases() TRY
    ldstr "MissingType" ldftn void MissingType() TRY
    ldstr "MissingMethod" ldftn void MissingMethod() TRY
    ldstr "MissingField" ldftn void MissingField() TRY
    ret
}
