// Checks that a pointer to one field of an object reaches its neighbours, in base and derived classes too.
using System;

class Head { public long First; }
class Middle : Head { public long Second; }
sealed class Tail : Middle { public long Third; }

static unsafe class Program
{
    static void Main()
    {
        var tail = new Tail { First = 1 };
        fixed (long* second = &tail.Second)
        {
            second[1] = 30;
            Console.WriteLine(second[-1]);
        }
        Console.WriteLine(tail.Third);
    }
}
