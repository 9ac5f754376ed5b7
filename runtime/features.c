// Holds the features that a program was compiled for against those of the processor.
#include <stdlib.h>
#include <string.h>

#include "runtime/fatal.h"
#include "runtime/format/abi.h"
#include "runtime/format/levels.h"
#include "runtime/processor.h"

bool ilc_has_upper_level;

bool ilc_lists_feature(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *found = list; (found = strstr(found, name)); found += length)
        if ((found == list || found[-1] == ',') && (found[length] == ',' || !found[length]))
            return true;
    return false;
}

void ilc_check_processor(void) {
    bool lacks_any = false;
    size_t next = 0;
    for (const char *name = NULL; (name = ilc_next_lacking_feature(ilc_cpu_features, &next)); lacks_any = true) {
        ilc_print(lacks_any ? ", " : "This program cannot run here. It was compiled for a processor that has ");
        ilc_print(name);
    }
    if (lacks_any) {
        ilc_print(". Compile it again with another --cpu.\n");
        exit(EXIT_FAILURE);
    }
}
