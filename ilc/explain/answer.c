#include "ilc/explain/answer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    ANSWER_VERSION = 1,
    MOST_COLUMNS = 8, // more than any table has
    GAP = 2           // spaces between columns
};

json_t *answer_new(void) {
    return json_pack("{si}", "version", ANSWER_VERSION);
}

void answer_print(const json_t *answer) {
    json_dumpf(answer, stdout, JSON_INDENT(2));
    putchar('\n');
}

static Digits group_digits(const char *sign, int64_t number) {
    char plain[24];
    int length = snprintf(plain, sizeof plain, "%" PRIu64, number < 0 ? -(uint64_t)number : (uint64_t)number);
    Digits result = {0};
    char *end = stpcpy(result.text, number < 0 ? "-" : sign);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = plain[i];
    }
    return result;
}

Digits digits(int64_t number) {
    return group_digits("", number);
}

Digits signed_digits(int64_t number) {
    return group_digits(number ? "+" : "", number);
}

Digits rounded_bytes(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    // From 999.95 on, one decimal would round to "1000.0".
    for (; size >= 999.95 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1000;
    Digits result;
    (void)snprintf(result.text, sizeof result.text, "%.*f %s", unit > 0, size, units[unit]);
    return result;
}

// C# puts "<File>F", a hash of 64 digits and two underscores before the name of a type that is local to a file.
static bool ends_file_prefix(const char *part) {
    enum { HASH_DIGITS = 64 };
    const char *mark = *part == '<' ? strstr(part, ">F") : NULL;
    return mark && strspn(mark + 2, "0123456789ABCDEF") == HASH_DIGITS && same_text(mark + 2 + HASH_DIGITS, "__");
}

// Brackets at the start of a part belong to it, as in the compiler's "<Main>b__0", and so does the dot of ".ctor".
void add_short_name(Text *text, const char *name, uint32_t count) {
    Text plain = {0};
    VEC(uint32_t) starts = {0};
    vec_push(&starts, 0);
    text_add(&plain, "");
    bool hides = false;
    for (int depth = 0; *name; name++) {
        bool is_at_start = plain.count == vec_last(&starts);
        if (!depth)
            hides = *name == '(' || (*name == '<' && !is_at_start);
        depth += (*name == '<' || *name == '(') - (depth && (*name == '>' || *name == ')'));
        text_add_bytes(&plain, name, !hides);
        if (*name == '.' && !depth && !is_at_start)
            vec_push(&starts, plain.count);
        if (name[0] == '_' && !depth && !hides && ends_file_prefix(plain.items + vec_last(&starts)))
            plain.items[plain.count = vec_last(&starts)] = '\0';
    }
    text_add(text, plain.items + starts.items[starts.count > count ? starts.count - count : 0]);
    vec_free(&plain);
    vec_free(&starts);
}

static bool prints_to_errors;

void print_to_errors(void) {
    prints_to_errors = true;
}

void print_line(const char *format, ...) {
    char *line;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&line, format, values);
    va_end(values);
    if (length < 0)
        internal_error("cannot format the line \"%s\"", format);
    while (length && line[length - 1] == ' ')
        line[--length] = '\0';
    for (char *next = line; *next; next++)
        if ((unsigned char)*next < ' ' || *next == '\177')
            *next = '?';
    (void)fprintf(prints_to_errors ? stderr : stdout, "%s\n", line);
    free(line);
}

void print_blank_line(void) {
    print_line("%s", "");
}

// In characters: the continuation bytes of UTF-8 do not count.
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

// Gives the column's title if `row` is NULL.
static const char *cell_text(const json_t *row, const TableColumn *column, Digits *buffer) {
    const json_t *value = json_object_get(row, column->key);
    if (!json_is_integer(value))
        return row ? text_at(row, column->key) : column->title;
    *buffer = (column->style == SHOW_CHANGE ? signed_digits : digits)(json_integer_value(value));
    return buffer->text;
}

static void print_row(const json_t *row, const TableColumn *columns, const int *widths) {
    Text line = {0};
    int start = 0, last_start = 0;
    text_add(&line, "");
    for (size_t i = 0; columns[i].key; i++) {
        if (!widths[i])
            continue;
        Digits buffer;
        const char *text = cell_text(row, &columns[i], &buffer);
        int room = widths[i] - width_of(text), before = columns[i].style == SHOW_TEXT ? 0 : room;
        text_format(&line, "%*s%s%*s", before, "", text, columns[i + 1].key ? room - before + GAP : 0, "");
        last_start = start;
        start += widths[i] + GAP;
    }
    print_line("%s", line.items);
    if (*text_at(row, "note"))
        print_line("%*s%s", last_start + GAP, "", text_at(row, "note"));
    vec_free(&line);
}

void print_table(const json_t *rows, const TableColumn *columns) {
    int widths[MOST_COLUMNS] = {0};
    for (size_t i = 0; columns[i].key; i++) {
        Digits buffer;
        for (size_t row = 0; row < json_array_size(rows); row++) {
            int width = width_of(cell_text(json_array_get(rows, row), &columns[i], &buffer));
            widths[i] = width > widths[i] ? width : widths[i];
        }
        if (widths[i] && width_of(columns[i].title) > widths[i])
            widths[i] = width_of(columns[i].title);
    }
    if (json_array_size(rows))
        print_row(NULL, columns, widths);
    for (size_t row = 0; row < json_array_size(rows); row++)
        print_row(json_array_get(rows, row), columns, widths);
}

void print_rest(size_t shown, int64_t total) {
    if (total > (int64_t)shown)
        print_line("... and %s more", digits(total - (int64_t)shown).text);
}
