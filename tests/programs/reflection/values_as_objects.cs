// Checks reflection on the class library's types where the program only passes them on as objects.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;

// Queries, whose types are LINQ's own, and boxed values.
List<Part> parts = [new("bolt", 2), new("nut", 1)];
Console.WriteLine(JsonSerializer.Serialize<object>(parts.Select(part => part.Name)));
Console.WriteLine(JsonSerializer.Serialize(new Dictionary<string, object>
{
    ["doubles"] = Enumerable.Range(1, 3).Select(number => number * 2),
    ["sorted"] = parts.OrderBy(part => part.Count),
    ["groups"] = parts.GroupBy(part => part.Count),
    ["day"] = DayOfWeek.Monday,
}));

// A list for each property, though no member has such a list.
foreach (var property in typeof(Part).GetProperties())
{
    var column = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(property.PropertyType));
    column.Add(property.GetValue(parts[0]));
    Console.WriteLine($"{column.GetType()} {column[0]}");
}

// A method that is found by comparing names.
foreach (Type type in new[] { typeof(Version), typeof(double) })
{
    var parse = type.GetMethods().First(method => method.Name == "Parse" &&
                                                  method.GetParameters() is [var only] && only.ParameterType == typeof(string));
    Console.WriteLine(parse.Invoke(null, ["1.5"]));
}

// An object that the class library created.
Show(TimeZoneInfo.Utc, "Id");

static void Show(object value, string start) =>
    Console.WriteLine(value.GetType().GetProperties().First(property => property.Name.StartsWith(start)).GetValue(value));

record Part(string Name, ushort Count);
