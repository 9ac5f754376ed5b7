// Calls to and from native code, with each piece of a value where the processor's convention seats it.
#include "ilc/front/import/interop/seating.h"

#include "ilc/front/import/interop/interop.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

enum { MAX_STACK_WORDS = 8192 }; // each word is an operand of the call, so a huge struct would make a huge function

// ---- Values and their pieces

uint32_t word_count(NativeType type) {
    return (type.size + WORD - 1) / WORD;
}

IrValue native_temporary(Importer *im, NativeType type) {
    uint32_t size = word_count(type) * WORD;
    IrValue address = ir_slot(im->builder, ir_add_slot(im->function, size, type.alignment > WORD ? 16 : WORD));
    IR_EMIT(im->builder, ((IrInstr){.op = IR_FILL}), address, ir_const(im->builder, IR_I8, 0), const_i64(im, size));
    return address;
}

// A scalar fills its one piece, as a word.
static IrValue piece_of(Importer *im, NativeType type, IrValue value, Passing passing, uint32_t index) {
    IrType as = passing.seats[index].type;
    if (passing.is_indirect)
        return coerce_value(im, value, IR_I64);
    if (!type.scalar)
        return ir_load(im->builder, as, ir_offset(im->builder, value, index * ir_type_size(as)), IR_ALIAS_ANY, 0);
    if (type.size == ir_type_size(as))
        return ir_unary(im->builder, IR_BITCAST, as, value);
    if (type.scalar == IR_F32)
        value = ir_unary(im->builder, IR_BITCAST, IR_I32, value);
    value = ir_unary(im->builder, type.is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND, IR_I64, value);
    return ir_unary(im->builder, IR_BITCAST, as, value);
}

static IrValue from_pieces(Importer *im, NativeType type, Passing passing, const IrValue *pieces) {
    if (!type.size)
        return 0;
    if (passing.is_indirect)
        return coerce_value(im, pieces[0], IR_PTR);
    if (type.scalar && type.size == ir_type_size(passing.seats[0].type))
        return ir_unary(im->builder, IR_BITCAST, type.scalar, pieces[0]);
    if (type.scalar) {
        IrValue bits = ir_unary(im->builder, IR_BITCAST, IR_I64, pieces[0]);
        bits = ir_unary(im->builder, IR_TRUNCATE, type.scalar == IR_F32 ? IR_I32 : type.scalar, bits);
        return ir_unary(im->builder, IR_BITCAST, type.scalar, bits);
    }
    IrValue address = native_temporary(im, type);
    for (uint32_t i = 0; i < passing.count; i++)
        ir_store(im->builder, ir_offset(im->builder, address, i * ir_type_size(passing.seats[i].type)), pieces[i],
                 IR_ALIAS_ANY, 0);
    return address;
}

// ---- Seats

Passing take_seats(Seating *seating, Area area, IrType type, uint32_t count) {
    if (seating->counts[area] + count > MAX_STACK_WORDS)
        failure_raise(FAILURE_UNSUPPORTED, "%s passes more than %d bytes to native code", seating->im->method->name,
                      MAX_STACK_WORDS * WORD);
    Passing passing = {.seats = arena_new(&seating->im->arena, Seat, count), .count = count};
    for (uint32_t i = 0; i < count; i++)
        passing.seats[i] = (Seat){area, seating->counts[area]++, type};
    return passing;
}

static Seating seat_all(Importer *im, const NativeSignature *signature) {
    Seating seating = {.im = im, .params = arena_new(&im->arena, Passing, signature->count)};
    instruction_set_of(im)->seat(&seating, signature);
    // The code generators put integers on the stack once their registers are full.
    if (seating.counts[AREA_STACK])
        seating.counts[AREA_INTEGER] = seating.integer_registers;
    return seating;
}

static uint32_t position_of(const Seating *seating, Seat seat) {
    for (Area area = 0; area < seat.area; area++)
        seat.index += seating->counts[area];
    return seat.index;
}

static uint32_t seat_count(const Seating *seating) {
    return position_of(seating, (Seat){.area = AREA_COUNT});
}

// An address that came as an ordinary argument is handed back.
static IrResults results_of(const Seating *seating) {
    IrResults results = {0};
    for (uint32_t i = 0; i < seating->result.count; i++)
        results.types[i] = seating->result.seats[i].type;
    return seating->counts[AREA_INDIRECT_RESULT] ? IR_INDIRECT_RESULT : results;
}

static Type *piece_type(Importer *im, IrType piece) {
    Type *word = primitive_type(im, TYPE_NINT);
    if (ir_lane_count(piece) > 1)
        return type_instantiate(known_type(im, ir_type_size(piece) == WORD ? KNOWN_VECTOR64 : KNOWN_VECTOR128),
                                (TypeList){&word, 1});
    return ir_is_float(piece) ? primitive_type(im, piece == IR_F32 ? TYPE_F32 : TYPE_F64) : word;
}

static Type *result_type(Importer *im, IrResults results) {
    static const char *const tuples[] = {[2] = "System.ValueTuple`2", "System.ValueTuple`3", "System.ValueTuple`4"};
    Type *pieces[IR_MAX_RESULTS] = {primitive_type(im, TYPE_VOID)};
    uint32_t count = ir_result_count(results);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = piece_type(im, results.types[i]);
    return count > 1 ? type_instantiate(library_type(im->universe, tuples[count]), (TypeList){pieces, count})
                     : pieces[0];
}

static const Signature *signature_in_pieces(const Seating *seating, uint32_t param_count, uint32_t extra_words) {
    Importer *im = seating->im;
    uint32_t count = seat_count(seating) + extra_words;
    Type **params = arena_new(&im->arena, Type *, count);
    for (uint32_t i = 0; i < count; i++)
        params[i] = piece_type(im, IR_I64);
    if (seating->counts[AREA_INDIRECT_RESULT])
        params[0] = type_pointer(primitive_type(im, TYPE_VOID));
    for (const Passing *param = seating->params; param < seating->params + param_count; param++)
        for (uint32_t i = 0; i < param->count; i++)
            params[position_of(seating, param->seats[i])] = piece_type(im, param->seats[i].type);
    return signature_intern(im->universe,
                            (Signature){.result = result_type(im, results_of(seating)), .params = {params, count}});
}

// ---- Calling native code

enum { HAS_INDIRECT_RESULT = 1 }; // the number of such a METHOD_NATIVE_CALL

static IrValue call_with_pieces(const Seating *seating, IrValue code, const NativeSignature *signature,
                                IrValue *pieces) {
    Importer *im = seating->im;
    uint32_t count = seat_count(seating);
    IrResults results = results_of(seating);
    if (signature->suppresses_transition)
        return ir_call(im->builder, code, pieces, count, results, IR_NO_THROW);
    Method *stub = method_synthesize(METHOD_NATIVE_CALL, library_type(im->universe, "Ilc.NativeLibraries"), NULL,
                                     ir_has_indirect_result(results) ? HAS_INDIRECT_RESULT : 0, "Call",
                                     signature_in_pieces(seating, signature->count, 1));
    pieces[count] = coerce_value(im, code, IR_I64);
    return ir_call(im->builder, code_address(im, stub), pieces, count + 1, results, 0);
}

IrValue call_foreign(Importer *im, IrValue code, const NativeSignature *signature, const IrValue *args) {
    Seating seating = seat_all(im, signature);
    IrValue *pieces = arena_new(&im->arena, IrValue, seat_count(&seating) + 1);
    for (uint32_t i = 0; i < seat_count(&seating); i++)
        pieces[i] = const_i64(im, 0);
    IrValue buffer = seating.result.is_indirect ? native_temporary(im, signature->result) : 0;
    if (buffer)
        pieces[0] = seating.counts[AREA_INDIRECT_RESULT] ? buffer : coerce_value(im, buffer, IR_I64);
    for (uint32_t i = 0; i < signature->count; i++) {
        Passing param = seating.params[i];
        NativeType type = signature->params[i];
        IrValue value = param.is_indirect ? native_temporary(im, type) : args[i];
        if (param.is_indirect) // the callee may change it, and what the original points at is freed afterwards
            IR_EMIT(im->builder, ((IrInstr){.op = IR_COPY}), value, args[i], const_i64(im, type.size));
        for (uint32_t piece = 0; piece < param.count; piece++)
            pieces[position_of(&seating, param.seats[piece])] = piece_of(im, type, value, param, piece);
    }
    IrValue call = call_with_pieces(&seating, code, signature, pieces), results[IR_MAX_RESULTS] = {0};
    if (buffer)
        return buffer;
    for (uint32_t i = 0; i < seating.result.count; i++)
        results[i] = ir_result(im->builder, call, i);
    return from_pieces(im, signature->result, seating.result, results);
}

// The stub holds no references. Its caller is stopped at an ordinary call, so the collector can scan that frame while
// the native code runs.
void build_native_call(Importer *im) {
    if (im->method->number == HAS_INDIRECT_RESULT)
        im->function->results = IR_INDIRECT_RESULT;
    uint32_t count = im->param_count - 1, result_count = ir_result_count(im->function->results);
    IrValue transition = new_transition(im), code = coerce_value(im, im->params[count].value, IR_PTR);
    IrValue *pieces = arena_new(&im->arena, IrValue, count), results[IR_MAX_RESULTS] = {0};
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = im->params[i].value;
    switch_mode(im, "ilc_enter_native", transition);
    IrValue call = ir_call(im->builder, code, pieces, count, im->function->results, 0);
    for (uint32_t i = 0; i < result_count; i++)
        results[i] = ir_result(im->builder, call, i);
    switch_mode(im, "ilc_leave_native", transition);
    ir_return(im->builder, results, result_count);
}

// ---- Being called

const Signature *entry_signature(Importer *im, const NativeSignature *signature) {
    Seating seating = seat_all(im, signature);
    return signature_in_pieces(&seating, signature->count, 0);
}

IrValue *receive_foreign(Importer *im, const NativeSignature *signature) {
    Seating seating = seat_all(im, signature);
    im->function->results = results_of(&seating);
    IrValue *values = arena_new(&im->arena, IrValue, signature->count),
            *pieces = arena_new(&im->arena, IrValue, seat_count(&seating));
    for (uint32_t i = 0; i < signature->count; i++) {
        Passing param = seating.params[i];
        for (uint32_t piece = 0; piece < param.count; piece++)
            pieces[piece] = im->params[position_of(&seating, param.seats[piece])].value;
        values[i] = from_pieces(im, signature->params[i], param, pieces);
    }
    return values;
}

void return_foreign(Importer *im, const NativeSignature *signature, IrValue result) {
    Passing passing = seat_all(im, signature).result;
    IrValue pieces[IR_MAX_RESULTS] = {0};
    if (passing.is_indirect) {
        IrValue buffer = coerce_value(im, im->params[0].value, IR_PTR);
        IR_EMIT(im->builder, ((IrInstr){.op = IR_COPY}), buffer, result, const_i64(im, signature->result.size));
        result = buffer;
    }
    for (uint32_t i = 0; i < passing.count; i++)
        pieces[i] = piece_of(im, signature->result, result, passing, i);
    ir_return(im->builder, pieces, ir_result_count(im->function->results));
}
