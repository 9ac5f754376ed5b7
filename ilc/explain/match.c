// Both names are cut into parts at their dots. The query matches if its parts equal a run of the name's parts.
#include "ilc/explain/match.h"

#include <ctype.h>
#include <stdio.h>

enum {
    MOST_NEAREST = 5,      // suggestions, which must fit in one message
    LONGEST_COMPARED = 100 // characters; edit distance is quadratic, and names of generics run to thousands
};

// Both are offsets of terminated strings in Name.texts.
typedef struct {
    uint32_t word;
    uint32_t arguments; // in their angle brackets; empty if there are none
} NamePart;

typedef struct {
    Text texts; // in lower case; it starts with an empty one
    VEC(NamePart) parts;
    uint32_t parameters; // in their parentheses
    uint32_t last;       // the part that they follow
} Name;

typedef struct {
    char *name;
    uint32_t distance;
} Near;

struct Query {
    char *text;
    Name own, other;
    Text joined;
    Text clue; // letters that every name which matches has in a row, in lower case
    Near nearest[MOST_NEAREST];
};

static char *copy_of(const char *text) {
    Text copy = {0};
    text_add(&copy, text);
    return copy.items;
}

// ---- Cutting names

static const char *const keywords[][2] = {
    {"bool", "boolean"},  {"short", "int16"},  {"ushort", "uint16"}, {"int", "int32"},     {"uint", "uint32"},
    {"long", "int64"},    {"ulong", "uint64"}, {"nint", "intptr"},   {"nuint", "uintptr"}, {"float", "single"},
    {"byte", "byte"},     {"sbyte", "sbyte"},  {"char", "char"},     {"double", "double"}, {"void", "void"},
    {"object", "object"}, {"string", "string"}};

static const char *type_for_keyword(const char *word) {
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (word[0] == keywords[i][0][0] && same_text(word, keywords[i][0]))
            return keywords[i][1];
    return NULL;
}

static void add_character(Text *texts, char character) {
    vec_push(texts, (char)tolower((unsigned char)character));
}

// Replaces the word that begins at `start` if it is a keyword.
static void end_word(Text *texts, uint32_t start) {
    text_add(texts, "");
    const char *type = type_for_keyword(texts->items + start);
    if (type) {
        texts->count = start;
        text_add(texts, type);
    }
}

static const char *skip_brackets(const char *next) {
    for (int depth = 0; *next; next++) {
        depth += (*next == '<' || *next == '(') - (*next == '>' || *next == ')');
        if (!depth)
            return next + 1;
    }
    return next;
}

// Copies a list in brackets, and keeps only the last word of each name in it.
static uint32_t add_list(Text *texts, const char *next, const char *end) {
    uint32_t start = texts->count, word = start;
    for (; next < end; next++) {
        if (*next == '.' || *next == '+') {
            texts->count = word;
        } else if (strchr("<>(),[]* ", *next)) {
            end_word(texts, word);
            text_add_bytes(texts, next, *next != ' ');
            word = texts->count;
        } else {
            add_character(texts, *next);
        }
    }
    vec_push(texts, '\0');
    return start;
}

// Reads one part. Brackets at its start belong to the word, as in the compiler's "<Main>b__0".
static const char *add_part(Name *name, const char *next) {
    Text *texts = &name->texts;
    NamePart part = {texts->count, 0};
    const char *arguments = NULL;
    while (*next && !strchr(".+:/(", *next)) {
        const char *end = *next == '<' ? skip_brackets(next) : next + 1;
        if (*next == '[' || *next == '*')
            end_word(texts, part.word);
        if (*next == '<' && texts->count > part.word)
            arguments = next;
        else if (*next == '`')
            end += strspn(end, "0123456789");
        else if (*next != ' ')
            while (next < end)
                add_character(texts, *next++);
        next = end;
    }
    if (texts->count == part.word)
        return next;
    end_word(texts, part.word);
    vec_push(texts, '\0');
    part.arguments = arguments ? add_list(texts, arguments, skip_brackets(arguments)) : 0;
    vec_push(&name->parts, part);
    return next;
}

// ilc spells the types that have keywords without their namespace.
static bool starts_with_keyword(const char *text) {
    char word[8] = "";
    size_t length = strcspn(text, ".[*");
    return length < sizeof word && type_for_keyword(memcpy(word, text, length));
}

static void cut_name(Name *name, const char *next, bool adds_namespace) {
    name->texts.count = name->parts.count = name->parameters = 0;
    vec_push(&name->texts, '\0');
    if (adds_namespace && starts_with_keyword(next))
        add_part(name, "System");
    while (*(next = add_part(name, next))) {
        const char *end = *next == '(' ? skip_brackets(next) : next + 1;
        if (*next == '(') {
            name->parameters = add_list(&name->texts, next, end);
            name->last = name->parts.count - 1;
        }
        next = end;
    }
}

// ---- Matching

static const char *without_accessor(const char *word) {
    static const char *const prefixes[] = {"get_", "set_", "add_", "remove_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(word, prefixes[i]))
            return word + strlen(prefixes[i]);
    return word;
}

static bool matches_at(const Name *query, const Name *name, uint32_t first) {
    const char *wanted = query->texts.items, *found = name->texts.items;
    for (uint32_t i = 0; i < query->parts.count; i++) {
        NamePart one = query->parts.items[i], other = name->parts.items[first + i];
        if (!same_text(wanted + one.word, found + other.word) &&
            !same_text(wanted + one.word, without_accessor(found + other.word)))
            return false;
        if (one.arguments && !same_text(wanted + one.arguments, found + other.arguments))
            return false;
    }
    return !query->parameters ||
           (first + query->last == name->last && same_text(wanted + query->parameters, found + name->parameters));
}

// The last `count` words, with dots between them.
static const char *join_words(Text *joined, const Name *name, uint32_t count) {
    joined->count = 0;
    text_add(joined, "");
    for (uint32_t i = name->parts.count > count ? name->parts.count - count : 0; i < name->parts.count; i++) {
        text_add(joined, joined->count ? "." : "");
        text_add(joined, name->texts.items + name->parts.items[i].word);
    }
    return joined->items;
}

// A name that has `int` stands for one with "System.Int32".
static bool may_be_implied(const char *word) {
    bool may = strstr("system", word);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        may |= strstr(keywords[i][1], word) || same_text(keywords[i][0], word);
    return may;
}

// The longest word before any brackets. The digits after a backquote stand for nothing in a name.
static void find_clue(Query *query) {
    Text word = {0};
    text_add(&query->clue, "");
    for (const char *next = query->text;; next++) {
        if (isalpha((unsigned char)*next)) {
            add_character(&word, *next);
            continue;
        }
        text_add(&word, "");
        if (word.count > query->clue.count && !may_be_implied(word.items)) {
            query->clue.count = 0;
            text_add(&query->clue, word.items);
        }
        word.count = 0;
        if (strchr("<(", *next))
            break;
    }
    vec_free(&word);
}

bool query_may_match(const Query *query, const char *name) {
    const char *clue = query->clue.items, starts[] = {*clue, (char)toupper((unsigned char)*clue), '\0'};
    while (*clue && (name = strpbrk(name, starts)) && strncasecmp(name, clue, query->clue.count) != 0)
        name++;
    return name != NULL;
}

MatchRank query_match(Query *query, const char *name) {
    if (!query_may_match(query, name))
        return MATCH_NONE;
    const Name *own = &query->own;
    Name *other = &query->other;
    cut_name(other, name, true);
    if (own->parts.count && own->parts.count <= other->parts.count) {
        uint32_t last = other->parts.count - own->parts.count;
        if (matches_at(own, other, last))
            return last == (uint32_t)starts_with_keyword(name) || !last ? MATCH_WHOLE : MATCH_END;
        for (uint32_t first = 0; first < last; first++)
            if (matches_at(own, other, first))
                return MATCH_WITHIN;
    }
    bool is_partial =
        strcasestr(name, query->text) || strcasestr(join_words(&query->joined, other, UINT32_MAX), query->text);
    return is_partial ? MATCH_PARTIAL : MATCH_NONE;
}

MatchRank query_match_plain(const Query *query, const char *name) {
    if (strcasecmp(name, query->text) == 0)
        return MATCH_WHOLE;
    return query_may_match(query, name) && strcasestr(name, query->text) ? MATCH_PARTIAL : MATCH_NONE;
}

// ---- The nearest names

// Levenshtein's, over the start of each text.
static uint32_t edit_distance(const char *first, const char *second) {
    uint32_t row[LONGEST_COMPARED + 1], length = (uint32_t)strnlen(second, LONGEST_COMPARED);
    for (uint32_t j = 0; j <= length; j++)
        row[j] = j;
    for (uint32_t i = 0; i < LONGEST_COMPARED && first[i]; i++) {
        uint32_t diagonal = row[0]++;
        for (uint32_t j = 1; j <= length; j++) {
            uint32_t replaced = diagonal + (first[i] != second[j - 1]);
            uint32_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[length];
}

static bool is_nearer(uint32_t distance, const char *name, const Near *other) {
    return !other->name ||
           (distance == other->distance ? strlen(name) < strlen(other->name) : distance < other->distance);
}

void query_consider(Query *query, const char *name) {
    char wanted[LONGEST_COMPARED + 1];
    (void)snprintf(wanted, sizeof wanted, "%s", join_words(&query->joined, &query->own, UINT32_MAX));
    cut_name(&query->other, name, true);
    uint32_t distance = edit_distance(wanted, join_words(&query->joined, &query->other, query->own.parts.count));
    Near *place = query->nearest, *last = &query->nearest[MOST_NEAREST - 1];
    for (; place <= last && !is_nearer(distance, name, place); place++)
        if (same_text(place->name, name))
            return;
    if (place > last)
        return;
    free(last->name);
    memmove(place + 1, place, (size_t)(last - place) * sizeof *place);
    *place = (Near){copy_of(name), distance};
}

// Names much further off than the best would only distract.
void query_add_nearest(const Query *query, Text *message) {
    const Near *nearest = query->nearest;
    for (size_t i = 0; i < MOST_NEAREST && nearest[i].name && nearest[i].distance <= nearest[0].distance + 1; i++)
        text_format(message, "%s%s", i ? "; " : "; nearest: ", nearest[i].name);
}

Query *query_new(const char *text) {
    Query *query = allocate(1, sizeof *query);
    query->text = copy_of(text);
    cut_name(&query->own, text, false);
    find_clue(query);
    return query;
}

static void free_name(Name *name) {
    vec_free(&name->texts);
    vec_free(&name->parts);
}

void query_free(Query *query) {
    for (size_t i = 0; i < MOST_NEAREST; i++)
        free(query->nearest[i].name);
    free_name(&query->own);
    free_name(&query->other);
    vec_free(&query->joined);
    vec_free(&query->clue);
    free(query->text);
    free(query);
}
