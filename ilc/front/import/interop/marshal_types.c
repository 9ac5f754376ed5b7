// Chooses how a value is marshalled, from its type, its MarshalAs and where it is declared.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/interop/internal.h"
#include "ilc/front/import/interop/native_abi.h"
#include "ilc/front/import/values.h"
#include "ilc/front/types/names.h"
#include "runtime/format/abi.h"

// System.Runtime.InteropServices.UnmanagedType
typedef enum {
    AS_BOOL = 2,
    AS_I1,
    AS_U1,
    AS_I2,
    AS_U2,
    AS_I4,
    AS_U4,
    AS_I8,
    AS_U8,
    AS_R4,
    AS_R8,
    AS_CURRENCY = 15,
    AS_BSTR = 19,
    AS_LPSTR,
    AS_LPWSTR,
    AS_LPTSTR,
    AS_BY_VALUE_TEXT,
    AS_STRUCT = 27,
    AS_BY_VALUE_ARRAY = 30,
    AS_NINT,
    AS_NUINT,
    AS_ANSI_BSTR = 35,
    AS_TBSTR,
    AS_FUNCTION = 38,
    AS_ANY = 40,
    AS_LPARRAY = 42,
    AS_LPSTRUCT,
    AS_CUSTOM,
    AS_ERROR,
    AS_UTF8 = 48,
    AS_DEFAULT = 0x50
} As;

typedef struct {
    Importer *im;
    Type *type;
    Usage usage;
    As as;
    Blob details; // the rest of the MarshalAs (II.23.4)
} Request;

enum {
    PARAMETERS = 1 << USE_PARAMETER,
    FIELDS = 1 << USE_FIELD,
    ANYWHERE = PARAMETERS | FIELDS | 1 << USE_RESULT | 1 << USE_ELEMENT
};
enum { PINS_CHARS = 1, UPDATED = 2, OUTBOUND = 4 };

// The types of CoreLib that have converters of their own. No converter means the same bytes.
static const struct {
    const char *namespace_name, *name;
    As ways[2];
    uint8_t uses, traits;
    IrType native;
    const char *converter;
} rules[] = {
    {"System", "Boolean", {AS_DEFAULT, AS_BOOL}, ANYWHERE, 0, IR_I32, "WideBool"},
    {"System", "Boolean", {AS_I1, AS_U1}, ANYWHERE, 0, IR_I8, "NarrowBool"},
    {"System", "Char", {AS_I1, AS_U1}, ANYWHERE, 0, IR_I8, "NarrowChar"},
    {"System", "Char", {AS_I2, AS_U2}, ANYWHERE, 0, IR_I16, NULL},
    {"System", "String", {AS_LPSTR, AS_UTF8}, ANYWHERE, 0, IR_PTR, "Utf8String"},
    {"System", "String", {AS_LPWSTR, AS_LPTSTR}, ANYWHERE, PINS_CHARS, IR_PTR, "Utf16String"},
    {"System", "String", {AS_BSTR, AS_TBSTR}, ANYWHERE, 0, IR_PTR, "BasicString"},
    {"System", "String", {AS_ANSI_BSTR}, ANYWHERE, 0, IR_PTR, "NarrowBasicString"},
    {"System.Text", "StringBuilder", {AS_LPSTR, AS_UTF8}, PARAMETERS | 1 << USE_RESULT, UPDATED, IR_PTR, "Utf8Builder"},
    {"System.Text",
     "StringBuilder",
     {AS_LPWSTR, AS_LPTSTR},
     PARAMETERS | 1 << USE_RESULT,
     UPDATED,
     IR_PTR,
     "Utf16Builder"},
    {"System", "DateTime", {AS_DEFAULT, AS_STRUCT}, ANYWHERE, 0, IR_F64, "OleDate"},
    {"System", "Decimal", {AS_CURRENCY}, ANYWHERE, 0, IR_I64, "OleCurrency"},
    {"System.Runtime.InteropServices", "HandleRef", {AS_DEFAULT}, PARAMETERS, OUTBOUND, IR_PTR, "HandleWithOwner"},
    {"System.Runtime.InteropServices", "ArrayWithOffset", {AS_DEFAULT}, PARAMETERS, OUTBOUND, IR_PTR, "ArrayPart"},
};

void refuse_type(Type *type, const char *reason) {
    char name[256];
    Text text = {0};
    name_type(&text, type);
    snprintf(name, sizeof name, "%s", text.items);
    vec_free(&text);
    failure_raise(FAILURE_UNSUPPORTED, "%s %s", name, reason);
}

static _Noreturn void refuse_request(const Request *request) {
    static const char *const uses[] = {"a parameter", "a result", "a field", "an element"};
    const char *use = uses[request->usage.use];
    Arena *arena = &request->im->arena;
    refuse_type(request->type,
                request->as == AS_DEFAULT
                    ? arena_format(arena, "cannot be marshalled as %s", use)
                    : arena_format(arena, "cannot be marshalled as %s of UnmanagedType %d", use, request->as));
}

static Marshaller with_converter(const Request *request, NativeType native, const char *name, Type *first,
                                 Type *second) {
    Importer *im = request->im;
    Type *arguments[] = {first, second};
    Type *converter = library_type(im->universe, arena_format(&im->arena, "Ilc.Converters.%s", name));
    if (first)
        converter = type_instantiate(converter, (TypeList){arguments, second ? 2 : 1});
    return (Marshaller){.type = request->type, .native = native, .converter = converter};
}

static Marshaller as_pointer(const Request *request, const char *name) {
    return with_converter(request, native_scalar(IR_PTR, false), name, request->type, NULL);
}

Marshaller raw_marshaller(Type *type) {
    const Layout *layout = type->kind == TYPE_STRUCT ? type_layout(type) : NULL;
    if (type_is_reference(type) || type->kind == TYPE_BYREF ||
        (layout && (layout->has_references || layout->has_byrefs)))
        refuse_type(type, "is managed, and runtime marshalling is off");
    if (layout && !(type->attributes & TYPE_LAYOUT_MASK))
        refuse_type(type, "has no layout");
    return (Marshaller){.type = type, .native = native_type_of(type)};
}

// ---- Types with rules

static bool is_text(const Type *type) {
    return type_is(type, KNOWN_STRING) || type_is_named(type, "System.Text", "StringBuilder");
}

static bool follow_rule(const Request *request, Marshaller *marshaller) {
    Type *type = request->type;
    As as = request->as;
    if (as == AS_DEFAULT && type->kind == TYPE_CHAR)
        as = request->usage.is_unicode ? AS_U2 : AS_U1;
    else if (as == AS_DEFAULT && is_text(type))
        as = request->usage.is_unicode ? AS_LPWSTR : AS_LPSTR;
    for (size_t i = 0; i < COUNT_OF(rules) && type->module == universe_corelib(type->universe); i++) {
        if (!type_is_named(type, rules[i].namespace_name, rules[i].name) ||
            (as != rules[i].ways[0] && as != rules[i].ways[1]) || !(rules[i].uses >> request->usage.use & 1))
            continue;
        NativeType native = native_scalar(rules[i].native, false);
        *marshaller = rules[i].converter ? with_converter(request, native, rules[i].converter, NULL, NULL)
                                         : (Marshaller){.type = type, .native = native};
        marshaller->pin_offset = rules[i].traits & PINS_CHARS ? ILC_CHARS_OFFSET : 0;
        marshaller->is_updated = rules[i].traits & UPDATED;
        marshaller->is_outbound = rules[i].traits & OUTBOUND;
        return true;
    }
    return false;
}

// ---- Arrays, and strings that lie in a struct

static uint32_t next_number(Request *request, uint32_t otherwise) {
    return request->details.size ? blob_compressed(&request->details) : otherwise;
}

static NativeType repeated(const Request *request, NativeType element, uint32_t count) {
    if (count == 0 || (uint64_t)element.size * count > MAX_TYPE_SIZE)
        refuse_type(request->type, "needs a SizeConst that is neither zero nor huge");
    NativeType whole = {.size = element.size * count, .alignment = element.alignment};
    add_native_fields(&whole, 0, element, count);
    return whole;
}

static Marshaller embedded_text(Request *request) {
    bool is_wide = request->usage.is_unicode;
    uint32_t count = next_number(request, 0);
    NativeType native = repeated(request, native_scalar(is_wide ? IR_I16 : IR_I8, false), count);
    Marshaller marshaller = with_converter(request, native, is_wide ? "EmbeddedUtf16" : "EmbeddedUtf8", NULL, NULL);
    marshaller.count = count;
    return marshaller;
}

static Marshaller choose(Request request);

static Marshaller element_marshaller(Request *array) {
    Request request = {array->im, array->type->element, array->usage, next_number(array, AS_DEFAULT), {0}};
    request.usage.use = USE_ELEMENT;
    Marshaller element = choose(request);
    if (!element.converter)
        element.converter = with_converter(&request, element.native, "Bits`1", request.type, NULL).converter;
    return element;
}

static Marshaller embedded_array(Request *request) {
    uint32_t count = next_number(request, 0);
    Marshaller element = element_marshaller(request);
    Marshaller marshaller = with_converter(request, repeated(request, element.native, count), "EmbeddedArray`2",
                                           element.type, element.converter);
    marshaller.count = count;
    marshaller.stride = element.native.size;
    return marshaller;
}

static Marshaller array_pointer(Request *request) {
    Type *type = request->type;
    Marshaller element = element_marshaller(request);
    Marshaller marshaller =
        with_converter(request, native_scalar(IR_PTR, false), "ArrayPointer`2", element.type, element.converter);
    marshaller.stride = element.native.size;
    marshaller.is_outbound = type->kind != TYPE_ARRAY;
    if (same_text(element.converter->name, "Bits`1") && element.type->kind != TYPE_STRUCT)
        marshaller.pin_offset = ILC_ELEMENTS_OFFSET + (type->kind == TYPE_ARRAY ? 0 : 8 * type->rank);
    // The parameter's index comes first, and a last flag says whether it was given.
    bool has_index = request->details.size != 0;
    uint32_t index = next_number(request, 0);
    marshaller.count = next_number(request, !has_index);
    marshaller.count_parameter = next_number(request, has_index) & 1 ? index + 1 : 0;
    return marshaller;
}

// ---- Numbers and pointers

// A MarshalAs may only repeat what such a value is. That of an array's elements is not checked.
static Marshaller number_marshaller(const Request *request) {
    static const As ways[][3] = {
        [TYPE_I8] = {AS_I1, AS_U1},
        [TYPE_U8] = {AS_I1, AS_U1},
        [TYPE_I16] = {AS_I2, AS_U2},
        [TYPE_U16] = {AS_I2, AS_U2},
        [TYPE_I32] = {AS_I4, AS_U4, AS_ERROR},
        [TYPE_U32] = {AS_I4, AS_U4, AS_ERROR},
        [TYPE_I64] = {AS_I8, AS_U8},
        [TYPE_U64] = {AS_I8, AS_U8},
        [TYPE_NINT] = {AS_NINT, AS_NUINT},
        [TYPE_NUINT] = {AS_NINT, AS_NUINT},
        [TYPE_F32] = {AS_R4},
        [TYPE_F64] = {AS_R8},
    };
    Type *type = request->type;
    bool fits = request->as == AS_DEFAULT || request->usage.use == USE_ELEMENT ||
                (type->kind == TYPE_FUNCTION_POINTER && request->as == AS_FUNCTION);
    for (size_t i = 0; type->kind < COUNT_OF(ways) && i < COUNT_OF(ways[0]); i++)
        fits |= request->as == ways[type->kind][i];
    if (!fits)
        refuse_request(request);
    return raw_marshaller(type);
}

// ---- Structs and classes

static Marshaller with_layout(Marshaller marshaller, const NativeLayout *layout) {
    marshaller.borrows = layout->borrows;
    return marshaller;
}

static Marshaller struct_marshaller(const Request *request) {
    Type *type = request->type;
    if (type_is(type, KNOWN_NULLABLE) || type_is_byref_like(type) ||
        (request->as != AS_DEFAULT && request->as != AS_STRUCT && request->as != AS_LPSTRUCT))
        refuse_request(request);
    NativeLayout layout = native_layout(request->im, type, request->usage.depth + 1);
    if (request->as == AS_LPSTRUCT) {
        if (!layout.is_blittable || request->usage.use >= USE_FIELD)
            refuse_request(request);
        return as_pointer(request, "StructPointer`1");
    }
    if (layout.is_blittable)
        return (Marshaller){.type = type, .native = layout.native};
    if (type->arguments.count && request->usage.use < USE_FIELD)
        refuse_type(type, "is generic and needs converting");
    return with_layout(with_converter(request, layout.native, "Struct`1", type, NULL), &layout);
}

static bool derives_from(const Request *request, const char *name) {
    return type_derives_from(request->type, library_type(request->im->universe, name));
}

static Marshaller handle_marshaller(const Request *request, bool is_safe) {
    if (request->as != AS_DEFAULT)
        refuse_request(request);
    static const char *const names[2][2] = {{"Critical`1", "CriticalField`1"}, {"Safe`1", "SafeField`1"}};
    Marshaller marshaller = as_pointer(request, names[is_safe][request->usage.use == USE_FIELD]);
    marshaller.is_outbound = true;
    marshaller.borrows = request->usage.use == USE_FIELD;
    return marshaller;
}

static Marshaller delegate_marshaller(const Request *request) {
    Marshaller marshaller = as_pointer(request, "Callback`1");
    marshaller.borrows = request->usage.use == USE_FIELD;
    return marshaller;
}

// The object's own type decides, at each call.
static Marshaller any_marshaller(const Request *request) {
    Importer *im = request->im;
    bool is_wide = request->usage.is_unicode;
    Marshaller marshaller = with_converter(request, native_scalar(IR_PTR, false), "Any`1",
                                           primitive_type(im, is_wide ? TYPE_CHAR : TYPE_U8), NULL);
    marshaller.is_outbound = marshaller.borrows = true;
    return marshaller;
}

static Marshaller class_marshaller(const Request *request) {
    Type *type = request->type;
    bool is_field = request->usage.use == USE_FIELD,
         is_safe = derives_from(request, "System.Runtime.InteropServices.SafeHandle");
    if (request->usage.use == USE_ELEMENT || type->arguments.count)
        refuse_request(request);
    if (derives_from(request, "System.Delegate") && (request->as == AS_DEFAULT || request->as == AS_FUNCTION))
        return delegate_marshaller(request);
    if (type_is(type, KNOWN_OBJECT) && request->as == AS_ANY && request->usage.use == USE_PARAMETER)
        return any_marshaller(request);
    if (is_safe || derives_from(request, "System.Runtime.InteropServices.CriticalHandle"))
        return handle_marshaller(request, is_safe);
    if (!(type->attributes & TYPE_LAYOUT_MASK) || is_text(type) ||
        (request->as != AS_DEFAULT && request->as != (is_field ? AS_STRUCT : AS_LPSTRUCT)))
        refuse_request(request);
    NativeLayout layout = native_layout(request->im, type, request->usage.depth + 1);
    if (is_field)
        return with_layout(with_converter(request, layout.native, "EmbeddedClass`1", type, NULL), &layout);
    Marshaller marshaller = with_layout(as_pointer(request, "ClassPointer`1"), &layout);
    marshaller.pin_offset = layout.is_blittable ? ILC_FIELDS_OFFSET : 0;
    return marshaller;
}

static Marshaller custom_marshaller(Request *request) {
    blob_string(&request->details); // two names for COM
    blob_string(&request->details);
    Blob name = blob_string(&request->details);
    const char *spelling =
        arena_format(&request->im->arena, "%.*s", (int)name.size, name.bytes ? (const char *)name.bytes : "");
    Type *marshaler = find_spelled_type(request->im, request->usage.module, spelling);
    if (!marshaler)
        failure_raise(FAILURE_TYPE_LOAD, "the custom marshaler %s is not found", spelling);
    if (!type_is_reference(request->type) || request->usage.use >= USE_FIELD)
        refuse_request(request);
    Marshaller marshaller = with_converter(request, native_scalar(IR_PTR, false), "Custom`2", request->type, marshaler);
    marshaller.cookie = blob_string(&request->details);
    return marshaller;
}

static Marshaller choose(Request request) {
    Type *type = request.type;
    Use use = request.usage.use;
    Marshaller marshaller;
    if (request.as == AS_CUSTOM)
        return custom_marshaller(&request);
    if (follow_rule(&request, &marshaller))
        return marshaller;
    if (type_is(type, KNOWN_STRING) && request.as == AS_BY_VALUE_TEXT && use == USE_FIELD)
        return embedded_text(&request);
    if (type->kind == TYPE_ARRAY && request.as == AS_BY_VALUE_ARRAY && use == USE_FIELD)
        return embedded_array(&request);
    if (type_is_array(type) && (request.as == AS_DEFAULT || request.as == AS_LPARRAY) && use == USE_PARAMETER)
        return array_pointer(&request);
    if (type->kind == TYPE_STRUCT)
        return struct_marshaller(&request);
    if (type->kind == TYPE_CLASS)
        return class_marshaller(&request);
    bool is_number = (type->kind > TYPE_CHAR || type->is_enum) && type->kind < TYPE_STRUCT;
    if (!is_number && type->kind != TYPE_POINTER && type->kind != TYPE_FUNCTION_POINTER)
        refuse_request(&request);
    return number_marshaller(&request);
}

Marshaller choose_marshaller(Importer *im, Type *type, Usage usage) {
    Request request = {im, type, usage, AS_DEFAULT, {0}};
    if (usage.token && metadata_marshal_descriptor(usage.module->metadata, usage.token, &request.details))
        request.as = next_number(&request, AS_DEFAULT);
    return choose(request);
}

// ---- Calling a converter

void set_site_field(Importer *im, IrValue site, const char *name, Operand value) {
    Field *field = required_field(library_type(im->universe, "Ilc.Site"), name);
    store_operand(im, field_place(im, scalar_operand(site), field), field_type(field), value);
}

void set_site_count(Importer *im, IrValue site, IrValue count) {
    set_site_field(im, site, "Count", scalar_operand(count));
}

IrValue new_marshal_site(Importer *im, const Marshaller *marshaller) {
    Type *type = library_type(im->universe, "Ilc.Site");
    IrValue site = new_temporary(im, type);
    zero_place(im, frame_place(site), type);
    set_site_count(im, site, const_i32(im, (int32_t)marshaller->count));
    set_site_field(im, site, "Stride", scalar_operand(const_i32(im, (int32_t)marshaller->stride)));
    if (marshaller->cookie.size)
        set_site_field(im, site, "Cookie",
                       string_operand(im, (const char *)marshaller->cookie.bytes, marshaller->cookie.size));
    return site;
}

bool has_marshal_step(const Marshaller *marshaller, const char *step) {
    return marshaller->converter && type_find_method(marshaller->converter, step, -1);
}

void emit_marshal_step(Importer *im, const Marshaller *marshaller, const char *step, IrValue managed, IrValue native,
                       IrValue site) {
    if (!has_marshal_step(marshaller, step))
        return;
    // Each converter implements one interface, and its argument is the type that the converter takes.
    Method *method = type_find_method(type_interfaces(marshaller->converter).items[0], step, -1);
    Operand args[] = {scalar_operand(native), scalar_operand(site), scalar_operand(managed)};
    call_constrained(im, marshaller->converter, method, args);
}
