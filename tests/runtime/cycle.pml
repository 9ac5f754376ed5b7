/* A model of a cycle (runtime/gc/cycle.c), for spin. The program, a marker and the collector's pauses interleave in every
 * way, over a heap of a few objects. Each has one field, and a card of its own.
 *
 * It checks that no root and no weak handle ever leads to an object that has been freed, and that the marker reads only
 * old objects. -DWITHOUT=NAME leaves out one rule of the protocol, and the check must then fail. */
#define OWED_CARDS 1  /* a minor collection passes its cards on to the cycle */
#define LAST_ROOTS 2  /* the roots are found again at the end */
#define AGE_TEST 3    /* the marker passes over what is not old */
#define END_OF_TURN 4 /* a pause waits for the marker's turn to end */
#define SAFEPOINTS 5  /* no pause comes between a store and its card */
#ifndef WITHOUT
#define WITHOUT 0
#endif

#ifndef OBJECTS
#define OBJECTS 2 /* numbered from 1; 0 is null. Three, the most, have too many states for a whole search */
#endif
#define BIT(object) ((1 << (object)) & ~1)
#define HAS(set, object) (((set) & BIT(object)) != 0)
#define EACH(object) for (object : 1 .. OBJECTS)

byte field[OBJECTS + 1], root[2], weak;
byte young, old, dirty, marked, owed, waiting; /* sets of objects; the cards of young ones do not matter */
bool is_in_cycle, is_in_store, is_in_shift, is_in_turn;
hidden byte i, pass, found;

/* Frees the objects outside `kept`, and checks that nothing can still reach them. */
inline free_all_but(kept) {
    old = kept;
    young = 0;
    weak = (HAS(old, weak) -> weak : 0);
    EACH(i) {
        field[i] = (HAS(old, i) -> field[i] : 0);
        assert(field[i] == 0 || HAS(old, field[i]))
    }
    assert(((BIT(root[0]) | BIT(root[1])) & ~old) == 0)
}

/* Adds to `found` what it leads to, without entering `known`. */
inline close_found(known) {
    EACH(pass) {
        EACH(i) {
            found = found | (HAS(found & ~(known), i) -> BIT(field[i]) : 0)
        }
    }
}

inline follow_fields(holders) {
    EACH(i) {
        found = found | (HAS(holders, i) -> BIT(field[i]) : 0)
    }
}

inline collect_young() {
    found = BIT(root[0]) | BIT(root[1]);
    follow_fields(dirty);
    close_found(old);
    owed = owed | (is_in_cycle && WITHOUT != OWED_CARDS -> dirty : 0);
    dirty = 0;
    free_all_but(old | found)
}

inline find_work() {
    found = (is_in_cycle && WITHOUT == LAST_ROOTS -> 0 : BIT(root[0]) | BIT(root[1]));
    follow_fields(owed & marked);
    waiting = (waiting | found) & ~marked;
    owed = 0;
    is_in_cycle = true
}

inline end_cycle() {
    found = waiting & old;
    close_found(marked);
    free_all_but(marked | found);
    marked = 0;
    waiting = 0;
    is_in_cycle = false
}

/* The two roots are alike, so each action has one form, and a swap gives the others. */
active proctype program() {
    byte made;
    do
    :: d_step { made = root[0]; root[0] = root[1]; root[1] = made; made = 0 }
    :: root[0] = 0
    :: root[0] = root[1]
    :: root[0] = weak
    :: weak = root[0]
    :: d_step { root[1] -> root[0] = field[root[1]] }
    :: d_step { root[1] -> field[root[1]] = root[0]; is_in_store = true }
       if :: root[0] = 0 :: skip fi; /* the value may be dead by now */
       d_step { dirty = dirty | BIT(root[1]) & old; is_in_store = false }
    :: d_step { /* a new object gets its field without a barrier */
           (young | old) != (1 << OBJECTS + 1) - 2 ->
           for (made : 1 .. OBJECTS) {
               if
               :: !HAS(young | old, made) -> break
               :: else
               fi
           }
           young = young | BIT(made);
           field[made] = root[0];
           root[0] = made;
           made = 0
       }
    od
}

#define ANY_OF(set, action) \
    if :: d_step { HAS(set, 1) -> item = 1; action } \
       :: d_step { HAS(set, 2) -> item = 2; action } \
       :: d_step { HAS(set, 3) -> item = 3; action } fi

active proctype marker() {
    byte item;
    do
    :: is_in_turn = true;
       if
       :: !is_in_shift
       :: is_in_shift ->
          if
          :: ANY_OF(waiting, waiting = waiting & ~BIT(item));
             d_step {
                 item = (HAS(marked, item) || (!HAS(old, item) && WITHOUT != AGE_TEST) -> 0 : item);
                 assert(item == 0 || HAS(old, item));
                 marked = marked | BIT(item)
             }
          :: ANY_OF(owed, owed = owed & ~BIT(item); item = (HAS(marked, item) -> item : 0))
          :: skip
          fi;
          item = field[item]; /* the program may be storing to it */
          d_step { waiting = waiting | BIT(item) & ~marked; item = 0 }
       fi;
       is_in_turn = false
    od
}

active proctype collector() {
    do
    :: is_in_shift = false;
       !is_in_turn || WITHOUT == END_OF_TURN;
       atomic {
           !is_in_store || WITHOUT == SAFEPOINTS;
           if
           :: d_step { collect_young() }
           :: d_step { collect_young(); find_work() } /* a start, or an attempt to end that gives up */
           :: d_step { is_in_cycle -> collect_young(); find_work(); end_cycle() }
           fi;
           is_in_shift = is_in_cycle
       }
    od
}
