// Sets of values, and how they grow.
#include "ilc/analysis/infer/internal.h"

Type *class_of_atom(const Inference *inference, Atom atom) {
    if (atom.kind == ATOM_SYMBOL)
        return symbol_class(inference->world->universe, atom.symbol);
    if (atom.kind == ATOM_DELEGATE)
        return atom.delegate->type;
    return atom.kind == ATOM_OBJECT ? atom.type : NULL;
}

Method *code_of_atom(Atom atom) {
    return atom.kind == ATOM_SYMBOL && atom.symbol->kind == SYMBOL_CODE ? atom.symbol->method : NULL;
}

bool may_die(Atom atom) {
    if (atom.kind == ATOM_SYMBOL)
        return symbol_is_mortal(atom.symbol);
    return atom.kind != ATOM_NUMBER && !atom.is_immortal;
}

bool may_be(const Fact *fact, int64_t number) {
    each_atom (atom, fact)
        if (atom->kind == ATOM_NUMBER && atom->number == number)
            return true;
    return fact->is_any;
}

static void escape_atom(Inference *inference, Atom atom) {
    if (atom.kind == ATOM_DELEGATE)
        escape_delegate(inference, atom.delegate);
    if (code_of_atom(atom))
        escape_method(inference, code_of_atom(atom));
    else if (class_of_atom(inference, atom))
        escape_type(inference, class_of_atom(inference, atom));
}

void escape_fact(Inference *inference, const Fact *fact) {
    each_atom (atom, fact)
        escape_atom(inference, *atom);
}

bool add_any(Fact *fact) {
    if (fact->is_any)
        return false;
    uint8_t kept = 0;
    each_atom (atom, fact)
        if (atom->kind != ATOM_NUMBER)
            fact->atoms[kept++] = *atom;
    fact->count = kept;
    return fact->is_any = true;
}

bool add_atom(Inference *inference, Fact *fact, Atom atom) {
    Type *type = atom.kind == ATOM_DELEGATE ? NULL : class_of_atom(inference, atom);
    for (uint32_t i = 0; i < fact->count; i++) {
        Atom *held = &fact->atoms[i];
        if (held->kind == atom.kind && held->number == atom.number && held->is_immortal == atom.is_immortal)
            return false;
        // Two objects of one type take one place.
        if (type && held->kind != ATOM_DELEGATE && class_of_atom(inference, *held) == type) {
            Atom both = {.kind = ATOM_OBJECT, .is_immortal = !may_die(*held) && !may_die(atom), .type = type};
            bool grew = held->kind == ATOM_SYMBOL || held->is_immortal != both.is_immortal;
            *held = both;
            return grew;
        }
    }
    if (fact->is_any && (atom.kind == ATOM_NUMBER || (type && facts_of_type(inference, type)->has_escaped)))
        return false;
    if (fact->count < MOST_ATOMS) {
        fact->atoms[fact->count++] = atom;
        return true;
    }
    escape_atom(inference, atom);
    return add_any(fact);
}

bool add_fact(Inference *inference, Fact *fact, const Fact *more) {
    bool grew = more->is_any && add_any(fact);
    each_atom (atom, more)
        grew |= add_atom(inference, fact, *atom);
    return grew;
}
