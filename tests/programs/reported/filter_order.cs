// Filters run before any finally block below them, see the thrower's stack intact, and
// count as false when they throw.
using System;

static class Program
{
    static bool doorOpen;
    static bool GuardOnDuty => false;

    static bool Ask(string who, bool answer)
    {
        Console.WriteLine("filter " + who + " says " + answer);
        return answer;
    }

    static void Enter()
    {
        doorOpen = true;
        try { throw new InvalidOperationException("alarm"); }
        finally { doorOpen = false; Console.WriteLine("door closed"); }
    }

    static void Corridor()
    {
        try { Enter(); }
        catch (Exception) when (Ask("corridor", !doorOpen)) { Console.WriteLine("WRONG: corridor caught it"); }
        finally { Console.WriteLine("corridor left"); }
    }

    static void Main()
    {
        try { Corridor(); }
        catch (Exception e) when (Ask("lobby", doorOpen)) { Console.WriteLine("lobby caught " + e.Message); }

        // A local written by the filter is read by an inner finally block in the same frame.
        int visits = 0;
        try
        {
            try { throw new FormatException(); }
            finally { Console.WriteLine("finally sees " + visits); }
        }
        catch (FormatException) when ((visits += 5) > 0) { Console.WriteLine("handler sees " + visits); }

        // Once the constant is folded, the first filter has no normal exit.
        try { throw new ArgumentException("first"); }
        catch (Exception) when (Ask("guard", GuardOnDuty ? true : throw new NotSupportedException("second")))
        {
            Console.WriteLine("WRONG: throwing filter accepted");
        }
        catch (Exception e) { Console.WriteLine("next clause got " + e.Message); }
    }
}
