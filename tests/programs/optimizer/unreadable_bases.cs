// A pointer that is tested for null need not point at anything: what is used may lie before or after it, or be code that
// cannot be read. So no test may become a read of the pointer's own byte.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Big { public long A, B, C, D, E, F, G, H, I, J; }

static unsafe class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int Page = 4096, ReadWrite = 3, ExecuteOnly = 4, PrivateAndAnonymous = 0x22;

    [DllImport("libc")] static extern byte* mmap(void* address, nuint size, int access, int flags, int file, long offset);
    [DllImport("libc")] static extern int mprotect(void* address, nuint size, int access);

    [MethodImpl(Apart)]
    static void ClearLast(Big* end) => end[-1] = default;

    [MethodImpl(Apart)]
    static void ClearSecond(Big* first) => first[1] = default;

    [MethodImpl(Apart)]
    static int Call(delegate* unmanaged[SuppressGCTransition]<int> code) => code();

    static void Main()
    {
        // Only the second of three pages can be used.
        byte* start = mmap(null, 3 * Page, 0, PrivateAndAnonymous, -1, 0) + Page, end = start + Page;
        mprotect(start, Page, ReadWrite);
        new Span<byte>(start, Page).Fill(0xFF);

        ClearLast((Big*)end);
        ClearSecond((Big*)start - 1);
        Console.WriteLine($"{start[79]} {start[80]} {end[-81]} {end[-80]}");

        ReadOnlySpan<byte> returnSeven = [0xB8, 7, 0, 0, 0, 0xC3];
        returnSeven.CopyTo(new Span<byte>(start, Page));
        mprotect(start, Page, ExecuteOnly);
        Console.WriteLine(Call((delegate* unmanaged[SuppressGCTransition]<int>)start));
    }
}
