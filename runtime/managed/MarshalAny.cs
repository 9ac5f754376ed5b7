// UnmanagedType.AsAny: the type of the object that is passed chooses the converter.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Internal.Runtime;

namespace Ilc.Converters;

/// <typeparam name="TChar">What native text is made of: <c>byte</c> or <c>char</c>.</typeparam>
unsafe struct Any<TChar> : IConverter<object?>
{
    public static void Allocate(byte* native, ref Site site, ref object? managed) =>
        Choose(ref site, managed)?.Allocate(native, ref site, managed!);

    public static void Write(byte* native, ref Site site, ref object? managed) =>
        Choose(ref site, managed)?.Write(native, ref site, managed!);

    public static void Update(byte* native, ref Site site, ref object? managed) =>
        ((Chosen?)site.Spare)?.Update(native, ref site, managed!);

    public static void Free(byte* native, ref Site site) => ((Chosen?)site.Spare)?.Free(native, ref site);

    static Chosen? Choose(ref Site site, object? managed)
    {
        bool isWide = typeof(TChar) == typeof(char);
        Chosen? chosen = managed switch
        {
            null => null,
            ArrayWithOffset => throw new ArgumentException(
                "AsAny cannot be used on return types, ByRef parameters, ArrayWithOffset, or parameters passed from " +
                "unmanaged to managed."),
            string => isWide ? new Chosen<string?, Utf16String>() : new Chosen<string?, Utf8String>(),
            StringBuilder => isWide ? new Chosen<StringBuilder?, Utf16Builder>() : new Chosen<StringBuilder?, Utf8Builder>(),
            Array array => ForElements(ref site, array.ElementMethodTable, isWide),
            _ => Layouts.Select(managed) is { Size: > 0 } marshaller ? new ChosenLayout(marshaller) : throw Refusal()
        };
        site.Spare = chosen;
        return chosen;
    }

    static Chosen ForElements(ref Site site, MethodTable* element, bool isWide)
    {
        if (!element->IsPrimitive)
            throw Refusal();
        if (element->ElementType == EETypeElementType.Boolean)
            return ArrayOf<bool, WideBool>(ref site, sizeof(int));
        if (element->ElementType == EETypeElementType.Char && !isWide)
            return ArrayOf<char, NarrowChar>(ref site, sizeof(byte));
        return element->ValueTypeSize switch
        {
            sizeof(byte) => ArrayOf<byte, Bits<byte>>(ref site, sizeof(byte)),
            sizeof(short) => ArrayOf<short, Bits<short>>(ref site, sizeof(short)),
            sizeof(int) => ArrayOf<int, Bits<int>>(ref site, sizeof(int)),
            _ => ArrayOf<long, Bits<long>>(ref site, sizeof(long))
        };
    }

    static Chosen ArrayOf<T, TElement>(ref Site site, int stride) where TElement : IConverter<T>
    {
        site.Stride = stride;
        return new Chosen<Array?, ArrayPointer<T, TElement>>();
    }

    static ArgumentException Refusal() =>
        new("No PInvoke conversion exists for the value passed to an Object-typed parameter.");
}

/// <summary>The steps of a converter that is chosen at run time.</summary>
abstract unsafe class Chosen
{
    public abstract void Allocate(byte* native, ref Site site, object managed);
    public abstract void Write(byte* native, ref Site site, object managed);
    public abstract void Update(byte* native, ref Site site, object managed);
    public abstract void Free(byte* native, ref Site site);
}

sealed unsafe class Chosen<T, TConverter> : Chosen where TConverter : IConverter<T>
{
    public override void Allocate(byte* native, ref Site site, object managed)
    {
        T value = (T)managed;
        if (value is string)
            TConverter.Write(native, ref site, ref value); // it cannot be filled in
        else
            TConverter.Allocate(native, ref site, ref value);
    }

    public override void Write(byte* native, ref Site site, object managed)
    {
        T value = (T)managed;
        TConverter.Write(native, ref site, ref value);
    }

    public override void Update(byte* native, ref Site site, object managed)
    {
        T value = (T)managed;
        TConverter.Update(native, ref site, ref value);
    }

    public override void Free(byte* native, ref Site site) => TConverter.Free(native, ref site);
}

sealed unsafe class ChosenLayout(TypeMarshaller marshaller) : Chosen
{
    public override void Allocate(byte* native, ref Site site, object managed) =>
        NativeValue.Allocate(native, managed, marshaller.Size);

    public override void Write(byte* native, ref Site site, object managed) =>
        marshaller.Write((nint)NativeValue.Allocate(native, managed, marshaller.Size), ref managed.GetRawData(), site.Loans);

    public override void Update(byte* native, ref Site site, object managed) =>
        marshaller.Read(NativeValue.Get<nint>(native), ref managed.GetRawData());

    public override void Free(byte* native, ref Site site)
    {
        if (NativeValue.Target(native) != null)
            marshaller.Free(NativeValue.Get<nint>(native));
        NativeValue.Release(native);
    }
}
