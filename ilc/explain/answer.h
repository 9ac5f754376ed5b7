// A command's answer is built as JSON. Scripts get that; people get aligned tables that are drawn from it.
#ifndef ILC_EXPLAIN_ANSWER_H
#define ILC_EXPLAIN_ANSWER_H

#include "ilc/emit/json_text.h"

json_t *answer_new(void); // an object that states the version of the answers' format
void answer_print(const json_t *answer);

static inline const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline int64_t number_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

// "1,234,567", and with a sign if it is a change. The result lives until the end of the full expression.
typedef struct {
    char text[32];
} Digits;
Digits digits(int64_t number);
Digits signed_digits(int64_t number);
Digits rounded_bytes(uint64_t bytes); // "3.0 MB"

// Appends the last `count` parts of a name, without arguments or parameters: "JsonConvert.SerializeObject".
void add_short_name(Text *text, const char *name, uint32_t count);

// Prints a line on standard output. Control characters from a program's names come out as question marks.
void print_line(const char *format, ...) PRINTF_LIKE(1);
void print_blank_line(void);
// Sends the lines and tables that follow to standard error, to go with a failure.
void print_to_errors(void);

typedef enum { SHOW_TEXT, SHOW_NUMBER, SHOW_CHANGE } ColumnStyle;

typedef struct {
    const char *title, *key;
    ColumnStyle style;
} TableColumn;

// `rows` is an array of objects, and `columns` ends with a zeroed one. A column that no row fills is left out. A row's
// "note" goes on a line of its own, under the last column.
void print_table(const json_t *rows, const TableColumn *columns);
// Says how many rows a table left out, if any.
void print_rest(size_t shown, int64_t total);

#endif
