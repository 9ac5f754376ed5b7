// Which of several names for one value an enum gives. It depends on the order in which the members are declared.
using System;

enum Level { Unset = -1, Trace, Debug, Verbose = Debug, Info, Information = Info, Notice, Warn, Warning = Warn, Error, Err = Error, Critical, Crit = Critical, Alert, Fatal, Panic = Fatal, Off, None = Off, Default = Info }
enum Three : byte { First = 1, Second = 1, Zero = 0 }
enum Sorted { A, B = A, C, D = C, E, F = E, G, H = G, I, J = I, K, L = K, M, N = M, O, P = O, Q, R = Q, S, T = S }
enum Wide : long { Least = long.MinValue, Most = long.MaxValue, Top = Most, Zero = 0, Minus = -1, All = Minus }
[Flags] enum Access : short { All = -1, Any = All, Write = 2, Change = 2, Read = 1, Look = 1, Both = 3, A = 64, B = 32, C = 16, D = 8, E = 4, F = 4, G = 8, H = 16, I = 32, J = 64, None = 0 }

static class Program
{
    static void Show<T>() where T : struct, Enum
    {
        Console.WriteLine(string.Join(" ", Enum.GetNames<T>()));
        Console.WriteLine(string.Join(" ", Enum.GetValues<T>()));
    }

    static void Main()
    {
        Show<Level>();
        Show<Three>();
        Show<Sorted>();
        Show<Wide>();
        Show<Access>();
        Show<System.Net.HttpStatusCode>();
        Console.WriteLine((Access)127);
    }
}
