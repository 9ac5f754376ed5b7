#include "ilc/emit/legend.h"

#include <strings.h>

#include "ilc/emit/json_text.h"
#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/names.h"
#include "runtime/format/abi.h"

json_t *legend_type_name(Type *type) {
    Text name = {0};
    name_type(&name, type);
    return take_text(&name);
}

// C# gives an event's field the event's name, and Visual Basic adds "Event". The answer is the event's name, or NULL.
static const char *event_of(const Field *field) {
    const Metadata *metadata = field->owner->module->metadata;
    uint32_t map_rows =
        type_is_delegate(field_type((Field *)field)) ? metadata_row_count(metadata, TABLE_EVENT_MAP) : 0;
    for (uint32_t map_row = 1; map_row <= map_rows; map_row++) {
        if (token_row(metadata_token(metadata, COL_EVENT_MAP_PARENT, map_row)) != field->owner->row)
            continue;
        Rows events = metadata_run(metadata, COL_EVENT_MAP_EVENTS, map_row);
        for (uint32_t row = events.first; row < events.end; row++) {
            const char *name = metadata_text(metadata, COL_EVENT_NAME, row);
            const char *rest = starts_with(field->name, name) ? field->name + strlen(name) : NULL;
            if ((rest && (!*rest || same_text(rest, "Event"))) ||
                (field->name[0] == '_' && strcasecmp(field->name + 1, name) == 0))
                return name;
        }
    }
    return NULL;
}

// The field of a property or of a captured variable has that name in angle brackets.
static void add_field_name(Text *path, const Field *field) {
    size_t length = field->name[0] == '<' ? strcspn(field->name + 1, ">") : 0;
    text_add(path, path->count ? "." : "");
    if (event_of(field))
        text_add(path, event_of(field));
    else
        text_add_bytes(path, length ? field->name + 1 : field->name, length ? length : strlen(field->name));
}

void legend_add_field(json_t *list, Field *field, Type *owner, uint32_t offset, Text *path) {
    Type *type = field_type(field);
    uint32_t outer_length = path->count;
    if (!type_holds_references(type))
        return;
    add_field_name(path, field);
    if (type_is_reference(type))
        json_array_append_new(list, json_pack("{si so so sb}", "word", offset / WORD, "owner", legend_type_name(owner),
                                              "name", text_value(path->items), "event", event_of(field) != NULL));
    FieldList inner = type_is_value(type) ? type_fields(type) : (FieldList){0};
    for (uint32_t i = 0; i < inner.count; i++)
        if (!(inner.items[i]->attributes & FIELD_STATIC))
            legend_add_field(list, inner.items[i], owner, offset + field_offset(inner.items[i]), path);
    path->count = outer_length;
}

static json_t *describe_fields(Type *type) {
    json_t *list = json_array();
    Text path = {0};
    for (; type && type->definition; type = type_base(type)) {
        FieldList fields = type_fields(type);
        for (uint32_t i = 0; i < fields.count; i++)
            if (!(fields.items[i]->attributes & FIELD_STATIC))
                legend_add_field(list, fields.items[i], type,
                                 field_offset(fields.items[i]) - (type_is_value(type) ? 0 : ILC_FIELDS_OFFSET), &path);
    }
    vec_free(&path);
    return list;
}

json_t *legend_type(Type *type) {
    bool is_array = type_is_array(type);
    Type *holder = is_array ? (type_is_value(type->element) ? type->element : NULL) : type;
    return json_pack("{so sb sb so}", "name", legend_type_name(type), "array", is_array, "library",
                     is_array || type->module->is_framework, "fields", describe_fields(holder));
}
