using System;
using System.Collections.Generic;
using System.Reflection;

namespace Ilc;

/// <summary>
/// The attributes of a row, pseudo-attributes included. A null module, or a token without a row, has none. The filter is
/// the caller's argument, unchecked; <c>typeof(object)</c> asks for all.
/// </summary>
static class CustomAttributes
{
    internal static IList<CustomAttributeData> Data(LoadedModule? module, int token) => throw new NotImplementedException();

    internal static object[] Get(ICustomAttributeProvider owner, Type filter, bool inherit) => throw new NotImplementedException();

    internal static bool IsDefined(ICustomAttributeProvider owner, Type filter, bool inherit) => throw new NotImplementedException();
}
