// The operations of AdvSimd that only move lanes, among registers or to and from memory.
#include "ilc/front/import/arm64/internal.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"

// ---- Single lanes

IrValue half_at(VectorCall *v, IrValue vector, bool is_upper) {
    uint32_t count = ir_lane_count(type_of_value(v->im, vector)) / 2;
    return slice_lanes(v, vector, is_upper ? count : 0, count);
}

IrValue whole_register(VectorCall *v, IrValue vector) {
    return ir_type_size(type_of_value(v->im, vector)) == D_SIZE ? join_lanes(v, vector, vector) : vector;
}

IrValue only_lowest(VectorCall *v, IrValue lane) {
    return with_lane(v, ir_const(v->builder, v->result, 0), 0, lane);
}

// The count is a power of two. The mask keeps the code behind a check that always fails well formed.
IrValue checked_immediate(VectorCall *v, IrValue immediate, uint32_t least, uint32_t count) {
    IrValue start = const_i32(v->im, (int32_t)least);
    IrValue excess = ir_binary(v->builder, IR_SUB, convert_lanes(v, immediate, IR_I32, false), start);
    emit_check(v->im, ir_binary(v->builder, IR_ULT, excess, const_i32(v->im, (int32_t)count)), "ArgumentOutOfRange");
    excess = ir_binary(v->builder, IR_AND, excess, const_i32(v->im, (int32_t)count - 1));
    return ir_binary(v->builder, IR_ADD, excess, start);
}

static IrValue lane_index(VectorCall *v, IrValue vector, IrValue immediate) {
    return checked_immediate(v, immediate, 0, ir_lane_count(type_of_value(v->im, vector)));
}

IrValue selected_lane(VectorCall *v, IrValue vector, IrValue immediate) {
    IrInstr extract = {.op = IR_EXTRACT, .type = ir_lane_type(type_of_value(v->im, vector))};
    return IR_EMIT(v->builder, extract, vector, lane_index(v, vector, immediate));
}

static IrValue with_selected_lane(VectorCall *v, IrValue vector, IrValue index, IrValue lane) {
    return IR_EMIT(v->builder, ((IrInstr){.op = IR_INSERT, .type = v->type}), vector, lane, index);
}

static IrValue extract(VectorCall *v) {
    return selected_lane(v, v->values[0], v->values[1]);
}

// The new lane is a number, or is selected from a vector.
static IrValue insert(VectorCall *v) {
    IrValue index = lane_index(v, v->values[0], v->values[1]);
    return with_selected_lane(v, v->values[0], index,
                              v->count == 4 ? selected_lane(v, v->values[2], v->values[3]) : v->values[2]);
}

static IrValue duplicate(VectorCall *v) {
    return splat_lanes(v, v->count == 2 ? extract(v) : v->values[0], v->result);
}

// ---- Fixed patterns

typedef enum { TRANSPOSE_EVEN, TRANSPOSE_ODD, UNZIP_EVEN, UNZIP_ODD, ZIP_LOW, ZIP_HIGH } LanePattern;

static int source_of(LanePattern pattern, int count, int lane) {
    switch (pattern) {
    case TRANSPOSE_EVEN: return (lane & ~1) + lane % 2 * count;
    case TRANSPOSE_ODD: return (lane | 1) + lane % 2 * count;
    case UNZIP_EVEN: return 2 * lane;
    case UNZIP_ODD: return 2 * lane + 1;
    case ZIP_LOW: return lane / 2 + lane % 2 * count;
    default: return (count + lane) / 2 + lane % 2 * count;
    }
}

static IrValue by_pattern(VectorCall *v, LanePattern pattern, IrValue first, IrValue second) {
    int lanes[MAX_LANES] = {0}, count = (int)ir_lane_count(v->type);
    for (int i = 0; i < count; i++)
        lanes[i] = source_of(pattern, count, i);
    return pick_lanes(v, first, second, lanes, (uint32_t)count);
}

static IrValue rearrange(VectorCall *v) {
    return by_pattern(v, (LanePattern)v->row->detail, v->values[0], v->values[1]);
}

// Within each lane, it reverses the parts of the detail's type.
static IrValue reverse_parts(VectorCall *v) {
    IrType type = with_lanes(v->type, (IrType)v->row->detail);
    IrValue parts = cast_lanes(v, v->values[0], type);
    int lanes[MAX_LANES] = {0};
    for (uint32_t i = 0; i < ir_lane_count(type); i++)
        lanes[i] = (int)(i ^ (lane_size(v->type) / lane_size(type) - 1));
    return pick_lanes(v, parts, parts, lanes, ir_lane_count(type));
}

// ---- Tables

// A table of several registers is searched one register at a time, since an index beyond one changes nothing there.
// Without `defaults`, an index beyond them all gives zero.
static IrValue look_up(VectorCall *v, IrValue defaults, const IrValue *table, uint32_t count, IrValue indices) {
    IrType type = type_of_value(v->im, indices);
    IrValue found = defaults;
    for (uint32_t i = 0; i < count; i++) {
        IrValue bytes = cast_lanes(v, table[i], ir_vector_type(IR_I8, Q_SIZE));
        IrValue within = ir_binary(v->builder, IR_SUB, indices, ir_const(v->builder, type, (int64_t)i * Q_SIZE));
        found = found ? call_neon(v, "tbx1", type, VALUES(found, bytes, within))
                      : call_neon(v, "tbl1", type, VALUES(bytes, within));
    }
    return found;
}

// The detail is true if the first argument holds the defaults.
static IrValue table_lookup(VectorCall *v) {
    uint32_t first = (uint32_t)v->row->detail;
    return look_up(v, first ? v->values[0] : 0, v->values + first, v->count - first - 1, v->values[v->count - 1]);
}

// From the index of each lane to the indices of its bytes. As on the JIT, only the low byte of an offset counts.
static IrValue byte_indices(VectorCall *v, IrValue indices) {
    IrType type = type_of_value(v->im, indices), bytes = with_lanes(type, IR_I8);
    uint32_t size = lane_size(type);
    if (size == 1)
        return indices;
    int firsts[MAX_LANES] = {0};
    for (uint32_t i = 0; i < ir_lane_count(bytes); i++)
        firsts[i] = (int)(i - i % size);
    IrValue offsets = ir_binary(v->builder, IR_SHL, indices, ir_const(v->builder, type, __builtin_ctz(size)));
    offsets = cast_lanes(v, offsets, bytes);
    offsets = cast_lanes(v, pick_lanes(v, offsets, offsets, firsts, ir_lane_count(bytes)), type);
    return cast_lanes(v, ir_binary(v->builder, IR_OR, offsets, ir_const(v->builder, type, 0x0706050403020100)), bytes);
}

IrValue shuffle_by_table(VectorCall *v) {
    uint8_t constants[MAX_VECTOR_SIZE] = {0};
    if (!v->row->detail && constant_bytes(v, v->values[1], constants))
        return shuffle_by_constants(v, constants);
    IrType type = vector_argument_type(v, 1);
    IrValue table = slice_lanes(v, v->values[0], 0, Q_SIZE / lane_size(type));
    IrValue found = cast_lanes(v, look_up(v, 0, &table, 1, byte_indices(v, v->values[1])), type);
    if (v->row->detail || lane_size(type) == 1)
        return found;
    IrValue in_range = ir_binary(v->builder, IR_ULT, v->values[1], ir_const(v->builder, type, ir_lane_count(type)));
    return ir_binary(v->builder, IR_AND, found, in_range);
}

// A run of the lanes of two vectors, from the one that the last argument selects.
static IrValue extract_run(VectorCall *v) {
    IrValue start = lane_index(v, v->values[0], v->values[2]);
    int64_t first = 0;
    if (ir_is_const(v->im->function, start, &first)) {
        int lanes[MAX_LANES] = {0};
        for (uint32_t i = 0; i < ir_lane_count(v->type); i++)
            lanes[i] = (int)(first + i);
        return pick_lanes(v, v->values[0], v->values[1], lanes, ir_lane_count(v->type));
    }
    IrType bytes = with_lanes(v->type, IR_I8);
    IrValue steps[MAX_LANES] = {0};
    for (uint32_t i = 0; i < ir_lane_count(bytes); i++)
        steps[i] = ir_const(v->builder, IR_I8, i);
    IrValue offset = ir_binary(v->builder, IR_MUL, v->values[2], ir_const(v->builder, IR_I8, lane_size(v->type)));
    IrValue indices = ir_binary(v->builder, IR_ADD, from_lanes(v, bytes, steps), splat_lanes(v, offset, bytes));
    if (ir_type_size(bytes) == Q_SIZE)
        return look_up(v, 0, v->values, 2, indices);
    IrValue both = join_lanes(v, v->values[0], v->values[1]);
    return look_up(v, 0, &both, 1, indices);
}

// ---- Memory. Each operation takes one vector or several, which lie one after the other unless they are zipped.

// Lane j of vector i lies at j * count + i in memory. This turns the one order into the other.
static void zip_three(VectorCall *v, IrValue *vectors, bool unzips) {
    int count = (int)ir_lane_count(v->type);
    IrValue sources[3] = {vectors[0], vectors[1], vectors[2]};
    for (int i = 0; i < 3; i++) {
        int early[MAX_LANES] = {0}, late[MAX_LANES] = {0};
        for (int lane = 0; lane < count; lane++) {
            int place = i * count + lane, source = unzips ? 3 * lane + i : place % 3 * count + place / 3;
            early[lane] = source % (2 * count);
            late[lane] = source < 2 * count ? lane : source - count;
        }
        vectors[i] = pick_lanes(v, pick_lanes(v, sources[0], sources[1], early, (uint32_t)count), sources[2], late,
                                (uint32_t)count);
    }
}

// Two vectors take one round of zips, and four take two.
static void zip_vectors(VectorCall *v, IrValue *vectors, uint32_t count, bool unzips) {
    if (count == 3) {
        zip_three(v, vectors, unzips);
        return;
    }
    size_t half = count / 2;
    for (size_t round = 0; round < half; round++) {
        IrValue old[IR_MAX_RESULTS] = {0};
        memcpy(old, vectors, count * sizeof *old);
        for (size_t i = 0; i < half && unzips; i++) {
            vectors[i] = by_pattern(v, UNZIP_EVEN, old[2 * i], old[2 * i + 1]);
            vectors[half + i] = by_pattern(v, UNZIP_ODD, old[2 * i], old[2 * i + 1]);
        }
        for (size_t i = 0; i < half && !unzips; i++) {
            vectors[2 * i] = by_pattern(v, ZIP_LOW, old[i], old[half + i]);
            vectors[2 * i + 1] = by_pattern(v, ZIP_HIGH, old[i], old[half + i]);
        }
    }
}

// How much of each vector lies in memory: the detail of a load or a store.
enum { WHOLE, ZIPPED, LOWEST_LANE, SELECTED_LANE, REPEATED_LANE };

static IrType type_in_memory(const VectorCall *v) {
    return v->row->detail <= ZIPPED ? v->type : ir_lane_type(v->type);
}

static IrValue address_of_item(VectorCall *v, IrValue address, uint32_t index) {
    return ir_offset(v->builder, address, (int64_t)index * ir_type_size(type_in_memory(v)));
}

static IrValue load(VectorCall *v) {
    uint32_t count = vector_count(call_result_type(v->call));
    IrValue index = v->row->detail == SELECTED_LANE ? lane_index(v, v->values[0], v->values[count]) : 0;
    for (uint32_t i = 0; i < count; i++) {
        IrValue loaded = load_lanes(v, address_of_item(v, v->values[v->count - 1], i), type_in_memory(v));
        if (index)
            v->results[i] = with_selected_lane(v, v->values[i], index, loaded);
        else
            v->results[i] = v->row->detail == LOWEST_LANE ? only_lowest(v, loaded) : splat_lanes(v, loaded, v->type);
    }
    if (v->row->detail == ZIPPED)
        zip_vectors(v, v->results, count, true);
    return v->results[0];
}

static IrValue store(VectorCall *v) {
    bool selects = v->row->detail == SELECTED_LANE;
    uint32_t count = v->count - 1 - selects;
    IrValue *vectors = v->values + 1;
    if (v->row->detail == ZIPPED)
        zip_vectors(v, vectors, count, false);
    for (uint32_t i = 0; i < count && v->row->detail > ZIPPED; i++)
        vectors[i] = selects ? selected_lane(v, vectors[i], vectors[count]) : lane_at(v, vectors[i], 0);
    for (uint32_t i = 0; i < count; i++)
        store_lanes(v, address_of_item(v, v->values[0], i), vectors[i]);
    return vectors[0];
}

#define SIZES(before, after, expand, detail) \
    ROW(before "Vector64" after, expand, detail), ROW(before "Vector128" after, expand, detail)
#define LOADS(count)                                                                             \
    SIZES("Load" count "x", "", load, WHOLE), SIZES("Load" count "x", "AndUnzip", load, ZIPPED), \
        SIZES("LoadAndReplicateTo", "x" count, load, REPEATED_LANE)

// clang-format off
static const VectorRow rows[] = {
    ROW("Extract", extract, 0), SIZES("Extract", "", extract_run, 0),
    ROW("Insert", insert, 0), ROW("InsertScalar", insert, 0), ROW("InsertSelectedScalar", insert, 0),
    SIZES("DuplicateTo", "", duplicate, 0), SIZES("DuplicateSelectedScalarTo", "", duplicate, 0),
    ROW("TransposeEven", rearrange, TRANSPOSE_EVEN), ROW("TransposeOdd", rearrange, TRANSPOSE_ODD),
    ROW("UnzipEven", rearrange, UNZIP_EVEN), ROW("UnzipOdd", rearrange, UNZIP_ODD),
    ROW("ZipLow", rearrange, ZIP_LOW), ROW("ZipHigh", rearrange, ZIP_HIGH),
    ROW("ReverseElement8", reverse_parts, IR_I8), ROW("ReverseElement16", reverse_parts, IR_I16),
    ROW("ReverseElement32", reverse_parts, IR_I32),
    ROW("VectorTableLookup", table_lookup, false), ROW("VectorTableLookupExtension", table_lookup, true),

    SIZES("Load", "", load, WHOLE), SIZES("LoadAndReplicateTo", "", load, REPEATED_LANE),
    LOADS("2"), LOADS("3"), LOADS("4"),
    SIZES("LoadPair", "", load, WHOLE), SIZES("LoadPair", "NonTemporal", load, WHOLE),
    ROW("LoadPairScalarVector64", load, LOWEST_LANE), ROW("LoadPairScalarVector64NonTemporal", load, LOWEST_LANE),
    ROW("LoadAndInsertScalar", load, SELECTED_LANE),
    ROW("Store", store, WHOLE), ROW("StorePair", store, WHOLE), ROW("StorePairNonTemporal", store, WHOLE),
    ROW("StorePairScalar", store, LOWEST_LANE), ROW("StorePairScalarNonTemporal", store, LOWEST_LANE),
    ROW("StoreSelectedScalar", store, SELECTED_LANE), ROW("StoreVectorAndZip", store, ZIPPED),
};
// clang-format on

const VectorTable arm_moves_table = {.rows = rows, .count = COUNT_OF(rows)};
