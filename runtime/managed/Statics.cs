// Runs static constructors at first use (ECMA-335 II.10.5.3.3).
//
// A thread that finds a constructor running elsewhere waits for it, unless that would close a cycle of waiting threads;
// then it goes on and sees the type half initialised, as it does in recursion. Nothing here may need a static
// constructor itself, which rules out the class library's locks.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Internal.Runtime;

namespace Ilc;

[StackTraceHidden]
static unsafe class Statics
{
    /// <summary>A constructor that is running. It lies on the stack of the thread that runs it.</summary>
    struct Run
    {
        internal nint* State;
        internal nint* Thread; // the address of that thread's `awaited`
        internal Run* Next;
    }

    sealed class Failure
    {
        internal nint* State;
        internal TypeInitializationException? Exception;
        internal Failure? Next;
    }

    enum Step { Proceed, Construct, Wait, Fail }

    // `gate` is a spin lock over the other three.
    static int gate;
    static Run* running;
    static Failure? failures;
    [ThreadStatic] static nint awaited; // the state that this thread waits for

    /// <param name="state">The constructor's code, or zero once it has run; then the type's MethodTable.</param>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Initialize(nint* state)
    {
        var run = new Run { State = state, Thread = (nint*)Unsafe.AsPointer(ref awaited) };
        Step step;
        while ((step = Decide(&run)) == Step.Wait)
            Pause();
        if (step == Step.Construct)
            step = Construct(&run);
        if (step == Step.Fail)
            throw FindFailure(state)!.Exception!;
    }

    internal static bool IsInitializing(MethodTable* type)
    {
        Enter();
        Run* run = running;
        while (run != null && run->State[1] != (nint)type)
            run = run->Next;
        Leave();
        return run != null;
    }

    static Step Decide(Run* run)
    {
        Enter();
        Step step = Step.Proceed;
        Run* other = FindRun(run->State);
        if (other != null)
        {
            step = WaitsFor(other, run->Thread) ? Step.Proceed : Step.Wait;
        }
        else if (FindFailure(run->State) != null)
        {
            step = Step.Fail;
        }
        else if (*run->State != 0)
        {
            step = Step.Construct;
            run->Next = running;
            running = run;
        }
        awaited = step == Step.Wait ? (nint)run->State : 0;
        Leave();
        return step;
    }

    static Step Construct(Run* run)
    {
        Failure? failure = null;
        try
        {
            ((delegate*<void>)*run->State)();
            Volatile.Write(ref *run->State, 0);
        }
        catch (Exception cause)
        {
            string name = TypeNames.Spell((MethodTable*)run->State[1], TypeNames.Style.Bare);
            string message = "The type initializer for '" + name + "' threw an exception.";
            failure = new Failure { State = run->State, Exception = new(name, message, cause) };
        }
        finally
        {
            Finish(run, failure);
        }
        return failure == null ? Step.Proceed : Step.Fail;
    }

    static void Finish(Run* run, Failure? failure)
    {
        Enter();
        if (failure != null)
        {
            failure.Next = failures;
            failures = failure;
        }
        ref Run* link = ref running;
        while (link != run)
            link = ref link->Next;
        link = run->Next;
        Leave();
    }

    /// <summary>Whether the run cannot end before this thread goes on.</summary>
    static bool WaitsFor(Run* run, nint* thread)
    {
        while (run != null && run->Thread != thread)
            run = FindRun((nint*)*run->Thread);
        return run != null;
    }

    static Run* FindRun(nint* state)
    {
        Run* run = running;
        while (run != null && run->State != state)
            run = run->Next;
        return run;
    }

    static Failure? FindFailure(nint* state)
    {
        Failure? failure = failures;
        while (failure != null && failure.State != state)
            failure = failure.Next;
        return failure;
    }

    static void Enter()
    {
        while (Interlocked.Exchange(ref gate, 1) != 0)
            Pause();
    }

    static void Leave() => Volatile.Write(ref gate, 0);

    static void Pause()
    {
        const uint Microseconds = 100;
        _ = usleep(Microseconds);
    }

    [DllImport("*")]
    static extern int usleep(uint microseconds);
}
