// A generic virtual method whose body calls a generic static abstract method.
// The needed bodies exist only as (override x type argument x inner argument).
using System;

interface IUnit { static abstract string Label<TAmount>(TAmount amount) where TAmount : struct; }

sealed class Metre : IUnit // never allocated
{
    public static string Label<TAmount>(TAmount amount) where TAmount : struct => amount.ToString() + " m";
}

struct Gram : IUnit // never boxed
{
    public static string Label<TAmount>(TAmount amount) where TAmount : struct => amount.ToString() + " g";
}

struct Dozen { public override string ToString() => "twelve"; }

interface IGauge { string Read<TUnit>() where TUnit : IUnit; }

sealed class Digital : IGauge
{
    public string Read<TUnit>() where TUnit : IUnit => TUnit.Label(40L);
}

sealed class Preset<TAmount> : IGauge where TAmount : struct
{
    public string Read<TUnit>() where TUnit : IUnit => TUnit.Label(default(TAmount));
}

static class Program
{
    static void Main()
    {
        IGauge[] gauges = [new Digital(), new Preset<Dozen>(), new Preset<byte>()];
        foreach (IGauge gauge in gauges)
            Console.WriteLine(gauge.Read<Metre>() + ", " + gauge.Read<Gram>());
    }
}
