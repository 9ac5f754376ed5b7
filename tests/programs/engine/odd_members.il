// Reflection on metadata that C# does not write, and on types that mention an assembly which is not there.
.assembly extern System.Runtime { .ver 10:0:0:0 }
.assembly extern System.Console { .ver 10:0:0:0 }
.assembly extern Absent { .ver 1:0:0:0 }
.assembly odd_members { }

.field public static int32 shared
.method public static int32 Global() { ldc.i4.7 ret }

.class public sealed Truth extends [System.Runtime]System.Enum
{
    .field public specialname rtspecialname int8 value__
    .field public static literal valuetype Truth Yes = int8(-1)
}

.class public Base
{
    .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void [System.Runtime]System.Object::.ctor() ret }
    .method private newslot virtual instance int32 Secret() { ldc.i4.1 ret }
    .method public newslot virtual instance int32 Renamed() { ldc.i4.2 ret }
    .method public newslot virtual instance int32 get_Size() { ldc.i4.3 ret }
    .method public instance void Reset() { ret }
    .method public specialname rtspecialname instance void _VtblGap1_2() { ret }
    .method privatescope static void Scoped() { ret }
    .property instance int32 Size() { .get instance int32 Base::get_Size() .other instance void Base::Reset() }
    .property instance int32 Bare() = int32(9) { }
    .method public instance void Hook(class [System.Runtime]System.Action) { ret }
    .event [System.Runtime]System.Action Rang
    {
        .addon instance void Base::Hook(class [System.Runtime]System.Action)
        .removeon instance void Base::Hook(class [System.Runtime]System.Action)
        .fire instance void Base::Reset()
    }
}

.class public Heir extends Base
{
    .field public int32 modopt(Base) modreq(Heir) modopt(Truth) modreq(Base) marked
    .field public int32[1...4, 2...] bounded
    .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void Base::.ctor() ret }
    .method public newslot virtual instance int32 Other() { .override Base::Renamed ldc.i4.4 ret }
    .method public virtual instance int32 get_Size() { ldc.i4.5 ret }
    .method public static vararg void Any(int32) { ret }
    .property instance int32 Borrowed() { .get instance int32 Heir::get_Size() }
    .class nested public Space.Inner { }
}

.class public Optional extends Base
{
    .field public class [Absent]Thing thing
    .field public int32 count
    .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void Base::.ctor() ret }
    .method public newslot virtual instance void Take(class [Absent]Thing) { ret }
    .method public instance class [Absent]Thing get_Thing() { ldnull ret }
    .property instance class [Absent]Thing Thing() { .get instance class [Absent]Thing Optional::get_Thing() }
}

.class public Overriding extends Optional
{
    .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void Optional::.ctor() ret }
    .method public virtual instance void Take(class [Absent]Thing) { ret }
}

.class public Program
{
    .method static void Print(object) { ldarg.0 call void [System.Console]System.Console::WriteLine(object) ret }

    .method static void PrintAll(object[] items)
    {
        ldstr ", " ldarg.0 call string [System.Runtime]System.String::Join(string, object[])
        call void Program::Print(object) ret
    }

    .method static void Show(class [System.Runtime]System.Reflection.MemberInfo member, object receiver)
    {
        .locals init (class [System.Runtime]System.Reflection.MethodInfo called, class [System.Runtime]System.Reflection.FieldInfo read,
                      class [System.Runtime]System.Reflection.PropertyInfo asked)
        ldstr "{0}.{1}" ldarg.0 callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Reflection.MemberInfo::get_DeclaringType()
        ldarg.0 callvirt instance string [System.Runtime]System.Reflection.MemberInfo::get_Name()
        call void [System.Console]System.Console::WriteLine(string, object, object)
        .try
        {
            ldarg.0 call void Program::Print(object)
            ldarg.0 isinst [System.Runtime]System.Reflection.MethodInfo dup stloc.0 brfalse not_method
            ldloc.0 callvirt instance class [System.Runtime]System.Reflection.MethodInfo [System.Runtime]System.Reflection.MethodInfo::GetBaseDefinition()
            callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Reflection.MemberInfo::get_DeclaringType() call void Program::Print(object)
            ldloc.0 ldarg.1 ldnull callvirt instance object [System.Runtime]System.Reflection.MethodBase::Invoke(object, object[]) call void Program::Print(object)
        not_method:
            ldarg.0 isinst [System.Runtime]System.Reflection.FieldInfo dup stloc.1 brfalse not_field
            ldloc.1 callvirt instance class [System.Runtime]System.Type[] [System.Runtime]System.Reflection.FieldInfo::GetRequiredCustomModifiers() call void Program::PrintAll(object[])
            ldloc.1 callvirt instance class [System.Runtime]System.Type[] [System.Runtime]System.Reflection.FieldInfo::GetOptionalCustomModifiers() call void Program::PrintAll(object[])
            ldloc.1 ldarg.1 callvirt instance object [System.Runtime]System.Reflection.FieldInfo::GetValue(object) call void Program::Print(object)
        not_field:
            ldarg.0 isinst [System.Runtime]System.Reflection.PropertyInfo dup stloc.2 brfalse not_property
            ldloc.2 ldc.i4.1 callvirt instance class [System.Runtime]System.Reflection.MethodInfo[] [System.Runtime]System.Reflection.PropertyInfo::GetAccessors(bool) call void Program::PrintAll(object[])
            ldloc.2 callvirt instance object [System.Runtime]System.Reflection.PropertyInfo::GetConstantValue() call void Program::Print(object)
        not_property:
            leave done
        }
        catch [System.Runtime]System.Exception
        {
            callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Object::GetType() call void Program::Print(object)
            leave done
        }
    done:
        ret
    }

    // Object's own members are left out.
    .method static void ShowAll(class [System.Runtime]System.Reflection.MemberInfo[] members, object receiver)
    {
        .locals init (int32 index)
        br test
    next:
        ldarg.0 ldloc.0 ldelem.ref callvirt instance class [System.Runtime]System.Reflection.Module [System.Runtime]System.Reflection.MemberInfo::get_Module()
        call class [System.Runtime]System.Reflection.Module Program::Own() bne.un skip
        ldarg.0 ldloc.0 ldelem.ref ldarg.1 call void Program::Show(class [System.Runtime]System.Reflection.MemberInfo, object)
    skip:
        ldloc.0 ldc.i4.1 add stloc.0
    test:
        ldloc.0 ldarg.0 ldlen conv.i4 blt next
        ret
    }

    .method static class [System.Runtime]System.Reflection.Module Own()
    {
        call class [System.Runtime]System.Reflection.MethodBase [System.Runtime]System.Reflection.MethodBase::GetCurrentMethod()
        callvirt instance class [System.Runtime]System.Reflection.Module [System.Runtime]System.Reflection.MemberInfo::get_Module() ret
    }

    .method static void Describe(string name)
    {
        .locals init (class [System.Runtime]System.Type found)
        ldstr "== {0}" ldarg.0 call void [System.Console]System.Console::WriteLine(string, object)
        ldarg.0 call class [System.Runtime]System.Type [System.Runtime]System.Type::GetType(string) stloc.0
        ldloc.0 ldc.i4 60 callvirt instance class [System.Runtime]System.Reflection.MemberInfo[] [System.Runtime]System.Type::GetMembers(valuetype [System.Runtime]System.Reflection.BindingFlags)
        ldloc.0 call object [System.Runtime]System.Activator::CreateInstance(class [System.Runtime]System.Type)
        call void Program::ShowAll(class [System.Runtime]System.Reflection.MemberInfo[], object)
        ret
    }

    .method static void Main()
    {
        .entrypoint
        ldstr "Truth" call void Program::Describe(string)
        ldstr "Base" call void Program::Describe(string)
        ldstr "Heir" call void Program::Describe(string)
        ldstr "Overriding" call void Program::Describe(string)
        call class [System.Runtime]System.Reflection.Module Program::Own()
        callvirt instance class [System.Runtime]System.Reflection.MethodInfo[] [System.Runtime]System.Reflection.Module::GetMethods() ldnull
        call void Program::ShowAll(class [System.Runtime]System.Reflection.MemberInfo[], object)
        call class [System.Runtime]System.Reflection.Module Program::Own()
        callvirt instance class [System.Runtime]System.Reflection.FieldInfo[] [System.Runtime]System.Reflection.Module::GetFields() ldnull
        call void Program::ShowAll(class [System.Runtime]System.Reflection.MemberInfo[], object)
        ret
    }
}
