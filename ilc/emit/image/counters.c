// The data of an instrumented program, as runtime/format/profile.h lays it out.
#include "ilc/emit/image/writer.h"
#include "ilc/optimize/profile/records.h"

static void add_name(Draft *draft, Symbol *symbol) {
    draft_address(draft, symbol, 0);
    draft_integer(draft, profile_name(symbol), WORD);
}

static Symbol *write_record(const Counters *counters, Method *method, Image *image) {
    IlcProfileRecord record = profile_record_for(world_body(counters_world(counters), method));
    Draft draft = draft_named(image, counters_record(counters, method)->ir.name, SECTION_WRITABLE);
    Symbol *symbol = symbol_from_ir(draft.item.symbol);
    text_add_bytes(&draft.bytes, &record, sizeof record);
    draft_zeros(&draft, (uint32_t)(ilc_profile_record_size(&record) - sizeof record));
    draft_finish(&draft, image, "ProfileCounters");
    return symbol;
}

void image_add_counters(Image *image, const World *world, const Counters *counters, const char *default_path) {
    Draft records = draft_named(image, "ilc_profile_records", SECTION_CONSTANT);
    vec_each (method, &counters_world(counters)->methods)
        draft_address(&records, write_record(counters, *method, image), 0);
    draft_address(&records, NULL, 0);
    draft_finish(&records, image, "ProfileCounters");

    uint32_t name_count = world->constructed.count + world->methods.count;
    Draft profile = draft_named(image, "ilc_profile", SECTION_CONSTANT);
    draft_address(&profile, symbol_from_ir(profile.item.symbol), sizeof(IlcProfile) + name_count * 2 * WORD);
    draft_integer(&profile, name_count, WORD);
    vec_each (type, &world->constructed)
        add_name(&profile, symbol_for_type(SYMBOL_TYPE, *type));
    vec_each (method, &world->methods)
        add_name(&profile, symbol_for_method(SYMBOL_CODE, *method));
    draft_text(&profile, default_path);
    draft_finish(&profile, image, "ProfileCounters");
}
