// What the files of this folder share while they lower one function.
#ifndef ILC_EMIT_LOWER_INTERNAL_H
#define ILC_EMIT_LOWER_INTERNAL_H

#include "codegen/ir/rewrite.h"
#include "ilc/emit/lower/loops.h"
#include "ilc/emit/lower/lower.h"
#include "ilc/front/import/import.h"

typedef struct {
    const LoweringPlan *plan;
    bool wants_speed; // else small code
    Loops loops;      // of the source
    uint8_t *polls;
    bool *is_addressed;     // by source value, in an open world: a VIRTUAL that is not only called
    Map null_checks;        // from a pointer in the source to the last block that checked it
    IrSymbol *null_thrower; // once it has been looked up
    bool is_unsettled;      // a phi was made that the next branch may test
    IrRewrite *rewrite;
    IrBuilder *builder;
} Lowering;

// A place where the fast and slow paths of one operation meet. Start it with only its type, which may be IR_VOID.
enum { MAX_JOINED_PATHS = 4 };
typedef struct {
    IrType type;
    IrBlockId block;
    uint32_t count;
    IrValue values[MAX_JOINED_PATHS];
    IrBlockId sources[MAX_JOINED_PATHS];
} Join;

// Ends the open block by going to the join with this value.
void join_leave(IrBuilder *builder, Join *join, IrValue value);
// Goes to the join if the condition holds. Answers false, and leaves no block open, if it always does.
bool join_leave_if(IrBuilder *builder, Join *join, IrValue condition, IrValue value, uint16_t branch_flags);
// Opens the join's block, and gives its value.
IrValue join_finish(IrBuilder *builder, Join *join);

// The address of something in runtime/format/abi.h.
IrValue runtime_symbol(Lowering *lowering, const char *name, NativeKind kind);

// Each of these emits what replaces an instruction, and gives its value if it has one.
typedef IrValue Lowerer(Lowering *lowering, const IrInstr *shape, const IrValue *values);
Lowerer lower_new, lower_new_array;                                        // allocation.c
Lowerer lower_length, lower_type_of, lower_is_instance, lower_store_check; // objects.c
Lowerer lower_access; // accesses.c: for an access with IR_BARRIER or IR_MAY_FAULT
// Flags a CHECK that throws what a fault near null would, so that code generation may leave it to the processor.
void mark_null_check(Lowering *lowering, IrInstr *check, const IrValue *values);

// virtual_calls.c
Lowerer lower_virtual;
Lowerer lower_selecting_call; // for any CALL; it emits nothing and gives zero if the call passes no selector
bool *find_addressed_lookups(const IrFunction *function);

#endif
