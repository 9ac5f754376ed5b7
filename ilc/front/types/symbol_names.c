#include "ilc/front/types/names.h"

enum { SHOWN_CHARACTERS = 60 }; // of a literal: enough to recognise it, on one line of a report

static void quote_literal(Text *text, const Symbol *symbol) {
    text_add(text, "\"");
    for (uint32_t i = 0; i < symbol->size && i < 2 * SHOWN_CHARACTERS; i += 2) {
        unsigned unit = symbol->bytes[i] | (unsigned)symbol->bytes[i + 1] << 8;
        if (unit >= ' ' && unit <= '~')
            text_format(text, unit == '"' || unit == '\\' ? "\\%c" : "%c", (int)unit);
        else
            text_format(text, "\\u%04X", unit);
    }
    text_add(text, symbol->size > 2 * SHOWN_CHARACTERS ? "\"..." : "\"");
}

void name_symbol(Text *text, const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_CODE:
    case SYMBOL_CELL:
    case SYMBOL_STUB_CELL:
    case SYMBOL_METHOD_HANDLE:
    case SYMBOL_VIRTUAL_USE: name_method(text, symbol->method); break;
    case SYMBOL_TYPE:
    case SYMBOL_CONSTRUCTED: name_type(text, symbol->type); break;
    case SYMBOL_TYPE_OBJECT:
    case SYMBOL_INIT_STATE:
        text_add(text, symbol->kind == SYMBOL_TYPE_OBJECT ? "typeof(" : "statics(");
        name_type(text, symbol->type);
        text_add(text, ")");
        break;
    case SYMBOL_FIELD_HANDLE:
    case SYMBOL_STATIC: name_field(text, symbol->field); break;
    case SYMBOL_FROZEN:
        name_type(text, symbol->frozen->type);
        text_format(text, " #%u of ", symbol->frozen->number);
        name_type(text, symbol->frozen->owner);
        break;
    case SYMBOL_STRING: quote_literal(text, symbol); break;
    case SYMBOL_BYTES: text_format(text, "%u constant bytes", symbol->size); break;
    default: text_add(text, symbol->ir.name ? symbol->ir.name : "data"); break;
    }
}
