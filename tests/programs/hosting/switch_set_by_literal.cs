// Switches that the program sets before their first use. A static constructor that reads one must wait for run time.
using System;
using System.Text;

static class Late
{
    public static readonly bool IsOn;

    static Late() => AppContext.TryGetSwitch("Shop.IsOpen", out IsOn);
}

static class Program
{
    static void Main()
    {
        AppContext.SetSwitch("System.Text.Encoding.EnableUnsafeUTF7Encoding", true);
        AppDomain.CurrentDomain.SetData("Shop.IsOpen", "true");
        Console.WriteLine(Encoding.GetEncoding("utf-7").GetString("1 +- 1 +AD0- 2"u8));
        Console.WriteLine(Late.IsOn);
    }
}
