// Checks the names under which a library is found, and what is thrown when it or its function is missing.
using System;
using System.Runtime.InteropServices;

static class Program
{
    [DllImport("peer", EntryPoint = "identity")] static extern long Bare(long value);
    [DllImport("libpeer", EntryPoint = "identity")] static extern long Prefixed(long value);
    [DllImport("peer.so", EntryPoint = "identity")] static extern long Suffixed(long value);
    [DllImport("libpeer.so", EntryPoint = "identity")] static extern long Whole(long value);
    [DllImport("libc", EntryPoint = "labs"), DefaultDllImportSearchPaths(DllImportSearchPath.SafeDirectories)] static extern long Safe(long value);
    [DllImport("libm.so.6", EntryPoint = "ilogb"), DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory)] static extern long NotBeside(long value);
    [DllImport("absent")] static extern long NoLibrary(long value);
    [DllImport("peer")] static extern long NoFunction(long value);
    [DllImport("System.Native", EntryPoint = "SystemNative_GetPid")] static extern int BareProcessId();
    [DllImport("libSystem.Native.so", EntryPoint = "SystemNative_GetPid")] static extern int WholeProcessId();

    static void Main()
    {
        foreach (Func<long, long> call in new[] { Bare, Prefixed, Suffixed, Whole, Safe, NotBeside, NoLibrary, NoLibrary, NoFunction })
        {
            try { Console.WriteLine(call(1)); }
            catch (DllNotFoundException e) { Console.WriteLine(e.Message[..e.Message.IndexOf(" or one")]); }
            catch (EntryPointNotFoundException e) { Console.WriteLine(e.Message); }
        }
        Console.WriteLine($"{NativeLibrary.TryLoad("libabsent.so", out _)} {NativeLibrary.TryLoad("libpeer.so", out nint peer)}");
        Console.WriteLine($"{NativeLibrary.TryGetExport(peer, "absent", out _)} {NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "labs", out _)}");
        NativeLibrary.Free(peer);
        Console.WriteLine($"{BareProcessId() == Environment.ProcessId} {WholeProcessId() == Environment.ProcessId}");
    }
}
