// Compiles and frees DynamicMethods. Each is the first method of a global type, its holder.
//
// The universe frees nothing, so a holder is used again, with its Methods, symbols and stubs. Only its metadata and its
// code are freed. So there are never more holders than methods that were alive at once.
#include "ilc/engine/emit/emit.h"
#include "ilc/engine/install.h"
#include "ilc/engine/internal.h"
#include "ilc/front/types/implicit.h"

static VEC(Type *) spare_holders;
static Map owners; // by holder: the weak handle of its managed state, or NULL while it is spare

static Method *method_of(Type *holder) {
    return bound_methods(holder).items[0];
}

static const void *take(void *handle) {
    static const Outline outline = {
        .assembly = "<Dynamic>", .namespace_name = "", .name = "<Module>", .is_global = true};
    Type *holder = spare_holders.count ? vec_pop(&spare_holders) : bound_declare(engine_universe(), &outline);
    bound_clear(holder);
    map_at(&owners, key_of(holder, 0))->pointer = handle;
    return holder;
}

const void *ilc_engine_take_dynamic(IlcObject **handle) {
    return emit_run(take, (void *)handle);
}

// A filter needs no owner, since it only runs above a frame of the method itself. A tail call may leave a forwarder
// without one, so the helpers have the owner too. They come first, and are then called without their stubs.
static const void *compile(void *holder) {
    MethodList methods = bound_methods(holder);
    const void *code = NULL;
    for (uint32_t i = methods.count; i--;) {
        code = compiled_code(methods.items[i]);
        install_set_owner(code, (IlcObject *const *)map_get(&owners, key_of(holder, 0)).pointer);
    }
    return code;
}

const void *ilc_engine_compile_dynamic(Type *holder) {
    return emit_run(compile, holder);
}

static const void *find_stub(void *holder) {
    return engine_address(symbol_for_method(SYMBOL_CODE, method_of(holder)));
}

const void *ilc_engine_dynamic_stub(Type *holder) {
    return emit_run(find_stub, holder);
}

static const void *find_thunk(void *holder) {
    return engine_address(symbol_for_method(SYMBOL_CODE, invoke_thunk_of(method_signature(method_of(holder)))));
}

const void *ilc_engine_dynamic_thunk(Type *holder) {
    return emit_run(find_thunk, holder);
}

static const void *find_owner(void *method) {
    return map_get(&owners, key_of(((const Method *)method)->owner, 0)).pointer;
}

// The handle of the DynamicMethod that this method belongs to, or NULL.
const void *ilc_engine_dynamic_owner(Method *method) {
    return method->owner->row == 1 ? emit_run(find_owner, method) : NULL;
}

// ---- Freeing

static void free_filters(void *holder) {
    Method *method = method_of(holder);
    MethodBody body;
    metadata_body(method->owner->module->metadata, method->row, &body);
    for (uint32_t i = 0; i < body.clauses.count; i++)
        forget_code(filter_method(method, i));
    vec_free(&body.clauses);
}

static const void *give_back(void *holder) {
    MethodList methods = bound_methods(holder);
    if (methods.count)
        failure_try(free_filters, holder, NULL); // a body that cannot be read has never run
    for (uint32_t i = 0; i < methods.count; i++)
        forget_code(methods.items[i]);
    bound_clear(holder);
    map_at(&owners, key_of(holder, 0))->pointer = NULL;
    vec_push(&spare_holders, (Type *)holder);
    return holder;
}

void ilc_engine_return_dynamic(Type *holder) {
    emit_run(give_back, holder);
}
