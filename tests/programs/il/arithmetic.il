// Checks every arithmetic, conversion, comparison and branch opcode on edge values, with the mixed operands that C# avoids.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly arithmetic {}

#define LINE "call void [System.Console]System.Console::WriteLine()"
// `TRY instructions INT` prints the result, or the first letter of the exception. The handler is seven bytes long.
#define TRY ".try {"
#define INT "conv.i8 call void Show(int64) leave.s 7 } catch object { call void ShowFault(object) leave.s 0 }"
#define REAL "conv.r8 call int64 Bits(float64) call void Show(int64)"
// Follows a branch over three bytes, and prints whether it was taken.
#define TAKEN "ldc.i4.0 br.s 1 ldc.i4.1 call void [System.Console]System.Console::Write(int32)"
#define TRUTH "call void [System.Console]System.Console::Write(int32)"

.method static void Show(int64 number) noinlining
{
    ldstr " {0:x}" ldarg.0 box int64 call void [System.Console]System.Console::Write(string, object)
    ret
}

.method static void ShowFault(object exception) noinlining
{
    ldarg.0 isinst [System.Runtime]System.OverflowException brtrue.s overflow
    ldarg.0 castclass [System.Runtime]System.DivideByZeroException pop
    ldstr " D" br.s print
overflow:
    ldstr " O"
print:
    call void [System.Console]System.Console::Write(string)
    ret
}

// All NaNs are alike here, since their signs are not specified.
.method static int64 Bits(float64 number) noinlining
{
    ldarg.0 ldarg.0 beq.s ordered
    ldc.i8 -1 ret
ordered:
    ldarga.s number ldind.i8 ret
}

.method static void Convert(int32, int64, float32, float64) noinlining
{
    TRY ldarg.0 conv.i1 INT  TRY ldarg.1 conv.i1 INT  TRY ldarg.2 conv.i1 INT  TRY ldarg.3 conv.i1 INT
    TRY ldarg.0 conv.u1 INT  TRY ldarg.1 conv.u1 INT  TRY ldarg.2 conv.u1 INT  TRY ldarg.3 conv.u1 INT
    TRY ldarg.0 conv.i2 INT  TRY ldarg.1 conv.i2 INT  TRY ldarg.2 conv.i2 INT  TRY ldarg.3 conv.i2 INT
    TRY ldarg.0 conv.u2 INT  TRY ldarg.1 conv.u2 INT  TRY ldarg.2 conv.u2 INT  TRY ldarg.3 conv.u2 INT
    TRY ldarg.0 conv.i4 INT  TRY ldarg.1 conv.i4 INT  TRY ldarg.2 conv.i4 INT  TRY ldarg.3 conv.i4 INT
    TRY ldarg.0 conv.u4 INT  TRY ldarg.1 conv.u4 INT  TRY ldarg.2 conv.u4 INT  TRY ldarg.3 conv.u4 INT
    TRY ldarg.0 conv.i8 INT  TRY ldarg.1 conv.i8 INT  TRY ldarg.2 conv.i8 INT  TRY ldarg.3 conv.i8 INT
    TRY ldarg.0 conv.u8 INT  TRY ldarg.1 conv.u8 INT  TRY ldarg.2 conv.u8 INT  TRY ldarg.3 conv.u8 INT
    TRY ldarg.0 conv.i INT  TRY ldarg.1 conv.i INT  TRY ldarg.2 conv.i INT  TRY ldarg.3 conv.i INT
    TRY ldarg.0 conv.u INT  TRY ldarg.1 conv.u INT  TRY ldarg.2 conv.u INT  TRY ldarg.3 conv.u INT
    TRY ldarg.0 conv.ovf.i1 INT  TRY ldarg.1 conv.ovf.i1 INT
    TRY ldarg.2 conv.ovf.i1 INT  TRY ldarg.3 conv.ovf.i1 INT
    TRY ldarg.0 conv.ovf.u1 INT  TRY ldarg.1 conv.ovf.u1 INT
    TRY ldarg.2 conv.ovf.u1 INT  TRY ldarg.3 conv.ovf.u1 INT
    TRY ldarg.0 conv.ovf.i2 INT  TRY ldarg.1 conv.ovf.i2 INT
    TRY ldarg.2 conv.ovf.i2 INT  TRY ldarg.3 conv.ovf.i2 INT
    TRY ldarg.0 conv.ovf.u2 INT  TRY ldarg.1 conv.ovf.u2 INT
    TRY ldarg.2 conv.ovf.u2 INT  TRY ldarg.3 conv.ovf.u2 INT
    TRY ldarg.0 conv.ovf.i4 INT  TRY ldarg.1 conv.ovf.i4 INT
    TRY ldarg.2 conv.ovf.i4 INT  TRY ldarg.3 conv.ovf.i4 INT
    TRY ldarg.0 conv.ovf.u4 INT  TRY ldarg.1 conv.ovf.u4 INT
    TRY ldarg.2 conv.ovf.u4 INT  TRY ldarg.3 conv.ovf.u4 INT
    TRY ldarg.0 conv.ovf.i8 INT  TRY ldarg.1 conv.ovf.i8 INT
    TRY ldarg.2 conv.ovf.i8 INT  TRY ldarg.3 conv.ovf.i8 INT
    TRY ldarg.0 conv.ovf.u8 INT  TRY ldarg.1 conv.ovf.u8 INT
    TRY ldarg.2 conv.ovf.u8 INT  TRY ldarg.3 conv.ovf.u8 INT
    TRY ldarg.0 conv.ovf.i INT  TRY ldarg.1 conv.ovf.i INT
    TRY ldarg.2 conv.ovf.i INT  TRY ldarg.3 conv.ovf.i INT
    TRY ldarg.0 conv.ovf.u INT  TRY ldarg.1 conv.ovf.u INT
    TRY ldarg.2 conv.ovf.u INT  TRY ldarg.3 conv.ovf.u INT
    TRY ldarg.0 conv.ovf.i1.un INT  TRY ldarg.1 conv.ovf.i1.un INT
    TRY ldarg.2 conv.ovf.i1.un INT  TRY ldarg.3 conv.ovf.i1.un INT
    TRY ldarg.0 conv.ovf.u1.un INT  TRY ldarg.1 conv.ovf.u1.un INT
    TRY ldarg.2 conv.ovf.u1.un INT  TRY ldarg.3 conv.ovf.u1.un INT
    TRY ldarg.0 conv.ovf.i2.un INT  TRY ldarg.1 conv.ovf.i2.un INT
    TRY ldarg.2 conv.ovf.i2.un INT  TRY ldarg.3 conv.ovf.i2.un INT
    TRY ldarg.0 conv.ovf.u2.un INT  TRY ldarg.1 conv.ovf.u2.un INT
    TRY ldarg.2 conv.ovf.u2.un INT  TRY ldarg.3 conv.ovf.u2.un INT
    TRY ldarg.0 conv.ovf.i4.un INT  TRY ldarg.1 conv.ovf.i4.un INT
    TRY ldarg.2 conv.ovf.i4.un INT  TRY ldarg.3 conv.ovf.i4.un INT
    TRY ldarg.0 conv.ovf.u4.un INT  TRY ldarg.1 conv.ovf.u4.un INT
    TRY ldarg.2 conv.ovf.u4.un INT  TRY ldarg.3 conv.ovf.u4.un INT
    TRY ldarg.0 conv.ovf.i8.un INT  TRY ldarg.1 conv.ovf.i8.un INT
    TRY ldarg.2 conv.ovf.i8.un INT  TRY ldarg.3 conv.ovf.i8.un INT
    TRY ldarg.0 conv.ovf.u8.un INT  TRY ldarg.1 conv.ovf.u8.un INT
    TRY ldarg.2 conv.ovf.u8.un INT  TRY ldarg.3 conv.ovf.u8.un INT
    TRY ldarg.0 conv.ovf.i.un INT  TRY ldarg.1 conv.ovf.i.un INT
    TRY ldarg.2 conv.ovf.i.un INT  TRY ldarg.3 conv.ovf.i.un INT
    TRY ldarg.0 conv.ovf.u.un INT  TRY ldarg.1 conv.ovf.u.un INT
    TRY ldarg.2 conv.ovf.u.un INT  TRY ldarg.3 conv.ovf.u.un INT
    ldarg.0 conv.r4 REAL  ldarg.1 conv.r4 REAL
    ldarg.0 conv.r8 REAL  ldarg.1 conv.r8 REAL
    ldarg.0 conv.r.un REAL  ldarg.1 conv.r.un REAL
    ldarg.1 conv.r.un conv.r4 REAL  ldarg.2 conv.r8 REAL  ldarg.3 conv.r4 REAL
    TRY ldarg.0 neg INT  TRY ldarg.1 neg INT  ldarg.2 neg REAL  ldarg.3 neg REAL
    TRY ldarg.0 not INT  TRY ldarg.1 not INT
    TRY ldarg.2 ckfinite INT  TRY ldarg.3 ckfinite INT
    ldarg.0 brtrue 3 TAKEN  ldarg.1 brtrue.s 3 TAKEN  ldarg.0 brfalse.s 3 TAKEN  ldarg.1 brfalse 3 TAKEN
    LINE ret
}

// The last of each row mixes an int32 with a native int.
.method static void Integers(int32, int32, int64, int64) noinlining
{
    TRY ldarg.0 ldarg.1 add INT  TRY ldarg.2 ldarg.3 add INT  TRY ldarg.0 ldarg.3 conv.i add INT
    TRY ldarg.0 ldarg.1 sub INT  TRY ldarg.2 ldarg.3 sub INT  TRY ldarg.0 ldarg.3 conv.i sub INT
    TRY ldarg.0 ldarg.1 mul INT  TRY ldarg.2 ldarg.3 mul INT  TRY ldarg.0 ldarg.3 conv.i mul INT
    TRY ldarg.0 ldarg.1 div INT  TRY ldarg.2 ldarg.3 div INT  TRY ldarg.0 ldarg.3 conv.i div INT
    TRY ldarg.0 ldarg.1 div.un INT  TRY ldarg.2 ldarg.3 div.un INT  TRY ldarg.0 ldarg.3 conv.i div.un INT
    TRY ldarg.0 ldarg.1 rem INT  TRY ldarg.2 ldarg.3 rem INT  TRY ldarg.0 ldarg.3 conv.i rem INT
    TRY ldarg.0 ldarg.1 rem.un INT  TRY ldarg.2 ldarg.3 rem.un INT  TRY ldarg.0 ldarg.3 conv.i rem.un INT
    TRY ldarg.0 ldarg.1 and INT  TRY ldarg.2 ldarg.3 and INT  TRY ldarg.0 ldarg.3 conv.i and INT
    TRY ldarg.0 ldarg.1 or INT  TRY ldarg.2 ldarg.3 or INT  TRY ldarg.0 ldarg.3 conv.i or INT
    TRY ldarg.0 ldarg.1 xor INT  TRY ldarg.2 ldarg.3 xor INT  TRY ldarg.0 ldarg.3 conv.i xor INT
    TRY ldarg.0 ldarg.1 add.ovf INT  TRY ldarg.2 ldarg.3 add.ovf INT  TRY ldarg.0 ldarg.3 conv.i add.ovf INT
    TRY ldarg.0 ldarg.1 add.ovf.un INT  TRY ldarg.2 ldarg.3 add.ovf.un INT  TRY ldarg.0 ldarg.3 conv.i add.ovf.un INT
    TRY ldarg.0 ldarg.1 sub.ovf INT  TRY ldarg.2 ldarg.3 sub.ovf INT  TRY ldarg.0 ldarg.3 conv.i sub.ovf INT
    TRY ldarg.0 ldarg.1 sub.ovf.un INT  TRY ldarg.2 ldarg.3 sub.ovf.un INT  TRY ldarg.0 ldarg.3 conv.i sub.ovf.un INT
    TRY ldarg.0 ldarg.1 mul.ovf INT  TRY ldarg.2 ldarg.3 mul.ovf INT  TRY ldarg.0 ldarg.3 conv.i mul.ovf INT
    TRY ldarg.0 ldarg.1 mul.ovf.un INT  TRY ldarg.2 ldarg.3 mul.ovf.un INT  TRY ldarg.0 ldarg.3 conv.i mul.ovf.un INT
    TRY ldarg.0 ldarg.1 shl INT  TRY ldarg.2 ldarg.1 shl INT
    TRY ldarg.0 ldarg.1 shr INT  TRY ldarg.2 ldarg.1 shr INT
    TRY ldarg.0 ldarg.1 shr.un INT  TRY ldarg.2 ldarg.1 shr.un INT
    ldarg.0 ldarg.1 ceq TRUTH  ldarg.2 ldarg.3 ceq TRUTH  ldarg.0 ldarg.3 conv.i ceq TRUTH
    ldarg.0 ldarg.1 cgt TRUTH  ldarg.2 ldarg.3 cgt TRUTH  ldarg.0 ldarg.3 conv.i cgt TRUTH
    ldarg.0 ldarg.1 cgt.un TRUTH  ldarg.2 ldarg.3 cgt.un TRUTH  ldarg.0 ldarg.3 conv.i cgt.un TRUTH
    ldarg.0 ldarg.1 clt TRUTH  ldarg.2 ldarg.3 clt TRUTH  ldarg.0 ldarg.3 conv.i clt TRUTH
    ldarg.0 ldarg.1 clt.un TRUTH  ldarg.2 ldarg.3 clt.un TRUTH  ldarg.0 ldarg.3 conv.i clt.un TRUTH
    ldarg.0 ldarg.1 beq.s 3 TAKEN  ldarg.2 ldarg.3 beq 3 TAKEN  ldarg.0 ldarg.3 conv.i beq 3 TAKEN
    ldarg.0 ldarg.1 bge.s 3 TAKEN  ldarg.2 ldarg.3 bge 3 TAKEN  ldarg.0 ldarg.3 conv.i bge 3 TAKEN
    ldarg.0 ldarg.1 bgt.s 3 TAKEN  ldarg.2 ldarg.3 bgt 3 TAKEN  ldarg.0 ldarg.3 conv.i bgt 3 TAKEN
    ldarg.0 ldarg.1 ble.s 3 TAKEN  ldarg.2 ldarg.3 ble 3 TAKEN  ldarg.0 ldarg.3 conv.i ble 3 TAKEN
    ldarg.0 ldarg.1 blt.s 3 TAKEN  ldarg.2 ldarg.3 blt 3 TAKEN  ldarg.0 ldarg.3 conv.i blt 3 TAKEN
    ldarg.0 ldarg.1 bne.un.s 3 TAKEN  ldarg.2 ldarg.3 bne.un 3 TAKEN  ldarg.0 ldarg.3 conv.i bne.un 3 TAKEN
    ldarg.0 ldarg.1 bge.un.s 3 TAKEN  ldarg.2 ldarg.3 bge.un 3 TAKEN  ldarg.0 ldarg.3 conv.i bge.un 3 TAKEN
    ldarg.0 ldarg.1 bgt.un.s 3 TAKEN  ldarg.2 ldarg.3 bgt.un 3 TAKEN  ldarg.0 ldarg.3 conv.i bgt.un 3 TAKEN
    ldarg.0 ldarg.1 ble.un.s 3 TAKEN  ldarg.2 ldarg.3 ble.un 3 TAKEN  ldarg.0 ldarg.3 conv.i ble.un 3 TAKEN
    ldarg.0 ldarg.1 blt.un.s 3 TAKEN  ldarg.2 ldarg.3 blt.un 3 TAKEN  ldarg.0 ldarg.3 conv.i blt.un 3 TAKEN
    LINE ret
}

.method static void Reals(float32, float32, float64, float64) noinlining
{
    ldarg.0 ldarg.1 add REAL  ldarg.2 ldarg.3 add REAL  ldarg.0 ldarg.3 add REAL
    ldarg.0 ldarg.1 sub REAL  ldarg.2 ldarg.3 sub REAL  ldarg.0 ldarg.3 sub REAL
    ldarg.0 ldarg.1 mul REAL  ldarg.2 ldarg.3 mul REAL  ldarg.0 ldarg.3 mul REAL
    ldarg.0 ldarg.1 div REAL  ldarg.2 ldarg.3 div REAL  ldarg.0 ldarg.3 div REAL
    ldarg.0 ldarg.1 rem REAL  ldarg.2 ldarg.3 rem REAL  ldarg.0 ldarg.3 rem REAL
    ldarg.0 ldarg.1 ceq TRUTH  ldarg.2 ldarg.3 ceq TRUTH  ldarg.0 ldarg.3 ceq TRUTH
    ldarg.0 ldarg.1 cgt TRUTH  ldarg.2 ldarg.3 cgt TRUTH  ldarg.0 ldarg.3 cgt TRUTH
    ldarg.0 ldarg.1 cgt.un TRUTH  ldarg.2 ldarg.3 cgt.un TRUTH  ldarg.0 ldarg.3 cgt.un TRUTH
    ldarg.0 ldarg.1 clt TRUTH  ldarg.2 ldarg.3 clt TRUTH  ldarg.0 ldarg.3 clt TRUTH
    ldarg.0 ldarg.1 clt.un TRUTH  ldarg.2 ldarg.3 clt.un TRUTH  ldarg.0 ldarg.3 clt.un TRUTH
    ldarg.0 ldarg.1 beq.s 3 TAKEN  ldarg.2 ldarg.3 beq 3 TAKEN
    ldarg.0 ldarg.1 bge.s 3 TAKEN  ldarg.2 ldarg.3 bge 3 TAKEN
    ldarg.0 ldarg.1 bgt.s 3 TAKEN  ldarg.2 ldarg.3 bgt 3 TAKEN
    ldarg.0 ldarg.1 ble.s 3 TAKEN  ldarg.2 ldarg.3 ble 3 TAKEN
    ldarg.0 ldarg.1 blt.s 3 TAKEN  ldarg.2 ldarg.3 blt 3 TAKEN
    ldarg.0 ldarg.1 bne.un.s 3 TAKEN  ldarg.2 ldarg.3 bne.un 3 TAKEN
    ldarg.0 ldarg.1 bge.un.s 3 TAKEN  ldarg.2 ldarg.3 bge.un 3 TAKEN
    ldarg.0 ldarg.1 bgt.un.s 3 TAKEN  ldarg.2 ldarg.3 bgt.un 3 TAKEN
    ldarg.0 ldarg.1 ble.un.s 3 TAKEN  ldarg.2 ldarg.3 ble.un 3 TAKEN
    ldarg.0 ldarg.1 blt.un.s 3 TAKEN  ldarg.2 ldarg.3 blt.un 3 TAKEN
    LINE ret
}

.method static void One(int64 whole, float64 real)
{
    ldarg.0 conv.i4 ldarg.0 ldarg.1 conv.r4 ldarg.1 call void Convert(int32, int64, float32, float64)
    ret
}

.method static void Two(int64, int64, float64, float64)
{
    ldarg.0 conv.i4 ldarg.1 conv.i4 ldarg.0 ldarg.1 call void Integers(int32, int32, int64, int64)
    ldarg.2 conv.r4 ldarg.3 conv.r4 ldarg.2 ldarg.3 call void Reals(float32, float32, float64, float64)
    ret
}

#define ONE "call void One(int64, float64)"
#define TWO "call void Two(int64, int64, float64, float64)"
#define NAN "ldc.r8 float64(0x7FF8000000000000)"
#define INFINITY "ldc.r8 float64(0x7FF0000000000000)"

.method static void Main()
{
    .entrypoint
    ldc.i8 0 ldc.r8 -0.0 ONE
    ldc.i8 -1 ldc.r8 -0.9 ONE
    ldc.i8 128 ldc.r8 -1.0 ONE
    ldc.i8 -129 ldc.r8 -128.9 ONE
    ldc.i8 255 ldc.r8 255.9 ONE
    ldc.i8 0x8000 ldc.r8 65536.0 ONE
    ldc.i8 0x7FFFFFFF ldc.r8 2147483647.5 ONE
    ldc.i8 0x80000000 ldc.r8 -2147483648.9 ONE
    ldc.i8 0x100000000 ldc.r8 4294967296.0 ONE
    ldc.i8 0x7FFFFFFFFFFFFFFF ldc.r8 9223372036854775808.0 ONE
    ldc.i8 0x8000000000000000 ldc.r8 -9223372036854775808.0 ONE
    ldc.i8 0x8000008000000001 ldc.r8 18446744073709551616.0 ONE
    ldc.i8 1 NAN ONE
    ldc.i8 0x1000001 INFINITY ONE
    ldc.i8 7 ldc.i8 2 ldc.r8 7.5 ldc.r8 2.0 TWO
    ldc.i8 -7 ldc.i8 2 ldc.r8 -7.5 ldc.r8 2.0 TWO
    ldc.i8 7 ldc.i8 -2 ldc.r8 0.1 ldc.r8 0.1 TWO
    ldc.i8 1 ldc.i8 0 ldc.r8 1.0 ldc.r8 0.0 TWO
    ldc.i8 -1 ldc.i8 -1 ldc.r8 0.0 ldc.r8 -0.0 TWO
    ldc.i8 0x80000000 ldc.i8 -1 NAN ldc.r8 1.0 TWO
    ldc.i8 0x8000000000000000 ldc.i8 -1 ldc.r8 1.0 NAN TWO
    ldc.i8 0x7FFFFFFF ldc.i8 65 INFINITY INFINITY TWO
    ldc.i8 -1 ldc.i8 0xFFFFFFFF ldc.r8 3.0 INFINITY TWO
    ldc.i8 0x7FFFFFFFFFFFFFFF ldc.i8 33 ldc.r8 1.0e38 ldc.r8 1.0e300 TWO
    ldc.i4.m1 ldc.i4.1 add ldc.i4.2 add ldc.i4.3 mul ldc.i4.4 add ldc.i4.5 mul ldc.i4.6 add ldc.i4.7 mul ldc.i4.8 add
    ldc.i4.s -128 mul ldc.i4 1000000 add TRUTH  ldc.r4 0.1 REAL  LINE
    ret
}
