// Checks protected regions that C# cannot lay out, throwing what is no exception, and switch on odd operands.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly regions {}

#define SAY "call void [System.Console]System.Console::WriteLine(string)"
#define INT "conv.i8 call void [System.Console]System.Console::WriteLine(int64)"
#define THROW "newobj instance void [System.Runtime]System.InvalidOperationException::.ctor() throw"

// The handler comes before its try, and the filter runs before the fault block.
.method static void Backwards() noinlining
{
    .locals init (int32 seen)
    br.s start
caught:
    pop ldloc seen INT leave.s done
start:
    .try
    {
        .try { THROW }
        fault { ldstr "fault" SAY endfault }
    }
    filter { pop ldstr "filter" SAY ldc.i4.5 stloc seen ldc.i4.1 endfilter }
    { pop ldstr "rethrow" SAY rethrow }
done:
    ret
    .try start to done catch [System.Runtime]System.Exception handler caught to start
}

// A leave may go back into the middle of its own try, and empties the stack.
.method static void Retry() noinlining
{
    .locals init (int32 tries)
    .try
    {
        .try
        {
            ldstr "enter" SAY
        again:
            ldloc tries ldc.i4.1 add dup stloc tries ldc.i4.3 bge.s enough
            THROW
        enough:
            ldc.i4.1 ldnull leave done
        }
        catch object { leave again }
    }
    finally { ldloc tries INT ldc.i4.0 endfinally }
done:
    ret
}

.method static void ThrowText() noinlining
{
    .try { ldstr "a string was thrown" throw }
    catch [System.Runtime]System.Exception { pop ldstr "as an exception" SAY leave.s done }
    catch string { SAY leave.s done }
done:
    .try { ldnull throw }
    catch [System.Runtime]System.NullReferenceException { pop ldstr "null was thrown" SAY leave.s end }
end:
    ret
}

.method static void CatchOf<([System.Runtime]System.Exception) T>() noinlining
{
    .try { THROW }
    catch !!T { pop ldstr "by its parameter" SAY leave.s done }
    catch object { pop ldstr "by object" SAY leave.s done }
done:
    ret
}

// The paths bring an int32 and a native int to one place.
.method static native int Choose(int32 index) noinlining
{
    ldarg.0 switch ()
    ldarg.0 switch (narrow, wide, narrow)
    ldc.i4.0 br done
narrow:
    ldc.i4.m1 br done
wide:
    ldc.i8 0x100000000 conv.i
done:
    ret
}

.method static void Main()
{
    .entrypoint
    call void Backwards()
    call void Retry()
    call void ThrowText()
    call void CatchOf<class [System.Runtime]System.InvalidOperationException>()
    call void CatchOf<class [System.Runtime]System.ArgumentException>()
    ldc.i4.m1 call native int Choose(int32) INT
    ldc.i4.0 call native int Choose(int32) INT
    ldc.i4.1 call native int Choose(int32) INT
    ldc.i4.3 call native int Choose(int32) INT
    ret
}
