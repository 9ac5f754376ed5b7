// Monitors under contention, with time-outs, pulses and interruptions all at once.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Early
{
    public static readonly object Key = new();
    public static readonly int Hash = RuntimeHelpers.GetHashCode(Key);
}

static class Program
{
    static Thread[] Start(int count, Action<int> body)
    {
        Thread[] threads = Enumerable.Range(0, count).Select(i => new Thread(() => body(i))).ToArray();
        Array.ForEach(threads, thread => thread.Start());
        return threads;
    }

    static void Join(Thread[] threads) => Array.ForEach(threads, thread => thread.Join());

    static void AwaitBlocked(Thread thread) => SpinWait.SpinUntil(() => thread.ThreadState == ThreadState.WaitSleepJoin);

    static void Excludes()
    {
        int[][] counters = Enumerable.Range(0, 3).Select(_ => new int[1]).ToArray();
        Join(Start(6, seed =>
        {
            var random = new Random(seed);
            for (int i = 0; i < 30_000; i++)
            {
                int[] counter = counters[i % 3];
                while (!Monitor.TryEnter(counter, random.Next(3) - 1)) { }
                int seen = counter[0];
                if (random.Next(3000) == 0)
                    Thread.Sleep(1);
                lock (counter)
                    counter[0] = seen + 1;
                Monitor.Exit(counter);
            }
        }));
        Console.WriteLine("counted " + string.Join(' ', counters.Select(counter => counter[0])));
    }

    static void PassesItems()
    {
        var items = new Queue<int>();
        long sum = 0;
        Join(Start(6, role =>
        {
            for (int i = 0; i < 500; i++)
            {
                lock (items)
                {
                    while (items.Count == (role % 2 == 0 ? 4 : 0))
                        Monitor.Wait(items, role < 2 ? 1 : Timeout.Infinite);
                    if (role % 2 == 0)
                        items.Enqueue(i);
                    else
                        sum += items.Dequeue();
                    Monitor.PulseAll(items);
                }
            }
        }));
        Console.WriteLine("passed " + sum);
    }

    static void PulsesInOrder()
    {
        var woken = new List<int>();
        int waiting = 0;
        for (int i = 0; i < 4; i++)
        {
            int number = i;
            Start(1, _ => { lock (woken) { waiting++; Monitor.Wait(woken); woken.Add(number); } });
            SpinWait.SpinUntil(() => { lock (woken) return waiting > number; });
        }
        for (int count = 1; count <= 4; count++)
        {
            lock (woken)
                Monitor.Pulse(woken);
            SpinWait.SpinUntil(() => { lock (woken) return woken.Count >= count; });
        }
        Console.WriteLine("woken " + string.Join(' ', woken));
    }

    static void WaitsWhileDeep()
    {
        object gate = new();
        int hash = RuntimeHelpers.GetHashCode(gate), depth = 0;
        for (int i = 0; i < 700; i++)
            Monitor.Enter(gate);
        bool timedOut = !Monitor.Wait(gate, 1);
        Start(1, _ => { lock (gate) Monitor.Pulse(gate); });
        bool pulsed = Monitor.Wait(gate);
        GC.Collect();
        for (; Monitor.IsEntered(gate); depth++)
            Monitor.Exit(gate);
        Console.WriteLine($"deep {timedOut} {pulsed} {depth} {hash == gate.GetHashCode()}");
    }

    static void KeepsLockWhenInterrupted()
    {
        object gate = new();
        Thread[] waiter = Start(1, _ =>
        {
            lock (gate)
            {
                try { Monitor.Wait(gate); }
                catch (ThreadInterruptedException) { Console.WriteLine("interrupted " + Monitor.IsEntered(gate)); }
            }
        });
        AwaitBlocked(waiter[0]);
        lock (gate)
        {
            waiter[0].Interrupt();
            Thread.Sleep(5);
        }
        Join(waiter);
    }

    static void SurvivesInterruptions()
    {
        int[] counter = [0];
        Thread[] threads = Start(4, _ =>
        {
            for (int done = 0; done < 200;)
            {
                try { lock (counter) { counter[0]++; done++; Thread.SpinWait(done % 20 * 100); } }
                catch (ThreadInterruptedException) { }
            }
        });
        while (!threads[0].Join(1))
            threads[0].Interrupt();
        Join(threads);
        Console.WriteLine("despite interruptions " + counter[0]);
    }

    static void StarvesNobody()
    {
        bool[] stop = [false];
        Thread[] hog = Start(1, _ => { for (bool done = false; !done;) lock (stop) { done = stop[0]; Thread.Sleep(2); } });
        AwaitBlocked(hog[0]);
        lock (stop)
            stop[0] = true;
        Join(hog);
        Console.WriteLine("stopped");
    }

    static void Main()
    {
        Excludes();
        PassesItems();
        PulsesInOrder();
        WaitsWhileDeep();
        KeepsLockWhenInterrupted();
        SurvivesInterruptions();
        StarvesNobody();
        Console.WriteLine("hash stays " + (Early.Hash == Early.Key.GetHashCode()));
        object[] objects = Enumerable.Range(0, 4096).Select(_ => new object()).ToArray();
        Console.WriteLine("hashes spread " + (objects.Select(each => each.GetHashCode() % 1024).Distinct().Count() > 900));
    }
}
