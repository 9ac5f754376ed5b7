// What each kind of node needs.
#include "ilc/analysis/mark/internal.h"
#include "ilc/front/types/implicit.h"

static Symbol *code(Method *method) {
    return symbol_for_method(SYMBOL_CODE, method);
}

static Symbol *table(Type *type) {
    return symbol_for_type(SYMBOL_TYPE, type);
}

static Symbol *constructed(Type *type) {
    return symbol_for_type(SYMBOL_CONSTRUCTED, type);
}

static Symbol *library_code(World *world, const char *type_name, const char *name) {
    return code(library_method(world->universe, type_name, name, -1));
}

void add_roots(World *world) {
    ExportList exports = imports_exports(world->state->setup.imports);
    world->root = exports.items[0].method;
    world->state->boxer = library_code(world, "System.Runtime.RuntimeExports", "RhBox");
    world->state->marshaller = library_code(world, "Ilc.TypeMarshaller", "ForType");
    world_require(world, NULL, NULL, code(world->root), "the root");
    for (uint32_t i = 1; i < exports.count; i++)
        world_require(world, NULL, NULL, code(exports.items[i].method), "called by the runtime");
    world_require(world, NULL, NULL,
                  library_code(world, "Internal.Runtime.CompilerHelpers.ThrowHelpers", "ThrowNullReferenceException"),
                  "called by lowered code");
    world_require(world, NULL, NULL, constructed(type_array(universe_known(world->universe, KNOWN_OBJECT))),
                  "the model for arrays");
}

// ---- Methods

typedef struct {
    World *world;
    DepNode node;
    const IrFunction *body;
    const IrInstr *instr; // NULL for a region
} Walk;

// An edge's detail is one more than the IL offset that it comes from.
static void mention(const Walk *walk, Symbol *symbol, const char *reason) {
    uint32_t detail =
        walk->instr && walk->instr->position ? walk->body->positions.items[walk->instr->position].il_offset + 1 : 0;
    if (symbol->kind != SYMBOL_NATIVE)
        add_edge(walk->world, (DepEdge){.source = walk->node,
                                        .target = node_for(walk->world, symbol),
                                        .detail = detail,
                                        .reason = reason});
}

// An array can be allocated from its type alone, as GC.AllocateArray does, so naming the type constructs it.
static bool names_array_type(const Symbol *symbol) {
    return (symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_TYPE_OBJECT) && type_is_array(symbol->type) &&
           !symbol->type->is_open;
}

static void mention_operand(const Walk *walk, Symbol *symbol, uint32_t index) {
    static const char *const reasons[SYMBOL_KIND_COUNT] = {
        [SYMBOL_CODE] = "takes the address", [SYMBOL_TYPE] = "names",     [SYMBOL_TYPE_OBJECT] = "typeof",
        [SYMBOL_STATIC] = "accesses",        [SYMBOL_STRING] = "literal", [SYMBOL_INIT_STATE] = "initialises"};
    IrOp op = walk->instr->op;
    if (op == IR_NEW || op == IR_NEW_ARRAY)
        mention(walk, constructed(symbol->type), "allocates");
    else if (op != IR_CHECK && names_array_type(symbol))
        mention(walk, constructed(symbol->type), "may allocate");
    else if (symbol->kind == SYMBOL_CODE &&
             ((op == IR_CALL && index == 0) || ir_op_traits[op] & IR_MANAGED || op == IR_CHECK))
        mention(walk, symbol, "calls");
    else
        mention(walk, symbol, reasons[symbol->kind] ? reasons[symbol->kind] : "uses");
}

static void mention_test(const Walk *walk, Type *type) {
    World *world = walk->world;
    mention(walk, table(type), "tests for");
    if (!map_at(&world->state->tested, key_of(type, 0))->number++)
        vec_push(&world->tested, type);
}

// A NEED of a method stands for a call that was folded to a constant. The method stays marked until the final world,
// which gives it no code.
static void mention_need(const Walk *walk, Symbol *symbol) {
    if (symbol->kind == SYMBOL_CODE)
        map_at(&walk->world->state->folded, key_of(symbol->method, 0))->number = 1;
    if (symbol->kind != SYMBOL_CODE || !walk->world->state->setup.is_final)
        mention(walk, symbol, symbol->kind == SYMBOL_CODE ? "calls" : "may make");
}

static void walk_instruction(const Walk *walk) {
    const IrInstr *instr = walk->instr;
    const IrValue *values = ir_values(walk->body, instr);
    for (uint32_t i = 0; i < instr->value_count; i++) {
        IrSymbol *symbol = ir_symbol_of(walk->body, values[i]);
        if (symbol)
            mention_operand(walk, symbol_from_ir(symbol), i);
    }
    if (instr->op == IR_VIRTUAL)
        mention(walk, symbol_for_method(SYMBOL_VIRTUAL_USE, instr->handle), "calls virtually");
    else if (instr->op == IR_IS_INSTANCE)
        mention_test(walk, instr->handle);
    else if (instr->op == IR_NEED)
        mention_need(walk, instr->handle);
}

static void walk_body(Walk walk) {
    for (IrRegionId id = 1; id < walk.body->regions.count; id++) {
        const IrRegion *region = &walk.body->regions.items[id];
        if (region->symbol)
            mention(&walk, symbol_from_ir(region->symbol), region->kind == IR_REGION_CATCH ? "catches" : "filter");
    }
    for (IrValue value = 1; value < walk.body->instrs.count; value++) {
        walk.instr = ir_instr(walk.body, value);
        walk_instruction(&walk);
    }
}

static void add_code_edges(World *world, DepNode node, Method *method) {
    if (facts_of(world, node)->is_deferred) {
        vec_push(&world->deferred, method);
        require_visibly(world, code(method), NULL, symbol_for_method(SYMBOL_STUB_CELL, method), "left to the engine");
        return;
    }
    vec_push(&world->methods, method);
    for (const IrFunction *body = facts_of(world, node)->body; body; body = body->base)
        walk_body((Walk){world, node, body, NULL});
}

// ---- Types

static void require_types(World *world, Symbol *source, TypeList types, const char *reason) {
    for (uint32_t i = 0; i < types.count; i++)
        if (types.items[i])
            world_require(world, source, NULL, table(types.items[i]), reason);
}

// A MethodTable lists only the interfaces that have one. The library's casts may match others through variance.
static void require_variant_interfaces(World *world, Symbol *source, Type *type) {
    TypeList interfaces = type->is_open || type->kind > TYPE_ARRAY ? (TypeList){0} : type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        Type *interface = interfaces.items[i];
        if (interface->arguments.count && (type_is_array(type) || type_is_variant(interface)))
            world_require(world, source, table(interface->definition), table(interface), "variant interface");
    }
}

// In an open world such a type may stay dormant.
static void require_box(World *world, Symbol *source, Type *type) {
    if (world->is_open)
        return;
    if (type_is(type, KNOWN_NULLABLE) && type->arguments.count)
        type = type->arguments.items[0];
    if (type_is_value(type) && type->kind != TYPE_VOID && !type->is_open && !type_is_byref_like(type))
        world_require(world, source, world->state->boxer, constructed(type), "may be boxed by its type");
}

static void add_type_edges(World *world, Symbol *symbol) {
    Type *type = symbol->type;
    Type *base = type->kind <= TYPE_ARRAY ? type_base(type) : NULL;
    Type *enclosing = type->definition == type ? type_enclosing(type) : NULL;
    world_require(world, symbol, NULL, symbol_for_type(SYMBOL_TYPE_OBJECT, type), "its Type object");
    require_types(world, symbol, (TypeList){&base, base && !base->is_open}, "base type");
    require_types(world, symbol, (TypeList){&enclosing, 1}, "enclosing type");
    require_types(world, symbol, (TypeList){&type->element, 1}, "element type");
    require_types(world, symbol, (TypeList){&type->definition, type->arguments.count > 0}, "definition");
    require_types(world, symbol, type->arguments, "type argument");
    if (type->signature) {
        require_types(world, symbol, (TypeList){&type->signature->result, 1}, "result type");
        require_types(world, symbol, type->signature->params, "parameter type");
    }
    require_variant_interfaces(world, symbol, type);
    if (type->is_enum)
        require_box(world, symbol, type); // as Enum.ToObject does
    if (!world->is_open && type_may_be_marshalled(type))
        world_require(world, symbol, world->state->marshaller, constructed(type), "may be marshalled by its type");
}

static void add_constructed_edges(World *world, DepNode node, Symbol *symbol) {
    Type *type = symbol->type;
    facts_of(world, node)->rank = world->constructed.count;
    vec_push(&world->constructed, type);
    world->has_dynamic_casts |= type_casts_dynamically(type);
    world_require(world, symbol, NULL, table(type), "its MethodTable");
    Method *finalizer = type_finalizer(type);
    if (finalizer)
        require_visibly(world, symbol, NULL, code(finalizer), "finalizer");
    if (type_is_array(type))
        require_box(world, symbol, type->element); // as Array.GetValue and Array.Copy do
    overrides_add_type(world, type);
}

// ---- Statics

// The engine runs a constructor afresh if the image holds nothing of it. With only a part of its work there, that would
// make a second copy of some objects. So an open world has all that the constructor left, or nothing.
static void require_whole_initializer(World *world, Symbol *source, Type *owner) {
    const WorldSetup *setup = &world->state->setup;
    if (!world->is_open || !setup->preinit)
        return;
    // Code can mention a static without its constructor. If other code had that run later, this world would not notice.
    if (setup->body ? preinit_has_run(setup->preinit, owner) : preinit_try(setup->preinit, owner))
        require_visibly(world, source, NULL, symbol_for_type(SYMBOL_INIT_STATE, owner), "set at compile time by");
}

static void require_statics(World *world, Symbol *state) {
    FieldList fields = type_fields(state->type);
    for (uint32_t i = 0; i < fields.count; i++)
        if (world_static(world, fields.items[i]))
            require_visibly(world, state, NULL, symbol_for_field(fields.items[i]), "the engine may access");
}

static void add_initializer_edges(World *world, Symbol *symbol) {
    if (preinit_has_run(world->preinit, symbol->type)) {
        if (world->is_open)
            require_statics(world, symbol);
        return;
    }
    require_visibly(world, symbol, NULL, code(type_static_constructor(symbol->type)), "static constructor");
    require_visibly(world, symbol, NULL, table(symbol->type), "named if it fails");
}

static void add_frozen_edges(World *world, Symbol *symbol, const Frozen *frozen) {
    if (frozen && frozen->type)
        require_visibly(world, symbol, NULL, constructed(frozen->type), "frozen");
    for (uint32_t i = 0; frozen && i < frozen->pointer_count; i++) {
        Symbol *target = frozen->pointers[i].target;
        require_visibly(world, symbol, NULL, target, "holds");
        if (names_array_type(target))
            require_visibly(world, symbol, NULL, constructed(target->type), "may allocate");
    }
}

void add_edges_of(World *world, DepNode node) {
    Symbol *symbol = dep_subject(world->graph, node);
    switch (symbol->kind) {
    case SYMBOL_CODE: add_code_edges(world, node, symbol->method); break;
    case SYMBOL_TYPE: add_type_edges(world, symbol); break;
    case SYMBOL_CONSTRUCTED: add_constructed_edges(world, node, symbol); break;
    case SYMBOL_VIRTUAL_USE:
        vec_push(&world->selectors, symbol->method);
        overrides_add_selector(world, symbol->method);
        break;
    case SYMBOL_TYPE_OBJECT:
        world_require(world, symbol, NULL, table(symbol->type), "stands for");
        world_require(world, symbol, NULL, constructed(universe_known(world->universe, KNOWN_RUNTIME_TYPE)), "frozen");
        break;
    case SYMBOL_STRING:
        world_require(world, symbol, NULL, constructed(universe_known(world->universe, KNOWN_STRING)), "frozen");
        break;
    case SYMBOL_INIT_STATE: add_initializer_edges(world, symbol); break;
    case SYMBOL_STATIC:
        require_whole_initializer(world, symbol, symbol->field->owner);
        add_frozen_edges(world, symbol, world_static(world, symbol->field));
        break;
    case SYMBOL_FROZEN:
        require_whole_initializer(world, symbol, symbol->frozen->owner);
        add_frozen_edges(world, symbol, symbol->frozen);
        break;
    default: break;
    }
}
