// Reads the tables as LLVM and its linker write them for a position-independent program: each pointer in them is
// a 32-bit distance from itself. Anything else ends the process.
#include "runtime/unwind.h"

#include <elf.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/fatal.h"
#include "runtime/format/area.h"
#include "runtime/format/call_frames.h"
#include "support/leb128.h"

extern const Elf64_Ehdr __ehdr_start; // the linker's name for the start of the executable

// .eh_frame_hdr. Its entries are distances from its start, sorted by function.
typedef struct {
    uint8_t version, encodings[3];
    int32_t descriptions;
    uint32_t count;
    struct {
        int32_t function, description;
    } entries[];
} Index;

// The start of an FDE, DWARF's description of one function's frame.
typedef struct {
    uint32_t size, common_part;
    int32_t function;
    uint32_t function_size;
    uint8_t rest[];
} Description;

static void require(bool is_known) {
    if (!is_known)
        ilc_fatal("Fatal error. An unwind table has an entry that the runtime cannot read.");
}

static uint32_t read_bytes(const uint8_t **cursor, int count) {
    uint32_t number = 0;
    for (int i = 0; i < count; i++)
        number |= (uint32_t)*(*cursor)++ << (8 * i);
    return number;
}

static const void *read_pointer(const uint8_t *cursor) {
    int32_t distance = 0;
    memcpy(&distance, cursor, sizeof distance);
    return distance ? cursor + distance : NULL;
}

static const Index *find_index(void) {
    const Elf64_Phdr *segment = (const Elf64_Phdr *)((uintptr_t)&__ehdr_start + __ehdr_start.e_phoff);
    while (segment->p_type != PT_GNU_EH_FRAME)
        segment++;
    return (const Index *)((uintptr_t)&__ehdr_start + segment->p_vaddr);
}

// The description of the function that holds the address, or NULL. `offset` receives the distance into it.
static const Description *find_description(uintptr_t address, uint64_t *offset) {
    const Index *index = find_index();
    uint32_t low = 0, high = index->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)index + index->entries[middle].function <= address)
            low = middle;
        else
            high = middle;
    }
    const Description *description = (const Description *)((uintptr_t)index + index->entries[low].description);
    *offset = address - ((uintptr_t)index + index->entries[low].function);
    return *offset < description->function_size ? description : NULL;
}

// What the numbers in a description's instructions count: bytes of code, and bytes below the caller's stack pointer.
typedef struct {
    uint8_t code, data;
} Units;

// They follow the augmentation string of the CIE. Each is one byte, and the second is a negative LEB128.
static Units units_of(const Description *description) {
    enum { AUGMENTATION_OFFSET = 9 };
    const char *augmentation = (const char *)&description->common_part - description->common_part + AUGMENTATION_OFFSET;
    const uint8_t *units = (const uint8_t *)augmentation + strlen(augmentation) + 1;
    return (Units){units[0], (uint8_t)(0x80 - units[1])};
}

static void set_saved(IlcSite *site, uint32_t dwarf_number, uint64_t bytes) {
    uint32_t saved = ilc_saved_register(dwarf_number);
    if (saved < ILC_SAVED_REGISTERS)
        site->saved[saved] = (int16_t)(bytes / WORD);
}

// Follows one instruction, and gives the units of code that it moves on by.
static uint32_t follow_instruction(const uint8_t **cursor, uint8_t data_unit, IlcSite *site, IlcSite *remembered) {
    uint8_t code = *(*cursor)++, operand = code % CFA_ADVANCE;
    if (code >= CFA_ADVANCE)
        code -= operand;
    else if (code >= CFA_SAVED_EXTENDED && code <= CFA_UNCHANGED)
        operand = *(*cursor)++;
    switch (code) {
    case CFA_ADVANCE: return operand;
    case CFA_ADVANCE_1: return read_bytes(cursor, 1);
    case CFA_ADVANCE_2: return read_bytes(cursor, 2);
    case CFA_ADVANCE_4: return read_bytes(cursor, 4);
    case CFA_SAVED:
    case CFA_SAVED_EXTENDED: set_saved(site, operand, read_number(cursor) * data_unit); break;
    case CFA_RESTORED:
    case CFA_RESTORED_EXTENDED:
    case CFA_UNCHANGED: set_saved(site, operand, 0); break;
    case CFA_DEFINE:
    case CFA_DEFINE_REGISTER:
    case CFA_DEFINE_OFFSET:
        if (code != CFA_DEFINE_OFFSET)
            site->uses_frame_pointer = ilc_saved_register(*(*cursor)++) == ILC_FRAME_POINTER;
        if (code != CFA_DEFINE_REGISTER)
            site->frame_size = (uint32_t)read_number(cursor);
        break;
    case CFA_ARGUMENT_SIZE: site->argument_size = (uint16_t)read_number(cursor); break;
    case CFA_REMEMBER: *remembered = *site; break; // LLVM never nests these
    case CFA_RECALL: *site = *remembered; break;
    default: require(code == CFA_NOP || code == CFA_TOGGLE_SIGNED); // every return address is stripped
    }
    return 0;
}

// An action starts with the index of its clause, which counts back from the end of the clauses and is signed.
static const IlcRegion *region_of(const uint8_t *action, const uint8_t *clauses_end) {
    return read_pointer(clauses_end - read_number(&action) * sizeof(int32_t));
}

static void read_call_sites(const uint8_t *cursor, uintptr_t function, uint64_t offset, IlcSite *site) {
    require(*cursor++ == ENCODING_OMITTED);
    uint8_t clause_encoding = *cursor++;
    if (clause_encoding == ENCODING_OMITTED)
        return;
    uint64_t clauses_distance = read_number(&cursor);
    const uint8_t *clauses_end = cursor + clauses_distance;
    require(clause_encoding == ENCODING_DISTANCE && *cursor++ == ENCODING_NUMBER);
    uint64_t size = read_number(&cursor);
    for (const uint8_t *actions = cursor + size; cursor < actions;) {
        uint64_t start = read_number(&cursor), length = read_number(&cursor);
        uint64_t landing = read_number(&cursor), action = read_number(&cursor);
        if (offset - start < length && action) {
            uintptr_t address = function + offset + 1;
            site->landing = (int32_t)(function + landing - address);
            site->region = (int32_t)((uintptr_t)region_of(actions + action - 1, clauses_end) - address);
            return;
        }
    }
}

__attribute__((minsize, noinline)) static bool read_site(uintptr_t address, IlcSite *site) {
    uint64_t offset = 0; // of the call's last byte
    const Description *description = find_description(address - 1, &offset);
    if (!description)
        return false;
    *site = (IlcSite){.frame_size = ILC_ENTRY_FRAME_SIZE};
    const uint8_t *cursor = description->rest + 1 + description->rest[0];
    const uint8_t *end = (const uint8_t *)&description->common_part + description->size;
    IlcSite remembered = *site;
    Units units = units_of(description);
    for (uint64_t position = 0; cursor < end && position <= offset;) {
        if (*cursor == CFA_UNDEFINED) // said of the return address, in the first function of a stack
            return false;
        position += follow_instruction(&cursor, units.data, site, &remembered) * (uint64_t)units.code;
    }

    const uint8_t *call_sites = description->rest[0] ? read_pointer(description->rest + 1) : NULL;
    if (call_sites)
        read_call_sites(call_sites, address - 1 - offset, offset, site);
    site->frame_count = (uint16_t)ilc_frame_count(address);
    return true;
}

// Room for the call sites that exceptions commonly pass; pages that are never used cost nothing. An entry is written
// once, so readers take no lock. When an address finds no room, it is read anew each time.
enum { CACHE_BITS = 12, CACHE_PROBES = 4, ENTRY_FREE = 0, ENTRY_BUSY = 1 };
static struct {
    _Atomic uintptr_t address;
    IlcSite site;
} cache[(1 << CACHE_BITS) + CACHE_PROBES];

bool ilc_find_site(uintptr_t address, IlcSite *site) {
    if (ilc_is_in_area(address)) // not remembered, since that code can be freed
        return ilc_area.find_site(address, site);
    // Fibonacci hashing: the factor is 2^64 over the golden ratio.
    uint64_t first = address * 0x9E3779B97F4A7C15U >> (64 - CACHE_BITS), next = first;
    uintptr_t key = ENTRY_BUSY;
    for (; next < first + CACHE_PROBES && (key = cache[next].address) != ENTRY_FREE; next++) {
        if (key == address) {
            *site = cache[next].site;
            return true;
        }
    }
    if (!read_site(address, site))
        return false;
    if (key == ENTRY_FREE && atomic_compare_exchange_strong(&cache[next].address, &key, ENTRY_BUSY)) {
        cache[next].site = *site;
        cache[next].address = address;
    }
    return true;
}
