// Checks IL that C# never emits: a fault handler, values left on the stack across a loop, and block operations.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly beyond_csharp {}

.class private abstract sealed Program extends [System.Runtime]System.Object
{
    .method static void DivideUnderFault(int32 divisor)
    {
        .try
        {
            .try
            {
                ldc.i4 84
                ldarg.0
                div
                call void [System.Console]System.Console::WriteLine(int32)
                leave done
            }
            fault
            {
                ldstr "fault"
                call void [System.Console]System.Console::WriteLine(string)
                endfault
            }
        }
        catch [System.Runtime]System.DivideByZeroException
        {
            pop
            ldstr "caught"
            call void [System.Console]System.Console::WriteLine(string)
            leave done
        }
    done:
        ret
    }

    // The running sum never leaves the stack.
    .method static int32 SumOnStack(int32 count)
    {
        ldc.i4.0
    again:
        ldarg.0
        add
        ldarg.0
        ldc.i4.1
        sub
        dup
        starg.s 0
        brtrue again
        ret
    }

    .method static int64 FillAndCopy()
    {
        .locals init (int64 source, int64 copy)
        ldloca.s source
        ldc.i4.1
        ldc.i4.8
        initblk
        ldloca.s copy
        ldloca.s source
        ldc.i4.3
        cpblk
        ldloc.s copy
        ret
    }

    .method static int32 Main()
    {
        .entrypoint
        ldc.i4.2
        call void Program::DivideUnderFault(int32)
        ldc.i4.0
        call void Program::DivideUnderFault(int32)
        call int64 Program::FillAndCopy()
        call void [System.Console]System.Console::WriteLine(int64)
        ldc.i4.s 10
        call int32 Program::SumOnStack(int32)
        ret
    }
}
