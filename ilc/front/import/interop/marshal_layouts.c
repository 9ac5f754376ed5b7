// The native layout of structs and classes, and the methods of Ilc.Layouts, which C# cannot write for any type T.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/interop/internal.h"
#include "ilc/front/import/interop/interop.h"
#include "ilc/front/import/interop/native_abi.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"
#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/implicit.h"
#include "runtime/format/abi.h"

enum { TYPE_CHARSET_MASK = 0x30000 }; // II.23.1.15
enum {
    MAX_NESTING = 64
}; // a class with a layout is embedded in native memory, so one that holds itself would never end

typedef struct {
    Importer *im;
    Type *type;
    uint32_t depth;
    NativeLayout layout;
    Field *culprit;
} Laying;

static uint32_t table_cell(const Type *owner, Column key, uint32_t token, Column column) {
    uint32_t row = metadata_search_one(owner->module->metadata, key, token);
    return row ? metadata_cell(owner->module->metadata, column, row) : 0;
}

static uint32_t declared(const Type *type, Column column) {
    return table_cell(type, COL_CLASS_LAYOUT_PARENT, make_token(TOKEN_TYPE_DEF, type->row), column);
}

static uint32_t repeat_count(Type *type) {
    Blob arguments = {0};
    bool repeats = module_find_attribute(type->module, make_token(TOKEN_TYPE_DEF, type->row),
                                         "System.Runtime.CompilerServices.InlineArrayAttribute", &arguments);
    return repeats ? (uint32_t)blob_integer(&arguments, 4) : 1;
}

// Gives where the field ends.
static uint64_t add_field(Laying *laying, Field *field, uint64_t start, uint64_t next) {
    Type *type = laying->type;
    NativeLayout *layout = &laying->layout;
    uint32_t token = make_token(TOKEN_FIELD, field->row), pack = declared(type, COL_CLASS_LAYOUT_PACK);
    Usage usage = {USE_FIELD, type->module, token, (type->attributes & TYPE_CHARSET_MASK) == TYPE_UNICODE,
                   laying->depth};
    laying->culprit = field;
    Marshaller marshaller = choose_marshaller(laying->im, field_type(field), usage);
    uint32_t alignment = pack && pack < marshaller.native.alignment ? pack : marshaller.native.alignment;
    uint64_t offset = align_up(next, alignment);
    if ((type->attributes & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT)
        offset = start + table_cell(type, COL_FIELD_LAYOUT_FIELD, token, COL_FIELD_LAYOUT_OFFSET);
    if (alignment > layout->native.alignment)
        layout->native.alignment = alignment;
    layout->is_blittable &= !marshaller.converter;
    layout->borrows |= marshaller.borrows;
    layout->fields[layout->count++] = (NativeField){field, (uint32_t)offset, marshaller};
    add_native_fields(&layout->native, offset, marshaller.native, repeat_count(type));
    return offset + (uint64_t)marshaller.native.size * repeat_count(type);
}

static void add_own_fields(void *context) {
    Laying *laying = context;
    NativeType *native = &laying->layout.native;
    FieldList fields = type_fields(laying->type);
    uint64_t start = native->size, next = start, end = start;
    for (uint32_t i = 0; i < fields.count && end <= MAX_TYPE_SIZE; i++) {
        if (fields.items[i]->attributes & FIELD_STATIC)
            continue;
        next = add_field(laying, fields.items[i], start, next);
        end = next > end ? next : end;
    }
    uint64_t least = declared(laying->type, COL_CLASS_LAYOUT_SIZE);
    end = !least ? align_up(end, native->alignment) : start + least > end ? start + least : end;
    if (end > MAX_TYPE_SIZE)
        refuse_type(laying->type, "is too large");
    native->size = end ? (uint32_t)end : 1;
    finish_native_struct(native);
}

static NativeLayout inherited_layout(Importer *im, Type *type, uint32_t depth) {
    Type *base = type_base(type);
    NativeLayout layout = {.native.alignment = 1, .is_blittable = true};
    if (type->kind == TYPE_CLASS && base && type_base(base))
        layout = native_layout(im, base, depth);
    if (!layout.count && layout.native.size == 1)
        layout.native.size = 0;
    NativeField *fields = arena_new(&im->arena, NativeField, layout.count + type_fields(type).count);
    for (uint32_t i = 0; i < layout.count; i++)
        fields[i] = layout.fields[i];
    layout.fields = fields;
    return layout;
}

NativeLayout native_layout(Importer *im, Type *type, uint32_t depth) {
    if (!type->module || !(type->attributes & TYPE_LAYOUT_MASK) || type_is(type, KNOWN_STRING))
        refuse_type(type, "has no sequential or explicit layout");
    if (depth > MAX_NESTING)
        refuse_type(type, "contains itself");
    Laying laying = {im, type, depth, inherited_layout(im, type, depth), NULL};
    Failure failure;
    if (!failure_try(add_own_fields, &laying, &failure)) {
        if (failure.kind != FAILURE_UNSUPPORTED || !laying.culprit)
            failure_raise_again(&failure);
        failure_raise(FAILURE_TYPE_LOAD, "Cannot marshal field '%s' of type '%s': %s.", laying.culprit->name,
                      type->name, failure.message);
    }
    // Vectors and Int128 are more strictly aligned than their fields.
    if (laying.layout.is_blittable && type_is_value(type))
        laying.layout.native = native_type_of(type);
    return laying.layout;
}

// ---- Ilc.Layouts

static Type *subject(const Call *call) {
    return call->method->arguments.items[0];
}

static void lay_out(void *context) {
    Laying *laying = context;
    laying->layout = native_layout(laying->im, laying->type, 0);
}

// A type that has no native layout gets one of size zero, without fields.
static NativeLayout layout_or_none(Importer *im, Type *type) {
    Laying laying = {.im = im, .type = type};
    failure_try(lay_out, &laying, NULL);
    return laying.layout;
}

static bool expand_size(Importer *im, Call *call) {
    call->result = scalar_operand(const_i32(im, (int32_t)layout_or_none(im, subject(call)).native.size));
    return true;
}

static bool expand_offset(Importer *im, Call *call) {
    NativeLayout layout = layout_or_none(im, subject(call));
    IrValue offset = const_i32(im, -1);
    for (const NativeField *field = layout.fields; field < layout.fields + layout.count; field++) {
        Operand names[] = {call->args[0], string_operand(im, field->field->name, strlen(field->field->name))};
        Operand is_same = call_method(im, library_method(im->universe, "System.String", "op_Equality", 2), names);
        offset = ir_select(im->builder, is_not_null(im, is_same), const_i32(im, (int32_t)field->offset), offset);
    }
    call->result = scalar_operand(offset);
    return true;
}

enum { STEP_WRITE, STEP_READ, STEP_FREE };

static void copy_bits(Importer *im, int step, IrValue managed, IrValue native, uint32_t size) {
    if (step != STEP_FREE)
        IR_EMIT(im->builder, ((IrInstr){.op = IR_COPY}), step == STEP_READ ? managed : native,
                step == STEP_READ ? native : managed, const_i64(im, size));
}

// The arguments are the native struct and, except to free it, the first of the managed fields. Writing also takes the
// call's loans.
static bool expand_step(Importer *im, Call *call) {
    static const char *const steps[] = {"Write", "Read", "Free"};
    Type *type = subject(call);
    NativeLayout layout = layout_or_none(im, type);
    IrValue whole = coerce_value(im, call->args[0].value, IR_PTR),
            fields = coerce_value(im, call->args[call->detail != STEP_FREE].value, IR_PTR);
    if (layout.is_blittable) {
        copy_bits(im, call->detail, fields, whole, layout.native.size);
        return true;
    }
    for (const NativeField *field = layout.fields; field < layout.fields + layout.count; field++) {
        const Marshaller *marshaller = &field->marshaller;
        uint32_t offset = field_offset(field->field) - (type_is_value(type) ? 0 : ILC_FIELDS_OFFSET);
        for (int64_t i = 0; i < repeat_count(type); i++) {
            IrValue managed = ir_offset(im->builder, fields, offset + i * value_size(marshaller->type));
            IrValue native = ir_offset(im->builder, whole, field->offset + i * marshaller->native.size);
            if (!marshaller->converter) {
                copy_bits(im, call->detail, managed, native, marshaller->native.size);
                continue;
            }
            IrValue site = new_marshal_site(im, marshaller);
            if (marshaller->borrows && call->detail == STEP_WRITE)
                set_site_field(im, site, "Loans", call->args[2]);
            emit_marshal_step(im, marshaller, steps[call->detail], managed, native, site);
        }
    }
    return true;
}

static bool can_allocate(Type *type) {
    return type->module && type->kind != TYPE_INTERFACE && !(type->attributes & TYPE_ABSTRACT) &&
           !type_is_byref_like(type) && !type_is(type, KNOWN_STRING) && !nullable_argument(type);
}

static bool expand_allocate(Importer *im, Call *call) {
    call->result = can_allocate(subject(call)) ? allocate_object(im, subject(call)) : scalar_operand(null_pointer(im));
    return true;
}

static bool expand_construct(Importer *im, Call *call) {
    Type *type = subject(call);
    Method *constructor = can_allocate(type) ? type_find_method(type, ".ctor", 0) : NULL;
    if (type_is_value(type))
        return expand_allocate(im, call);
    call->result = constructor ? construct_object(im, constructor, NULL) : scalar_operand(null_pointer(im));
    return true;
}

static bool expand_is_extended(Importer *im, Call *call) {
    bool is_extended = im->imports->setup.has_engine
                           ? !type_is_exact(subject(call))
                           : map_get(&im->imports->census.extended_layouts, key_of(subject(call), 0)).number;
    call->result = scalar_operand(const_i32(im, is_extended));
    return true;
}

static bool is_plain_delegate(Type *type) {
    return type_is_delegate(type) && !type->arguments.count;
}

static bool expand_is_delegate(Importer *im, Call *call) {
    call->result = scalar_operand(const_i32(im, is_plain_delegate(subject(call))));
    return true;
}

static bool expand_native_entry(Importer *im, Call *call) {
    Type *type = subject(call);
    call->result =
        scalar_operand(is_plain_delegate(type) ? coerce_value(im, native_entry_of(im, delegate_invoke(type)), IR_I64)
                                               : const_i64(im, 0));
    return true;
}

static bool expand_native_thunk(Importer *im, Call *call) {
    Type *type = subject(call);
    call->result = scalar_operand(is_plain_delegate(type)
                                      ? coerce_value(im, code_address(im, delegate_thunk(type, THUNK_NATIVE)), IR_I64)
                                      : const_i64(im, 0));
    return true;
}

static bool expand_custom_instance(Importer *im, Call *call) {
    for (Type *type = subject(call); type; type = type_base(type)) {
        Method *method = type_find_method(type, "GetInstance", 1);
        if (!method || method_signature(method)->has_this ||
            !type_is(method_signature(method)->params.items[0], KNOWN_STRING))
            continue;
        call->result = call_method(im, method, call->args);
        return true;
    }
    call->result = scalar_operand(null_pointer(im));
    return true;
}

static bool expand_select(Importer *im, Call *call) {
    Method *generic = library_method(im->universe, "Ilc.TypeMarshaller", "Of", 1);
    IrValue code = look_up_virtual(im, call->args[0].value, marshalling_selector(generic));
    call->result = call_code(im, code, method_signature(call->method), call->args, 0);
    return true;
}

void load_marshal_intrinsics(Imports *imports) {
    static const Intrinsic rows[] = {
        {"Ilc.Layouts", "Size", expand_size, 0},
        {"Ilc.Layouts", "Offset", expand_offset, 0},
        {"Ilc.Layouts", "Write", expand_step, STEP_WRITE},
        {"Ilc.Layouts", "Read", expand_step, STEP_READ},
        {"Ilc.Layouts", "Free", expand_step, STEP_FREE},
        {"Ilc.Layouts", "Allocate", expand_allocate, 0},
        {"Ilc.Layouts", "Construct", expand_construct, 0},
        {"Ilc.Layouts", "IsExtended", expand_is_extended, 0},
        {"Ilc.Layouts", "IsPlainDelegate", expand_is_delegate, 0},
        {"Ilc.Layouts", "NativeEntry", expand_native_entry, 0},
        {"Ilc.Layouts", "NativeThunk", expand_native_thunk, 0},
        {"Ilc.Layouts", "CustomInstance", expand_custom_instance, 0},
        {"Ilc.Layouts", "Select", expand_select, 0},
    };
    add_intrinsics(imports, rows, COUNT_OF(rows));
}
