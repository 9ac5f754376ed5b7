// The conversions between managed and native values. ilc/front/import/interop/marshal_types.c chooses among them.
using System;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;
using System.Text;
using Internal.Runtime.CompilerHelpers;

namespace Ilc
{
    /// <summary>What the steps of one conversion share.</summary>
    struct Site
    {
#pragma warning disable CS0649 // the compiler sets these
        public int Count, Stride;
        public string? Cookie;
#pragma warning restore CS0649
        public object? Held, Spare;

        /// <summary>Null outside a call to native code, and for the elements of an array.</summary>
        public Loans? Loans;
    }

    /// <summary>
    /// In each step <c>native</c> is the address of the native value, which may itself be a pointer, and need not be
    /// aligned. The compiler leaves out the steps that a converter does not declare.
    /// </summary>
    unsafe interface IConverter<T>
    {
        /// <summary>Makes a native value.</summary>
        static abstract void Write(byte* native, ref Site site, ref T managed);

        /// <summary>Makes a managed value. A converter that lacks this step serves only by value.</summary>
        static virtual void Read(byte* native, ref Site site, ref T managed) { }

        /// <summary>Releases what a native value owns. It is still all zeros if no step has made it.</summary>
        static virtual void Free(byte* native, ref Site site) { }

        /// <summary>Runs before the call whose value Read will take.</summary>
        static virtual void Expect(byte* native, ref Site site, ref T managed) { }

        /// <summary>Runs after a call to native code, also if a step has thrown.</summary>
        static virtual void Finish(byte* native, ref Site site, ref T managed) { }

        /// <summary>Releases a managed value that is about to be replaced, or whose callback has returned.</summary>
        static virtual void Drop(byte* native, ref Site site, ref T managed) { }

        // The rest are for an object that is passed by value, but whose contents the callee fills in.

        /// <summary>Makes a native value with room for the contents.</summary>
        static virtual void Allocate(byte* native, ref Site site, ref T managed) { }

        /// <summary>Makes an empty object with room for the contents.</summary>
        static virtual void Make(byte* native, ref Site site, ref T managed) { }

        /// <summary>Releases what the native contents own.</summary>
        static virtual void Clear(byte* native, ref Site site) { }

        /// <summary>Copies the native contents into the object.</summary>
        static virtual void Update(byte* native, ref Site site, ref T managed) { }

        /// <summary>Copies the object's contents over the native ones.</summary>
        static virtual void Overwrite(byte* native, ref Site site, ref T managed) { }
    }

    static unsafe class NativeValue
    {
        public const int MaxBytesPerChar = 3; // of UTF-8

        public static T Get<T>(byte* native) => Unsafe.ReadUnaligned<T>(native);

        public static void Set<T>(byte* native, T value) => Unsafe.WriteUnaligned(native, value);

        public static int CultureId() => CultureInfo.CurrentCulture.LCID;

        public static byte* Target(byte* native) => (byte*)Get<nint>(native);

        /// <summary>Points the value at new, zeroed memory, or at nothing if there is no object.</summary>
        public static byte* Allocate(byte* native, object? managed, long size)
        {
            Set(native, managed == null ? 0 : (nint)NativeMemory.AllocZeroed((nuint)size));
            return Target(native);
        }

        public static void Release(byte* native)
        {
            NativeMemory.Free(Target(native));
            Set<nint>(native, 0);
        }
    }
}

namespace Ilc.Converters
{
    using static NativeValue;

    // ---- Numbers

    unsafe struct Bits<T> : IConverter<T>
    {
        public static void Write(byte* native, ref Site site, ref T managed) => Set(native, managed);
        public static void Read(byte* native, ref Site site, ref T managed) => managed = Get<T>(native);
    }

    unsafe struct WideBool : IConverter<bool>
    {
        public static void Write(byte* native, ref Site site, ref bool managed) => Set(native, managed ? 1 : 0);
        public static void Read(byte* native, ref Site site, ref bool managed) => managed = Get<int>(native) != 0;
    }

    unsafe struct NarrowBool : IConverter<bool>
    {
        public static void Write(byte* native, ref Site site, ref bool managed) => *native = managed ? (byte)1 : (byte)0;
        public static void Read(byte* native, ref Site site, ref bool managed) => managed = *native != 0;
    }

    unsafe struct NarrowChar : IConverter<char>
    {
        public static void Write(byte* native, ref Site site, ref char managed) =>
            *native = PInvokeMarshal.WideCharToAnsiChar(managed, false, false);

        public static void Read(byte* native, ref Site site, ref char managed) =>
            managed = PInvokeMarshal.AnsiCharToWideChar(*native);
    }

    unsafe struct OleDate : IConverter<DateTime>
    {
        public static void Write(byte* native, ref Site site, ref DateTime managed) => Set(native, managed.ToOADate());

        public static void Read(byte* native, ref Site site, ref DateTime managed) =>
            managed = DateTime.FromOADate(Get<double>(native));
    }

    unsafe struct OleCurrency : IConverter<decimal>
    {
        public static void Write(byte* native, ref Site site, ref decimal managed) =>
            Set(native, decimal.ToOACurrency(managed));

        public static void Read(byte* native, ref Site site, ref decimal managed) =>
            managed = decimal.FromOACurrency(Get<long>(native));
    }

    // ---- Text

    unsafe struct Utf8String : IConverter<string?>
    {
        public static void Write(byte* native, ref Site site, ref string? managed) =>
            Set(native, (nint)Utf8StringMarshaller.ConvertToUnmanaged(managed));

        public static void Read(byte* native, ref Site site, ref string? managed) =>
            managed = Utf8StringMarshaller.ConvertToManaged(Target(native));

        public static void Free(byte* native, ref Site site) => Release(native);
    }

    unsafe struct Utf16String : IConverter<string?>
    {
        public static void Write(byte* native, ref Site site, ref string? managed) =>
            Set(native, Marshal.StringToCoTaskMemUni(managed));

        public static void Read(byte* native, ref Site site, ref string? managed) =>
            managed = Marshal.PtrToStringUni(Get<nint>(native));

        public static void Free(byte* native, ref Site site) => Release(native);
    }

    unsafe struct BasicString : IConverter<string?>
    {
        public static void Write(byte* native, ref Site site, ref string? managed) =>
            Set(native, Marshal.StringToBSTR(managed));

        public static void Read(byte* native, ref Site site, ref string? managed) =>
            managed = InteropHelpers.BstrBufferToString((char*)Target(native));

        public static void Free(byte* native, ref Site site)
        {
            Marshal.FreeBSTR(Get<nint>(native));
            Set<nint>(native, 0);
        }
    }

    unsafe struct NarrowBasicString : IConverter<string?>
    {
        public static void Write(byte* native, ref Site site, ref string? managed) =>
            Set(native, (nint)InteropHelpers.StringToAnsiBstrBuffer(managed));

        public static void Read(byte* native, ref Site site, ref string? managed) =>
            managed = InteropHelpers.AnsiBstrBufferToString(Target(native));

        public static void Free(byte* native, ref Site site) => BasicString.Free(native, ref site);
    }

    unsafe struct EmbeddedUtf8 : IConverter<string?>
    {
        public static void Write(byte* native, ref Site site, ref string? managed)
        {
            ReadOnlySpan<char> text = managed.AsSpan();
            Span<byte> room = new(native, site.Count);
            room.Clear();
            int size = Encoding.UTF8.GetBytes(text[..Math.Min(text.Length, site.Count - 1)], room);
            room[Math.Min(size, site.Count - 1)] = 0;
        }

        public static void Read(byte* native, ref Site site, ref string? managed) =>
            managed = InteropHelpers.ByValAnsiStringToString(native, site.Count);
    }

    unsafe struct EmbeddedUtf16 : IConverter<string?>
    {
        public static void Write(byte* native, ref Site site, ref string? managed) =>
            InteropHelpers.StringToUnicodeFixedArray(managed, (ushort*)native, site.Count);

        public static void Read(byte* native, ref Site site, ref string? managed) =>
            managed = InteropHelpers.UnicodeToStringFixedArray((ushort*)native, site.Count);
    }

    // Native code may fill a builder's capacity and a terminator. One more zero follows those. A callback's builder goes
    // back whole, since only its caller knows how much room there is.
    unsafe struct Utf8Builder : IConverter<StringBuilder?>
    {
        public static void Allocate(byte* native, ref Site site, ref StringBuilder? managed) =>
            NativeValue.Allocate(native, managed, (long)(managed?.Capacity ?? 0) * MaxBytesPerChar + 2);

        public static void Write(byte* native, ref Site site, ref StringBuilder? managed)
        {
            Allocate(native, ref site, ref managed);
            Overwrite(native, ref site, ref managed);
        }

        public static void Overwrite(byte* native, ref Site site, ref StringBuilder? managed)
        {
            if (managed == null)
                return;
            string text = managed.ToString();
            int size = Encoding.UTF8.GetBytes(text, new Span<byte>(Target(native), Encoding.UTF8.GetByteCount(text)));
            Target(native)[size] = 0;
        }

        public static void Read(byte* native, ref Site site, ref StringBuilder? managed)
        {
            string? text = Utf8StringMarshaller.ConvertToManaged(Target(native));
            int size = MemoryMarshal.CreateReadOnlySpanFromNullTerminated(Target(native)).Length;
            managed = text == null ? null : new StringBuilder(text, size);
        }

        public static void Make(byte* native, ref Site site, ref StringBuilder? managed) =>
            managed = Target(native) == null ? null : new StringBuilder();

        public static void Update(byte* native, ref Site site, ref StringBuilder? managed) =>
            managed?.Clear().Append(Utf8StringMarshaller.ConvertToManaged(Target(native)));

        public static void Free(byte* native, ref Site site) => Release(native);
    }

    unsafe struct Utf16Builder : IConverter<StringBuilder?>
    {
        public static void Allocate(byte* native, ref Site site, ref StringBuilder? managed) =>
            NativeValue.Allocate(native, managed, ((managed?.Capacity ?? 0) + 2L) * sizeof(char));

        public static void Write(byte* native, ref Site site, ref StringBuilder? managed)
        {
            Allocate(native, ref site, ref managed);
            Overwrite(native, ref site, ref managed);
        }

        public static void Overwrite(byte* native, ref Site site, ref StringBuilder? managed)
        {
            if (managed != null)
                InteropHelpers.StringToUnicodeFixedArray(managed.ToString(), (ushort*)Target(native), managed.Length + 1);
        }

        public static void Read(byte* native, ref Site site, ref StringBuilder? managed)
        {
            string? text = Marshal.PtrToStringUni(Get<nint>(native));
            managed = text == null ? null : new StringBuilder(text, text.Length);
        }

        public static void Make(byte* native, ref Site site, ref StringBuilder? managed) =>
            managed = Target(native) == null ? null : new StringBuilder();

        public static void Update(byte* native, ref Site site, ref StringBuilder? managed) =>
            managed?.Clear().Append(Marshal.PtrToStringUni(Get<nint>(native)));

        public static void Free(byte* native, ref Site site) => Release(native);
    }

    // ---- Arrays

    unsafe struct EmbeddedArray<T, TElement> : IConverter<T[]?> where TElement : IConverter<T>
    {
        public static void Write(byte* native, ref Site site, ref T[]? managed)
        {
            if (managed == null)
                NativeMemory.Clear(native, (nuint)site.Count * (nuint)site.Stride);
            else if (managed.Length < site.Count)
                throw new ArgumentException("Type could not be marshaled because the length of an embedded array " +
                                            "instance does not match the declared length in the layout.");
            else
                Elements<T, TElement>.Write(native, ref site, managed, isEmbedded: true);
        }

        public static void Read(byte* native, ref Site site, ref T[]? managed) =>
            Elements<T, TElement>.Read(native, ref site, managed = new T[site.Count]);

        public static void Free(byte* native, ref Site site) => Elements<T, TElement>.Free(native, ref site);
    }

    /// <summary>An array that only goes to native code may have any rank.</summary>
    unsafe struct ArrayPointer<T, TElement> : IConverter<Array?> where TElement : IConverter<T>
    {
        public static void Allocate(byte* native, ref Site site, ref Array? managed)
        {
            site.Count = managed?.Length ?? 0;
            NativeValue.Allocate(native, managed, (long)site.Count * (Elements<T, TElement>.AreUtf8 ? MaxBytesPerChar : site.Stride));
        }

        public static void Write(byte* native, ref Site site, ref Array? managed)
        {
            Allocate(native, ref site, ref managed);
            Overwrite(native, ref site, ref managed);
        }

        public static void Overwrite(byte* native, ref Site site, ref Array? managed)
        {
            if (managed != null)
                Elements<T, TElement>.Write(Target(native), ref site, managed, isEmbedded: false);
        }

        public static void Make(byte* native, ref Site site, ref Array? managed) =>
            managed = Target(native) == null ? null : new T[site.Count];

        public static void Read(byte* native, ref Site site, ref Array? managed)
        {
            Make(native, ref site, ref managed);
            Update(native, ref site, ref managed);
        }

        public static void Update(byte* native, ref Site site, ref Array? managed)
        {
            if (managed != null)
                Elements<T, TElement>.Read(Target(native), ref site, managed);
        }

        public static void Clear(byte* native, ref Site site)
        {
            if (Target(native) != null)
                Elements<T, TElement>.Free(Target(native), ref site);
        }

        public static void Free(byte* native, ref Site site)
        {
            Clear(native, ref site);
            Release(native);
        }
    }

    static unsafe class Elements<T, TElement> where TElement : IConverter<T>
    {
        static ref T At(Array array, int index) =>
            ref Unsafe.Add(ref Unsafe.As<byte, T>(ref MemoryMarshal.GetArrayDataReference(array)), index);

        /// <summary>Narrow characters are converted as one text, in which some take several bytes.</summary>
        public static bool AreUtf8 => typeof(TElement) == typeof(NarrowChar);

        static Span<char> Text(Array array, int count) => MemoryMarshal.CreateSpan(ref Unsafe.As<T, char>(ref At(array, 0)), count);

        public static void Write(byte* native, ref Site site, Array array, bool isEmbedded)
        {
            if (AreUtf8)
            {
                Span<byte> room = new(native, isEmbedded ? site.Count : checked(site.Count * MaxBytesPerChar));
                if (!Encoding.UTF8.TryGetBytes(Text(array, site.Count), room, out _))
                    throw new COMException("The characters of an embedded array do not fit into it as UTF-8.");
                return;
            }
            Site inner = default;
            for (int i = 0; i < site.Count; i++, native += site.Stride)
                TElement.Write(native, ref inner, ref At(array, i));
        }

        public static void Read(byte* native, ref Site site, Array array)
        {
            if (AreUtf8)
            {
                Encoding.UTF8.GetChars(new ReadOnlySpan<byte>(native, site.Count), Text(array, site.Count));
                return;
            }
            Site inner = default;
            for (int i = 0; i < site.Count; i++, native += site.Stride)
                TElement.Read(native, ref inner, ref At(array, i));
        }

        public static void Free(byte* native, ref Site site)
        {
            Site inner = default;
            for (int i = 0; i < site.Count; i++, native += site.Stride)
                TElement.Free(native, ref inner);
        }
    }

    // ---- Structs and classes

    unsafe struct Struct<T> : IConverter<T>
    {
        public static void Write(byte* native, ref Site site, ref T managed) =>
            Layouts.Write<T>(native, ref Unsafe.As<T, byte>(ref managed), site.Loans);

        public static void Read(byte* native, ref Site site, ref T managed) =>
            Layouts.Read<T>(native, ref Unsafe.As<T, byte>(ref managed));

        public static void Free(byte* native, ref Site site) => Layouts.Free<T>(native);
    }

    unsafe struct StructPointer<T> : IConverter<T>
    {
        public static void Write(byte* native, ref Site site, ref T managed)
        {
            Set(native, (nint)NativeMemory.Alloc((nuint)Layouts.Size<T>()));
            Set(Target(native), managed);
        }

        public static void Read(byte* native, ref Site site, ref T managed) => managed = Get<T>(Target(native));
        public static void Free(byte* native, ref Site site) => Release(native);
    }

    unsafe struct EmbeddedClass<T> : IConverter<T?> where T : class
    {
        public static void Write(byte* native, ref Site site, ref T? managed)
        {
            if (managed == null)
                NativeMemory.Clear(native, (nuint)Layouts.Size<T>());
            else
                Layouts.Write<T>(native, ref managed.GetRawData(), site.Loans);
        }

        public static T Empty() => (T?)Layouts.Allocate<T>() ?? throw new MemberAccessException(typeof(T) + " is abstract.");

        public static void Read(byte* native, ref Site site, ref T? managed)
        {
            managed = Empty();
            Layouts.Read<T>(native, ref managed.GetRawData());
        }

        public static void Free(byte* native, ref Site site) => Layouts.Free<T>(native);
    }

    /// <summary>An object of a derived class is passed whole. The site then holds that class's marshaller.</summary>
    unsafe struct ClassPointer<T> : IConverter<T?> where T : class
    {
        public static void Allocate(byte* native, ref Site site, ref T? managed)
        {
            int size = Layouts.Size<T>();
            if (Layouts.IsExtended<T>() && managed != null && managed.GetType() != typeof(T))
            {
                TypeMarshaller derived = Layouts.Select(managed);
                size = derived.SizeOf(managed.GetType());
                site.Spare = derived;
            }
            NativeValue.Allocate(native, managed, size);
        }

        public static void Write(byte* native, ref Site site, ref T? managed)
        {
            Allocate(native, ref site, ref managed);
            Overwrite(native, ref site, ref managed);
        }

        public static void Overwrite(byte* native, ref Site site, ref T? managed)
        {
            if (site.Spare is TypeMarshaller derived)
                derived.Write(Get<nint>(native), ref managed!.GetRawData(), site.Loans);
            else if (managed != null)
                Layouts.Write<T>(Target(native), ref managed.GetRawData(), site.Loans);
        }

        public static void Make(byte* native, ref Site site, ref T? managed)
        {
            site.Spare = null; // native code may have put a plain T in its place
            managed = Target(native) == null ? null : EmbeddedClass<T>.Empty();
        }

        public static void Read(byte* native, ref Site site, ref T? managed)
        {
            Make(native, ref site, ref managed);
            Update(native, ref site, ref managed);
        }

        public static void Update(byte* native, ref Site site, ref T? managed)
        {
            if (site.Spare is TypeMarshaller derived)
                derived.Read(Get<nint>(native), ref managed!.GetRawData());
            else if (managed != null)
                Layouts.Read<T>(Target(native), ref managed.GetRawData());
        }

        public static void Clear(byte* native, ref Site site)
        {
            if (Target(native) == null)
                return;
            if (site.Spare is TypeMarshaller derived)
                derived.Free(Get<nint>(native));
            else
                Layouts.Free<T>(Target(native));
        }

        public static void Free(byte* native, ref Site site)
        {
            Clear(native, ref site);
            Release(native);
        }
    }
}
