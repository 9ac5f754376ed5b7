#include "runtime/stack_walk.h"

#include "runtime/fatal.h"
#include "runtime/format/abi.h"
#include "runtime/processor.h"
#include "runtime/threads.h"

typedef struct {
    uintptr_t address, frame_pointer;
    uintptr_t low, high; // what is left of the stack
} Walk;

static Walk begin_walk(uintptr_t address, uintptr_t frame_pointer) {
    Walk walk = {.address = address, .frame_pointer = frame_pointer};
    ilc_stack_bounds(&walk.low, &walk.high);
    return walk;
}

// Native code may keep anything in the frame pointer's register, so each link is checked. The address becomes zero at
// the end.
__attribute__((noinline)) static void step_out(Walk *walk) {
    const uintptr_t *link = (const uintptr_t *)walk->frame_pointer;
    walk->address = 0;
    if (walk->frame_pointer < walk->low || walk->frame_pointer > walk->high - 2 * sizeof *link)
        return;
    walk->low = (uintptr_t)(link + 2);
    walk->frame_pointer = link[0];
    walk->address = ilc_plain_address(link[1]);
}

int32_t ilc_capture_frames(uintptr_t *frames, int32_t capacity) {
    int32_t count = 0;
    Walk walk = begin_walk(0, (uintptr_t)__builtin_frame_address(0));
    for (step_out(&walk); walk.address; step_out(&walk)) {
        uint32_t frame_count = ilc_frame_count(walk.address);
        for (uintptr_t depth = 0; depth < frame_count; depth++, count++)
            if (count < capacity)
                frames[count] = walk.address | depth << ILC_FRAME_DEPTH_SHIFT;
    }
    return count <= capacity ? count : -count;
}

static void print_number(uint32_t number) {
    if (number >= 10)
        print_number(number / 10);
    ilc_print((char[]){(char)('0' + number % 10), 0});
}

// Prints the frames at the walk's address, and steps out of them.
static void print_call(Walk *walk) {
    IlcFrameInfo info;
    for (uintptr_t depth = 0; ilc_describe_frame(walk->address | depth << ILC_FRAME_DEPTH_SHIFT, &info); depth++) {
        const char *parts[] = {"   at ", info.owner, *info.owner ? "." : "", info.name, info.parameters, "\n"};
        for (size_t i = 0; i < sizeof parts / sizeof *parts && !info.is_hidden; i++)
            ilc_print(parts[i]);
    }
    step_out(walk);
}

static void skip_calls(Walk *walk, uint32_t count) {
    while (count-- && walk->address)
        step_out(walk);
}

// How many times the next `period` calls come in a row.
static uint32_t count_repeats(Walk walk, uint32_t period) {
    Walk ahead = walk;
    skip_calls(&ahead, period);
    uint32_t matches = 0;
    for (; ahead.address && ahead.address == walk.address; step_out(&ahead), step_out(&walk))
        matches++;
    return matches / period + 1;
}

__attribute__((minsize)) void ilc_print_frames(uintptr_t address, uintptr_t frame_pointer) {
    // The stack has overflowed, so it is mostly one cycle of calls. These bound the search for it, and the output.
    enum { MAX_PERIOD = 64, MIN_REPEATS = 4, MAX_ENTRIES = 500 };
    static const char rule[] = "--------------------------------\n";
    Walk walk = begin_walk(address, frame_pointer);
    for (uint32_t entries = 0; walk.address && entries < MAX_ENTRIES; entries++) {
        uint32_t period = 1, repeats = 0;
        while (period <= MAX_PERIOD && (repeats = count_repeats(walk, period)) < MIN_REPEATS)
            period++;
        if (period > MAX_PERIOD) {
            print_call(&walk);
            continue;
        }
        ilc_print("Repeated ");
        print_number(repeats);
        ilc_print(" times:\n");
        ilc_print(rule);
        for (uint32_t i = 0; i < period; i++)
            print_call(&walk);
        ilc_print(rule);
        skip_calls(&walk, (repeats - 1) * period);
    }
}
