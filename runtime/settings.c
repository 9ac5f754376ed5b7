#include "runtime/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/format/abi.h"

enum { LONGEST_VARIABLE = 64 }; // of the names that the runtime asks for, with the prefix

static uint64_t parse_number(const char *text, int base) {
    errno = 0;
    uint64_t number = strtoull(text, NULL, base);
    return errno ? 0 : number;
}

static const char *find_variable(const char *prefix, const char *name) {
    char whole[LONGEST_VARIABLE];
    memcpy(stpcpy(whole, prefix), name, strlen(name) + 1);
    const char *text = getenv(whole);
    return text && *text ? text : NULL;
}

bool ilc_read_variable(const char *name, int base, uint64_t *value) {
    const char *text = find_variable("DOTNET_", name);
    text = text ? text : find_variable("COMPlus_", name);
    *value = text ? parse_number(text, base) : 0;
    return text != NULL;
}

static const char *find_knob(const char *name) {
    for (uint64_t i = 0; i < ilc_knobs.count; i++)
        if (strcmp(ilc_knobs.texts[i], name) == 0)
            return ilc_knobs.texts[ilc_knobs.count + i];
    return "";
}

uint64_t ilc_read_knob(const char *name) {
    return parse_number(find_knob(name), 0);
}

bool ilc_is_knob_false(const char *name) {
    return strcmp(find_knob(name), "false") == 0;
}
