// The methods of CoreLib that reflect in ways which no annotation tells.
#include "ilc/analysis/reflect/scan.h"

static const struct {
    const char *type, *method; // in CoreLib. A method that ends in * is a prefix
    Role role;
    uint32_t uses;
} roles[] = {
    {"IntrospectionExtensions", "GetTypeInfo", PASSES_TYPE, 0},
    {"TypeInfo", "AsType", PASSES_TYPE, 0},
    {"Type", "get_UnderlyingSystemType", PASSES_TYPE, 0},
    {"Type", "op_*", COMPARES, 0},
    {"Type", "Equals", COMPARES, 0},
    {"Type", "IsAssignable*", COMPARES, 0},
    {"ReflectionHelpers", "GetType", FINDS_TYPE, 0},
    {"ReflectionHelpers", "ExtensibleGetType", FINDS_TYPE, 0},
    {"Assembly", "GetType", FINDS_TYPE_IN_ASSEMBLY, 0},
    {"Assembly", "CreateInstance", FINDS_TYPE_IN_ASSEMBLY, 0},
    {"Module", "GetType", FINDS_TYPE_IN_ASSEMBLY, 0},
    {"Assembly", "GetTypes", PLAIN, USES_TYPE_LIST},
    {"Assembly", "GetExportedTypes", PLAIN, USES_TYPE_LIST},
    {"Assembly", "get_DefinedTypes", PLAIN, USES_TYPE_LIST},
    {"Assembly", "get_ExportedTypes", PLAIN, USES_TYPE_LIST},
    {"Module", "GetTypes", PLAIN, USES_TYPE_LIST},
    {"Assembly", "GetReferencedAssemblies", PLAIN, USES_REFERENCES},
    {"Assembly", "GetCallingAssembly", PLAIN, USES_FRAMES},
    {"StackFrame", "GetMethod", PLAIN, USES_FRAMES},
    {"Exception", "get_TargetSite", PLAIN, USES_FRAMES},
    {"Assembly", "Load", LOADS_ASSEMBLY, 0},
    {"AssemblyName", ".ctor", LOADS_ASSEMBLY, 0},
    {"Assembly", "GetManifestResource*", PLAIN, USES_RESOURCES},
    {"ResourceManager", ".ctor", PLAIN, USES_RESOURCES},
    {"Type", "MakeGenericType", MAKES_TYPE, USES_MAKE_GENERIC},
    {"MethodInfo", "MakeGenericMethod", MAKES_METHOD, USES_MAKE_GENERIC},
    {"Type", "MakeArrayType", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Array", "CreateInstance*", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Enum", "GetValues", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Type", "GetEnumValues", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Delegate", "CreateDelegate", BINDS_BY_NAME, 0},
    {"Delegate", "get_Method", FINDS_DELEGATE_METHOD, USES_DELEGATE_METHOD},
    {"RuntimeReflectionExtensions", "GetMethodInfo", FINDS_DELEGATE_METHOD, USES_DELEGATE_METHOD},
    {"Type", "Get*", FINDS_MEMBER, 0},
    {"Type", "InvokeMember", FINDS_MEMBER, 0},
    {"TypeInfo", "GetDeclared*", FINDS_MEMBER, 0},
    {"RuntimeReflectionExtensions", "GetRuntime*", FINDS_MEMBER, 0},
    {"RuntimeHelpers", "RunClassConstructor", RUNS_INITIALIZER, 0},
    {"Array", "Initialize", CONSTRUCTS_ELEMENTS, 0},
    {"RuntimeHelpers", "Box", PLAIN, USES_BOXES},
};

bool is_called(const char *name, const char *pattern) {
    size_t length = strcspn(pattern, "*");
    return pattern[length] ? strncmp(name, pattern, length) == 0 : same_text(name, pattern);
}

// A call on a constant has become a direct one, to an override in RuntimeType.
Role role_of(Method *callee, uint32_t *uses) {
    Type *owner = callee->owner;
    if (owner->module != universe_corelib(owner->universe))
        return PLAIN;
    const char *type = type_is(owner, KNOWN_RUNTIME_TYPE) ? "Type" : owner->name;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (*roles[i].type == *type && same_text(roles[i].type, type) && is_called(callee->name, roles[i].method)) {
            *uses |= roles[i].uses;
            return roles[i].role;
        }
    }
    return PLAIN;
}
