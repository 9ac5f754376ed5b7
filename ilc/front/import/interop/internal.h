// Marshalling: what each managed value looks like to native code, and how it is converted.
//
// The conversions are written in C#, as implementations of Ilc.IConverter (runtime/managed/MarshalConverters.cs). The
// compiler chooses one for each parameter and field, lays out the native memory, and calls the steps in order.
#ifndef ILC_FRONT_IMPORT_INTEROP_INTERNAL_H
#define ILC_FRONT_IMPORT_INTEROP_INTERNAL_H

#include "ilc/front/import/interop/native_abi.h"

typedef enum { USE_PARAMETER, USE_RESULT, USE_FIELD, USE_ELEMENT } Use;

// Where a value is declared.
typedef struct {
    Use use;
    Module *module;
    uint32_t token; // of the Param or Field that may have a MarshalAs, or zero
    bool is_unicode;
    uint32_t depth; // of nesting in structs
} Usage;

typedef struct {
    Type *type;
    NativeType native;
    Type *converter;          // NULL if the managed bytes are the native ones
    uint32_t pin_offset;      // if not zero, native code can use the object's own contents, which start here
    uint32_t count, stride;   // of an array's elements, or of a string that lies in a struct
    uint32_t count_parameter; // one more than the index of a parameter that adds to `count`, or zero
    bool is_updated;          // native changes come back without [Out]
    bool is_outbound;         // only managed code can pass it to native code
    bool borrows;             // it has fields with handles or delegates, which a call must hold until it ends
    Blob cookie;              // of a custom marshaler
} Marshaller;

typedef struct {
    Field *field;
    uint32_t offset;
    Marshaller marshaller;
} NativeField;

typedef struct {
    NativeType native;
    NativeField *fields; // inherited ones first
    uint32_t count;
    bool is_blittable, borrows;
} NativeLayout;

// A native function, or a managed one as native code sees it.
typedef struct {
    Method *method; // has the parameters' attributes; NULL for a function pointer
    Module *module;
    const Signature *signature; // its `this` is ignored
    bool is_raw;                // nothing is converted, as under DisableRuntimeMarshalling
    bool is_unicode, sets_last_error, returns_hresult, suppresses_transition;
    uint32_t culture_position; // one more than the index at which LCIDConversion inserts an argument, or zero
} Declaration;

// ---- marshal_types.c. What cannot be marshalled fails: as unsupported, or for a field with a type load failure.

Marshaller choose_marshaller(Importer *im, Type *type, Usage usage);
Marshaller raw_marshaller(Type *type);
_Noreturn void refuse_type(Type *type, const char *reason);

// The state that the steps of one conversion share: an Ilc.Site.
IrValue new_marshal_site(Importer *im, const Marshaller *marshaller);
void set_site_count(Importer *im, IrValue site, IrValue count);
void set_site_field(Importer *im, IrValue site, const char *name, Operand value);
// Whether the converter has a method of IConverter, and a call of it if so.
bool has_marshal_step(const Marshaller *marshaller, const char *step);
void emit_marshal_step(Importer *im, const Marshaller *marshaller, const char *step, IrValue managed, IrValue native,
                       IrValue site);

// ---- marshal_layouts.c

NativeLayout native_layout(Importer *im, Type *type, uint32_t depth);

// ---- marshal_calls.c. What cannot be marshalled throws MarshalDirectiveException when it is reached.

Declaration plain_declaration(Module *module, Method *method, const Signature *signature);
Operand marshal_call(Importer *im, const Declaration *declaration, IrValue code, Operand *args);
// What a shared library exports for an [UnmanagedCallersOnly] method. This one fails at once.
Method *library_entry_of(Imports *imports, Method *method);

#endif
