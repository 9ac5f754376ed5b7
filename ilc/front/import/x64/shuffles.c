// Operations that only move lanes: the fixed patterns of the X86 classes, and Vector128.Shuffle.
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"
#include "ilc/front/import/x64/internal.h"

typedef struct {
    int count;     // of lanes in an operand
    int per_block; // lanes in 128 bits, within which most instructions work
    int per_part;  // lanes in the smaller vector that is extracted or inserted
    int control;
    bool has_second;
} Geometry;

// Each lane has its own field in the control byte. The upper half of a block comes from the second operand.
static int shuffled(Geometry g, int lane, int block) {
    int within = lane - block;
    int chosen = g.per_block == 4 ? g.control >> 2 * within & 3 : g.control >> lane & 1;
    return block + chosen + (g.has_second && within >= g.per_block / 2 ? g.count : 0);
}

static int from_halves(Geometry g, int lane, int block) {
    enum { CLEARS = 8 };
    int field = g.control >> (block ? 4 : 0);
    return field & CLEARS ? ZERO_LANE : (field & 3) * g.per_block + lane - block;
}

// The upper half of the blocks comes from the second operand.
static int from_blocks(Geometry g, int lane, int block) {
    int blocks = g.count / g.per_block, field = g.control >> blocks / 2 * (block / g.per_block) & (blocks - 1);
    return field * g.per_block + lane - block + (lane >= g.count / 2 ? g.count : 0);
}

// The second operand supplies the low bytes of the pair that is shifted.
static int aligned_right(Geometry g, int lane, int block) {
    int source = lane - block + g.control;
    if (source >= 2 * g.per_block)
        return ZERO_LANE;
    return block + (source < g.per_block ? g.count + source : source - g.per_block);
}

static int source_of(LanePattern pattern, Geometry g, int lane) {
    int within = lane % g.per_block, block = lane - within, half = g.per_block / 2;
    int part = g.control * g.per_part % g.count;
    switch (pattern) {
    case UNPACK_LOW: return block + within / 2 + lane % 2 * g.count;
    case UNPACK_HIGH: return block + half + within / 2 + lane % 2 * g.count;
    case HIGH_TO_LOW: return lane < half ? g.count + half + lane : lane;
    case LOW_TO_HIGH: return lane < half ? lane : g.count + lane - half;
    case MOVE_LOWEST: return lane == 0 ? g.count : g.has_second ? lane : ZERO_LANE;
    case EVEN_LANES: return lane & ~1;
    case ODD_LANES: return lane | 1;
    case SHUFFLE_LANES: return shuffled(g, lane, block);
    case SHUFFLE_LOW: return within < half ? block + (g.control >> 2 * within & 3) : lane;
    case SHUFFLE_HIGH: return within < half ? lane : block + half + (g.control >> 2 * (within - half) & 3);
    case BLEND_LANES: return g.control >> lane % 8 & 1 ? g.count + lane : lane;
    case PERMUTE_WORDS: return (lane & ~3) + (g.control >> 2 * (lane & 3) & 3);
    case PERMUTE_HALVES: return from_halves(g, lane, block);
    case SHUFFLE_BLOCKS: return from_blocks(g, lane, block);
    case EXTRACT_PART: return part + lane;
    case INSERT_PART: return lane >= part && lane < part + g.per_part ? g.count + lane - part : lane;
    case ALIGN_LANES: return (lane + g.control % g.count + g.count) % (2 * g.count);
    case ALIGN_RIGHT: return aligned_right(g, lane, block);
    case BYTES_LEFT: return within >= g.control ? lane - g.control : ZERO_LANE;
    default: return within + g.control < g.per_block ? lane + g.control : ZERO_LANE;
    }
}

IrValue vector_rearrange(VectorCall *v) {
    LanePattern pattern = (LanePattern)(v->row->detail & ~IMMEDIATE);
    IrType type = pattern >= ALIGN_RIGHT ? with_lanes(v->type, IR_I8) : v->type;
    int64_t control = 0;
    ir_is_const(v->im->function, v->values[v->count - 1], &control);
    Geometry geometry = {.count = (int)ir_lane_count(type),
                         .per_block = SSE_SIZE / (int)lane_size(type),
                         .per_part =
                             (int)ir_lane_count(pattern == INSERT_PART ? vector_argument_type(v, 1) : v->result),
                         .control = (uint8_t)control,
                         .has_second = v->count > 1 && ir_lane_count(vector_argument_type(v, 1)) > 1};
    IrValue first = cast_lanes(v, v->values[0], type), second = first;
    if (geometry.has_second)
        second = cast_lanes(v, slice_lanes(v, v->values[1], 0, ir_lane_count(v->type)), type);
    int lanes[MAX_LANES] = {0};
    uint32_t count = ir_type_size(v->result) / lane_size(type);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = source_of(pattern, geometry, (int)i);
    return pick_lanes(v, first, second, lanes, count);
}

// ---- Shuffle(vector, indices), in which an index out of range gives zero

// From the index of each lane to the indices of its bytes.
static IrValue byte_indices(VectorCall *v, IrValue indices) {
    IrType type = type_of_value(v->im, indices);
    int64_t firsts = (int64_t)(0x0101010101010101ULL * lane_size(type)), steps = 0x0706050403020100;
    if (lane_size(type) > 1) {
        indices = ir_binary(v->builder, IR_MUL, indices, ir_const(v->builder, type, firsts));
        indices = ir_binary(v->builder, IR_ADD, indices, ir_const(v->builder, type, steps));
    }
    return cast_lanes(v, indices, with_lanes(type, IR_I8));
}

IrValue call_sse(VectorCall *v, const char *name, IrType result, const IrValue *values, uint32_t count) {
    if (ir_type_size(result) == SSE_SIZE)
        return call_x86(v, name, result, values, count);
    uint32_t lanes = ir_lane_count(result) / 2;
    IrValue halves[2] = {0}, operands[2] = {0};
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t i = 0; i < count; i++)
            operands[i] = slice_lanes(v, values[i], half * lanes, lanes);
        halves[half] = call_sse(v, name, ir_vector_type(ir_lane_type(result), lanes), operands, count);
    }
    return join_lanes(v, halves[0], halves[1]);
}

// The instruction stays within each half, so both halves are tried for every byte.
static IrValue shuffle_wide_bytes(VectorCall *v, IrValue bytes, IrValue indices, bool has_avx2) {
    IrType type = type_of_value(v->im, bytes);
    IrValue choices[2] = {0};
    for (uint32_t i = 0; i < 2; i++) {
        IrValue half = slice_lanes(v, bytes, i * SSE_SIZE, SSE_SIZE);
        IrValue operands[] = {join_lanes(v, half, half), indices};
        choices[i] = has_avx2 ? call_x86(v, "avx2.pshuf.b", type, operands, 2)
                              : call_sse(v, "ssse3.pshuf.b.128", type, operands, 2);
    }
    IrValue is_low = ir_binary(v->builder, IR_LT, indices, ir_const(v->builder, type, SSE_SIZE));
    return ir_select(v->builder, is_low, choices[0], choices[1]);
}

static IrValue shuffle_by_indices(VectorCall *v, bool has_avx2) {
    IrType type = with_lanes(v->type, IR_I8), index_type = vector_argument_type(v, 1);
    IrValue bytes = cast_lanes(v, v->values[0], type);
    if (ir_type_size(type) == AVX512_SIZE)
        bytes = shuffle_512_bits(v);
    else if (ir_type_size(type) == AVX_SIZE)
        bytes = shuffle_wide_bytes(v, bytes, byte_indices(v, v->values[1]), has_avx2);
    else
        bytes = call_x86(v, "ssse3.pshuf.b.128", type, VALUES(bytes, byte_indices(v, v->values[1])));
    if (v->row->detail)
        return bytes;
    IrValue in_range =
        ir_binary(v->builder, IR_ULT, v->values[1], ir_const(v->builder, index_type, ir_lane_count(index_type)));
    return ir_binary(v->builder, IR_AND, cast_lanes(v, bytes, index_type), in_range);
}

static IrValue shuffle_with_avx2(VectorCall *v) {
    return shuffle_by_indices(v, true);
}

static IrValue shuffle_with_ssse3(VectorCall *v) {
    return shuffle_by_indices(v, false);
}

// ShuffleNative leaves an index out of range to the processor.
IrValue shuffle_x86(VectorCall *v) {
    bool is_wide = ir_type_size(v->type) >= AVX_SIZE, is_native = v->row->detail;
    bool has_instruction = processor_has(v->im, "ssse3");
    bool is_instruction = has_instruction && is_native && !is_wide && lane_size(v->type) == 1;
    uint8_t constants[MAX_VECTOR_SIZE] = {0};
    if (!is_instruction && constant_bytes(v, v->values[1], constants))
        return shuffle_by_constants(v, constants);
    if (!has_instruction)
        return 0;
    return is_wide ? expand_either(v, prefer_feature(v->im, "avx2"), shuffle_with_avx2, shuffle_with_ssse3)
                   : shuffle_with_ssse3(v);
}
