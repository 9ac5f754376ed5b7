// Pushes events through operators.
#:package System.Reactive@7.0.0
using System.Reactive.Linq;
using System.Reactive.Subjects;

var events = new Subject<int>();
long total = 0;
events.Where(x => x % 3 != 0).GroupBy(x => x % 8).SelectMany(group => group.Buffer(5).Select(items => items.Sum()))
    .Scan((a, b) => (a + b) % 1000).DistinctUntilChanged().CombineLatest(events, (a, b) => a + b).Subscribe(x => total += x);
for (int i = 0; i < 500_000; i++)
    events.OnNext(i);
Console.WriteLine(total);
