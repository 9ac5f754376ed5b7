// The way into ilc/engine/reflect/members.c, which says what each question takes and gives. A "native" type, method or
// field is the engine's own object for it.
using System;
using System.Reflection;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc;

enum Question
{
    TypeOfTable, TypeOfToken, TypeObject, Instantiation, Array, Pointer, ByRef,
    FunctionPointer, InterfaceAt,
    MethodOfToken, MethodOfHandle, MethodAt, MethodOfRow, Accessor, Slot, Implementation,
    MethodHandle, Body,
    FieldOfToken, FieldOfHandle, FieldOfRow, ThreadStatic, FieldHandle, Offset, InitialBytes,
    Code, BoxedCode, FunctionAddress, Dispatcher, Selector, Thunk, Locator, Initializer
}

#pragma warning disable CS0649 // the engine fills these fields
unsafe struct NativeTypes
{
    internal void** Items;
    internal int Count;
}

unsafe struct TypeFacts
{
    /// <summary>The kinds of TypeKind that the class library has no element type for.</summary>
    internal const EETypeElementType Parameter = EETypeElementType.FunctionPointer + 1, MethodParameter = Parameter + 1;

    internal void* Module, Definition, Enclosing, Element;
    internal NativeTypes Parts;
    internal EETypeElementType Kind;
    internal int Row, Rank;
    internal bool IsOpen, IsUnmanaged;
}

unsafe struct MemberFacts
{
    internal void* Owner;
    internal NativeTypes Arguments;
    internal int Row, ParameterCount;
    internal byte* Name;
}

struct ClauseFacts
{
    internal ExceptionHandlingClauseOptions Kind;
    internal int TryStart, TryEnd, HandlerStart, HandlerEnd, TokenOrFilter;
}

unsafe struct BodyFacts
{
    internal byte* Code;
    internal ClauseFacts* Clauses;
    internal int ClauseCount, CodeSize, LocalsToken, MaxStack;
    internal bool ZeroesLocals;
}

static unsafe class Questions
{
    struct Request
    {
        internal Question Question;
        internal int Number;
        internal void* Subject, Other;
        internal NativeTypes Types;
        internal void* Answer;
    }
#pragma warning restore CS0649

    internal static void* Ask(Question question, void* subject, int number = 0, void* other = null)
    {
        var request = new Request { Question = question, Number = number, Subject = subject, Other = other };
        return Send(&request);
    }

    internal static void* Ask(Question question, void* subject, int number, ReadOnlySpan<LoadedType> types)
    {
        void** items = stackalloc void*[types.Length];
        for (int i = 0; i < types.Length; i++)
            items[i] = types[i].Native;
        var request = new Request { Question = question, Number = number, Subject = subject };
        request.Types = new NativeTypes { Items = items, Count = types.Length };
        return Send(&request);
    }

    /// <summary>For a question that also gives a number.</summary>
    internal static void* Measure(Question question, void* subject, out int number)
    {
        var request = new Request { Question = question, Subject = subject };
        void* answer = Send(&request);
        number = request.Number;
        return answer;
    }

    static void* Send(Request* request) => ilc_engine_ask(request) != 0 ? request->Answer : throw Engine.Failure();

    internal static TypeFacts OfType(void* type)
    {
        TypeFacts facts;
        ilc_engine_type_facts(type, &facts);
        return facts;
    }

    /// <summary>False for a method that the compiler made, and that serves no declared one.</summary>
    internal static bool OfMethod(void* method, out MemberFacts facts)
    {
        fixed (MemberFacts* place = &facts)
            return ilc_engine_method_facts(method, place) != 0;
    }

    internal static MemberFacts OfField(void* field)
    {
        MemberFacts facts;
        ilc_engine_field_facts(field, &facts);
        return facts;
    }

    [DllImport("*")]
    static extern byte ilc_engine_ask(Request* request);

    [DllImport("*"), SuppressGCTransition]
    static extern void ilc_engine_type_facts(void* type, TypeFacts* facts);

    [DllImport("*"), SuppressGCTransition]
    static extern byte ilc_engine_method_facts(void* method, MemberFacts* facts);

    [DllImport("*"), SuppressGCTransition]
    static extern void ilc_engine_field_facts(void* field, MemberFacts* facts);
}
