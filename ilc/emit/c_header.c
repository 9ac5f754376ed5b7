// The header has four parts, each of which needs only those above it: the names of structs, the types of function
// pointers, the structs themselves with inner ones first, and the functions.
#include "ilc/emit/c_header.h"

#include <ctype.h>

enum { DEEPEST_GENERIC = 8 };       // a struct may point to ever deeper instantiations of itself
enum { NATURAL_PACKING = 16 };      // no member is aligned more strictly
enum { LARGEST_IN_REGISTERS = 16 }; // System V

typedef struct {
    Arena arena;
    const char *library; // as an identifier
    Text names, callbacks, structs, functions;
    Map spellings, taken, defined;
    VEC(Type *) mentioned; // structs
} Header;

static const char *const primitives[] = {[TYPE_VOID] = "void",       [TYPE_BOOL] = "bool",    [TYPE_CHAR] = "uint16_t",
                                         [TYPE_I8] = "int8_t",       [TYPE_U8] = "uint8_t",   [TYPE_I16] = "int16_t",
                                         [TYPE_U16] = "uint16_t",    [TYPE_I32] = "int32_t",  [TYPE_U32] = "uint32_t",
                                         [TYPE_I64] = "int64_t",     [TYPE_U64] = "uint64_t", [TYPE_NINT] = "intptr_t",
                                         [TYPE_NUINT] = "uintptr_t", [TYPE_F32] = "float",    [TYPE_F64] = "double"};

// The keywords of C and C++, and the macros that their compilers define unasked.
static const char reserved[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const consteval"
    " constexpr constinit continue decltype default delete do double else enum errno explicit export extern false float"
    " for friend goto if inline int linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq"
    " private protected public register requires restrict return short signed sizeof static struct switch template this"
    " throw true try typedef typeid typename typeof union unix unsigned using virtual void volatile while xor xor_eq ";

// A property's field, "<Name>k__BackingField", takes the property's name. Each result is new among `scope`.
static const char *identifier(Header *header, const void *scope, const char *name) {
    name += *name == '<';
    char *plain = arena_format(&header->arena, "%s%.*s", isalpha((unsigned char)*name) || *name == '_' ? "" : "_",
                               (int)strcspn(name, ">`"), name);
    for (char *next = plain; *next; next++)
        *next = isalnum((unsigned char)*next) ? *next : '_';
    if (strstr(reserved, arena_format(&header->arena, " %s ", plain)))
        plain = arena_format(&header->arena, "%s_", plain);
    const char *result = plain;
    while (map_at(&header->taken, key_of_text(result, (uintptr_t)scope))->number++)
        result = arena_format(&header->arena, "%s_%lu", plain,
                              map_at(&header->taken, key_of_text(plain, (uintptr_t)scope))->number++);
    return result;
}

// ---- Structs

typedef VEC(Field *) Members;

static Members members_of(Type *type) {
    Members members = {0};
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        if (!(fields.items[i]->attributes & FIELD_STATIC))
            vec_push(&members, fields.items[i]);
    return members;
}

// How C can lay the members out as .NET does.
typedef struct {
    enum { FORM_BYTES, FORM_STRUCT, FORM_UNION, FORM_ARRAY } kind;
    uint32_t packing;
} Form;

static bool fits(Type *type, Members members, Form form) {
    uint64_t end = 0, widest = 1;
    vec_each (member, &members) {
        const Layout *layout = type_layout(field_type(*member));
        uint64_t alignment = layout->alignment < form.packing ? layout->alignment : form.packing;
        uint64_t offset = form.kind == FORM_UNION ? 0 : align_up(end, alignment);
        if (offset != field_offset(*member))
            return false;
        end = offset + layout->size > end ? offset + layout->size : end;
        widest = alignment > widest ? alignment : widest;
    }
    const Layout *whole = type_layout(type);
    bool has_size = form.kind == FORM_ARRAY
                        ? members.count == 1 && whole->size % end == 0 && form.packing == NATURAL_PACKING
                        : align_up(end, widest) == whole->size;
    return has_size && widest == whole->alignment;
}

static Form form_of(Type *type) {
    Members members = members_of(type);
    Form found = {FORM_BYTES, NATURAL_PACKING};
    for (Form form = {FORM_STRUCT, 0}; form.kind <= FORM_ARRAY && !found.kind; form.kind++)
        for (form.packing = NATURAL_PACKING; form.packing && !found.kind; form.packing /= 2)
            found = fits(type, members, form) ? form : found;
    vec_free(&members);
    return found;
}

// Whether plain bytes stand for floating-point members, which C would then pass in the wrong registers.
static bool hides_floats(Type *type, bool is_in_bytes) {
    if (type->kind != TYPE_STRUCT)
        return is_in_bytes && (type->kind == TYPE_F32 || type->kind == TYPE_F64);
    if (type_layout(type)->size > LARGEST_IN_REGISTERS)
        return false;
    is_in_bytes |= form_of(type).kind == FORM_BYTES;
    Members members = members_of(type);
    bool hides = false;
    vec_each (member, &members)
        hides |= hides_floats(field_type(*member), is_in_bytes);
    vec_free(&members);
    return hides;
}

static bool is_declarable(const Signature *signature) {
    bool hides = hides_floats(signature->result, false);
    for (uint32_t i = 0; i < signature->params.count; i++)
        hides |= hides_floats(signature->params.items[i], false);
    return !hides;
}

static const char *declare(Header *header, Type *type, const char *name);

static const char *keyword_of(Type *type) {
    return form_of(type).kind == FORM_UNION ? "union" : "struct";
}

static void define_struct(Header *header, Type *type);

// A fixed buffer or an inline array becomes an array. A struct has its keyword, since the member may have its name.
static void add_member(Header *header, Text *body, Type *type, const char *name) {
    if (type->kind == TYPE_STRUCT && form_of(type).kind == FORM_ARRAY) {
        Members members = members_of(type);
        Type *element = field_type(members.items[0]);
        vec_free(&members);
        uint32_t count = type_layout(type)->size / type_layout(element)->size;
        add_member(header, body, element, arena_format(&header->arena, "%s[%u]", name, count));
        return;
    }
    Type *pointee = type;
    while (pointee->kind == TYPE_POINTER)
        pointee = pointee->element;
    const char *declaration = declare(header, type, name);
    bool is_tagged = pointee->kind == TYPE_STRUCT && !starts_with(declaration, "void *");
    text_format(body, "    %s%s%s;\n", is_tagged ? keyword_of(pointee) : "", is_tagged ? " " : "", declaration);
    define_struct(header, type);
}

static void define_struct(Header *header, Type *type) {
    if (type->kind != TYPE_STRUCT || map_at(&header->defined, key_of(type, 0))->number++)
        return;
    Form form = form_of(type);
    Members members = form.kind == FORM_BYTES ? (Members){0} : members_of(type);
    const Layout *layout = type_layout(type);
    Text body = {0};
    if (form.kind == FORM_BYTES)
        text_format(&body, "    uint8_t bytes[%u] __attribute__((aligned(%u)));\n", layout->size, layout->alignment);
    vec_each (member, &members) {
        const char *name = identifier(header, type, (*member)->name);
        add_member(header, &body, form.kind == FORM_ARRAY ? type : field_type(*member), name);
    }
    if (form.packing != NATURAL_PACKING)
        text_format(&header->structs, "#pragma pack(push, %u)\n", form.packing);
    text_format(&header->structs, "%s %s{\n%s};\n%s\n", keyword_of(type), declare(header, type, ""), body.items,
                form.packing != NATURAL_PACKING ? "#pragma pack(pop)\n" : "");
    vec_free(&body);
    vec_free(&members);
}

// ---- Declarations

// `method`, if it is not NULL, names the parameters.
static const char *declare_function(Header *header, const char *name, const Signature *signature, Method *method) {
    Text text = {0};
    text_format(&text, "%s(%s", name, signature->params.count ? "" : "void");
    for (uint32_t i = 0; i < signature->params.count; i++) {
        const char *own = method ? metadata_parameter(method->owner->module->metadata, method->row, i + 1).name : NULL;
        own = identifier(header, name, own ? own : arena_format(&header->arena, "arg%u", i + 1));
        text_format(&text, "%s%s", i ? ", " : "", declare(header, signature->params.items[i], own));
    }
    text_add(&text, ")");
    return declare(header, signature->result, text_finish(&text, &header->arena));
}

static const char *name_struct(Header *header, Type *type) {
    const char *name = identifier(header, header, type->name);
    text_format(&header->names, "typedef %s %s %s;\n", keyword_of(type), name, name);
    vec_push(&header->mentioned, type);
    return name;
}

static const char *name_callback(Header *header, Type *type) {
    const char *name = identifier(header, header, arena_format(&header->arena, "%s_callback", header->library));
    const char *pointer = arena_format(&header->arena, "(*%s)", name);
    const char *declaration = declare_function(header, pointer, type->signature, NULL);
    text_format(&header->callbacks, "typedef %s;\n", declaration);
    return name;
}

static bool is_describable(Type *type) {
    if (type->kind == TYPE_FUNCTION_POINTER)
        return type->signature->is_unmanaged && is_declarable(type->signature);
    return type->kind <= TYPE_STRUCT || type->kind == TYPE_POINTER;
}

static const char *declare(Header *header, Type *type, const char *name) {
    if (type->kind < COUNT_OF(primitives))
        return arena_format(&header->arena, "%s %s", primitives[type->kind], name);
    if (!is_describable(type) || (type->kind == TYPE_POINTER && type->depth > DEEPEST_GENERIC))
        return arena_format(&header->arena, "void *%s", name);
    if (type->kind == TYPE_POINTER)
        return declare(header, type->element, arena_format(&header->arena, "*%s", name));
    const char *spelling = map_get(&header->spellings, key_of(type, 0)).pointer;
    if (!spelling)
        spelling = type->kind == TYPE_STRUCT ? name_struct(header, type) : name_callback(header, type);
    map_at(&header->spellings, key_of(type, 0))->pointer = (void *)spelling;
    return arena_format(&header->arena, "%s %s", spelling, name);
}

static void add_function(Header *header, const Export *export) {
    Method *method = export->method->target;
    const Signature *signature = method_signature(method);
    if (is_declarable(signature))
        text_format(&header->functions, "%s;\n", declare_function(header, export->name, signature, method));
    else
        text_format(&header->functions, "/* %s takes or gives a struct that cannot be described here. */\n",
                    export->name);
}

static bool is_entry_point(const Export *export) {
    return symbol_for_method(SYMBOL_CODE, export->method)->ir.is_exported;
}

static void add_part(Text *out, Text *part, const char *after) {
    if (part->count)
        text_format(out, "%s%s", part->items, after);
    vec_free(part);
}

void c_header_write(Text *out, const Module *library, ExportList exports) {
    Header header = {0};
    header.library = identifier(&header, NULL, library->name);
    for (uint32_t i = 0; i < exports.count; i++)
        if (is_entry_point(&exports.items[i]))
            map_at(&header.taken, key_of_text(exports.items[i].name, (uintptr_t)&header))->number++;
    for (uint32_t i = 0; i < exports.count; i++)
        if (is_entry_point(&exports.items[i]))
            add_function(&header, &exports.items[i]);
    for (uint32_t i = 0; i < header.mentioned.count; i++)
        define_struct(&header, header.mentioned.items[i]);

    text_format(out,
                "/* The entry points of %s. Written by ilc. */\n#ifndef ILC_%s_H\n#define ILC_%s_H\n\n"
                "#include <stdbool.h>\n#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
                header.library, header.library, header.library);
    add_part(out, &header.names, "\n");
    add_part(out, &header.callbacks, "\n");
    add_part(out, &header.structs, "");
    add_part(out, &header.functions, "\n");
    text_add(out, "#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    map_free(&header.spellings);
    map_free(&header.taken);
    map_free(&header.defined);
    vec_free(&header.mentioned);
    arena_free(&header.arena);
}
