// The converters for values that native code only borrows: delegates, handles and what custom marshalers make.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime.CompilerHelpers;

namespace Ilc
{
    /// <summary>The handles and delegates in the fields of one argument, which are held until the call ends.</summary>
    sealed class Loans
    {
        sealed class Loan(object item, Loan? next)
        {
            public readonly object Item = item;
            public readonly Loan? Next = next;
        }

        Loan? latest;

        public static void Open(ref Site site) => site.Loans = new();

        public static void Close(ref Site site)
        {
            for (Loan? loan = site.Loans!.latest; loan != null; loan = loan.Next)
            {
                (loan.Item as SafeHandle)?.DangerousRelease();
                GC.KeepAlive(loan.Item);
            }
        }

        public void Add(object item)
        {
            Loan loan = new(item, latest); // nothing may fail between counting a handle and listing it
            (item as SafeHandle)?.DangerousAddRef();
            latest = loan;
        }
    }
}

namespace Ilc.Converters
{
    using static NativeValue;

    unsafe struct Callback<T> : IConverter<T?> where T : Delegate
    {
        public static void Write(byte* native, ref Site site, ref T? managed)
        {
            site.Held = managed;
            Set(native, managed is null ? 0 : Marshal.GetFunctionPointerForDelegate(managed));
            if (managed is not null)
                site.Loans?.Add(managed);
        }

        public static void Read(byte* native, ref Site site, ref T? managed) =>
            managed = Target(native) == null ? null : Marshal.GetDelegateForFunctionPointer<T>(Get<nint>(native));

        public static void Free(byte* native, ref Site site) => GC.KeepAlive(site.Held);
    }

    unsafe struct HandleWithOwner : IConverter<HandleRef>
    {
        public static void Write(byte* native, ref Site site, ref HandleRef managed)
        {
            site.Held = managed.Wrapper;
            Set(native, managed.Handle);
        }

        public static void Free(byte* native, ref Site site) => GC.KeepAlive(site.Held);
    }

    /// <summary>The site lies on the stack, which pins the array, so native code works on the array itself.</summary>
    unsafe struct ArrayPart : IConverter<ArrayWithOffset>
    {
        public static void Write(byte* native, ref Site site, ref ArrayWithOffset managed)
        {
            site.Held = managed.GetArray();
            Set(native, site.Held is Array array
                ? (nint)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(array)) + managed.GetOffset() : 0);
        }

        public static void Free(byte* native, ref Site site) => GC.KeepAlive(site.Held);
    }

    static class Handles
    {
        // The object is made before the call, so that nothing can fail between getting a handle and owning it.
        public static object Make<T>() => Layouts.Construct<T>() ?? throw (Layouts.Allocate<T>() == null
            ? new MarshalDirectiveException("The abstract " + typeof(T) + " cannot come from native code.")
            : new MissingMethodException(typeof(T) + " has no parameterless constructor."));

        public static void CheckField(string kind, nint native, nint? managed)
        {
            if (native != managed)
                throw new NotSupportedException(kind + " fields cannot be created from an unmanaged handle.");
        }
    }

    unsafe struct Safe<T> : IConverter<T> where T : SafeHandle
    {
        public static void Write(byte* native, ref Site site, ref T managed)
        {
            T handle = managed ?? throw new ArgumentNullException("pHandle", "SafeHandle cannot be null.");
            handle.DangerousAddRef();
            site.Held = handle;
            Set(native, handle.handle);
        }

        public static void Expect(byte* native, ref Site site, ref T managed)
        {
            site.Spare = Handles.Make<T>();
            if (site.Held == null)
                Set(native, ((T)site.Spare).handle);
        }

        public static void Read(byte* native, ref Site site, ref T managed)
        {
            if (site.Spare is T spare && Get<nint>(native) != ((T?)site.Held)?.handle)
            {
                spare.handle = Get<nint>(native);
                managed = spare;
            }
            site.Spare = null;
        }

        // A handle that native code gave must find its owner, even if another argument could not be read.
        public static void Finish(byte* native, ref Site site, ref T managed) => Read(native, ref site, ref managed);

        public static void Free(byte* native, ref Site site) => ((T?)site.Held)?.DangerousRelease();
    }

    unsafe struct SafeField<T> : IConverter<T> where T : SafeHandle
    {
        public static void Write(byte* native, ref Site site, ref T managed)
        {
            Loans loans = site.Loans ?? throw new InvalidOperationException(
                "Structures containing SafeHandle fields are not allowed in this operation.");
            T handle = managed;
            ArgumentNullException.ThrowIfNull(handle);
            loans.Add(handle);
            Set(native, handle.handle);
        }

        public static void Read(byte* native, ref Site site, ref T managed) =>
            Handles.CheckField(nameof(SafeHandle), Get<nint>(native), managed?.handle);
    }

    unsafe struct Critical<T> : IConverter<T> where T : CriticalHandle
    {
        public static void Write(byte* native, ref Site site, ref T managed)
        {
            site.Held = managed;
            Set(native, managed.handle);
        }

        public static void Expect(byte* native, ref Site site, ref T managed)
        {
            site.Spare = Handles.Make<T>();
            if (site.Held == null)
                Set(native, ((T)site.Spare).handle);
        }

        public static void Read(byte* native, ref Site site, ref T managed)
        {
            if (site.Spare is T spare && Get<nint>(native) != ((T?)site.Held)?.handle)
            {
                spare.handle = Get<nint>(native);
                managed = spare;
            }
            site.Spare = null;
        }

        public static void Finish(byte* native, ref Site site, ref T managed) => Read(native, ref site, ref managed);

        public static void Free(byte* native, ref Site site) => GC.KeepAlive(site.Held);
    }

    unsafe struct CriticalField<T> : IConverter<T> where T : CriticalHandle
    {
        public static void Write(byte* native, ref Site site, ref T managed)
        {
            Set(native, managed.handle);
            site.Loans?.Add(managed);
        }

        public static void Read(byte* native, ref Site site, ref T managed) =>
            Handles.CheckField(nameof(CriticalHandle), Get<nint>(native), managed?.handle);
    }

    unsafe struct Custom<T, TMarshaler> : IConverter<T?> where T : class
    {
        static ICustomMarshaler Instance(ref Site site) => (ICustomMarshaler)InteropHelpers.InitializeCustomMarshaller(
            typeof(TMarshaler).TypeHandle, typeof(TMarshaler).TypeHandle, site.Cookie ?? "", &Create);

        static object? Create(string cookie) => Layouts.CustomInstance<TMarshaler>(cookie);

        public static void Write(byte* native, ref Site site, ref T? managed) =>
            Set(native, managed == null ? 0 : Instance(ref site).MarshalManagedToNative(managed));

        public static void Read(byte* native, ref Site site, ref T? managed) =>
            managed = Target(native) == null ? null : (T?)Instance(ref site).MarshalNativeToManaged(Get<nint>(native));

        public static void Update(byte* native, ref Site site, ref T? managed) => Read(native, ref site, ref managed);

        public static void Overwrite(byte* native, ref Site site, ref T? managed) => Write(native, ref site, ref managed);

        public static void Drop(byte* native, ref Site site, ref T? managed)
        {
            if (managed != null)
                Instance(ref site).CleanUpManagedData(managed);
        }

        public static void Free(byte* native, ref Site site)
        {
            try
            {
                if (Target(native) != null)
                    Instance(ref site).CleanUpNativeData(Get<nint>(native));
            }
            catch (Exception)
            {
                // As on the JIT, this must not keep the other arguments from being freed.
            }
        }
    }
}
