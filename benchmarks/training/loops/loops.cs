// Uses the class library as busy programs commonly do, so that a profile shows where its work lies.
// Each topic runs for the same time, which gives each about the same weight.
using System;
using System.Buffers;
using System.Buffers.Text;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.IO.Pipelines;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Channels;
using System.Threading.Tasks;
using System.Xml;
using System.Xml.Linq;

enum Genre { Poetry, History, Travel, Science }

record Book(int Number, string Title, Genre Genre, double Price, DateTime Printed, List<int> Loans);

class Shelf
{
    public Guid Key { get; set; }
    public string? Label { get; set; }
    public bool IsFull { get; set; }
    public decimal Worth { get; set; }
    public long? Visits { get; set; }
    public Book[] Books { get; set; } = [];
    public Dictionary<string, int> Loans { get; set; } = [];
}

[JsonSerializable(typeof(Shelf))]
partial class Shapes : JsonSerializerContext;

static partial class Training
{
    const int MillisecondsEach = 300;

    static readonly Random Seeded = new(1);
    static readonly string[] Words = [.. Enumerable.Range(0, 2000).Select(_ => MakeWord())];
    static readonly Book[] Books = [.. Enumerable.Range(0, 1000).Select(MakeBook)];
    static readonly string Prose = string.Join('\n', Books.Take(200).Select(book =>
        $"{book.Printed:yyyy-MM-dd HH:mm} #{book.Number} \"{book.Title}\", ${book.Price:F2} <{Word()}@{Word()}.org> " +
        $"https://www.{Word()}.com/{Word()}?id={book.Number}; {Word()} {Word()}{(book.Number % 9 == 0 ? " café ∑" : "")}"));
    static long sink;

    static string MakeWord() => new(Seeded.GetItems<char>("aabcdeeefghiilmnooprssttu", Seeded.Next(2, 11)));
    static string Word() => Words[Seeded.Next(Words.Length)];
    static Book MakeBook(int number) => new(number, $"The {Word()} of {Word()}", (Genre)Seeded.Next(4),
        Seeded.Next(10_000) / 100.0, new DateTime(1990, 1, 1).AddMinutes(Seeded.Next(20_000_000)),
        [.. Enumerable.Range(0, Seeded.Next(1, 9)).Select(_ => Seeded.Next(300))]);

    static void Main()
    {
        Action[] topics =
        [
            Hashing, Sequences, Trees, Sorting, SharedCollections, Snapshots, Pools, Queries, Groupings, SetQueries,
            Strings, Searching, Building, Formatting, Parsing, Identifiers, Arithmetic, Geometry, RandomNumbers, Encodings,
            Streams, Files, () => Framing().Wait(), Matching, Rewriting, WritingJson, ReadingJson, JsonTrees, Serializing,
            Deserializing, Xml, XmlTrees, Throwing, Locking, Sharing, () => Awaiting().Wait(), () => Piping().Wait(),
        ];
        foreach (Action topic in topics)
            for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < MillisecondsEach;)
                topic();
        Console.WriteLine(sink);
    }

    // ---- Collections

    static void Hashing()
    {
        Dictionary<string, int> byWord = [], byAnyCase = new(StringComparer.OrdinalIgnoreCase);
        Dictionary<(int, Genre), Book> byPair = [];
        HashSet<long> numbers = [];
        HashSet<string> titles = [];
        foreach (Book book in Books)
        {
            string word = Word();
            byWord[word] = byWord.GetValueOrDefault(word) + 1;
            byAnyCase.TryAdd(word, book.Number);
            byPair[(book.Number % 200, book.Genre)] = book;
            sink += byPair.Remove((book.Number % 150, Genre.Poetry)) && byWord.ContainsKey(book.Title) ? 1 : 0;
            if (!numbers.Add(book.Loans[0]) && titles.Add(book.Title) && numbers.Contains(book.Number))
                numbers.Remove(book.Loans[0]);
            sink += HashCode.Combine(word, book.Number, book.Price);
        }
        foreach ((string word, int count) in byWord)
            sink += word.Length * count;
        sink += byPair.Values.Count(book => book.Price > 5) + byWord.Keys.Sum(word => word.Length);
    }

    static void Sequences()
    {
        (List<Book> list, Queue<int> queue, Stack<Book> stack, LinkedList<int> chain) = ([], [], [], []);
        var bits = new BitArray(Books.Length);
        foreach (Book book in Books)
        {
            list.Add(book);
            list.Insert(list.Count / 2, book);
            list.RemoveAt(list.Count - 1);
            queue.Enqueue(book.Number);
            stack.Push(book);
            chain.AddFirst(chain.AddLast(book.Number).Value);
            chain.Remove(chain.Last!);
            bits[book.Number] = book.Loans.Contains(7) || book.Loans.IndexOf(9) > 0;
            List<int> copy = [.. book.Loans, .. book.Loans.ToArray()];
            copy.Reverse();
            sink += copy.RemoveAll(loan => loan < 50);
            copy.Clear();
            int[] rented = ArrayPool<int>.Shared.Rent(64);
            Array.Fill(rented, 1);
            Array.Copy(rented, 0, rented, 8, 20);
            Array.Clear(rented);
            ArrayPool<int>.Shared.Return(rented);
            new object[] { book, list }.CopyTo(new object[4], 1);
        }
        while (queue.TryDequeue(out int number))
            sink += number + stack.Pop().Number;
    }

    static void Trees()
    {
        (SortedDictionary<string, int> index, SortedSet<int> set, SortedList<int, Book> list) = ([], [], []);
        PriorityQueue<Book, double> cheapest = new();
        PriorityQueue<int, (int, int)> ranked = new(Comparer<(int, int)>.Create((a, b) => b.CompareTo(a)));
        foreach (Book book in Books)
        {
            index[Word()] = index.GetValueOrDefault(book.Title);
            if (!set.Add(book.Loans[0]))
                set.Remove(set.Min);
            list[book.Loans[0]] = book;
            cheapest.Enqueue(book, book.Price);
            ranked.Enqueue(book.Number, (book.Loans.Count, book.Number));
        }
        while (cheapest.TryDequeue(out Book? book, out _))
            sink += book.Number + ranked.Dequeue();
        sink += index.Sum(pair => pair.Value) + set.Sum();
    }

    static void Sorting()
    {
        int[] numbers = [.. Books.Select(book => book.Loans[0] * book.Number)];
        string[] words = [.. Words];
        List<Book> books = [.. Books];
        Array.Sort(numbers);
        Array.Sort(words, StringComparer.Ordinal);
        Array.Sort([.. Books.Select(book => book.Price)], Books.ToArray());
        books.Sort((a, b) => a.Genre != b.Genre ? a.Genre - b.Genre : string.CompareOrdinal(a.Title, b.Title));
        foreach (Book book in books)
            sink += Array.BinarySearch(numbers, book.Number) + numbers.AsSpan().BinarySearch(book.Loans[0]);
    }

    static readonly FrozenDictionary<string, int> Lengths = Words.Distinct().ToFrozenDictionary(w => w, w => w.Length);

    static void SharedCollections()
    {
        (ConcurrentDictionary<string, int> counts, ConcurrentQueue<Book> queue) = ([], []);
        (ImmutableDictionary<int, Book> map, ImmutableList<int> list) = (ImmutableDictionary<int, Book>.Empty, []);
        foreach (Book book in Books)
        {
            sink += counts.AddOrUpdate(Word(), 1, (_, count) => count + 1) + counts.GetOrAdd(Word(), 0) + Lengths[Word()];
            counts.TryRemove(Word(), out _);
            queue.Enqueue(book);
            map = map.SetItem(book.Loans[0], book);
            list = list.Add(book.Number);
        }
        while (queue.TryDequeue(out Book? book))
            sink += list[book.Number] + map[book.Loans[0]].Number;
    }

    static void Snapshots()
    {
        (ImmutableHashSet<string> words, ImmutableSortedSet<int> numbers, ImmutableStack<Book> stack, ImmutableQueue<int> queue) = ([], [], [], []);
        var prices = ImmutableSortedDictionary.Create<string, double>(StringComparer.Ordinal);
        ImmutableDictionary<string, int> counts = ImmutableDictionary<string, int>.Empty;
        ImmutableList<Book> list = [.. Books.AsSpan(0, 100)];
        foreach (Book book in Books.AsSpan(0, 300))
        {
            string word = Word();
            words = words.Contains(word) ? words.Remove(word) : words.Add(word);
            numbers = numbers.Add(book.Loans[0]).Remove(book.Number);
            prices = prices.SetItem(word, book.Price);
            counts = counts.TryGetValue(word, out int count) ? counts.Remove(word) : counts.Add(word, count);
            list = list.SetItem(book.Number % 100, book).Insert(book.Number % 50, book).RemoveAt(70);
            (stack, queue) = (stack.Push(book), queue.Enqueue(book.Number).Enqueue(0).Dequeue());
            ImmutableArray<int>.Builder loans = ImmutableArray.CreateBuilder<int>();
            book.Loans.ForEach(loans.Add);
            sink += loans.ToImmutable().Add(1).RemoveAt(0).IndexOf(1) + (prices.ContainsKey(book.Title) ? 1 : 0);
        }
        sink += words.Sum(word => word.Length) + numbers.Sum() + prices.Count(pair => pair.Value > 9) + counts.Values.Sum();
        sink += list.Sum(book => book.Number) + stack.Count() + queue.Sum();
    }

    static void Pools()
    {
        (ConcurrentBag<Book> bag, ConcurrentStack<int> stack, ConditionalWeakTable<Book, string> notes) = ([], [], []);
        ConcurrentDictionary<int, Lazy<Book>> cache = [];
        using var waiting = new BlockingCollection<Book>();
        foreach (Book book in Books)
        {
            bag.Add(book);
            stack.Push(book.Number);
            waiting.Add(cache.GetOrAdd(book.Loans[0], number => new(() => Books[number])).Value);
            sink += notes.GetValue(waiting.Take(), taken => taken.Title).Length;
        }
        while (bag.TryTake(out Book? book) && stack.TryPop(out int number))
            sink += cache.TryGetValue(number, out _) ? book.Number : 0;
        sink += cache.Sum(pair => pair.Key);
    }

    static void Queries()
    {
        foreach (Book book in Books)
        {
            List<int> loans = book.Loans;
            sink += loans.Where(loan => loan > 20).Select(loan => loan * 2L).Sum() + loans.Max() + loans.Min(loan => -loan);
            sink += loans.Any(loan => loan == 3) || loans.All(loan => loan > 9) ? loans.First() : loans.Last();
            sink += loans.Skip(1).Take(3).ToArray().Length + loans.Select(loan => loan + 1).ToList().Count;
            sink += loans.Concat(loans).Aggregate(0, (a, b) => a ^ b) + loans.FirstOrDefault(loan => loan > 99);
            sink += loans.Zip(Enumerable.Range(0, 5), (a, b) => a * b).Count(product => product > 0);
        }
        sink += (long)Books.Where(book => book.Genre != Genre.Travel).ToList().Average(book => book.Price);
    }

    static void Groupings()
    {
        sink += Books.GroupBy(book => (book.Genre, book.Printed.Year)).Select(group => group.Max(book => book.Number)).Sum();
        sink += Books.GroupBy(book => book.Title[..6], book => book.Price).Count(group => group.Count() > 1);
        sink += Books.SelectMany(book => book.Loans).Distinct().Order().ElementAt(5);
        sink += Books.SelectMany(book => book.Loans, (book, loan) => book.Number + loan).ToHashSet().Count;
        sink += Books.Join(Books, a => a.Loans[0], b => b.Number, (a, b) => a.Number + b.Number).Sum();
        sink += Books.OrderBy(book => book.Genre).ThenByDescending(book => book.Price).ToList()[0].Number;
        sink += Books.OrderBy(book => book.Title, StringComparer.Ordinal).Take(50).Sum(book => book.Number);
        sink += Books.ToLookup(book => book.Loans.Count)[2].Count() + Books.ToDictionary(book => book.Number).Count;
    }

    static void SetQueries()
    {
        IEnumerable<string> some = Words.Take(300), others = Books.Select(book => book.Title[4..7]);
        sink += some.Union(others).Count() + some.Intersect(Words).Count() + some.Except(others).Reverse().Last().Length;
        sink += Books.DistinctBy(book => book.Loans[0]).Chunk(16).Sum(chunk => chunk.MaxBy(book => book.Price)!.Number);
        sink += Books.Cast<object>().OfType<Book>().Select((book, place) => book.Number - place).TakeWhile(gap => gap == 0).Append(1).Count();
        sink += Books.CountBy(book => book.Genre).Count() + (some.SequenceEqual(some.ToList()) && some.Contains("the") ? 1 : 0);
    }

    // ---- Text and numbers

    static void Strings()
    {
        foreach (string line in Prose.Split('\n', StringSplitOptions.RemoveEmptyEntries))
        {
            string[] fields = line.Split([',', ';'], StringSplitOptions.TrimEntries);
            sink += string.Join("|", fields).Replace("of", "and").Replace('#', ' ').Length;
            foreach (string word in line.Split(' '))
            {
                string bare = word.Trim('"', '<', '>').TrimEnd('.').Trim();
                sink += (bare.ToLowerInvariant() + ":" + bare.ToUpperInvariant()).Substring(1).PadLeft(12).GetHashCode();
                sink += new string(bare.ToCharArray()) == word || bare.Equals("THE", StringComparison.OrdinalIgnoreCase) ? 1 : 0;
            }
        }
    }

    static readonly SearchValues<char> Marks = SearchValues.Create("<>?&\"");
    static readonly SearchValues<string> Schemes = SearchValues.Create(["http", "ftp", "mailto"], StringComparison.OrdinalIgnoreCase);

    static void Searching()
    {
        foreach (ReadOnlySpan<char> line in Prose.AsSpan().EnumerateLines())
        {
            sink += line.IndexOf('@') + line.LastIndexOf(' ') + line.IndexOfAny(Marks) + line.IndexOfAny('$', '/');
            sink += line.IndexOf(".com") + line.IndexOf("WWW", StringComparison.OrdinalIgnoreCase) + line.IndexOfAny(Schemes);
            sink += line.Count('e') + line.IndexOfAnyExceptInRange('0', '9') + line.CompareTo("2001", StringComparison.Ordinal);
            sink += line.StartsWith("19") || line.EndsWith("ing", StringComparison.OrdinalIgnoreCase) || line.Contains('∑') ? 1 : 0;
        }
    }

    static void Building()
    {
        var text = new StringBuilder();
        foreach (Book book in Books)
        {
            text.Append(book.Title).Append(' ').Append(book.Number).Append(book.Title, 4, 3).Append('-', 3).AppendLine();
            text.Append($"{book.Number,5} {book.Title}").AppendFormat("{0}/{1}", book.Genre, book.Number);
            if (book.Number % 20 == 0)
                sink += text.ToString().Length + text.Clear().Length;
        }
    }

    static void Formatting()
    {
        foreach (Book book in Books)
        {
            sink += $"{book.Number:D5} {book.Price} {book.Price:F2} {book.Genre} {book.Printed.Ticks:x}".Length;
            sink += book.Number.ToString().Length + book.Printed.Ticks.ToString().Length + ((decimal)book.Price).ToString().Length;
            sink += book.Printed.ToString(book.Number % 2 == 0 ? "O" : "yyyy-MM-dd HH:mm").Length + ("no. " + book.Number).Length;
        }
    }

    static readonly string[][] Rows = [.. Books.Select(book => $"{book.Number},{book.Price},{book.Genre},{book.Printed:s}".Split(','))];

    static void Parsing()
    {
        foreach (string[] row in Rows)
        {
            sink += int.Parse(row[0]) + (long.TryParse(row[0].AsSpan(), out long number) ? number : 0);
            sink += (long)double.Parse(row[1], CultureInfo.InvariantCulture) + (long)decimal.Parse(row[1]);
            sink += (int)Enum.Parse<Genre>(row[2]) + DateTime.ParseExact(row[3], "s", null).AddDays(3).DayOfYear;
        }
    }

    static void Identifiers()
    {
        foreach (Book book in Books.AsSpan(0, 200))
        {
            var link = new Uri($"https://www.{Word()}.org/books/{book.Number}?title={Uri.EscapeDataString(book.Title)}");
            sink += link.Host.Length + link.PathAndQuery.Length + Guid.Parse(Guid.CreateVersion7().ToString()).GetHashCode();
            sink += DateTimeOffset.Parse($"{book.Printed:O}Z").ToUnixTimeSeconds() + (DateTime.UtcNow - book.Printed).ToString().Length;
            sink += Path.GetExtension(Path.Combine("shelves", book.Title + ".txt")).Length;
        }
    }

    static void Arithmetic()
    {
        (BigInteger product, decimal total, Int128 wide) = (1, 0, 1);
        foreach (Book book in Books.AsSpan(0, 300))
        {
            product = product * (book.Number + 2) + product / 7;
            sink += (long)(product * product % 1_000_003);
            total += Math.Round((decimal)book.Price * 1.19m / 3, 2) - (total > 500 ? 1 : 0);
            wide = wide * book.Printed.Ticks % long.MaxValue;
            sink += (long)Math.Round(book.Price, 1);
        }
        sink += BigInteger.ModPow(3, wide, product).ToString().Length + (long)total;
    }

    static void Geometry()
    {
        (Matrix4x4 view, Complex wave) = (Matrix4x4.Identity, Complex.One);
        foreach (Book book in Books)
        {
            Vector3 axis = Vector3.Normalize(new(book.Number, book.Loans[0], 1));
            view *= Matrix4x4.CreateFromQuaternion(Quaternion.CreateFromAxisAngle(axis, (float)book.Price));
            sink += Matrix4x4.Invert(view, out Matrix4x4 back) ? (long)Vector3.Cross(Vector3.Transform(axis, back), axis).Length() : 0;
            wave = wave * Complex.FromPolarCoordinates(1, book.Price) / Complex.ImaginaryOne;
            sink += (long)wave.Magnitude;
        }
    }

    static void RandomNumbers()
    {
        Span<byte> bytes = stackalloc byte[32];
        foreach (Random random in new[] { Seeded, new Random() })
        {
            for (int i = 0; i < 1000; i++)
                sink += random.Next() + random.Next(100) + random.Next(5, 50) + random.NextInt64() + (long)(random.NextDouble() * 9);
            random.NextBytes(bytes);
            random.Shuffle(bytes);
        }
    }

    static void Encodings()
    {
        Span<byte> buffer = stackalloc byte[512];
        foreach (string line in Prose.Split('\n'))
        {
            byte[] bytes = Encoding.UTF8.GetBytes(line);
            sink += Encoding.UTF8.GetString(bytes).Length + Encoding.UTF8.GetBytes(line, buffer) + bytes.AsSpan().LastIndexOf((byte)'#');
            sink += Convert.FromBase64String(Convert.ToBase64String(bytes)).Length + Convert.ToHexString(bytes).Length;
            sink += Utf8Formatter.TryFormat(line.Length, buffer, out int size) && Utf8Parser.TryParse(buffer[..size], out int back, out _) ? back : 0;
        }
    }

    static void Streams()
    {
        var stream = new MemoryStream();
        using (var writer = new StreamWriter(stream, leaveOpen: true))
            foreach (Book book in Books)
                writer.WriteLine(book.Title);
        stream.Position = 0;
        for (var reader = new StreamReader(stream); reader.ReadLine() is { } line;)
            sink += line.Length;
        stream.Position = 0;
        var output = new BinaryWriter(stream);
        foreach (Book book in Books)
        {
            output.Write(book.Number);
            output.Write(book.Title);
        }
        stream.Position = 0;
        var input = new BinaryReader(stream);
        foreach (Book _ in Books)
            sink += input.ReadInt32() + input.ReadString().Length;
    }

    static void Files()
    {
        using var file = new FileStream(Path.GetTempFileName(), FileMode.Open, FileAccess.ReadWrite, FileShare.None, 4096, FileOptions.DeleteOnClose);
        using (var writer = new StreamWriter(new GZipStream(file, CompressionLevel.Fastest, leaveOpen: true)))
            foreach (Book book in Books)
                writer.Write($"{book.Number}\t{book.Title}\n");
        file.Position = 0;
        sink += new StreamReader(new BufferedStream(new GZipStream(file, CompressionMode.Decompress))).ReadToEnd().Length;
        foreach (byte piece in Documents[0].AsSpan(0, 5000))
            file.WriteByte(piece);
        file.Position = 0;
        for (Span<byte> record = stackalloc byte[24]; file.Read(record) > 0;)
            sink += record[0] + file.ReadByte();
    }

    static async Task Framing()
    {
        static long CountLines(ReadOnlySequence<byte> bytes)
        {
            long count = 0;
            for (var reader = new SequenceReader<byte>(bytes); reader.TryReadTo(out ReadOnlySpan<byte> _, (byte)'\n');)
                count++;
            return count;
        }
        var pipe = new Pipe();
        foreach (Book book in Books)
        {
            pipe.Writer.Advance(Encoding.UTF8.GetBytes($"{book.Title}\n{Word()}\n", pipe.Writer.GetSpan(64)));
            await pipe.Writer.FlushAsync();
            ReadResult read = await pipe.Reader.ReadAsync();
            sink += CountLines(read.Buffer);
            pipe.Reader.AdvanceTo(read.Buffer.End);
        }
    }

    [GeneratedRegex(@"\b(?<name>[a-z]+)@(\w+)\.(?:org|com)\b")]
    private static partial Regex Address();

    static readonly Regex[] Patterns =
    [
        new(@"(\d{4})-(\d\d)-(\d\d)"), new(@"https?://(?:\w+\.)+(?<domain>com|org)(/[^\s;]*)?"), new("\"(.*?)\""),
        new(@"\b(\w)\w*\1\b"), new(@"^\S+ .*?(?<!\d)\d+$", RegexOptions.Multiline), new(@"\$[0-9]+(?:\.[0-9]{2})?(?!\d)"),
        new("the|tion|mat", RegexOptions.IgnoreCase), new(@"<([^@>]+)@([a-z.]+)>"), new(@"(?:[aeiou][^aeiou ]){2,}"), Address(),
    ];

    static void Matching()
    {
        foreach (Regex pattern in Patterns)
        {
            foreach (Match match in pattern.Matches(Prose))
                sink += match.Groups[1].Value.Length + match.Groups["domain"].Index;
            sink += pattern.Count(Prose) + Books.Take(100).Count(book => pattern.IsMatch(book.Title));
        }
    }

    static void Rewriting()
    {
        foreach (Regex pattern in Patterns.AsSpan(0, 3))
        {
            sink += pattern.Replace(Prose, "[$1]").Length + pattern.Replace(Prose, match => match.Value.Trim()).Length;
            sink += pattern.Split(Prose).Length;
            foreach (ValueMatch match in pattern.EnumerateMatches(Prose))
                sink += match.Index;
        }
    }

    // ---- Documents

    static byte[] ToJson(bool isIndented)
    {
        var buffer = new ArrayBufferWriter<byte>();
        using var writer = new Utf8JsonWriter(buffer, new JsonWriterOptions { Indented = isIndented });
        writer.WriteStartArray();
        foreach (Book book in Books)
        {
            writer.WriteStartObject();
            writer.WriteNumber("number", book.Number);
            writer.WriteString("title"u8, book.Title);
            writer.WriteString("remark", book.Number % 3 == 0 ? null : book.Number % 7 == 0 ? "\"naïve\"\t" : Word());
            writer.WriteNumber("price", book.Price);
            writer.WriteString("printed", book.Printed);
            writer.WriteBoolean("rare", book.Price > 90);
            writer.WritePropertyName("genre");
            writer.WriteStringValue(book.Genre.ToString());
            writer.WriteStartArray("loans");
            book.Loans.ForEach(loan => writer.WriteNumberValue(loan));
            writer.WriteEndArray();
            writer.WriteEndObject();
        }
        writer.WriteEndArray();
        writer.Flush();
        return buffer.WrittenSpan.ToArray();
    }

    static readonly byte[][] Documents = [ToJson(false), ToJson(true)];

    static void WritingJson() => sink += ToJson(false).Length + ToJson(true).Length;

    static void ReadingJson()
    {
        foreach (byte[] document in Documents)
            for (var reader = new Utf8JsonReader(document); reader.Read();)
                sink += reader.TokenType switch
                {
                    JsonTokenType.PropertyName => reader.ValueTextEquals("price") ? 1 : 0,
                    JsonTokenType.String => reader.GetString()!.Length,
                    JsonTokenType.Number => reader.TryGetInt32(out int number) ? number : (long)reader.GetDouble(),
                    _ => 0,
                };
    }

    static void JsonTrees()
    {
        using JsonDocument document = JsonDocument.Parse(Documents[0]);
        foreach (JsonElement book in document.RootElement.EnumerateArray())
        {
            sink += book.GetProperty("number").GetInt64() + (long)book.GetProperty("price").GetDouble();
            sink += book.GetProperty("printed").GetDateTime().Day + (book.GetProperty("remark").GetString()?.Length ?? 0);
            sink += book.GetProperty("loans").EnumerateArray().Sum(loan => loan.GetInt32());
            sink += book.EnumerateObject().Count(property => property.Value.ValueKind == JsonValueKind.String);
        }
        sink += JsonNode.Parse(Documents[1])!.AsArray().Sum(book => (int)book!["number"]!);
    }

    static readonly Shelf[] Shelves = [.. Books.Chunk(5).Select((books, number) => new Shelf
    {
        Key = Guid.NewGuid(), Label = number % 4 == 0 ? null : Word(), IsFull = number % 2 == 0, Worth = number * 1.25m,
        Visits = number % 3 == 0 ? null : number, Books = books, Loans = books.ToDictionary(book => book.Title + book.Number, book => book.Loans.Count),
    })];

    // Options of its own keep a context from its generated writers, so that it takes the paths that reflection takes too.
    static readonly Shapes[] Contexts = [Shapes.Default, new(new(JsonSerializerDefaults.Web))];
    static readonly string[] ShelfTexts = [.. Shelves.Select((shelf, number) => JsonSerializer.Serialize(shelf, Contexts[number % 2].Shelf))];

    static void Serializing()
    {
        foreach (Shapes context in Contexts)
            foreach (Shelf shelf in Shelves)
                sink += shelf.IsFull ? JsonSerializer.Serialize(shelf, context.Shelf).Length : JsonSerializer.SerializeToUtf8Bytes(shelf, context.Shelf).Length;
    }

    static void Deserializing()
    {
        for (int i = 0; i < ShelfTexts.Length; i++)
            sink += (i % 3 == 0 ? JsonSerializer.Deserialize(Encoding.UTF8.GetBytes(ShelfTexts[i]), Contexts[i % 2].Shelf)
                                : JsonSerializer.Deserialize(ShelfTexts[i], Contexts[i % 2].Shelf))!.Books.Length;
    }

    static void Xml()
    {
        var text = new StringWriter();
        using (var writer = XmlWriter.Create(text))
        {
            writer.WriteStartElement("books");
            foreach (Book book in Books)
            {
                writer.WriteStartElement("book");
                writer.WriteAttributeString("number", book.Number.ToString());
                writer.WriteElementString("title", book.Title);
                writer.WriteEndElement();
            }
        }
        for (var reader = XmlReader.Create(new StringReader(text.ToString())); reader.Read();)
            sink += reader.Value.Length + (reader.GetAttribute("number")?.Length ?? 0);
    }

    static void XmlTrees()
    {
        var tree = new XElement("books", Books.Take(200).Select(book =>
            new XElement("book", new XAttribute("number", book.Number), new XElement("title", book.Title))));
        sink += XDocument.Parse(tree.ToString()).Descendants("book").Sum(book => (int)book.Attribute("number")! + book.Element("title")!.Value.Length);
    }

    // ---- Control

    static void Throwing()
    {
        try
        {
            sink += Books.Sum(book => book.Number < 3 ? 0 : throw new InvalidOperationException(book.Title));
        }
        catch (InvalidOperationException error) when (error.Message.Length > 0)
        {
            sink++;
        }
    }

    static readonly Lock Gate = new();

    static void Locking() => Parallel.For(0, 5000, number =>
    {
        lock (Gate)
            sink += number;
        lock (Books)
            Interlocked.Increment(ref sink);
    });

    static readonly ReaderWriterLockSlim Catalogue = new();
    static readonly ThreadLocal<int> Turns = new();
    static readonly AsyncLocal<Book> Current = new();

    static void Sharing() => Parallel.ForEach(Books, book =>
    {
        Catalogue.EnterReadLock();
        Turns.Value++;
        Catalogue.ExitReadLock();
        Current.Value = book;
        using var cancellation = new CancellationTokenSource();
        using CancellationTokenRegistration registration = cancellation.Token.Register(() => sink++);
        Catalogue.EnterWriteLock();
        sink += Current.Value.Number;
        Catalogue.ExitWriteLock();
    });

    static async Task Awaiting()
    {
        using var limit = new SemaphoreSlim(4);
        using var cancellation = new CancellationTokenSource();
        static async ValueTask<int> Fetch(int number)
        {
            if (number % 4 == 0)
                await Task.Yield();
            return number;
        }
        async Task<int> Handle(Book book)
        {
            await limit.WaitAsync(cancellation.Token);
            var done = new TaskCompletionSource<int>();
            _ = Task.Run(() => done.SetResult(book.Loans.Count));
            int result = await Fetch(book.Number) + await done.Task.ConfigureAwait(false);
            limit.Release();
            return result;
        }
        sink += (await Task.WhenAll(Books.Select(Handle))).Sum();
    }

    static async Task Piping()
    {
        using var cancellation = new CancellationTokenSource();
        foreach (Channel<Book> channel in new[] { Channel.CreateBounded<Book>(16), Channel.CreateUnbounded<Book>() })
        {
            Task[] readers = [.. Enumerable.Range(0, 2).Select(_ => Task.Run(async () =>
            {
                await foreach (Book book in channel.Reader.ReadAllAsync(cancellation.Token))
                    sink += book.Number;
            }))];
            foreach (Book book in Books)
                await channel.Writer.WriteAsync(book, cancellation.Token);
            channel.Writer.Complete();
            await Task.WhenAll(readers);
        }
    }
}
