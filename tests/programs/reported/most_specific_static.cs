// Static interface members are supplied by derived interfaces. No implementing type is
// ever allocated, so an edge conditional on "type is constructed" would never fire.
using System;

interface IVehicle
{
    static abstract string Medium { get; }
    static virtual int Wheels() => -1;
}

interface IRoad : IVehicle
{
    static string IVehicle.Medium => "road";
    static int IVehicle.Wheels() => 4;
}

interface ICycle : IRoad { static int IVehicle.Wheels() => 2; }
interface IWater : IVehicle { static string IVehicle.Medium => "water"; }

abstract class Van : IRoad { }
struct Tandem : IRoad, ICycle { }
class Canoe : IWater { }
sealed class Pedalo : Canoe { }
sealed class Tricycle : ICycle { public static int Wheels() => 3; }

static class Program
{
    static void Show<T>(string name) where T : IVehicle
        => Console.WriteLine(name + " " + T.Medium + " " + T.Wheels());

    static void Main()
    {
        Show<Van>("van");
        Show<Tandem>("tandem");
        Show<Pedalo>("pedalo");
        Show<Tricycle>("tricycle");
    }
}
