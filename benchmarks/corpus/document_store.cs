// Stores and queries documents.
#:package LiteDB@5.0.21
using LiteDB;

using var database = new LiteDatabase(new MemoryStream());
var orders = database.GetCollection("orders");
orders.EnsureIndex("customer");
orders.InsertBulk(Enumerable.Range(0, 5000).Select(i => new BsonDocument { ["customer"] = "c" + i % 200, ["total"] = i * 1.5, ["note"] = "order " + i }));
long total = 0;
for (int i = 0; i < 600; i++)
    total += orders.Find(Query.EQ("customer", "c" + i % 200)).Sum(order => order["note"].AsString.Length);
Console.WriteLine(total);
