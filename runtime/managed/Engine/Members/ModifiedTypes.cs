// Types that keep their custom modifiers. The class library's have no room for a place in a signature, so it is kept beside them.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Ilc;

[WithEngine, Replaces("System.Reflection.ModifiedType")]
static class ModifiedTypes
{
    static ConditionalWeakTable<object, object>? places;

    internal static Type Of(Type type, SignatureReader place)
    {
        Type modified = ModifiedType.Create(type, default(ModifiedType.TypeSignature));
        (places ?? Once.Publish(ref places, [])).Add(modified, place);
        return modified;
    }

    static SignatureReader PlaceOf(ModifiedType type)
    {
        places!.TryGetValue(type, out object? place);
        return (SignatureReader)place!;
    }

    public static Type GetTypeParameter(ModifiedType self, Type unmodified, int index) => Of(unmodified, PlaceOf(self).Inside(index));

    public static Type[] GetCustomModifiers(ModifiedType self, bool areRequired) => PlaceOf(self).Modifiers(areRequired);

    public static SignatureCallingConvention GetCallingConventionFromFunctionPointer(ModifiedType self)
    {
        SignatureReader place = PlaceOf(self);
        place.ReadPrefixes();
        bool isSpelled = (CorElementType)place.ReadByte() == CorElementType.ELEMENT_TYPE_FNPTR;
        return isSpelled ? (SignatureCallingConvention)(place.ReadByte() & SignatureReader.ConventionMask) : default;
    }
}
