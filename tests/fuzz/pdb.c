// Fuzzes the portable PDB of the sample program.
#include "ilc/front/metadata/tables.h"
#include "support/files.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(const uint8_t *bytes, size_t size) {
    static Text assembly;
    if (!assembly.count && !file_read(SAMPLE ".dll", &assembly))
        internal_error("cannot read the sample");
    Metadata *metadata = metadata_open(fuzz_file("sample.dll", (const uint8_t *)assembly.items, assembly.count));
    fuzz_file("sample.pdb", bytes, size);
    bool has_lines = false;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_METHOD); row++) {
        const char *file = NULL;
        uint32_t line = 0;
        has_lines |= metadata_source_line(metadata, row, row, &file, &line);
    }
    metadata_close(metadata);
    return has_lines;
}
