// The interpreter's memory, and what may be done to each kind of block.
#include "codegen/ir/fold.h"
#include "ilc/analysis/preinit/internal.h"
#include "runtime/format/abi.h"
#include "runtime/format/levels.h"

// For one constructor, garbage included, since the interpreter frees nothing until the run ends.
enum { MAX_ALLOCATED = 4 << 20 };

Block *new_block_of(Machine *machine, BlockKind kind, uint64_t size) {
    if (size > MAX_ALLOCATED || (machine->allocated += size + sizeof(Block)) > MAX_ALLOCATED)
        refuse(machine, "needs too much memory");
    Block *block = arena_new(&machine->arena, Block, 1);
    *block = (Block){.kind = kind, .size = (uint32_t)size};
    block->bytes = arena_allocate(&machine->arena, align_up(size, WORD));
    return block;
}

static Block **targets_of(Machine *machine, Block *block) {
    if (!block->targets)
        block->targets = arena_new(&machine->arena, Block *, block->size / WORD + 1);
    return block->targets;
}

// ---- Objects

uint32_t element_size(Type *array) {
    if (type_is(array, KNOWN_STRING))
        return sizeof(uint16_t);
    return type_is_value(array->element) ? type_layout(array->element)->size : WORD;
}

static uint64_t object_size(Type *type, uint64_t length) {
    if (type_is(type, KNOWN_STRING))
        return ILC_CHARS_OFFSET + (length + 1) * sizeof(uint16_t);
    if (type->kind == TYPE_ARRAY)
        return ILC_ELEMENTS_OFFSET + length * element_size(type);
    uint64_t size = ILC_FIELDS_OFFSET + type_layout(type)->fields_size;
    return size < ILC_MIN_OBJECT_SIZE - ILC_HEADER_SIZE ? ILC_MIN_OBJECT_SIZE - ILC_HEADER_SIZE : size;
}

Value new_object_of(Machine *machine, Type *type, int64_t length) {
    if (length < 0 || length > MAX_ALLOCATED)
        refuse(machine, length < 0 ? "throws" : "needs too much memory");
    if (type->kind == TYPE_RECTANGULAR_ARRAY || (type->kind == TYPE_CLASS && type_finalizer(type)))
        refuse_for(machine, "makes an object that only the runtime can:", symbol_for_type(SYMBOL_TYPE, type));
    Block *block = new_block_of(machine, BLOCK_OBJECT, align_up(object_size(type, (uint64_t)length), WORD));
    block->type = type;
    memcpy(block->bytes + ILC_LENGTH_OFFSET, &length, sizeof(int32_t));
    return (Value){.block = block};
}

Type *class_of(const Machine *machine, Value object) {
    if (!object.block || !object.block->type || object.bits)
        refuse(machine, "uses what is not an object as one");
    return object.block->type;
}

int32_t length_in(const Machine *machine, Value object) {
    Type *type = class_of(machine, object);
    if (type->kind != TYPE_ARRAY && !type_is(type, KNOWN_STRING))
        refuse(machine, "uses what is not an array as one");
    int32_t length = 0;
    memcpy(&length, object.block->bytes + ILC_LENGTH_OFFSET, sizeof length);
    return length;
}

// ---- Symbols

// Nothing writes to such a block, so it borrows its bytes.
static Block *borrow(Machine *machine, BlockKind kind, const uint8_t *bytes, uint32_t size) {
    Block *block = arena_new(&machine->arena, Block, 1);
    *block = (Block){.kind = kind, .bytes = (uint8_t *)bytes, .size = size};
    return block;
}

// type_layout would give the same for a class, but only by laying out its fields, whose types may fail to load.
static uint32_t static_size(Field *field) {
    return type_is_value(field_type(field)) ? type_layout(field_type(field))->size : WORD;
}

static Block *block_of_static(Machine *machine, Field *field) {
    bool is_read_only = field->attributes & FIELD_READ_ONLY;
    Blob initial;
    if (field->attributes & FIELD_HAS_RVA && is_read_only && field_initial_bytes(field, &initial))
        return borrow(machine, BLOCK_CONSTANT, initial.bytes, initial.size);
    if (field->attributes & FIELD_HAS_RVA || field_is_thread_static(field))
        return borrow(machine, BLOCK_OPAQUE, NULL, 0);
    if (field->owner == machine->type)
        return new_block_of(machine, BLOCK_STATIC, static_size(field));
    if (!is_read_only || !preinit_try(machine->preinit, field->owner))
        return borrow(machine, BLOCK_OPAQUE, NULL, 0);
    const Frozen *frozen = preinit_static(machine->preinit, field);
    return frozen ? borrow(machine, BLOCK_CONSTANT, frozen->bytes, frozen->size)
                  : new_block_of(machine, BLOCK_CONSTANT, static_size(field));
}

static Block *block_of_symbol(Machine *machine, const Symbol *symbol) {
    Type *type = symbol_class(machine->type->universe, symbol);
    Block *block = NULL;
    switch (symbol->kind) {
    case SYMBOL_STATIC: return block_of_static(machine, symbol->field);
    case SYMBOL_BYTES: return borrow(machine, BLOCK_CONSTANT, symbol->bytes, symbol->size);
    case SYMBOL_STRING:
        block = new_object_of(machine, type, symbol->size / 2).block;
        block->kind = BLOCK_CONSTANT;
        if (symbol->size)
            memcpy(block->bytes + ILC_CHARS_OFFSET, symbol->bytes, symbol->size);
        break;
    case SYMBOL_FROZEN:
        block = borrow(machine, type_is(type, KNOWN_STRING) ? BLOCK_CONSTANT : BLOCK_SHARED, symbol->frozen->bytes,
                       symbol->frozen->size);
        break;
    case SYMBOL_NATIVE: // a mere preference may be told no
        return same_text(symbol->ir.name, ILC_PREFERS_UPPER_LEVEL) ? new_block_of(machine, BLOCK_CONSTANT, 1)
                                                                   : borrow(machine, BLOCK_OPAQUE, NULL, 0);
    default: block = borrow(machine, BLOCK_OPAQUE, NULL, 0); break;
    }
    block->type = type;
    return block;
}

Value address_of_symbol(Machine *machine, Symbol *symbol) {
    Block *block = map_get(&machine->blocks, key_of(symbol, 0)).pointer;
    if (!block) {
        block = block_of_symbol(machine, symbol);
        block->symbol = symbol;
        map_at(&machine->blocks, key_of(symbol, 0))->pointer = block;
    }
    return (Value){.block = block};
}

// The pointers in what another constructor left are followed only when it is first read.
static void thaw(Machine *machine, Block *block) {
    const Symbol *symbol = block->symbol;
    if (block->targets || !symbol || block->kind == BLOCK_STATIC)
        return;
    const Frozen *frozen = symbol->kind == SYMBOL_FROZEN   ? symbol->frozen
                           : symbol->kind == SYMBOL_STATIC ? preinit_static(machine->preinit, symbol->field)
                                                           : NULL;
    for (uint32_t i = 0; frozen && i < frozen->pointer_count; i++) {
        const FrozenPointer *pointer = &frozen->pointers[i];
        targets_of(machine, block)[pointer->offset / WORD] = address_of_symbol(machine, pointer->target).block;
    }
}

// ---- Access

static void check_bounds(const Machine *machine, Value address, uint64_t size) {
    const Block *block = address.block;
    int64_t first = block && block->type ? ILC_FIELDS_OFFSET : 0;
    if (!block || address.bits < first || address.bits > block->size || size > block->size - (uint64_t)address.bits)
        refuse(machine, "reaches outside an object's fields");
}

// Reflection can set even a read-only field, but no program may do that to the class library's.
bool never_changes(const Field *field) {
    return field && field->owner->module->is_framework && field->owner->kind == TYPE_CLASS &&
           (field->attributes & FIELD_READ_ONLY || type_is(field->owner, KNOWN_DELEGATE));
}

static const uint8_t *readable(Machine *machine, Value address, uint64_t size, const Field *field) {
    Block *block = address.block;
    if (block && (block->kind == BLOCK_OPAQUE || (block->kind == BLOCK_SHARED && !never_changes(field))))
        refuse_for(machine, "reads", block->symbol);
    check_bounds(machine, address, size);
    thaw(machine, block);
    return block->bytes + address.bits;
}

// Whether a word among these bytes holds a pointer. It must then lie wholly among them.
static bool covers_pointers(const Machine *machine, Value address, uint64_t size) {
    uint64_t start = (uint64_t)address.bits, end = start + size;
    bool covers = false;
    for (uint64_t word = start / WORD; address.block->targets && word * WORD < end; word++) {
        if (address.block->targets[word] && (word * WORD < start || (word + 1) * WORD > end))
            refuse(machine, "depends on an address");
        covers |= address.block->targets[word] != NULL;
    }
    return covers;
}

static uint8_t *writable(const Machine *machine, Value address, uint64_t size) {
    if (address.block && address.block->kind > BLOCK_STATIC)
        refuse_for(machine, "writes to", address.block->symbol);
    check_bounds(machine, address, size);
    return address.block->bytes + address.bits;
}

static void forget_pointers(const Machine *machine, Value address, uint64_t size) {
    if (!covers_pointers(machine, address, size))
        return;
    uint64_t first = align_up((uint64_t)address.bits, WORD) / WORD, end = ((uint64_t)address.bits + size) / WORD;
    memset((void *)(address.block->targets + first), 0, (end - first) * sizeof(Block *));
}

static bool is_element_type(Value address) {
    const Symbol *symbol = address.block ? address.block->symbol : NULL;
    return symbol && symbol->kind == SYMBOL_TYPE && type_is_array(symbol->type) &&
           address.bits == offsetof(IlcMethodTable, related);
}

Value load_value(Machine *machine, Value address, IrType type, const Field *field) {
    if (type == IR_PTR && is_element_type(address))
        return address_of_symbol(machine, symbol_for_type(SYMBOL_TYPE, address.block->symbol->type->element));
    Value value = {0};
    memcpy(&value.bits, readable(machine, address, ir_type_size(type), field), ir_type_size(type));
    if (covers_pointers(machine, address, ir_type_size(type)))
        value.block = address.block->targets[address.bits / WORD];
    value.bits = ir_normalize(type, value.bits);
    return value;
}

void store_value(Machine *machine, Value address, IrType type, Value value) {
    memcpy(writable(machine, address, ir_type_size(type)), &value.bits, ir_type_size(type));
    forget_pointers(machine, address, ir_type_size(type));
    if (value.block && address.bits % WORD)
        refuse(machine, "stores a pointer that is not aligned");
    if (value.block)
        targets_of(machine, address.block)[address.bits / WORD] = value.block;
}

static void copy_pointers(Machine *machine, Value target, Value source, uint64_t size) {
    if ((target.bits - source.bits) % WORD)
        refuse(machine, "stores a pointer that is not aligned");
    // The words at the ends, which the copy covers only in part, hold no pointer on either side.
    covers_pointers(machine, target, size);
    uint64_t first = align_up((uint64_t)source.bits, WORD) / WORD, end = ((uint64_t)source.bits + size) / WORD;
    memmove((void *)(targets_of(machine, target.block) + align_up((uint64_t)target.bits, WORD) / WORD),
            (const void *)(source.block->targets + first), (end - first) * sizeof(Block *));
}

// Bulk work counts as steps, so that a loop of it also ends in time.
static bool start_bulk(Machine *machine, uint64_t size) {
    enum { BYTES_FOR_A_STEP = 64 }; // a cache line, for about the cost of interpreting one instruction
    machine->steps += (uint32_t)((size < MAX_ALLOCATED ? size : MAX_ALLOCATED) / BYTES_FOR_A_STEP);
    return size > 0;
}

void copy_bytes(Machine *machine, Value target, Value source, uint64_t size) {
    if (!start_bulk(machine, size))
        return;
    const uint8_t *bytes = readable(machine, source, size, NULL);
    memmove(writable(machine, target, size), bytes, size);
    if (covers_pointers(machine, source, size))
        copy_pointers(machine, target, source, size);
    else
        forget_pointers(machine, target, size);
    if (source.block->kind == BLOCK_CONSTANT && !source.block->type)
        machine->replaced += size;
}

void fill_bytes(Machine *machine, Value target, uint8_t byte, uint64_t size) {
    if (!start_bulk(machine, size))
        return;
    memset(writable(machine, target, size), byte, size);
    forget_pointers(machine, target, size);
}

bool same_bytes(Machine *machine, Value first, Value second, uint64_t size) {
    if (!start_bulk(machine, size))
        return true;
    bool are_same = memcmp(readable(machine, first, size, NULL), readable(machine, second, size, NULL), size) == 0;
    if (covers_pointers(machine, first, size) || covers_pointers(machine, second, size))
        refuse(machine, "depends on an address");
    return are_same;
}
