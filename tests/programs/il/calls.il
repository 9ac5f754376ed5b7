// Checks calli, jmp, tail., constrained., delegates and overrides in the forms that C# never emits.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Runtime.Intrinsics { .publickeytoken = (CC 7B 13 FF CD 2D DD 51) .ver 10:0:0:0 }
.assembly calls {}

#define INT "conv.i8 call void [System.Console]System.Console::WriteLine(int64)"
#define TEXT "call void [System.Console]System.Console::WriteLine(string)"
#define VECTORS "[System.Runtime.Intrinsics]System.Runtime.Intrinsics.Vector256"
#define WIDE "valuetype [System.Runtime.Intrinsics]System.Runtime.Intrinsics.Vector256`1<int32>"
#define WIDE_OF_T "valuetype [System.Runtime.Intrinsics]System.Runtime.Intrinsics.Vector256`1<!!0>"

.class sealed sequential Large extends [System.Runtime]System.ValueType
{
    .field public int64 count
    .field public object kept
    .size 80
}

.class interface abstract INamed
{
    .method public abstract virtual newslot instance string Name() {}
}

.class Base extends [System.Runtime]System.Object implements INamed
{
    .method public specialname rtspecialname instance void .ctor() { ret }
    .method public virtual newslot instance string Name() { ldstr "base" ret }
    .method public instance string Plain() { ldstr "needs no object" ret }
}

.class Derived extends Base
{
    .method public specialname rtspecialname instance void .ctor() { ret }
    .method private virtual newslot instance string Renamed() { .override Base::Name ldstr "derived" ret }
}

.class sealed sequential Counter extends [System.Runtime]System.ValueType implements INamed
{
    .field public int32 calls
    .method public virtual final instance string Name()
    {
        ldarg.0 dup ldfld int32 Counter::calls ldc.i4.1 add stfld int32 Counter::calls
        ldstr "counter" ret
    }
}

.class sealed Namer extends [System.Runtime]System.MulticastDelegate
{
    .method public specialname rtspecialname instance void .ctor(object, native int) runtime {}
    .method public virtual instance string Invoke(class Base) runtime {}
}

// Each of these would overflow the stack if the calls kept their frames.
.method static int64 Even(int32 left, int64 sum) noinlining
{
    ldarg.0 brtrue.s more
    ldarg.1 ret
more:
    ldarg.0 ldc.i4.1 sub ldarg.1 ldarg.0 conv.i8 add
    ldftn int64 Odd(int32, int64) tail. calli int64(int32, int64) ret
}

.method static int64 Odd(int32 left, int64 sum) noinlining
{
    ldarg.1 ldc.i8 1 add starg.s sum
    jmp int64 Even(int32, int64)
}

.method static int64 Few(int32 left) noinlining
{
    ldarg.0 brtrue.s more
    ldc.i8 -1 ret
more:
    ldarg.0 dup dup dup dup dup tail. call int64 Many(int32, int32, int32, int32, int32, int32) ret
}

.method static int64 Many(int32, int32, int32, int32, int32, int32) noinlining
{
    ldarg.s 5 ldc.i4.1 sub tail. call int64 Few(int32) ret
}

// A wide vector travels in halves, and this method has a body for each level of processor.
.method static WIDE Rise(WIDE lanes, int32 left) noinlining
{
    ldarg.1 brtrue.s more
    ldarg.0 ret
more:
    ldarg.0 ldc.i4.1 call WIDE VECTORS::Create(int32) call WIDE_OF_T VECTORS::Add<int32>(WIDE_OF_T, WIDE_OF_T)
    ldarg.1 ldc.i4.1 sub tail. call WIDE Rise(WIDE, int32) ret
}

// A large struct lies in its caller's frame, so these calls keep theirs.
.method static valuetype Large Carry(valuetype Large state, int32 left) noinlining
{
    ldarg.1 brtrue.s more
    ldarg.0 ret
more:
    ldarga.s state dup ldfld int64 Large::count ldc.i8 2 add stfld int64 Large::count
    ldarg.0 ldarg.1 ldc.i4.1 sub tail. call valuetype Large Carry(valuetype Large, int32) ret
}

// The callee reads what its caller has put on the stack.
.method static int32 Lend() noinlining
{
    ldc.i4.4 localloc dup ldc.i4.s 99 stind.i4 tail. call int32 Borrow(int32*) ret
}

.method static int32 Borrow(int32* number) noinlining
{
    ldc.i4 512 localloc ldc.i4.7 ldc.i4 512 initblk
    ldstr "borrowed" TEXT
    ldarg.0 ldind.i4 ret
}

.method static string NameOf<(INamed) T>(!!T& named) noinlining
{
    ldarg.0 constrained. !!T callvirt instance string INamed::Name() ret
}

.method static string TailName(class Base named) noinlining
{
    ldarg.0 tail. callvirt instance string Base::Name() ret
}

// The caller must cut a result that the callee's signature calls small.
.method static int8 Small(int32 number) noinlining { ldarg.0 ret }

.method static void Main()
{
    .entrypoint
    .locals init (class Base derived, valuetype Counter counter, valuetype Large large)
    ldc.i4 3000000 ldc.i8 0 call int64 Even(int32, int64) INT
    ldc.i4 3000000 call int64 Few(int32) INT
    ldloc large ldc.i4 1000 call valuetype Large Carry(valuetype Large, int32) ldfld int64 Large::count INT
    ldc.i4.0 call WIDE VECTORS::Create(int32) ldc.i4 3000000 call WIDE Rise(WIDE, int32)
    call !!0 VECTORS::Sum<int32>(WIDE_OF_T) INT
    call int32 Lend() INT
    ldc.i4 0x1FF call int8 Small(int32) INT

    newobj instance void Derived::.ctor() stloc derived
    ldloc derived call string TailName(class Base) TEXT
    ldloc derived call instance string Base::Name() TEXT
    ldnull call instance string Base::Plain() TEXT
    ldloc derived dup ldvirtftn instance string INamed::Name() calli instance string() TEXT
    ldloc derived ldftn instance string Base::Name() calli instance explicit string(class Base) TEXT
    ldloca derived call string NameOf<class Base>(!!0&) TEXT
    ldloca counter call string NameOf<valuetype Counter>(!!0&) TEXT
    ldloca counter ldftn instance string Counter::Name() calli instance string() TEXT
    ldloc counter box Counter dup ldvirtftn instance string INamed::Name() calli instance string() TEXT
    ldloc counter ldfld int32 Counter::calls INT

    // A delegate that takes its object as an argument still dispatches on it.
    ldnull ldftn instance string Base::Name() newobj instance void Namer::.ctor(object, native int)
    ldloc derived callvirt instance string Namer::Invoke(class Base) TEXT
    ret
}
