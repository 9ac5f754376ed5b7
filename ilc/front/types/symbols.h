// What code and data can mention. There is one Symbol for each kind and subject, and every IrSymbol is one.
#ifndef ILC_FRONT_TYPES_SYMBOLS_H
#define ILC_FRONT_TYPES_SYMBOLS_H

#include "codegen/ir/ir.h"
#include "ilc/front/types/types.h"

typedef enum {
    SYMBOL_CODE,          // method
    SYMBOL_TYPE,          // type: its MethodTable
    SYMBOL_TYPE_OBJECT,   // type: its RuntimeType, frozen in the image
    SYMBOL_STATIC,        // field: a static's storage, a thread static's, or the bytes at an RVA
    SYMBOL_INIT_STATE,    // type: a word that holds its static constructor until that has run, then the MethodTable
    SYMBOL_STRING,        // bytes: a frozen string, in UTF-16
    SYMBOL_FROZEN,        // frozen: an object that a static constructor made at compile time
    SYMBOL_BYTES,         // bytes: constant data
    SYMBOL_CELL,          // method: a zeroed word in which it keeps something, such as a native function's address
    SYMBOL_METHOD_HANDLE, // method: what a RuntimeMethodHandle points at
    SYMBOL_FIELD_HANDLE,  // field: what a RuntimeFieldHandle points at
    SYMBOL_NATIVE,        // `ir.name`
    SYMBOL_STUB_CELL,     // method: the IlcStubCell of its code, which is left to the engine
    // These are facts for the graph. Only the last has an address, and only in a program with an engine: its IlcHandle.
    SYMBOL_CONSTRUCTED, // type: objects of exactly this type exist
    SYMBOL_VIRTUAL_USE, // method: it is called virtually, on objects that are assignable to its owner
    SYMBOL_KIND_COUNT
} SymbolKind;

typedef struct Frozen Frozen;

typedef struct {
    IrSymbol ir; // unless native, it is named once the world is final
    SymbolKind kind;
    uint32_t serial; // from one, in the order in which marking first met the symbols; it indexes each world's nodes
    union {
        void *subject;
        Type *type;
        Method *method;
        Field *field;
        const uint8_t *bytes;
        const Frozen *frozen;
    };
    uint32_t size; // of `bytes`
    void *address; // in a running program, once the engine has found or made it
} Symbol;

typedef struct {
    uint32_t offset; // of a word, whose bytes say how far into the target it points
    Symbol *target;
} FrozenPointer;

// An object or a static, as a static constructor left it at compile time.
struct Frozen {
    Type *type;           // of an object
    Type *owner;          // of the constructor
    uint32_t number;      // among the owner's objects
    const uint8_t *bytes; // from the object's address; its MethodTable is left out
    uint32_t size, pointer_count;
    const FrozenPointer *pointers;
    uint32_t holder_count; // the pointers to it in what its constructor left
    bool is_mortal; // the program can drop the object. Code must not name it, since the collector does not read code
};

static inline Symbol *symbol_from_ir(IrSymbol *symbol) {
    return (Symbol *)symbol;
}

// The symbol whose address the value is, if it is of this kind. Otherwise NULL.
static inline Symbol *symbol_of_kind(const IrFunction *function, IrValue value, SymbolKind kind) {
    Symbol *symbol = symbol_from_ir(ir_symbol_of(function, value));
    return symbol && symbol->kind == kind ? symbol : NULL;
}

// The same for an address that may have become an integer, as in a RuntimeTypeHandle.
static inline Symbol *symbol_in(const IrFunction *function, IrValue value, SymbolKind kind) {
    const IrInstr *instr = ir_instr(function, value);
    return symbol_of_kind(function, instr->op == IR_BITCAST ? ir_values(function, instr)[0] : value, kind);
}

static inline bool symbol_is_mortal(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FROZEN && symbol->frozen->is_mortal;
}

// The type of the object that the symbol is, or NULL.
Type *symbol_class(Universe *universe, const Symbol *symbol);

Symbol *symbol_for_type(SymbolKind kind, Type *type);
Symbol *symbol_for_method(SymbolKind kind, Method *method);
Symbol *symbol_for_field(Field *field);
Symbol *symbol_for_field_handle(Field *field);
// These copy their bytes, and equal contents are one symbol.
Symbol *symbol_for_bytes(Universe *universe, SymbolKind kind, const void *bytes, uint32_t size);
typedef enum { NATIVE_FUNCTION, NATIVE_DATA, NATIVE_THREAD_LOCAL } NativeKind;
Symbol *symbol_for_native(Universe *universe, const char *name, NativeKind kind);

#endif
