// The one address of each symbol, and the way back from it.
#include "ilc/engine/area.h"
#include "ilc/engine/directory.h"
#include "ilc/engine/internal.h"
#include "ilc/engine/natives.h"

static VEC(void *) members; // the Method or Field of each handle that was made here
static Map thread_statics;  // one more than the index of each that the image lacks, by Field

static IlcHandle new_handle(void *member) {
    vec_push(&members, member);
    return (IlcHandle){ILC_MADE_HANDLE | (members.count - 1), ILC_NO_SLOT};
}

static void make_handle(Symbol *symbol) {
    IlcHandle *handle = area_data(sizeof *handle, WORD);
    *handle = new_handle(symbol->subject);
    symbol->address = handle;
}

// The stub stays the method's address for good, since delegates compare their addresses.
static void make_stub(Symbol *symbol) {
    IlcStubCell *cell = NULL;
    const void *stub = area_stub(&cell);
    cell->method = new_handle(symbol->method);
    symbol_for_method(SYMBOL_STUB_CELL, symbol->method)->address = cell;
    symbol->address = (void *)stub;
}

void *engine_address(Symbol *symbol) {
    if (symbol->address)
        return symbol->address;
    if (symbol->kind == SYMBOL_NATIVE)
        return native_address(symbol->ir.name);
    if (symbol->ir.is_thread_local)
        internal_error("the thread static %s has no one address", symbol->field->name);
    symbol->address = directory_address(symbol);
    if (symbol->address)
        return symbol->address;
    switch (symbol->kind) {
    case SYMBOL_CODE:
        make_stub(symbol);
        if (symbol->method->kind == METHOD_NATIVE_ENTRY)
            compile_native_entry(symbol->method);
        break;
    case SYMBOL_METHOD_HANDLE:
    case SYMBOL_FIELD_HANDLE:
    case SYMBOL_VIRTUAL_USE: make_handle(symbol); break;
    default: make_data(symbol); break;
    }
    return symbol->address;
}

IlcStubCell *cell_of(Method *method) {
    engine_address(symbol_for_method(SYMBOL_CODE, method));
    Symbol *cell = symbol_for_method(SYMBOL_STUB_CELL, method);
    if (!cell->address)
        cell->address = directory_address(cell);
    return cell->address;
}

ThreadStaticPlace place_thread_static(void *context, Field *field) {
    (void)context;
    ThreadStaticPlace place = {.is_in_image = true};
    if (directory_thread_static(field, &place.number))
        return place;
    MapValue *index = map_at(&thread_statics, key_of(field, 0));
    index->number = index->number ? index->number : thread_statics.count;
    return (ThreadStaticPlace){false, (int32_t)index->number - 1};
}

// ---- The way back

Type *engine_type(const IlcMethodTable *table) {
    return table->flags & ILC_TYPE_LATE ? late_type(table) : directory_type(table);
}

static void *member_of(const IlcHandle *handle) {
    return handle->record & ILC_MADE_HANDLE ? members.items[handle->record & ~ILC_MADE_HANDLE]
                                            : directory_member(handle->record);
}

Method *engine_method_of(const IlcHandle *handle) {
    return member_of(handle);
}

Field *engine_field_of(const IlcHandle *handle) {
    return member_of(handle);
}

Method *engine_method_at(const void *code) {
    const IlcStubCell *cell = area_cell_of(code);
    return cell ? member_of(&cell->method) : directory_method_at(code);
}
