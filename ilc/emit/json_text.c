#include "ilc/emit/json_text.h"

json_t *text_value(const char *text) {
    json_t *value = json_string(text);
    if (value)
        return value;
    Text plain = {0};
    for (const char *next = text; *next; next++)
        text_add_bytes(&plain, *next & 0x80 ? "?" : next, 1);
    value = json_string(plain.items);
    vec_free(&plain);
    return value;
}

json_t *take_text(Text *text) {
    json_t *value = text_value(text->count ? text->items : "");
    vec_free(text);
    return value;
}
