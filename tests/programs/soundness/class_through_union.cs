// Checks that an object can be used as another class of its shape, through a union of references.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class Account { public int Balance; public string Owner; }
sealed class View { public int Number; public string Text; }

[StructLayout(LayoutKind.Explicit)]
struct Either
{
    [FieldOffset(0)] public Account Account;
    [FieldOffset(0)] public View View;
}

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static View Look(Account account) => new Either { Account = account }.View;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Show(View view) => Console.WriteLine(view.Number + " " + view.Text);

    static void Main()
    {
        var account = new Account { Balance = 7, Owner = "first" };
        Show(new View());
        View view = Look(account);
        Show(view);
        view.Number = 9;
        Console.WriteLine(account.Balance);
    }
}
