// Notes the fields and classes that IL reaches in ways which the IR does not show.
//
// The class library is trusted to keep within the field whose address it has, and mostly casts an object to a class
// that it really has. The program's own unsafe code may mean anything.
#include "ilc/front/import/exposure.h"

#include "ilc/front/import/values.h"

typedef enum {
    EXPOSED_FIELD, // its address is taken
    FORGED,        // other objects are passed off as this class, or the reverse. With no class, as any
    OVERLAID,      // the bytes of this struct may have been written as another type
    ENTERED,       // the program takes the address of a field of this class, from which it might reach the others
    ENTERED_BELOW, // or of a class that derives from it
    STRAYING       // the program may reach beyond what a byref points at
} Exposure;

// Keyed by a definition, what holds for one instantiation is taken to hold for all.
static Key key_for(Exposure exposure, const void *definition, uint32_t row) {
    return key_of(definition, (uint64_t)exposure << 32 | row);
}

static void note(Imports *imports, Key key) {
    failure_lock(&imports->lock);
    map_at(&imports->exposed, key)->number = 1;
    failure_unlock(&imports->lock);
}

static bool is_noted(const Imports *imports, Key key) {
    return map_get(&imports->exposed, key).number;
}

static void note_with_bases(Imports *imports, Exposure exposure, Type *type) {
    for (; type && type->kind == TYPE_CLASS; type = type_base(type))
        note(imports, key_for(exposure, type->definition, 0));
}

// C# indexes inline arrays, such as those of `params` spans, through helpers that it puts in that class.
static bool is_trusted(const Importer *im) {
    const Type *owner = im->source->owner;
    return owner->module->is_framework || type_is_named(owner, "", "<PrivateImplementationDetails>");
}

// ---- Addresses of fields

void expose_field(Importer *im, Field *field) {
    bool is_in_object = !(field->attributes & FIELD_STATIC) && field->owner->kind == TYPE_CLASS;
    if (is_in_object || field->attributes & FIELD_STATIC)
        note(im->imports, key_for(EXPOSED_FIELD, field->owner->definition, field->row));
    if (is_in_object && !is_trusted(im)) {
        note(im->imports, key_for(ENTERED, field->owner->definition, 0));
        note_with_bases(im->imports, ENTERED_BELOW, type_base(field->owner));
    }
}

void expose_byrefs(Importer *im, const Signature *signature) {
    for (uint32_t i = 0; i < signature->params.count && !is_trusted(im); i++)
        if (signature->params.items[i]->kind == TYPE_BYREF)
            note(im->imports, key_for(STRAYING, NULL, 0));
}

// Whether an object may have this class's fields together with one whose address the program takes.
static bool is_entered(const Imports *imports, Type *type) {
    if (is_noted(imports, key_for(ENTERED_BELOW, type->definition, 0)))
        return true;
    for (; type; type = type_base(type))
        if (is_noted(imports, key_for(ENTERED, type->definition, 0)))
            return true;
    return false;
}

bool imports_is_exposed(const Imports *imports, const Field *field) {
    if (is_noted(imports, key_for(EXPOSED_FIELD, field->owner->definition, field->row)))
        return true;
    return !(field->attributes & FIELD_STATIC) && is_noted(imports, key_for(STRAYING, NULL, 0)) &&
           is_entered(imports, field->owner);
}

// ---- References that are read as something else

static void note_overlaid(Imports *imports, Type *type) {
    if (type->kind != TYPE_STRUCT || !type_holds_references(type))
        return;
    note(imports, key_for(OVERLAID, type, 0));
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        if (!(fields.items[i]->attributes & FIELD_STATIC))
            note_overlaid(imports, field_type(fields.items[i]));
}

// A reference among these bytes may come back as an object of another class, or as an address.
void expose_bytes(Importer *im, Type *type) {
    if (is_trusted(im) || !(type_holds_references(type) || type_is_named(type, "System", "TypedReference")))
        return;
    note(im->imports, key_for(FORGED, NULL, 0));
    note_overlaid(im->imports, type);
}

bool imports_is_overlaid(const Imports *imports, Type *type) {
    return is_noted(imports, key_for(OVERLAID, type, 0));
}

void expose_pointee(Importer *im, Type *type) {
    if (!is_trusted(im))
        note(im->imports, key_for(STRAYING, NULL, 0));
    expose_bytes(im, type);
}

// The method that a function pointer leads to may have other types in its signature.
void expose_indirect_call(Importer *im, const Signature *signature) {
    for (uint32_t i = 0; i < signature->params.count; i++)
        expose_bytes(im, signature->params.items[i]);
    expose_bytes(im, signature->result);
}

// A cast to an interface gives access to no field.
void expose_cast(Importer *im, Type *from, Type *to) {
    bool are_references = type_is_reference(to) && (!from || type_is_reference(from));
    if (from == to || (are_references && (to->kind == TYPE_INTERFACE || (from && type_is_assignable(from, to)))))
        return;
    expose_bytes(im, to);
    if (from)
        expose_bytes(im, from);
    if (type_is_delegate(to)) {
        note(im->imports, key_for(FORGED, to, 0));
    } else if (to->kind == TYPE_CLASS && from && from->kind == TYPE_CLASS && from->definition != to->definition &&
               !type_is_assignable(to, from)) {
        note_with_bases(im->imports, FORGED, from);
        note_with_bases(im->imports, FORGED, to);
    }
}

void expose_union(Importer *im, Field *field) {
    if ((field->owner->attributes & TYPE_LAYOUT_MASK) != TYPE_EXPLICIT || field->attributes & FIELD_STATIC ||
        !type_holds_references(field_type(field)))
        return;
    uint32_t start = field_offset(field), end = start + value_size(field_type(field));
    FieldList fields = type_fields(field->owner);
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *other = fields.items[i];
        if (other != field && !(other->attributes & FIELD_STATIC) && field_offset(other) < end &&
            start < field_offset(other) + value_size(field_type(other)))
            expose_bytes(im, field_type(field));
    }
}

bool imports_is_forged(const Imports *imports, Type *type) {
    return is_noted(imports, key_for(FORGED, type && !type_is_delegate(type) ? type->definition : type, 0));
}

// ---- Calls to the class library's unchecked methods

static bool hands_out_bytes(const Method *method) {
    static const char *const names[] = {"AsPointer", "BitCast", "Copy", "Write", "WriteUnaligned"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(method->name, names[i]))
            return true;
    return false;
}

void expose_call(Importer *im, Method *callee) {
    if (is_trusted(im) || !callee->owner->module || !callee->owner->module->is_framework)
        return;
    bool is_of_unsafe = type_is_named(callee->owner, "System.Runtime.CompilerServices", "Unsafe");
    // The vector classes have LoadUnsafe, StoreUnsafe and the like.
    if (is_of_unsafe || type_is_named(callee->owner, "System.Runtime.InteropServices", "MemoryMarshal") ||
        strstr(callee->name, "Unsafe"))
        expose_byrefs(im, method_signature(callee));
    for (uint32_t i = 0; is_of_unsafe && hands_out_bytes(callee) && i < callee->arguments.count; i++)
        expose_bytes(im, callee->arguments.items[i]);
}
