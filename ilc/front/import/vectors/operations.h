// What the tables of vector operations share. A row serves every overload of its name, in every class of its family.
#ifndef ILC_FRONT_IMPORT_VECTORS_OPERATIONS_H
#define ILC_FRONT_IMPORT_VECTORS_OPERATIONS_H

#include "ilc/front/import/internal.h"

// Of Vector512<byte>. Where no register holds that, it is left to the class library, which builds it from halves.
enum { MAX_VECTOR_SIZE = 64, MAX_LANES = 64 };

typedef struct VectorRow VectorRow;

typedef struct {
    Importer *im;
    IrBuilder *builder;
    const Call *call;
    const VectorRow *row;
    IrValue values[MAX_LANES]; // the arguments: each vector in lanes of its element type, and a tuple as its items
    uint32_t count;
    // Of the first vector among the arguments; failing that of the result, or else of the first argument.
    IrType type;
    bool is_signed;
    IrType result;
    IrValue results[IR_MAX_RESULTS]; // for a result that is a tuple of vectors of that type, the row also fills these
} VectorCall;

// Gives the result in any type of the right size, some value if there is no result, or zero to try the next row.
typedef IrValue VectorExpand(VectorCall *v);

// Which lanes a row is for, as a set of 1 << IrType.
enum {
    FOR_I8 = 1 << IR_I8,
    FOR_I16 = 1 << IR_I16,
    FOR_I32 = 1 << IR_I32,
    FOR_I64 = 1 << IR_I64,
    FOR_F32 = 1 << IR_F32,
    FOR_F64 = 1 << IR_F64,
    FOR_INTEGERS = FOR_I8 | FOR_I16 | FOR_I32 | FOR_I64,
    FOR_FLOATS = FOR_F32 | FOR_F64,
    FOR_ALL = 0xFFFF
};

// Rows with one name lie together.
struct VectorRow {
    const char *name;
    uint16_t lanes;
    VectorExpand *expand;
    int detail;
    const char *text, *wide_text; // LLVM's name for the operation, and a second one, such as its name at 256 bits
};

typedef struct VectorTable {
    const VectorRow *rows;
    size_t count;
    const struct VectorTable *older; // serves the calls that none of these rows takes
    bool has_stems;                  // a row may have just a part of a method's name
} VectorTable;

// What Vector128 and its kin do alike on every processor, and the part of it that also suits a vector of one lane.
extern const VectorTable portable_table, one_lane_table;

typedef struct {
    const char *name;
    const VectorTable *table; // NULL if the class library's own bodies serve
    const char *feature;      // what makes it supported or accelerated, by LLVM's name; NULL if nothing does
    const char *width;        // a feature that it also needs, for its registers; mostly NULL
} VectorClass;

// The detail of a row whose operation has an operand that must be a constant: the last argument, if a byte.
enum { IMMEDIATE = 1 << 16 };

// ---- values.c

IrType lanes_of(Type *vector);               // IR_VOID unless it is a vector of numbers
Type *vector_element(const Type *type);      // of a vector or a pointer; otherwise the type itself
uint32_t vector_count(Type *type);           // one for a vector, and for a tuple of vectors its length; otherwise zero
IrType with_lanes(IrType type, IrType lane); // a vector of the same size
IrType integer_lanes(IrType type);
IrType vector_argument_type(const VectorCall *v, uint32_t index);
uint32_t lane_size(IrType type);
IrValue cast_lanes(VectorCall *v, IrValue value, IrType type);
IrValue lane_at(VectorCall *v, IrValue vector, uint32_t lane);
IrValue with_lane(VectorCall *v, IrValue vector, uint32_t lane, IrValue value);
IrValue splat_lanes(VectorCall *v, IrValue value, IrType type);
IrValue invert_lanes(VectorCall *v, IrValue value);
// Lanes count through `first` and then `second`. ZERO_LANE gives a zero.
enum { ZERO_LANE = -1 };
IrValue pick_lanes(VectorCall *v, IrValue first, IrValue second, const int *lanes, uint32_t count);
IrValue slice_lanes(VectorCall *v, IrValue vector, uint32_t start, uint32_t count); // zeros lie past the end
IrValue join_lanes(VectorCall *v, IrValue lower, IrValue upper);
IrValue from_lanes(VectorCall *v, IrType type, const IrValue *lanes);
bool constant_bytes(VectorCall *v, IrValue vector, uint8_t bytes[MAX_VECTOR_SIZE]);
IrValue convert_lanes(VectorCall *v, IrValue value, IrType lane, bool is_signed); // never from floats to integers
IrValue load_lanes(VectorCall *v, IrValue address, IrType type);
IrValue store_lanes(VectorCall *v, IrValue address, IrValue value);

// ---- portable.c: operations that the processor's own classes have too

enum { SWAP = 0x100 }; // with a comparison's IrOp
VectorExpand vector_binary, vector_compare, vector_named, vector_by_sign, vector_absolute, vector_sign_bits;
VectorExpand vector_load, vector_store, vector_lowest, vector_from_lowest;
VectorExpand vector_negate, vector_complement, vector_select_bits, vector_to_integers;
IrValue compare_lanes(VectorCall *v, IrValue left, IrValue right);
IrValue clamp_to_result(VectorCall *v, IrValue value);               // to the range of the result's narrower lanes
IrValue shuffle_by_constants(VectorCall *v, const uint8_t *indices); // the bytes of a vector of indices

// ---- vectors.c

bool has_vector_row(Importer *im, const VectorTable *table, const char *name);
bool take_vector_arguments(VectorCall *v); // false if no row could use them
// Expands the first of the rows of that name which applies. Zero if none does.
IrValue expand_vector_rows(VectorCall *v, const VectorTable *table, const char *name);
IrValue apply_vector_rows(VectorCall *v, const VectorTable *table, const char *name); // all three of those
bool give_vector(VectorCall *v, Call *call, IrValue value); // sets the call's result, and answers true
const char *namespace_of(Type *type);                       // or that of the type around it

// ---- levels.c: features that some VectorClass names. The processor has no other, nor NULL.

enum { FEATURE_KEY = 1 }; // the seed of their keys in Imports.intrinsics
void load_feature(Imports *imports, const char *feature);
bool processor_has(Importer *im, const char *feature); // wherever the program runs
bool processor_may_have(Importer *im, const char *feature);
// These give an IR_BOOL, which is a constant unless the program has two levels.
IrValue test_feature(Importer *im, const char *feature);
IrValue prefer_feature(Importer *im, const char *feature); // may be false on a processor that has it
IrValue answer_feature(Importer *im, const char *feature); // the one of the two that IsSupported is in this method
// Neither expansion may fail.
IrValue expand_either(VectorCall *v, IrValue condition, VectorExpand *if_true, VectorExpand *if_false);

#endif
