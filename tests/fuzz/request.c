// Fuzzes the requests that tools send to a program's socket, and the texts that the runtime converts and splits.
#include "runtime/diagnostics/request.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(const uint8_t *bytes, size_t size) {
    if (size >= DIAG_HEADER_SIZE && diag_message_size(bytes) < size)
        size = diag_message_size(bytes);
    DiagRequest request;
    bool is_taken = diag_read_request(bytes, size, &request) == 0;
    for (const DiagChoice *choice = request.settings.choices; is_taken && choice; choice = choice->next) {
        DiagBytes units = {0}, again = {0};
        diag_put_utf16(&units, (const char *)choice->provider.items);
        diag_put_utf8(&again, units.items);
        if (!same_text((const char *)again.items, (const char *)choice->provider.items))
            internal_error("a provider's name changes on its way to UTF-16 and back");
        diag_free_bytes(&units);
        diag_free_bytes(&again);
    }
    diag_free_settings(&request.settings);

    char *text = strndup((const char *)bytes, size);
    DiagBytes units = {0};
    diag_put_utf16(&units, text);
    diag_read_choices(text, &request.settings);
    diag_free_settings(&request.settings);
    diag_free_bytes(&units);
    free(text);
    return is_taken;
}
