// Finds the native functions that a program imports: the runtime's, the linked archives', and those of shared
// libraries.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/facts.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/interop/internal.h"
#include "ilc/front/import/interop/interop.h"
#include "ilc/front/import/interop/native_abi.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/replacements.h"
#include "ilc/front/import/values.h"

// II.23.1.8
enum { IMPORT_CHARSET_MASK = 6, IMPORT_UNICODE = 4, IMPORT_SETS_LAST_ERROR = 0x40 };
enum { NO_SEARCH_PATH = -1 };

static const char *const linked_libraries[] = {
    "System.Native",
    "System.Globalization.Native",
    "System.IO.Compression.Native",
    "System.Net.Security.Native",
    "System.Security.Cryptography.Native.OpenSsl",
};

static IrValue native_function(Importer *im, const char *name) {
    return symbol_address(im, symbol_for_native(im->universe, name, NATIVE_FUNCTION));
}

// ---- Functions of the runtime, which are called directly, with no transition to native code

static const char *runtime_name(Importer *im, Method *method) {
    Module *module = method->owner->module;
    uint32_t token = make_token(TOKEN_METHOD, method->row);
    Blob arguments = {0}, name = {0};
    if (module_find_attribute(module, token, "System.Runtime.RuntimeImportAttribute", &arguments))
        blob_string(&arguments); // the library, which is always "*"
    else if (!module_find_attribute(module, token, "Ilc.NativeAttribute", &arguments))
        return NULL;
    name = blob_string(&arguments);
    return name.size ? arena_format(&im->arena, "%.*s", (int)name.size, (const char *)name.bytes) : method->name;
}

static const Signature *widen_arguments(Importer *im, const Signature *signature, Operand *args) {
    Signature *wide = arena_copy(&im->arena, signature, sizeof *signature);
    Type **params = arena_new(&im->arena, Type *, signature->params.count);
    for (uint32_t i = 0; i < signature->params.count; i++) {
        Type *type = params[i] = signature->params.items[i];
        if (type->kind == TYPE_STRUCT || value_size(type) >= 4)
            continue;
        args[i] = from_native_bits(im, to_native_bits(im, args[i], type), type);
        params[i] = primitive_type(im, TYPE_I32);
    }
    wide->params.items = params;
    return wide;
}

bool expand_runtime_import(Importer *im, Call *call) {
    Method *method = call->method;
    Module *module = method->owner->module;
    if (method->kind != METHOD_DECLARED || !module->is_framework || !(method->attributes & METHOD_STATIC) ||
        metadata_has_body(module->metadata, method->row) || replacement_of(im->imports, method))
        return false;
    const char *name = runtime_name(im, method);
    if (!name)
        return false;
    const Signature *signature = method_signature(method);
    uint32_t token = facts_find(im->imports, fact_about_name(FACT_RUNTIME_EXPORT, name));
    Method *exported = token ? module_method(universe_corelib(im->universe), token, (GenericContext){0}) : NULL;
    if (exported && method_signature(exported)->params.count == call->count) {
        call->result = call_method(im, exported, call->args);
        call->result.type = signature->result;
        return true;
    }
    bool is_math = signature->result->kind == TYPE_F32 || signature->result->kind == TYPE_F64;
    call->result = call_code(im, native_function(im, name), widen_arguments(im, signature, call->args), call->args,
                             is_math ? IR_NO_THROW : 0);
    return true;
}

// ---- P/Invoke

// Probing would add the prefix and the suffix where they are missing.
static bool names_library(const char *written, const char *name) {
    written += starts_with(written, "lib") ? strlen("lib") : 0;
    return starts_with(written, name) && (!written[strlen(name)] || same_text(written + strlen(name), ".so"));
}

static bool is_linked(const Module *module, const char *library) {
    for (size_t i = 0; i < COUNT_OF(linked_libraries); i++)
        if (names_library(library, linked_libraries[i]))
            return true;
    return module->is_framework && same_text(library, "*");
}

static int32_t search_path(Method *method) {
    const char *attribute = "System.Runtime.InteropServices.DefaultDllImportSearchPathsAttribute";
    Module *module = method->owner->module;
    Blob arguments = {0};
    if (module_find_attribute(module, make_token(TOKEN_METHOD, method->row), attribute, &arguments) ||
        module_find_attribute(module, make_token(TOKEN_ASSEMBLY, 1), attribute, &arguments))
        return (int32_t)blob_integer(&arguments, 4);
    return NO_SEARCH_PATH;
}

// The first call finds the function, and leaves its address in the method's cell.
static IrValue bind_lazily(Importer *im, NativeImport import) {
    Method *method = im->method;
    IrValue cell = symbol_address(im, symbol_for_method(SYMBOL_CELL, method));
    IrValue is_bound = is_not_null(im, scalar_operand(ir_load(im->builder, IR_PTR, cell, IR_ALIAS_ANY, IR_VOLATILE)));
    IrBlockId bind = new_block_here(im), bound = new_block_here(im);
    ir_branch(im->builder, is_bound, bound, bind, IR_LIKELY);
    ir_begin(im->builder, bind);
    Operand args[] = {string_operand(im, import.library, strlen(import.library)),
                      string_operand(im, import.entry, strlen(import.entry)),
                      scalar_operand(method_table_address(im, method->owner)),
                      scalar_operand(const_i32(im, search_path(method)))};
    Operand found = call_method(im, library_method(im->universe, "Ilc.NativeLibraries", "Find", COUNT_OF(args)), args);
    ir_store(im->builder, cell, coerce_value(im, found.value, IR_PTR), IR_ALIAS_ANY, IR_VOLATILE);
    ir_jump(im->builder, bound);
    ir_begin(im->builder, bound);
    return ir_load(im->builder, IR_PTR, cell, IR_ALIAS_ANY, IR_VOLATILE);
}

void build_pinvoke(Importer *im) {
    Method *method = im->method->kind == METHOD_ORIGINAL ? im->method->target : im->method;
    Module *module = method->owner->module;
    NativeImport import = {0};
    if (!metadata_native_import(module->metadata, method->row, &import) || im->signature->has_this)
        invalid_program(im, "a P/Invoke that is not static, or names no library");
    if (im->signature->is_vararg)
        invalid_program(im, "variable argument lists are not supported on Linux");
    Declaration declaration = plain_declaration(module, method, im->signature);
    declaration.is_unicode = (import.flags & IMPORT_CHARSET_MASK) == IMPORT_UNICODE;
    declaration.sets_last_error = import.flags & IMPORT_SETS_LAST_ERROR;
    declaration.returns_hresult = !(method->implementation & IMPL_PRESERVE_SIG);
    declaration.suppresses_transition =
        method_has_attribute(method, "System.Runtime.InteropServices.SuppressGCTransitionAttribute");
    Blob position = {0};
    if (module_find_attribute(module, make_token(TOKEN_METHOD, method->row),
                              "System.Runtime.InteropServices.LCIDConversionAttribute", &position))
        declaration.culture_position = (uint32_t)blob_integer(&position, 4) + 1;
    const ImportSetup *setup = &im->imports->setup;
    bool is_direct =
        is_linked(module, import.library) || (setup->is_direct && setup->is_direct(setup->context, import));
    IrValue code = is_direct ? native_function(im, import.entry) : bind_lazily(im, import);
    emit_return(im, marshal_call(im, &declaration, code, im->params));
}

Operand call_unmanaged_pointer(Importer *im, IrValue code, const Signature *signature, Operand *args) {
    if (signature->has_this || signature->is_vararg)
        invalid_program(im, "a native function pointer with `this` or variable arguments");
    Declaration declaration = plain_declaration(im->source->owner->module, NULL, signature);
    return marshal_call(im, &declaration, code, args);
}
