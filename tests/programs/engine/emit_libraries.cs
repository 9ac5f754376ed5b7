// The parts of the class library that emit code when they may. Their fallbacks give other answers in places.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Serialization;
using System.Xml.Xsl;

struct Size { public int Width; }
class Window { public Size Frame; }
public class Vehicle { public int Wheels { get; set; } public bool ShouldSerializeWheels() => Wheels != 4; }
public class Truck : Vehicle { }
public record Order(int Id, decimal? Price, List<DayOfWeek> Days);
public interface IShop { int Buy(string what, ref long money); T Echo<T>(T value); }

public class Logger : DispatchProxy
{
    protected override object Invoke(MethodInfo method, object[] arguments)
    {
        Console.WriteLine($"{method} with {string.Join(", ", arguments)}");
        if (method.IsGenericMethod)
            return arguments[0];
        arguments[1] = 1L;
        return 7;
    }
}

static class Program
{
    static void Expressions()
    {
        int[] wanted = [2, 4];
        Console.WriteLine(string.Join(" ", Enumerable.Range(1, 5).AsQueryable().Where(id => wanted.Contains(id))));
        Expression<Func<Window>> make = () => new Window { Frame = { Width = 3 } };
        Console.WriteLine(make.Compile()().Frame.Width + " " + make.Compile().Method.Name.StartsWith("lambda_method"));
        Expression<Func<int, Func<int, int?>>> nested = a => b => checked(a * b);
        Console.WriteLine(nested.Compile()(6)(7));

        // No delegate type fits, so one is emitted.
        ParameterExpression counter = Expression.Parameter(typeof(int).MakeByRefType());
        object[] arguments = [1];
        Expression.Lambda(Expression.PreIncrementAssign(counter), counter).Compile().DynamicInvoke(arguments);
        Console.WriteLine(arguments[0]);

        ParameterExpression error = Expression.Variable(typeof(Exception));
        Console.WriteLine(Expression.Lambda<Func<string>>(Expression.TryCatch(
            Expression.Throw(Expression.New(typeof(TimeoutException)), typeof(string)),
            Expression.Catch(error, Expression.Constant("filtered"), Expression.TypeIs(error, typeof(TimeoutException))))).Compile()());
    }

    static void Dynamic()
    {
        dynamic number = 20, order = new Order(1, 2.5m, []), bag = new System.Dynamic.ExpandoObject();
        bag.Total = number + 1.5 + order.Id;
        Console.WriteLine($"{bag.Total} {int.TryParse((dynamic)"12", out int parsed)} {parsed}");
    }

    static void Xml()
    {
        var text = new StringWriter();
        var serializer = new XmlSerializer(typeof(Truck));
        serializer.Serialize(text, new Truck { Wheels = 6 });
        Console.WriteLine(text + " " + ((Truck)serializer.Deserialize(new StringReader(text.ToString()))).Wheels);

        var transform = new XslCompiledTransform();
        transform.Load(XmlReader.Create(new StringReader("""
            <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:output method="text"/>
            <xsl:template match="/"><xsl:apply-templates select="//n"><xsl:sort select="." data-type="number"/></xsl:apply-templates></xsl:template>
            <xsl:template match="n"><xsl:value-of select=". * 2"/>;</xsl:template></xsl:stylesheet>
            """)));
        transform.Transform(XmlReader.Create(new StringReader("<a><n>10</n><n>9</n></a>")), null, Console.Out);
        Console.WriteLine();
    }

    static void Main()
    {
        Expressions();
        Dynamic();
        Xml();
        var regex = new Regex(@"(?<user>[a-z.]+)@(\w+)\.(?:com|org)\b", RegexOptions.Compiled | RegexOptions.IgnoreCase);
        Console.WriteLine(regex.Replace("to Ann.Lee@example.org, not x@y.net", "$1:${user}"));
        Console.WriteLine(JsonSerializer.Serialize(JsonSerializer.Deserialize<Order>("""{"Id":3,"Price":1.25,"Days":[1,5]}""")));
        IShop shop = DispatchProxy.Create<IShop, Logger>();
        long money = 9;
        Console.WriteLine($"{shop.Buy("tea", ref money)} {money} {shop.Echo(1.5f)}");
    }
}
