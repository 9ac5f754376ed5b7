// The runtime lets arrays of same-sized integers and enums stand in for one another.
// No Suit[] or uint[] is allocated here, yet casts to them and calls through their
// interfaces succeed.
using System;
using System.Collections.Generic;
using System.Linq;

enum Suit { Clubs, Diamonds, Hearts, Spades }
enum Rank { Low = 1, High = 13 }
enum Narrow : byte { Only }

static class Program
{
    static void Main()
    {
        object ranks = new Rank[] { Rank.Low, Rank.High };
        Console.WriteLine("other enum, same size: " + (ranks is IEnumerable<Suit>));
        Console.WriteLine("unsigned, same size: " + (ranks is uint[]));
        Console.WriteLine("enum, other size: " + (ranks is IEnumerable<Narrow>));
        Console.WriteLine("float, same size: " + (ranks is float[]));

        object numbers = new int[] { 3, 0, 2 };
        int digits = 0;
        foreach (Suit suit in (IEnumerable<Suit>)numbers)
            digits = digits * 10 + (int)suit;
        Console.WriteLine("enumerated: " + digits);

        ((IList<Suit>)numbers)[1] = Suit.Diamonds;
        Console.WriteLine("stored: " + ((int[])numbers)[1]);

        int red = 0;
        foreach (Suit suit in ((Array)numbers).Cast<Suit>())
            if (suit is Suit.Diamonds or Suit.Hearts) red++;
        Console.WriteLine("red: " + red);
    }
}
