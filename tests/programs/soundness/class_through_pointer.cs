// Checks that an object can be used as another class of its shape, through a pointer to its reference.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class Account { public int Balance; public string Owner; }
sealed class View { public int Number; public string Text; }

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static View Look(Account account) => *(View*)&account;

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
