// Libraries refuse value types where there is no JIT. Such a refusal is skipped, and nothing else is.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

static class Program
{
    static bool LacksJit => !RuntimeFeature.IsDynamicCodeSupported;

    [FeatureSwitchDefinition("System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported")]
    static bool HasJit { get; } = RuntimeFeature.IsDynamicCodeSupported;

    static int fallbacks;

    static object Make(Type argument) => Activator.CreateInstance(typeof(Box<>).MakeGenericType(argument));

    static object Directly(Type argument)
    {
        if (!RuntimeFeature.IsDynamicCodeSupported && argument.IsValueType)
            throw new InvalidOperationException($"No {argument} without a JIT.");
        return Make(argument);
    }

    static object ByOpposite(Type argument)
    {
        if (LacksJit && argument.IsValueType)
            throw new InvalidOperationException("No value type without a JIT.");
        return Make(argument);
    }

    static object ByHelper(Request request)
    {
        if (!HasJit)
            RefuseValueTypes(request.Arguments);
        return Make(request.Arguments[0]);
    }

    static void RefuseValueTypes(Type[] arguments)
    {
        foreach (Type argument in arguments)
        {
            if (argument.IsValueType)
                throw new InvalidOperationException(argument.Name);
        }
    }

    static void WithFallback(Type argument)
    {
        if (LacksJit && argument.IsValueType)
        {
            if (argument.IsEnum)
                throw new InvalidOperationException();
            fallbacks++;
        }
    }

    static bool Refuses()
    {
        try
        {
            if (LacksJit)
                throw new PlatformNotSupportedException();
            return false;
        }
        catch (PlatformNotSupportedException)
        {
            return true;
        }
    }

    static void Main()
    {
        Console.WriteLine(Directly(typeof(Point)));
        Console.WriteLine(ByOpposite(typeof(Point)));
        Console.WriteLine(ByHelper(new([typeof(Point)])));
        WithFallback(typeof(Point));
        Console.WriteLine(fallbacks == (LacksJit ? 1 : 0));
        Console.WriteLine(Refuses() == LacksJit);
    }
}

struct Point;

readonly record struct Request(Type[] Arguments);

class Box<T>;
