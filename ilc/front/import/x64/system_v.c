// C's calling convention on x64, from the System V ABI, section 3.2.3.
//
// Arguments are cut into words here, so that the IR needs no structs: a call passes the words for integer registers,
// then those for vector registers, then those that C would put on the stack.
#include "ilc/front/import/interop/native_abi.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

enum { MAX_REGISTER_STRUCT = 16, INTEGER_REGISTERS = 6, VECTOR_REGISTERS = 8 };
enum { MAX_STACK_WORDS = 8192 }; // each word is an operand of the call, so a huge struct would make a huge function

// ---- Types

NativeType native_scalar(IrType scalar, bool is_signed) {
    uint32_t size = ir_type_size(scalar);
    NativeType type = {.size = size, .alignment = size, .widest = size, .scalar = scalar, .is_signed = is_signed};
    *(ir_is_float(scalar) ? &type.float_bytes : &type.integer_bytes) = (uint16_t)((1U << size) - 1);
    return type;
}

void add_native_fields(NativeType *whole, uint64_t offset, NativeType field, uint32_t count) {
    if (field.widest > whole->widest)
        whole->widest = field.widest;
    for (; count > 0 && offset < MAX_REGISTER_STRUCT; count--, offset += field.size) {
        whole->is_misaligned |= field.is_misaligned || (field.widest && offset % field.widest);
        whole->integer_bytes |= (uint16_t)(field.integer_bytes << offset);
        whole->float_bytes |= (uint16_t)(field.float_bytes << offset);
    }
}

// As on the JIT, bytes past the last field are more of the same: a declared size may stand for a C array.
void finish_native_struct(NativeType *whole) {
    if (whole->float_bytes <= whole->integer_bytes || whole->size > MAX_REGISTER_STRUCT)
        return;
    uint32_t end = 32 - (uint32_t)__builtin_clz(whole->float_bytes);
    whole->float_bytes |= (uint16_t)((1U << whole->size) - (1U << end));
}

NativeType native_type_of(Type *type) {
    if (type->kind == TYPE_VOID)
        return (NativeType){0};
    if (type->kind != TYPE_STRUCT)
        return native_scalar(scalar_type(type),
                             type->kind == TYPE_I8 || type->kind == TYPE_I16 || type->kind == TYPE_I32);
    const Layout *layout = type_layout(type);
    NativeType whole = {.size = layout->size, .alignment = layout->alignment, .widest = layout->alignment};
    bool repeats = type_has_attribute(type, "System.Runtime.CompilerServices.InlineArrayAttribute");
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        if (fields.items[i]->attributes & FIELD_STATIC)
            continue;
        NativeType field = native_type_of(field_type(fields.items[i]));
        add_native_fields(&whole, field_offset(fields.items[i]), field,
                          repeats && field.size ? whole.size / field.size : 1);
    }
    finish_native_struct(&whole);
    return whole;
}

static uint32_t word_count(NativeType type) {
    return (type.size + WORD - 1) / WORD;
}

static bool is_in_memory(NativeType type) {
    return type.size > MAX_REGISTER_STRUCT || type.is_misaligned ||
           (type.size && !(type.integer_bytes | type.float_bytes));
}

static bool is_vector_word(NativeType type, uint32_t word) {
    return type.float_bytes >> word * WORD & UINT8_MAX && !(type.integer_bytes >> word * WORD & UINT8_MAX);
}

// ---- Values

IrValue native_temporary(Importer *im, NativeType type) {
    uint32_t size = word_count(type) * WORD;
    IrValue address = ir_slot(im->builder, ir_add_slot(im->function, size, type.alignment > WORD ? 16 : WORD));
    IR_EMIT(im->builder, ((IrInstr){.op = IR_FILL}), address, ir_const(im->builder, IR_I8, 0), const_i64(im, size));
    return address;
}

// `as` is IR_I64 or IR_F64.
static IrValue word_of(Importer *im, NativeType type, IrValue value, uint32_t word, IrType as) {
    if (!type.scalar)
        return ir_load(im->builder, as, ir_offset(im->builder, value, word * WORD), IR_ALIAS_ANY, 0);
    if (type.scalar == IR_F32)
        value = ir_unary(im->builder, IR_BITCAST, IR_I32, value);
    if (type.size < WORD)
        value = ir_unary(im->builder, type.is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND, IR_I64, value);
    return ir_unary(im->builder, IR_BITCAST, as, value);
}

static IrValue from_words(Importer *im, NativeType type, const IrValue *words) {
    if (!type.size)
        return 0;
    if (type.scalar && type.size == WORD)
        return ir_unary(im->builder, IR_BITCAST, type.scalar, words[0]);
    if (type.scalar) {
        IrValue bits = ir_unary(im->builder, IR_BITCAST, IR_I64, words[0]);
        bits = ir_unary(im->builder, IR_TRUNCATE, type.scalar == IR_F32 ? IR_I32 : type.scalar, bits);
        return ir_unary(im->builder, IR_BITCAST, type.scalar, bits);
    }
    IrValue address = native_temporary(im, type);
    for (uint32_t i = 0; i < word_count(type); i++)
        ir_store(im->builder, ir_offset(im->builder, address, i * WORD), words[i], IR_ALIAS_ANY, 0);
    return address;
}

// ---- Where each word goes

typedef enum { AREA_INTEGER, AREA_VECTOR, AREA_STACK, AREA_COUNT } Area;

typedef struct {
    Area area;
    uint32_t index;
} Seat;

typedef struct {
    Seat **seats; // for each word of each parameter
    uint32_t counts[AREA_COUNT], total;
    bool has_buffer; // the result is written through the first word, which is also returned
    IrResults results;
} Seating;

// A struct that does not wholly fit the remaining registers goes on the stack.
static Seat *seat_parameter(Importer *im, Seating *seating, NativeType type) {
    uint32_t words = word_count(type), vectors = 0, *counts = seating->counts;
    if (counts[AREA_STACK] + words > MAX_STACK_WORDS)
        failure_raise(FAILURE_UNSUPPORTED, "%s passes more than %d bytes to native code", im->method->name,
                      MAX_STACK_WORDS * WORD);
    for (uint32_t i = 0; i < words && !is_in_memory(type); i++)
        vectors += is_vector_word(type, i);
    bool on_stack = is_in_memory(type) || counts[AREA_VECTOR] + vectors > VECTOR_REGISTERS ||
                    counts[AREA_INTEGER] + words - vectors > INTEGER_REGISTERS;
    Seat *seats = arena_new(&im->arena, Seat, words);
    for (uint32_t i = 0; i < words; i++) {
        Area area = on_stack ? AREA_STACK : is_vector_word(type, i) ? AREA_VECTOR : AREA_INTEGER;
        seats[i] = (Seat){area, counts[area]++};
    }
    return seats;
}

static Seating seat_all(Importer *im, const NativeSignature *signature) {
    Seating seating = {.seats = arena_new(&im->arena, Seat *, signature->count),
                       .has_buffer = is_in_memory(signature->result)};
    seating.counts[AREA_INTEGER] = seating.has_buffer;
    for (uint32_t i = 0; i < (seating.has_buffer ? 1 : word_count(signature->result)); i++)
        seating.results.types[i] = !seating.has_buffer && is_vector_word(signature->result, i) ? IR_F64 : IR_I64;
    for (uint32_t i = 0; i < signature->count; i++)
        seating.seats[i] = seat_parameter(im, &seating, signature->params[i]);
    // LLVM puts integers on the stack once their registers are full.
    if (seating.counts[AREA_STACK])
        seating.counts[AREA_INTEGER] = INTEGER_REGISTERS;
    seating.total = seating.counts[AREA_INTEGER] + seating.counts[AREA_VECTOR] + seating.counts[AREA_STACK];
    return seating;
}

static uint32_t position_of(const Seating *seating, Seat seat) {
    for (Area area = AREA_INTEGER; area < seat.area; area++)
        seat.index += seating->counts[area];
    return seat.index;
}

static Type *word_type(Importer *im, IrType word) {
    return primitive_type(im, word == IR_VOID ? TYPE_VOID : word == IR_F64 ? TYPE_F64 : TYPE_NINT);
}

static const Signature *word_signature(Importer *im, const Seating *seating, uint32_t extra_words) {
    uint32_t count = seating->total + extra_words, first_vector = seating->counts[AREA_INTEGER];
    Type **params = arena_new(&im->arena, Type *, count);
    for (uint32_t i = 0; i < count; i++)
        params[i] =
            word_type(im, i >= first_vector && i < first_vector + seating->counts[AREA_VECTOR] ? IR_F64 : IR_I64);
    Type *pair[] = {word_type(im, seating->results.types[0]), word_type(im, seating->results.types[1])};
    Type *result = seating->results.types[1]
                       ? type_instantiate(library_type(im->universe, "System.ValueTuple`2"), (TypeList){pair, 2})
                       : pair[0];
    return signature_intern(im->universe, (Signature){.result = result, .params = {params, count}});
}

// ---- Calling native code

static IrValue call_words(Importer *im, IrValue code, const Seating *seating, IrValue *words,
                          bool suppresses_transition) {
    if (suppresses_transition)
        return ir_call(im->builder, code, words, seating->total, seating->results, IR_NO_THROW);
    Method *stub = method_synthesize(METHOD_NATIVE_CALL, library_type(im->universe, "Ilc.NativeLibraries"), NULL, 0,
                                     "Call", word_signature(im, seating, 1));
    words[seating->total] = coerce_value(im, code, IR_I64);
    return ir_call(im->builder, code_address(im, stub), words, seating->total + 1, seating->results, 0);
}

IrValue call_foreign(Importer *im, IrValue code, const NativeSignature *signature, const IrValue *args) {
    Seating seating = seat_all(im, signature);
    IrValue *words = arena_new(&im->arena, IrValue, seating.total + 1);
    for (uint32_t i = 0; i < seating.total; i++)
        words[i] = const_i64(im, 0);
    IrValue buffer = seating.has_buffer ? native_temporary(im, signature->result) : 0;
    if (buffer)
        words[0] = coerce_value(im, buffer, IR_I64);
    for (uint32_t i = 0; i < signature->count; i++)
        for (uint32_t word = 0; word < word_count(signature->params[i]); word++) {
            Seat seat = seating.seats[i][word];
            words[position_of(&seating, seat)] =
                word_of(im, signature->params[i], args[i], word, seat.area == AREA_VECTOR ? IR_F64 : IR_I64);
        }
    IrValue call = call_words(im, code, &seating, words, signature->suppresses_transition), results[2] = {0};
    for (uint32_t i = 0; i < ir_result_count(seating.results); i++)
        results[i] = ir_result(im->builder, call, i);
    return buffer ? buffer : from_words(im, signature->result, results);
}

// ---- Being called

const Signature *entry_signature(Importer *im, const NativeSignature *signature) {
    Seating seating = seat_all(im, signature);
    return word_signature(im, &seating, 0);
}

IrValue *receive_foreign(Importer *im, const NativeSignature *signature) {
    Seating seating = seat_all(im, signature);
    IrValue *values = arena_new(&im->arena, IrValue, signature->count),
            *words = arena_new(&im->arena, IrValue, seating.total);
    for (uint32_t i = 0; i < signature->count; i++) {
        for (uint32_t word = 0; word < word_count(signature->params[i]); word++)
            words[word] = im->params[position_of(&seating, seating.seats[i][word])].value;
        values[i] = from_words(im, signature->params[i], words);
    }
    return values;
}

void return_foreign(Importer *im, const NativeSignature *signature, IrValue result) {
    IrResults results = im->function->results;
    IrValue words[2] = {0};
    if (is_in_memory(signature->result)) {
        words[0] = im->params[0].value;
        IR_EMIT(im->builder, ((IrInstr){.op = IR_COPY}), coerce_value(im, words[0], IR_PTR), result,
                const_i64(im, signature->result.size));
    } else {
        for (uint32_t i = 0; i < ir_result_count(results); i++)
            words[i] = word_of(im, signature->result, result, i, results.types[i]);
    }
    ir_return(im->builder, words, ir_result_count(results));
}
