// Checks every opcode and prefix that reads or writes variables, fields, elements, boxes and raw memory.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly memory {}

#define INT "conv.i8 call void [System.Console]System.Console::WriteLine(int64)"
#define REAL "conv.r8 call void [System.Console]System.Console::WriteLine(float64)"
#define OBJECT "call void [System.Console]System.Console::WriteLine(object)"
#define TYPE "call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)"
// `TRY instructions FAULT` prints the type of the exception. The handler is twelve bytes long.
#define TRY ".try {"
#define FAULT "leave.s 12 } catch object { callvirt instance class [System.Runtime]System.Type object::GetType() OBJECT leave.s 0 }"

.class sealed sequential Pair extends [System.Runtime]System.ValueType
{
    .field public int16 number
    .field public string text
}

.class Holder extends [System.Runtime]System.Object
{
    .field public int8 small
    .field public valuetype Pair pair
    .field public static uint16 shared
    .field public static int32 preset at presetBytes
    .method public specialname rtspecialname instance void .ctor() { ret }
}
.data presetBytes = int32(77)

// A store to a small variable cuts the value, and a load extends it by the variable's type.
.method static void Variables(int8 a, uint8 b, bool c, float32 d, int16 e) noinlining
{
    .locals init (int8, uint16, native int, float32, int32 last)
    ldarg.0 INT  ldarg.1 INT  ldarg.2 INT  ldarg.3 REAL  ldarg.s e INT
    ldc.i4 0x18000 starg.s e  ldarg 4 INT
    ldc.i4 0x1FF starg 1  ldarga 1 ldind.u1 INT  ldarga.s a ldind.u1 INT
    ldc.i4 0x180 stloc.0  ldloc.0 INT
    ldc.i4.m1 stloc.1  ldloc.1 INT
    ldc.i4.m1 stloc.2  ldloc.2 INT
    ldc.r8 0.1 stloc.3  ldloc.3 REAL
    // What is on the stack keeps the old value.
    ldc.i4.1 stloc.s last  ldloc.s last  ldc.i4.2 stloc 4  ldloc 4  ldloca 4 ldc.i4.4 stind.i4  add INT
    ldloca.s last ldind.i4 dup mul INT
    nop ret
}

.method static void Indirect(native int address) noinlining
{
    ldarg.0 ldc.i4 0x80 ldc.i4 16 unaligned. 1 volatile. initblk
    ldarg.0 ldind.i1 INT  ldarg.0 ldind.u1 INT  ldarg.0 ldind.i2 INT  ldarg.0 ldind.u2 INT
    ldarg.0 ldind.i4 INT  ldarg.0 ldind.u4 INT  ldarg.0 ldind.i8 INT  ldarg.0 ldind.i INT
    ldarg.0 ldc.i4 0x101 stind.i1  ldarg.0 ldind.i8 INT
    ldarg.0 ldc.i4 0x10202 unaligned. 1 stind.i2  ldarg.0 ldind.i8 INT
    ldarg.0 ldc.i4.3 volatile. unaligned. 1 stind.i4  ldarg.0 unaligned. 1 volatile. ldind.i8 INT
    ldarg.0 ldc.i8 4 unaligned. 1 volatile. stind.i8  ldarg.0 ldind.i8 INT
    ldarg.0 ldc.i4.m1 stind.i  ldarg.0 ldind.i8 INT
    ldarg.0 ldc.r8 0.1 stind.r4  ldarg.0 ldind.r4 REAL
    ldarg.0 ldc.r4 0.1 stind.r8  ldarg.0 ldind.r8 REAL
    ldarg.0 ldc.i4.8 add ldarg.0 ldc.i4.8 volatile. cpblk  ldarg.0 ldc.i4.8 add ldobj float64 REAL
    ret
}

.method static void Values() noinlining
{
    .locals init (valuetype Pair a, valuetype Pair b, object boxed, class Holder holder)
    ldloca a ldc.i4.7 stfld int16 Pair::number  ldloca a ldstr "seven" stfld string Pair::text
    ldloca b ldloca a cpobj Pair  ldloca a initobj Pair
    ldloc b ldfld string Pair::text OBJECT  ldloca a ldfld int16 Pair::number INT
    ldloc b box Pair stloc boxed
    ldloc boxed unbox Pair ldflda int16 Pair::number ldc.i4.8 stind.i2
    ldloc boxed unbox.any Pair ldfld int16 Pair::number INT
    ldloca boxed ldstr "other" stind.ref  ldloca boxed ldind.ref OBJECT
    ldloca boxed ldloca b ldflda string Pair::text cpobj object  ldloc boxed unbox.any string box string OBJECT
    ldloca boxed initobj object  ldloc boxed ldnull ceq INT
    sizeof Pair INT  sizeof Holder INT  sizeof bool INT

    newobj instance void Holder::.ctor() stloc holder
    ldloc holder ldflda valuetype Pair Holder::pair ldloc b volatile. stobj Pair
    ldloc holder volatile. ldfld valuetype Pair Holder::pair ldfld string Pair::text OBJECT
    ldloc holder ldc.i4 0x1FE volatile. stfld int8 Holder::small  ldloc holder ldfld int8 Holder::small INT
    ldc.i4.m1 volatile. stsfld uint16 Holder::shared  volatile. ldsfld uint16 Holder::shared INT
    ldsflda int32 Holder::preset dup ldind.i4 ldc.i4.1 add stind.i4  ldsfld int32 Holder::preset INT
    // An instance opcode may name a static field, and then ignores the object.
    ldnull ldc.i4.5 stfld uint16 Holder::shared  ldnull ldfld uint16 Holder::shared INT

    ldloc holder isinst Pair ldnull cgt.un INT
    TRY ldloc holder castclass string pop FAULT
    TRY ldloc holder unbox Pair pop FAULT
    TRY ldnull unbox.any int32 pop FAULT
    TRY ldnull ldflda int8 Holder::small pop FAULT
    TRY ldc.i4.0 conv.i ldind.i1 pop FAULT
    ret
}

.method static void Elements() noinlining
{
    ldc.i4.1 newarr int8
    dup ldc.i4.0 ldc.i4.m1 stelem.i1  dup ldc.i4.0 ldelem.i1 INT  ldc.i4.0 ldelem.u1 INT
    ldc.i4.1 newarr char
    dup ldc.i4.0 ldc.i4.m1 stelem.i2  dup ldc.i4.0 ldelem.i2 INT  ldc.i4.0 ldelem.u2 INT
    ldc.i4.2 conv.i newarr int32
    dup ldc.i4.1 conv.i ldc.i4.m1 stelem.i4  dup ldc.i4.1 ldelem.i4 INT  dup ldc.i4.1 conv.i ldelem.u4 INT  ldlen INT
    ldc.i4.1 newarr uint64  dup ldc.i4.0 ldc.i8 -2 stelem.i8  ldc.i4.0 ldelem.i8 INT
    ldc.i4.1 newarr native int  dup ldc.i4.0 ldc.i4.m1 stelem.i  ldc.i4.0 ldelem.i INT
    ldc.i4.1 newarr float32  dup ldc.i4.0 ldc.r8 0.1 stelem.r4  ldc.i4.0 ldelem.r4 REAL
    ldc.i4.1 newarr float64  dup ldc.i4.0 ldc.r4 0.1 stelem.r8  ldc.i4.0 ldelem.r8 REAL
    ldc.i4.2 newarr Pair
    dup ldc.i4.0 ldelema Pair ldc.i4.3 stfld int16 Pair::number
    dup dup ldc.i4.0 ldelem Pair call void Put(valuetype Pair[], valuetype Pair)
    ldc.i4.1 ldelem Pair ldfld int16 Pair::number INT
    ldc.i4.1 newarr string
    dup ldc.i4.0 ldstr "element" stelem.ref  dup ldc.i4.0 ldelem.ref OBJECT
    ldc.i4.0 readonly. ldelema object ldind.ref OBJECT
    TRY ldc.i4.1 newarr string ldc.i4.0 ldelema object pop FAULT
    TRY ldc.i4.1 newarr string ldc.i4.0 ldc.i4.0 box int32 stelem.ref FAULT
    TRY ldc.i4.1 newarr int8 ldc.i8 0x100000000 conv.i ldelem.i1 pop FAULT
    TRY ldc.i4.m1 newarr int8 pop FAULT

    // T[] has the accessors of rectangular arrays too, and T[][] a constructor that makes the inner arrays.
    ldc.i4.2 ldc.i4.3 newobj instance void int32[][]::.ctor(int32, int32)
    ldc.i4.1 call instance int32[] int32[][]::Get(int32)
    dup ldc.i4.2 ldc.i4.6 call instance void int32[]::Set(int32, int32)
    ldc.i4.2 call instance int32& int32[]::Address(int32) ldind.i4 INT

    // One dimension is a T[] if it starts at zero, and the same accessors serve both kinds.
    ldc.i4.0 ldc.i4.3 newobj instance void int16[0...]::.ctor(int32, int32) call void UseIndexTwo(int16[0...])
    ldc.i4.2 ldc.i4.3 newobj instance void int16[0...]::.ctor(int32, int32) call void UseIndexTwo(int16[0...])
    TRY ldc.i4.3 ldc.i4.3 newobj instance void int16[0...]::.ctor(int32, int32) call void UseIndexTwo(int16[0...]) FAULT
    ldc.i4.m1 ldc.i4.2 ldc.i4.5 ldc.i4.2 newobj instance void int8[,]::.ctor(int32, int32, int32, int32)
    dup ldc.i4.m1 ldc.i4.6 ldc.i4.7 call instance void int8[,]::Set(int32, int32, int8)
    ldc.i4.m1 ldc.i4.6 call instance object [System.Runtime]System.Array::GetValue(int32, int32) OBJECT
    ret
}

.method static void UseIndexTwo(int16[0...] numbers) noinlining
{
    ldarg.0 ldc.i4.2 ldc.i4.8 call instance void int16[0...]::Set(int32, int16)
    ldarg.0 ldc.i4.2 call instance object [System.Runtime]System.Array::GetValue(int32) OBJECT
    ldarg.0 OBJECT
    ret
}

.method static void Put(valuetype Pair[] pairs, valuetype Pair pair)
{
    ldarg.0 ldc.i4.1 ldarg.1 stelem Pair
    ret
}

.method static void TypedReferences() noinlining
{
    .locals init (int32 number, typedref reference)
    ldloca number mkrefany int32 stloc reference
    ldloc reference refanyval int32 ldc.i4.s 9 stind.i4  ldloc number INT
    ldloc reference refanytype TYPE OBJECT
    ldloc reference call object [System.Runtime]System.TypedReference::ToObject(typedref) OBJECT
    TRY ldloc reference refanyval uint32 pop FAULT
    ldtoken valuetype Pair*[,] TYPE OBJECT
    ret
}

.method static void Main()
{
    .entrypoint
    ldc.i4 0x180 ldc.i4.m1 ldc.i4.2 ldc.r8 0.1 ldc.i4 0x1FFFF call void Variables(int8, uint8, bool, float32, int16)
    // The odd address makes each access cross a word.
    ldc.i4.s 32 localloc ldc.i4.5 add call void Indirect(native int)
    call void Values()
    call void Elements()
    call void TypedReferences()
    ret
}
