// Notes the fields and classes that IL reaches in ways which the IR does not show.
#include "ilc/import/importer.h"

static void note(Imports *imports, Key key) {
    pthread_mutex_lock(&imports->lock);
    map_at(&imports->exposed, key)->number = 1;
    pthread_mutex_unlock(&imports->lock);
}

// What holds for one instantiation is taken to hold for all.
static Key key_of_field(const Field *field) {
    return key_of(field->owner->definition, field->row);
}

void expose_field(Importer *im, Field *field) {
    if (field->attributes & FIELD_STATIC || field->owner->kind == TYPE_CLASS)
        note(im->imports, key_of_field(field));
}

static void note_forged(Imports *imports, Type *type) {
    for (; type && type->kind == TYPE_CLASS; type = type_base(type))
        note(imports, key_of(type->definition, 0));
}

// The class library mostly casts an object to a class that it really has. Other code may mean anything.
void expose_cast(Importer *im, Type *from, Type *to) {
    if (to->kind != TYPE_CLASS || (from && type_is_reference(from) && type_is_assignable(from, to)))
        return;
    bool is_delegate = type_is_delegate(to);
    if (!im->source->owner->module->is_framework && !is_delegate && !type_is(to, KNOWN_STRING))
        note(im->imports, key_of(NULL, 0));
    if (is_delegate) {
        note(im->imports, key_of(to, 0));
    } else if (from && from->kind == TYPE_CLASS && from->definition != to->definition &&
               !type_is_assignable(to, from)) {
        note_forged(im->imports, from);
        note_forged(im->imports, to);
    }
}

bool imports_is_exposed(const Imports *imports, const Field *field) {
    return map_get(&imports->exposed, key_of_field(field)).number;
}

bool imports_is_forged(const Imports *imports, Type *type) {
    return map_get(&imports->exposed, key_of(type && !type_is_delegate(type) ? type->definition : type, 0)).number;
}
