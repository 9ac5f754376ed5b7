// The ways to wait, signal and carry context between threads that the other programs leave out.
using System;
using System.Buffers;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static void Show(string name, Func<object> body)
    {
        try { Console.WriteLine($"{name}: {body()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static T OnThread<T>(Func<T> body, int stack = 0)
    {
        T result = default;
        var thread = new Thread(() => result = body(), stack);
        thread.Start();
        thread.Join();
        return result;
    }

    static int Depth(int n) => RuntimeHelpers.TryEnsureSufficientExecutionStack() ? Depth(n + 1) | Environment.TickCount & 0 : n;
    static int Descend(int n) { RuntimeHelpers.EnsureSufficientExecutionStack(); return Descend(n + 1) * 3 + 1; }

    sealed class Pump : SynchronizationContext
    {
        public readonly BlockingCollection<Action> Work = new();
        public override void Post(SendOrPostCallback callback, object state) => Work.Add(() => callback(state));
    }

    [AsyncMethodBuilder(typeof(PoolingAsyncValueTaskMethodBuilder<>))]
    static async ValueTask<int> Pooled(int n) { await Task.Yield(); return n; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DropFailedTask() => Task.FromException(new FormatException("lost"));

    [MethodImpl(MethodImplOptions.Synchronized)]
    static bool HoldsType() => Monitor.IsEntered(typeof(Program));

    static void Main()
    {
        Show("main", () => (Environment.CurrentManagedThreadId > 0, Thread.CurrentThread.IsBackground, Thread.CurrentThread.Name, Thread.CurrentThread.ThreadState, Thread.CurrentThread.Priority, Thread.CurrentThread.GetApartmentState()));
        Show("interrupt", () =>
        {
            string seen = null;
            var thread = new Thread(() => { try { Thread.Sleep(-1); } catch (ThreadInterruptedException e) { seen = e.Message; } });
            thread.Start();
            thread.Interrupt();
            thread.Join();
            return (seen, thread.ThreadState, thread.IsAlive);
        });
        Show("interrupt a lock", () =>
        {
            object gate = new();
            bool seen = false;
            var thread = new Thread(() => { try { lock (gate) { } } catch (ThreadInterruptedException) { seen = true; } });
            lock (gate) { thread.Start(); thread.Interrupt(); thread.Join(); }
            return seen;
        });
        Show("start twice", () => { var thread = new Thread(() => { }); thread.Start(); thread.Join(); thread.Start(); return 0; });
        Show("lock null", () => { Monitor.Enter(null); return 0; });
        Show("exit unowned", () => { Monitor.Exit(new object()); return 0; });
        Show("pulse unowned", () => { Monitor.Pulse(new object()); return 0; });
        Show("wait unowned", () => Monitor.Wait(new object(), 1));
        Show("deep lock", () =>
        {
            object gate = new();
            for (int i = 0; i < 1000; i++) Monitor.Enter(gate);
            int hash = gate.GetHashCode();
            bool other = OnThread(() => Monitor.TryEnter(gate, 5));
            for (int i = 0; i < 1000; i++) Monitor.Exit(gate);
            return (other, hash == gate.GetHashCode(), Monitor.IsEntered(gate));
        });
        Show("frozen locks", () => { lock ("literal") lock (Array.Empty<int>()) return (HoldsType(), Monitor.IsEntered("literal")); });
        Show("Lock", () => { var gate = new Lock(); lock (gate) return (gate.IsHeldByCurrentThread, OnThread(gate.TryEnter)); });
        Show("abandoned", () => { var mutex = new Mutex(); OnThread(mutex.WaitOne); return mutex.WaitOne(); });
        Show("named mutex", () => { using var mutex = new Mutex(true, "ilc" + Environment.ProcessId, out bool made); return (made, OnThread(() => mutex.WaitOne(0))); });
        Show("wait any", () => WaitHandle.WaitAny([new AutoResetEvent(false), new Semaphore(1, 1)]));
        Show("registered wait", () =>
        {
            var done = new TaskCompletionSource<bool>();
            ThreadPool.RegisterWaitForSingleObject(new AutoResetEvent(true), (_, late) => done.SetResult(late), null, -1, true);
            return done.Task.Result;
        });
        Show("reader writer", () => { var gate = new ReaderWriterLockSlim(); gate.EnterReadLock(); gate.EnterWriteLock(); return 0; });
        Show("old reader writer", () => { var gate = new ReaderWriterLock(); gate.AcquireReaderLock(10); gate.UpgradeToWriterLock(10); return gate.IsWriterLockHeld; });
        Show("barrier", () =>
        {
            var barrier = new Barrier(3);
            Task.WaitAll(Enumerable.Range(0, 3).Select(_ => Task.Factory.StartNew(() => { for (int i = 0; i < 9; i++) barrier.SignalAndWait(); }, TaskCreationOptions.LongRunning)));
            return barrier.CurrentPhaseNumber;
        });
        Show("thread local", () => { using var local = new ThreadLocal<int>(() => 4, true); OnThread(() => local.Value); return local.Value + local.Values.Count; });
        Show("data slot", () => { var slot = Thread.AllocateDataSlot(); Thread.SetData(slot, 1); return (Thread.GetData(slot), OnThread(() => Thread.GetData(slot))); });
        Show("async local", () => { var local = new AsyncLocal<string> { Value = "flows" }; string first = OnThread(() => local.Value); using (ExecutionContext.SuppressFlow()) return (first, OnThread(() => local.Value)); });
        Show("context", () => OnThread(() =>
        {
            var pump = new Pump();
            SynchronizationContext.SetSynchronizationContext(pump);
            int id = Environment.CurrentManagedThreadId;
            async Task<bool> Return() { await Task.Delay(1); pump.Work.CompleteAdding(); return id == Environment.CurrentManagedThreadId; }
            Task<bool> task = Return();
            foreach (Action action in pump.Work.GetConsumingEnumerable()) action();
            return task.Result;
        }));
        Show("pooled", () => Task.Run(async () => { int sum = 0; for (int i = 0; i < 100; i++) sum += await Pooled(i); return sum; }).Result);
        Show("periodic", () => { using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(2)); return timer.WaitForNextTickAsync().AsTask().Result; });
        Show("timeout", () => Task.Delay(-1).WaitAsync(TimeSpan.FromMilliseconds(2)).Wait(-1));
        Show("unobserved", () =>
        {
            string seen = null;
            TaskScheduler.UnobservedTaskException += (_, e) => seen = e.Exception.InnerException.Message;
            DropFailedTask();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            return seen;
        });
        Show("lazy", () => { Lazy<int> lazy = null; lazy = new(() => lazy.Value); return lazy.Value; });
        Show("stack probes", () => (Depth(0) > 1000, OnThread(() => Depth(0), 256 * 1024) > 100));
        Show("stack guard", () => Descend(0));
        Show("process barrier", () => { Interlocked.MemoryBarrierProcessWide(); return Thread.GetCurrentProcessorId() >= 0; });
        Show("small atomics", () => { byte b = 1; short s = -2; double d = 1; DayOfWeek day = 0; bool flag = false; return (Interlocked.Exchange(ref b, 200), Interlocked.CompareExchange(ref s, 3, -2), Interlocked.Exchange(ref d, 2), Interlocked.Exchange(ref day, DayOfWeek.Friday), Interlocked.Exchange(ref flag, true), b, s, d, day, flag); });
        Show("atomic struct", () => { Guid id = default; return Interlocked.Exchange(ref id, id); });
        Show("pool", () => (ThreadPool.SetMinThreads(3, 3), Task.Run(() => (Thread.CurrentThread.IsThreadPoolThread, Thread.CurrentThread.Name)).Result, ThreadPool.CompletedWorkItemCount > 0));
        Show("many threads", () => { int count = 0; for (int i = 0; i < 300; i++) count += OnThread(() => new byte[i].Length > -1 ? 1 : 0); return count; });
        Show("first chance", () =>
        {
            int count = 0;
            EventHandler<FirstChanceExceptionEventArgs> handler = (_, _) => count++;
            AppDomain.CurrentDomain.FirstChanceException += handler;
            try { try { int.Parse("x"); } catch { throw; } } catch { }
            AppDomain.CurrentDomain.FirstChanceException -= handler;
            return count;
        });
        Show("handled", () =>
        {
            ExceptionHandling.SetUnhandledExceptionHandler(e => e is FormatException);
            return OnThread<int>(() => throw new FormatException());
        });
        Show("typed handles", () =>
        {
            byte[] bytes = new byte[3];
            using var strong = new GCHandle<byte[]>(bytes);
            using var weak = new WeakGCHandle<byte[]>(bytes);
            using var pinned = new PinnedGCHandle<byte[]>(bytes);
            GC.Collect();
            return (strong.Target.Length, weak.TryGetTarget(out _), pinned.Target == bytes);
        });
        Show("pin references", () => GCHandle.Alloc(new string[1], GCHandleType.Pinned).IsAllocated);
        Show("empty handle", () => default(GCHandle).Target);
        Show("generations", () =>
        {
            object asked = new int[1], unasked = new int[2];
            List<int> seen = [GC.GetGeneration(asked), GC.GetGeneration(new byte[100_000]), GC.GetGeneration(new byte[80_000])];
            foreach (int generation in new[] { 0, 0, 1, 2 })
            {
                GC.Collect(generation);
                seen.Add(GC.GetGeneration(asked));
            }
            return (string.Join(' ', seen), GC.GetGeneration(unasked), GC.GetGeneration("frozen"), GC.GetGeneration(GC.AllocateArray<int>(1, pinned: true)));
        });
        Show("no gc", () => { bool started = GC.TryStartNoGCRegion(1 << 20); var mode = GCSettings.LatencyMode; GC.EndNoGCRegion(); return (started, mode, GCSettings.LatencyMode, GCSettings.IsServerGC); });
        Show("fail point", () => { using var point = new MemoryFailPoint(1); return GC.GetConfigurationVariables().Count > 0; });
        Show("huge", () => new byte[int.MaxValue].Length);
        Show("intern", () => { string made = new string("lite".AsSpan()) + "ral"; return (ReferenceEquals(string.Intern(made), "literal"), string.IsInterned(made) != null, string.IsInterned(made + Environment.ProcessId)); });
        Show("environment", () => (RuntimeInformation.ProcessArchitecture, RuntimeInformation.RuntimeIdentifier, Environment.Version.Major, RuntimeInformation.FrameworkDescription[..7], Environment.WorkingSet > 0, Debugger.IsAttached, Environment.CpuUsage.TotalTime > default(TimeSpan)));
    }
}
