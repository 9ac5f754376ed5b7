// Objects that are no exceptions, as an assembly that does not ask for RuntimeWrappedException throws and catches them.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly plain_throws {}

.class private abstract sealed Program extends [System.Runtime]System.Object
{
    .method static void Show(object thrown, string label)
    {
        ldstr "{0}: {1}"
        ldarg.1
        ldarg.0
        callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Object::GetType()
        call void [System.Console]System.Console::WriteLine(string, object, object)
        ret
    }

    .method static void ByType(object thrown)
    {
        .try
        {
            .try { ldarg.0 throw }
            catch [System.Runtime]System.Version { ldstr "version" call void Program::Show(object, string) leave done }
            catch [System.Runtime]System.String { ldstr "string" call void Program::Show(object, string) rethrow }
            catch [System.Runtime]System.Int32 { ldstr "number" call void Program::Show(object, string) leave done }
            catch [System.Runtime]System.FormatException { ldstr "format" call void Program::Show(object, string) leave done }
        }
        catch [System.Runtime]System.Object { ldstr "object" call void Program::Show(object, string) leave done }
    done:
        ret
    }

    .method static void ByFilter(object thrown)
    {
        .try { ldarg.0 throw }
        filter { ldstr "filter" call void Program::Show(object, string) ldc.i4.1 endfilter }
        { ldstr "handler" call void Program::Show(object, string) leave done }
    done:
        ret
    }

    .method static void AsException(object thrown)
    {
        .try { ldarg.0 throw }
        catch [System.Runtime]System.Exception { pop ldstr "exception" call void [System.Console]System.Console::WriteLine(string) leave done }
        catch [System.Runtime]System.Object { ldstr "no exception" call void Program::Show(object, string) leave done }
    done:
        ret
    }

    .method static void Check(object thrown)
    {
        ldarg.0 call void Program::ByType(object)
        ldarg.0 call void Program::ByFilter(object)
        ldarg.0 call void Program::AsException(object)
        ret
    }

    .method static void Throw() { ldstr "text" throw }

    .method static void Main()
    {
        .entrypoint
        ldstr "text" call void Program::Check(object)
        ldc.i4.1 box int32 call void Program::Check(object)
        ldc.i4.1 newarr uint8 call void Program::Check(object)
        newobj instance void [System.Runtime]System.FormatException::.ctor() call void Program::Check(object)

        // The class library's own handlers see the wrapper.
        ldnull ldftn void Program::Throw()
        newobj instance void [System.Runtime]System.Action::.ctor(object, native int)
        newobj instance void [System.Runtime]System.Threading.Tasks.Task::.ctor(class [System.Runtime]System.Action)
        dup call instance void [System.Runtime]System.Threading.Tasks.Task::RunSynchronously()
        call instance class [System.Runtime]System.AggregateException [System.Runtime]System.Threading.Tasks.Task::get_Exception()
        call instance class [System.Runtime]System.Exception [System.Runtime]System.Exception::get_InnerException()
        ldstr "task" call void Program::Show(object, string)
        ret
    }
}
