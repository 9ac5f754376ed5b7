// A till with more code than it needs. README.md asks ilc what stays, what goes, and why.
using System;
using System.Diagnostics.CodeAnalysis;

namespace Shop;

interface IPayment
{
    string Pay(int cents);
    string Refund(int cents);
}

class Card : IPayment
{
    public string Pay(int cents) => "paid by card";
    public string Refund(int cents) => "refunded to card";
}

class Cash : IPayment
{
    public string Pay(int cents) => "paid in cash";
    public string Refund(int cents) => "refunded in cash";
}

class Cheque : IPayment
{
    public string Pay(int cents) => "paid by cheque";
    public string Refund(int cents) => "cheque torn up";
}

static class Archive
{
    public static IPayment Restore() => new Cheque();
}

static class Audit
{
    [FeatureSwitchDefinition("Shop.Audit")]
    public static bool IsOn => !AppContext.TryGetSwitch("Shop.Audit", out bool isOn) || isOn;

    public static void Record(int cents) => Console.WriteLine("audit: " + (cents / 100.0).ToString("F2"));
}

static class Program
{
    static void Main(string[] args)
    {
        IPayment payment = args.Length > 0 ? new Cash() : new Card();
        Console.WriteLine(payment.Pay(1250));
        if (Audit.IsOn)
            Audit.Record(1250);
    }
}
