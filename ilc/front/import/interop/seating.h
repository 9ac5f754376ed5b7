// Where C puts the arguments and the result of a call. A processor's convention fills this in, and seating.c follows
// it.
//
// Values are cut into pieces, so that the IR needs no structs. A call passes the pieces area by area, in the order
// below, and the code generators' own convention then leaves each where C wants it.
#ifndef ILC_FRONT_IMPORT_INTEROP_SEATING_H
#define ILC_FRONT_IMPORT_INTEROP_SEATING_H

#include "ilc/front/import/interop/native_abi.h"

// The first is the register of an IR_INDIRECT_RESULT.
typedef enum { AREA_INDIRECT_RESULT, AREA_INTEGER, AREA_VECTOR, AREA_STACK, AREA_COUNT } Area;

typedef struct {
    Area area;
    uint32_t index;
    IrType type; // IR_I64, or in AREA_VECTOR a float or a vector
} Seat;

typedef struct {
    Seat *seats; // of its pieces, which lie one after the other
    uint32_t count;
    bool is_indirect; // the one piece is its address
} Passing;

typedef struct {
    Importer *im;
    Passing *params;
    Passing result; // if it is indirect, its address is the first argument. Otherwise only the types matter
    uint32_t counts[AREA_COUNT]; // a seat that no piece takes holds zero
    uint32_t integer_registers;  // how many C has for arguments
} Seating;

uint32_t word_count(NativeType type);
// Gives a value that many pieces, each in the next seat of the area.
Passing take_seats(Seating *seating, Area area, IrType type, uint32_t count);

#endif
