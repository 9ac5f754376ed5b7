// JSON strings from a program's names, which need not be valid UTF-8.
#ifndef ILC_EMIT_JSON_TEXT_H
#define ILC_EMIT_JSON_TEXT_H

#include <jansson.h>

#include "support/text.h"

// A string, whatever bytes the text has: if they are not UTF-8, each one past ASCII becomes a question mark.
json_t *text_value(const char *text);
// The same, and empties the buffer.
json_t *take_text(Text *text);

#endif
