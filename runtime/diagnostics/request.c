#include "runtime/diagnostics/request.h"

#include <stdlib.h>
#include <string.h>

enum { DUMP_SET = 1, TRACING_SET, PROFILER_SET, PROCESS_SET };

// Any other command of the four sets is one that the program cannot serve.
static const struct {
    uint8_t set, id;
    DiagCommand command;
    uint32_t version;
} commands[] = {
    {TRACING_SET, 1, DIAG_STOP, 1},     {TRACING_SET, 2, DIAG_COLLECT, 1},       {TRACING_SET, 3, DIAG_COLLECT, 2},
    {TRACING_SET, 4, DIAG_COLLECT, 3},  {TRACING_SET, 5, DIAG_COLLECT, 4},       {TRACING_SET, 6, DIAG_COLLECT, 5},
    {PROCESS_SET, 0, DIAG_DESCRIBE, 1}, {PROCESS_SET, 4, DIAG_DESCRIBE, 2},      {PROCESS_SET, 8, DIAG_DESCRIBE, 3},
    {PROCESS_SET, 1, DIAG_RESUME, 1},   {PROCESS_SET, 2, DIAG_LIST_VARIABLES, 1}};
// The last command of each set in .NET 10. A tool that is told that a later one is unknown tries an earlier one.
static const uint8_t last_ids[] = {[DUMP_SET] = 3, [TRACING_SET] = 6, [PROFILER_SET] = 2, [PROCESS_SET] = 8};

// After the first error, all that is read is zero or empty.
typedef struct {
    const uint8_t *next;
    size_t left;
    uint32_t error;
} Reader;

static void require(Reader *reader, bool holds, uint32_t error) {
    if (!holds && !reader->error)
        reader->error = error;
}

static const uint8_t *take(Reader *reader, size_t size) {
    require(reader, size <= reader->left, DIAG_BAD_ENCODING);
    if (reader->error)
        return NULL;
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

static uint64_t read_integer(Reader *reader, size_t size) {
    uint64_t value = 0;
    const uint8_t *bytes = take(reader, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

// A count of UTF-16 units, of which the last is the terminator. An empty text need not have one.
static void read_text(Reader *reader, DiagBytes *text) {
    size_t size = 2 * read_integer(reader, 4);
    const uint8_t *units = take(reader, size);
    require(reader, !units || !size || (!units[size - 2] && !units[size - 1]), DIAG_BAD_ENCODING);
    diag_put_utf8(text, size && !reader->error ? (const void *)units : u"");
    require(reader, !text->has_failed, DIAG_FAILED);
}

// The form is key=value;key="a value; with any signs".
static void split_arguments(const char *text, DiagBytes *arguments) {
    while (*text) {
        bool is_quoted = false, has_value = false;
        for (; *text && (is_quoted || *text != ';'); text++) {
            bool ends_key = *text == '=' && !is_quoted && !has_value;
            has_value |= ends_key;
            is_quoted ^= *text == '"';
            if (*text != '"')
                diag_put(arguments, ends_key ? "" : text, 1);
        }
        diag_put(arguments, NULL, has_value ? 1 : 2);
        text += *text == ';';
    }
}

static DiagChoice *add_choice(DiagSettings *settings) {
    DiagChoice *choice = calloc(1, sizeof *choice);
    if (choice) {
        choice->next = settings->choices;
        settings->choices = choice;
    }
    return choice;
}

// Level 0 asks for every event.
static uint32_t level_of(uint64_t number) {
    return number && number < DIAG_VERBOSE ? (uint32_t)number : DIAG_VERBOSE;
}

static void read_choice(Reader *reader, uint32_t version, DiagChoice *choice) {
    choice->keywords = read_integer(reader, 8);
    choice->level = level_of(read_integer(reader, 4));
    read_text(reader, &choice->provider);
    require(reader, choice->provider.count > 1, DIAG_BAD_ENCODING);
    DiagBytes arguments = {0};
    read_text(reader, &arguments);
    if (!reader->error)
        split_arguments((const char *)arguments.items, &choice->arguments);
    diag_free_bytes(&arguments);
    if (version >= 5) {
        choice->lists_wanted = read_integer(reader, 1);
        size_t size = sizeof(uint32_t) * read_integer(reader, 4);
        const uint8_t *ids = take(reader, size);
        diag_put(&choice->ids, ids, ids ? size : 0);
    }
    require(reader, !choice->arguments.has_failed && !choice->ids.has_failed, DIAG_FAILED);
}

static void read_settings(Reader *reader, uint32_t version, DiagSettings *settings) {
    enum { STREAMING = 0, NETTRACE = 1 };
    require(reader, version < 5 || read_integer(reader, 4) == STREAMING, DIAG_NOT_SUPPORTED);
    settings->megabytes = (uint32_t)read_integer(reader, 4);
    require(reader, settings->megabytes, DIAG_BAD_ENCODING);
    require(reader, read_integer(reader, 4) == NETTRACE, DIAG_NOT_SUPPORTED);
    settings->wants_rundown = version < 2 || read_integer(reader, version < 4 ? 1 : 8);
    settings->wants_stacks = version < 3 || read_integer(reader, 1);
    uint64_t count = read_integer(reader, 4);
    require(reader, count, DIAG_BAD_ENCODING);
    for (; count && !reader->error; count--) {
        DiagChoice *choice = add_choice(settings);
        require(reader, choice, DIAG_FAILED);
        if (choice)
            read_choice(reader, version, choice);
    }
}

size_t diag_message_size(const uint8_t header[DIAG_HEADER_SIZE]) {
    uint16_t size = 0;
    if (memcmp(header, DIAG_MAGIC, sizeof DIAG_MAGIC) == 0)
        memcpy(&size, header + sizeof DIAG_MAGIC, sizeof size);
    return size > DIAG_HEADER_SIZE ? size : DIAG_HEADER_SIZE;
}

uint32_t diag_read_request(const uint8_t *message, size_t size, DiagRequest *request) {
    *request = (DiagRequest){0};
    Reader reader = {message, size, 0};
    const uint8_t *magic = take(&reader, sizeof DIAG_MAGIC);
    require(&reader, magic && memcmp(magic, DIAG_MAGIC, sizeof DIAG_MAGIC) == 0, DIAG_UNKNOWN_MAGIC);
    require(&reader, read_integer(&reader, 2) == size, DIAG_BAD_ENCODING);
    uint64_t set = read_integer(&reader, 1), id = read_integer(&reader, 1);
    take(&reader, 2);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (commands[i].set == set && commands[i].id == id) {
            request->command = commands[i].command;
            request->version = commands[i].version;
        }
    }
    bool is_known = set && set < sizeof last_ids && id && id <= last_ids[set];
    require(&reader, request->version, is_known ? DIAG_NOT_SUPPORTED : DIAG_UNKNOWN_COMMAND);
    if (request->command == DIAG_STOP)
        request->session = read_integer(&reader, 8);
    else if (request->command == DIAG_COLLECT)
        read_settings(&reader, request->version, &request->settings);
    return reader.error;
}

static bool read_spelled_choice(char *text, DiagChoice *choice) {
    const char *provider = strsep(&text, ":"), *keywords = strsep(&text, ":"), *level = strsep(&text, ":");
    diag_put(&choice->provider, provider, strlen(provider) + 1);
    choice->keywords = keywords && *keywords && *keywords != '*' ? strtoull(keywords, NULL, 16) : UINT64_MAX;
    choice->level = level_of(level ? strtoull(level, NULL, 10) : 0);
    split_arguments(text ? text : "", &choice->arguments);
    return !choice->provider.has_failed && !choice->arguments.has_failed;
}

bool diag_read_choices(const char *text, DiagSettings *settings) {
    char *copy = strdup(text), *rest = copy;
    bool is_read = copy;
    while (rest && is_read) {
        DiagChoice *choice = add_choice(settings);
        is_read = choice && read_spelled_choice(strsep(&rest, ","), choice);
    }
    free(copy);
    return is_read;
}

void diag_free_settings(DiagSettings *settings) {
    for (DiagChoice *choice; (choice = settings->choices);) {
        settings->choices = choice->next;
        diag_free_bytes(&choice->provider);
        diag_free_bytes(&choice->arguments);
        diag_free_bytes(&choice->ids);
        free(choice);
    }
}
