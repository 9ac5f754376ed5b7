#include "ilc/driver/arguments.h"

#include <ctype.h>
#include <errno.h>

#include "ilc/driver/console.h"
#include "ilc/driver/options.h"

enum { MOST_FILES = 100 }; // it only stops a response file that includes itself

static void add_word(Arguments *arguments, Arena *arena, char *word);

// Reads the word at `*cursor`, and moves past it.
static char *read_word(Arena *arena, const char **cursor, const char *path) {
    Text word = {0};
    char quote = 0;
    const char *next = *cursor;
    for (; *next && *next != '\n' && *next != '\r' && (quote || !isspace((unsigned char)*next)); next++) {
        if (quote ? *next == quote : *next == '"' || *next == '\'')
            quote = quote ? 0 : *next;
        else
            text_add_bytes(&word, next, 1);
    }
    if (quote)
        console_fail(EXIT_BAD_USAGE, "%s: a line lacks its closing %c", path, quote);
    *cursor = next;
    return text_finish(&word, arena);
}

static void add_file(Arguments *arguments, Arena *arena, const char *path) {
    if (arguments->files.count == MOST_FILES)
        console_fail(EXIT_BAD_USAGE, "%s: more than %d response files; does one include itself?", path, MOST_FILES);
    vec_push(&arguments->files, path);
    Text contents = {0};
    if (!file_read(path, &contents))
        console_fail(EXIT_BAD_USAGE, "%s: cannot read the response file: %s", path, strerror(errno));
    if (strlen(contents.items) != contents.count)
        console_fail(EXIT_BAD_USAGE, "%s: the response file is not UTF-8 text", path);
    const char *next = skip_byte_order_mark(contents.items);
    while (*next) {
        if (isspace((unsigned char)*next))
            next++;
        else if (*next == '#')
            next += strcspn(next, "\r\n");
        else
            add_word(arguments, arena, read_word(arena, &next, path));
    }
    vec_free(&contents);
}

static void add_word(Arguments *arguments, Arena *arena, char *word) {
    if (word[0] == '@' && word[1])
        add_file(arguments, arena, word + 1);
    else
        vec_push(&arguments->words, word);
}

Arguments arguments_expand(Arena *arena, int argc, char **argv) {
    Arguments arguments = {0};
    vec_push(&arguments.words, "ilc");
    for (int i = 1; i < argc; i++)
        add_word(&arguments, arena, argv[i]);
    return arguments;
}
