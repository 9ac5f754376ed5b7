// Places instance fields, by the JIT's three rules.
//
// Explicit layout takes the offsets from the metadata. Sequential layout keeps the order of declaration, unless the
// type holds references. Automatic layout fills the gap after the base class with small fields, then places the
// primitives from the largest down, references first, and the structs last. Offsets here count from the first field's
// byte.
#include "ilc/front/types/internal.h"
#include "runtime/format/abi.h"

enum { OBJECT_FIELDS_START = 8 };
enum {
    DEFAULT_PACK = 64, // the alignment of Vector512, which is the strictest, so that it limits no field
    MAX_PACK = 128     // II.22.8
};

// An instance field.
typedef struct {
    Type *storage; // as read_field_storage gives it; NULL for a field that takes no room
    Layout value;  // of the field's own bytes
    uint32_t offset;
    bool is_placed;
} Member;

typedef struct {
    Layout layout;
    Member *members; // one for each Field row of the type
    uint32_t first_row, count;
    uint32_t repeats; // the length of an inline array; otherwise one
    uint32_t height;  // of structs within structs
    bool is_empty;    // its one byte is padding, which a derived class may use
} Placement;

typedef struct {
    Type *type;
    Placement *placement;
    uint64_t end;
    uint32_t alignment;
    uint32_t pack, declared_size;
} Builder;

static const Placement *load_placement(Type *type, uint32_t nesting);

static uint64_t larger(uint64_t first, uint64_t second) {
    return first > second ? first : second;
}

static uint32_t smaller(uint32_t first, uint32_t second) {
    return first < second ? first : second;
}

static _Noreturn void refuse(Type *type, const char *cause) {
    type_fail(FAILURE_TYPE_LOAD, type, NULL, cause);
}

static uint32_t checked_size(Type *type, uint64_t size) {
    if (size > MAX_TYPE_SIZE)
        refuse(type, "is larger than 1 GiB");
    return (uint32_t)size;
}

// ---- The fields

static Layout scalar_layout(Type *type) {
    if (type->kind >= TYPE_PARAMETER)
        refuse(type, "a generic parameter has no layout");
    uint32_t size = type->kind < TYPE_STRUCT ? primitive_facts[type->kind].size : WORD;
    return (Layout){.size = size,
                    .alignment = size,
                    .fields_size = size,
                    .has_references = type_is_reference(type),
                    .has_byrefs = type->kind == TYPE_BYREF};
}

static Type *storage_of(Type *type, uint32_t row) {
    const Metadata *metadata = type->module->metadata;
    // Object's one field is the MethodTable pointer, which comes before the fields.
    if (metadata_cell(metadata, COL_FIELD_FLAGS, row) & FIELD_STATIC || type_is(type, KNOWN_OBJECT))
        return NULL;
    Type *open = read_field_storage(type->module, metadata_blob(metadata, COL_FIELD_SIGNATURE, row));
    return type_substitute(open, type_context(type));
}

// Lays out the structs among the fields, and gives this type's height.
static uint32_t load_contents(Type *type, Rows rows, uint32_t nesting) {
    uint32_t height = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        Type *storage = storage_of(type, row);
        if (storage && storage->kind == TYPE_STRUCT)
            height = (uint32_t)larger(height, nesting < MAX_ANCESTRY ? load_placement(storage, nesting + 1)->height + 1
                                                                     : MAX_ANCESTRY + 1);
        if (height > MAX_ANCESTRY)
            type_fail(FAILURE_BAD_FILE, type, NULL, "contains itself, or structs more than 1024 deep");
    }
    return height;
}

static void collect_members(Type *type, Placement *placement, uint32_t nesting) {
    Rows rows = metadata_run(type->module->metadata, COL_TYPE_DEF_FIELDS, type->row);
    placement->height = load_contents(type, rows, nesting);
    placement->first_row = rows.first;
    placement->count = rows.end - rows.first;
    placement->members = universe_allocate(type->universe, placement->count * sizeof(Member));
    for (uint32_t i = 0; i < placement->count; i++) {
        Member *member = &placement->members[i];
        member->storage = storage_of(type, rows.first + i);
        member->is_placed = !member->storage;
        if (!member->storage)
            continue;
        member->value =
            member->storage->kind == TYPE_STRUCT ? *type_layout(member->storage) : scalar_layout(member->storage);
        placement->layout.has_references |= member->value.has_references;
        placement->layout.has_byrefs |= member->value.has_byrefs;
    }
}

#define each_unplaced(member, builder)                                                       \
    for (Member * (member) = (builder)->placement->members;                                  \
         (member) < (builder)->placement->members + (builder)->placement->count; (member)++) \
        if (!(member)->is_placed)

static void place_at(Builder *builder, Member *member, uint64_t offset, uint32_t alignment) {
    member->offset = checked_size(builder->type, offset);
    member->is_placed = true;
    builder->end = larger(builder->end, offset + member->value.size);
    builder->alignment = (uint32_t)larger(builder->alignment, alignment);
}

static void append(Builder *builder, Member *member, uint32_t alignment) {
    place_at(builder, member, align_up(builder->end, alignment), alignment);
}

// ---- Sequential and explicit layout

static void apply_declared_size(Builder *builder, uint64_t start) {
    builder->placement->is_empty = !builder->end && !builder->declared_size;
    uint64_t natural = align_up(larger(builder->end, 1), builder->alignment);
    builder->end = builder->declared_size ? larger(builder->end, start + builder->declared_size) : natural;
    builder->placement->layout.is_irregular = builder->end != natural;
    if (builder->placement->layout.has_references) {
        builder->alignment = (uint32_t)larger(builder->alignment, WORD);
        builder->end = align_up(builder->end, WORD);
    }
}

static void place_sequentially(Builder *builder) {
    uint64_t start = builder->end;
    each_unplaced(member, builder) {
        append(builder, member, member->value.has_byrefs ? WORD : smaller(member->value.alignment, builder->pack));
    }
    apply_declared_size(builder, start);
}

static void place_explicitly(Builder *builder) {
    const Metadata *metadata = builder->type->module->metadata;
    const Placement *placement = builder->placement;
    uint64_t start = builder->end;
    each_unplaced(member, builder) {
        uint32_t token = make_token(TABLE_FIELD, placement->first_row + (uint32_t)(member - placement->members));
        uint32_t row = metadata_search_one(metadata, COL_FIELD_LAYOUT_FIELD, token);
        if (!row)
            refuse(builder->type, "has explicit layout, and a field without an offset");
        place_at(builder, member, start + metadata_cell(metadata, COL_FIELD_LAYOUT_OFFSET, row),
                 smaller(member->value.alignment, builder->pack));
        if ((member->value.has_references || member->value.has_byrefs) && member->offset % WORD)
            refuse(builder->type, "has a reference at a misaligned offset");
    }
    apply_declared_size(builder, start);
    builder->placement->layout.is_irregular = true;
}

// ---- Automatic layout

static bool is_scalar_of_size(const Member *member, uint32_t size) {
    return member->storage->kind != TYPE_STRUCT && member->value.size == size;
}

static Member *first_scalar_of_size(Builder *builder, uint32_t size) {
    each_unplaced(member, builder) {
        if (is_scalar_of_size(member, size))
            return member;
    }
    return NULL;
}

static void fill_gap_after_base(Builder *builder) {
    while (builder->end % WORD) {
        Member *member = NULL;
        for (uint32_t size = (uint32_t)(builder->end & -builder->end); size && !member; size /= 2)
            member = first_scalar_of_size(builder, size);
        if (!member)
            return;
        append(builder, member, member->value.size);
    }
}

// A small struct is rounded to a power of two. A larger one is rounded to words, unless all its fields are structs.
static void round_automatic_struct(Builder *builder, bool has_scalars) {
    if (builder->end <= WORD) {
        builder->alignment = 1;
        while (builder->alignment < builder->end)
            builder->alignment *= 2;
    } else if (builder->placement->layout.has_references) {
        builder->alignment = WORD;
    } else if (has_scalars) {
        builder->alignment = (uint32_t)larger(builder->alignment, WORD);
    }
    builder->end = align_up(larger(builder->end, 1), builder->alignment);
}

static void place_automatically(Builder *builder) {
    uint64_t start = builder->end;
    fill_gap_after_base(builder);
    each_unplaced(member, builder) {
        if (type_is_reference(member->storage))
            append(builder, member, WORD);
    }
    for (uint32_t size = WORD; size; size /= 2) {
        each_unplaced(member, builder) {
            if (is_scalar_of_size(member, size))
                append(builder, member, size);
        }
    }
    bool has_scalars = builder->end > start;
    each_unplaced(member, builder) {
        append(builder, member, member->value.alignment);
    }
    if (builder->type->kind == TYPE_STRUCT)
        round_automatic_struct(builder, has_scalars);
}

// ---- References

static void set_bit(uint64_t *bitmap, uint64_t index) {
    bitmap[index / 64] |= (uint64_t)1 << (index % 64);
}

static bool has_bit(const uint64_t *bitmap, uint64_t index) {
    return bitmap[index / 64] >> (index % 64) & 1;
}

static void mark_references(Type *type, uint64_t offset, uint64_t *bitmap);

static void mark_member(const Member *member, uint64_t offset, uint64_t *bitmap) {
    if (!member->value.has_references)
        return;
    if (member->storage->kind == TYPE_STRUCT)
        mark_references(member->storage, offset, bitmap);
    else
        set_bit(bitmap, offset / WORD);
}

// Marks those among the fields that the type itself declares.
static void mark_references(Type *type, uint64_t offset, uint64_t *bitmap) {
    const Placement *placement = load_placement(type, 0);
    uint64_t stride = placement->layout.size / placement->repeats;
    for (uint32_t i = 0; i < placement->count; i++) {
        const Member *member = &placement->members[i];
        for (uint32_t copy = 0; member->value.has_references && copy < placement->repeats; copy++)
            mark_member(member, offset + copy * stride + member->offset, bitmap);
    }
}

void type_reference_words(Type *type, uint64_t *bitmap) {
    for (; type && type->definition && type_layout(type)->has_references; type = type_base(type))
        mark_references(type, 0, bitmap);
}

static uint64_t *new_bitmap(uint64_t bytes) {
    return allocate(bytes / WORD / 64 + 1, sizeof(uint64_t));
}

// Whether some field has plain data in a word that `references` marks.
static bool overlaps_references(const Member *member, const uint64_t *references) {
    uint64_t *own = new_bitmap(member->value.size);
    mark_member(member, 0, own);
    bool overlaps = false;
    uint64_t first = member->offset / WORD;
    for (uint64_t word = first; word * WORD < (uint64_t)member->offset + member->value.size; word++)
        overlaps |= has_bit(references, word) && !(member->value.has_references && has_bit(own, word - first));
    free(own);
    return overlaps;
}

static void check_overlaps(const Builder *builder) {
    const Placement *placement = builder->placement;
    uint64_t *references = new_bitmap(checked_size(builder->type, builder->end));
    for (uint32_t i = 0; i < placement->count; i++)
        mark_member(&placement->members[i], placement->members[i].offset, references);
    bool overlaps = false;
    for (uint32_t i = 0; i < placement->count && !overlaps; i++)
        overlaps = placement->members[i].storage && overlaps_references(&placement->members[i], references);
    free(references);
    if (overlaps)
        refuse(builder->type, "has a reference that overlaps other data");
}

// ---- Whole types

static void read_class_layout(Builder *builder) {
    const Metadata *metadata = builder->type->module->metadata;
    uint32_t row = metadata_search_one(metadata, COL_CLASS_LAYOUT_PARENT, type_token(builder->type));
    uint32_t pack = row ? metadata_cell(metadata, COL_CLASS_LAYOUT_PACK, row) : 0;
    if (pack > MAX_PACK || (pack & (pack - 1)))
        refuse(builder->type, "its packing is not a power of two up to 128");
    builder->pack = pack ? pack : DEFAULT_PACK;
    builder->declared_size = row ? metadata_cell(metadata, COL_CLASS_LAYOUT_SIZE, row) : 0;
}

static void repeat_inline_array(Builder *builder) {
    Type *type = builder->type;
    Blob arguments;
    if (!module_find_attribute(type->module, type_token(type), "System.Runtime.CompilerServices.InlineArrayAttribute",
                               &arguments))
        return;
    int32_t length = (int32_t)blob_integer(&arguments, 4);
    if (length <= 0)
        refuse(type, "an inline array's length must be positive");
    builder->placement->repeats = (uint32_t)length;
    builder->placement->layout.is_irregular = true;
    builder->end = (uint64_t)checked_size(type, builder->end) * (uint32_t)length;
}

// The class library's vectors and 128-bit integers are aligned more strictly than their fields ask, and the size of
// Vector<T> depends on the processor.
static void adjust_known_struct(Builder *builder) {
    Type *type = builder->type;
    if (type->module != type->universe->corelib)
        return;
    bool is_vector = type_is(type, KNOWN_VECTOR128) || type_is(type, KNOWN_VECTOR256) || type_is(type, KNOWN_VECTOR512);
    if (is_vector || type_is_named(type, "System", "Int128") || type_is_named(type, "System", "UInt128"))
        builder->alignment = smaller((uint32_t)builder->end, type->universe->setup.vectors.strictest_alignment);
    if (type_is(type, KNOWN_VECTOR))
        builder->end = larger(builder->end, type->universe->setup.vectors.size);
    builder->placement->layout.is_irregular |= is_vector || type_is(type, KNOWN_VECTOR);
}

static void place_fields(Builder *builder) {
    uint32_t rule = builder->type->attributes & TYPE_LAYOUT_MASK;
    bool has_references = builder->placement->layout.has_references;
    read_class_layout(builder);
    Type *base = builder->type->kind == TYPE_CLASS ? type_base(builder->type) : NULL;
    if (rule && base && !(base->attributes & TYPE_LAYOUT_MASK) && !type_is(base, KNOWN_OBJECT))
        refuse(builder->type, "has a fixed layout, but its base class does not");
    if (rule == TYPE_EXPLICIT && builder->type->parameter_count)
        refuse(builder->type, "a generic type cannot have explicit layout");
    if (rule == TYPE_EXPLICIT) {
        place_explicitly(builder);
        if (has_references)
            check_overlaps(builder);
    } else if (rule == TYPE_SEQUENTIAL && !has_references) {
        place_sequentially(builder);
    } else {
        place_automatically(builder);
    }
}

static void build_placement(Type *type, Placement *placement, uint32_t nesting) {
    Layout *layout = &placement->layout;
    Builder builder = {.type = type, .placement = placement, .alignment = 1};
    Type *base = type->kind == TYPE_CLASS ? type_base(type) : NULL;
    if (base) {
        *layout = *type_layout(base);
        builder.end =
            type->attributes & TYPE_LAYOUT_MASK && load_placement(base, 0)->is_empty ? 0 : layout->fields_size;
    }
    bool inherits_irregularity = layout->is_irregular;
    collect_members(type, placement, nesting);
    if (layout->has_byrefs && type->kind != TYPE_STRUCT)
        refuse(type, "only a ref struct can hold a byref");
    place_fields(&builder);
    if (type->kind == TYPE_STRUCT) {
        repeat_inline_array(&builder);
        adjust_known_struct(&builder);
    }
    layout->is_irregular |= inherits_irregularity;
    layout->fields_size = checked_size(type, builder.end);
    layout->size = type->kind == TYPE_STRUCT ? layout->fields_size : WORD;
    layout->alignment = type->kind == TYPE_STRUCT ? builder.alignment : WORD;
}

static const Placement *load_placement(Type *type, uint32_t nesting) {
    if (type->state->layout)
        return type->state->layout;
    Placement placement = {.repeats = 1};
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_CLASS)
        build_placement(type, &placement, nesting);
    else if (type_is_array(type))
        placement.layout = *type_layout(type_base(type));
    else if (type->kind == TYPE_INTERFACE)
        placement.layout = (Layout){.size = WORD, .alignment = WORD};
    else
        placement.layout = scalar_layout(type);
    return publish_once(&type->state->layout, universe_copy(type->universe, &placement, sizeof placement));
}

const Layout *type_layout(Type *type) {
    return &load_placement(type, 0)->layout;
}

bool type_holds_references(Type *type) {
    return type_is_reference(type) || (type->kind == TYPE_STRUCT && type_layout(type)->has_references);
}

uint32_t field_offset(Field *field) {
    Type *owner = field->owner;
    if (field->attributes & FIELD_STATIC || owner->kind == TYPE_INTERFACE)
        type_fail(FAILURE_INVALID_PROGRAM, owner, field->name, "is not an instance field");
    if (owner->kind < TYPE_STRUCT || type_is(owner, KNOWN_OBJECT))
        return 0;
    const Placement *placement = load_placement(owner, 0);
    uint32_t offset = placement->members[field->row - placement->first_row].offset;
    return owner->kind == TYPE_STRUCT ? offset : OBJECT_FIELDS_START + offset;
}
