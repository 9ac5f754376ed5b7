// YAJL parses these files, because it takes comments, keeps repeated members and hands over numbers as they are
// written. Jansson, which builds the answers of ilc/explain, does none of that, and YAJL has no values that one can
// build.
#include "ilc/driver/json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

#include "ilc/driver/console.h"

enum { DEEPEST = 100 }; // it bounds the recursion here, and is below the depth at which YAJL's generator gives up

typedef struct {
    Arena *arena;
    const char *path;
    const char *name;         // of the member whose value comes next
    Json **ends[DEEPEST + 1]; // where the next value goes, at each depth
    uint32_t depth;
} Builder;

// The host writes the fewest digits that give the same double, with an exponent only if they lie far from the point.
static const char *spell_double(Arena *arena, double number) {
    enum { MOST_DIGITS = 17, LARGEST_PLAIN_EXPONENT = 20, SMALLEST_PLAIN_EXPONENT = -6 };
    char *scientific = NULL;
    for (int decimals = 0; decimals < MOST_DIGITS && (!scientific || strtod(scientific, NULL) != fabs(number));
         decimals++)
        scientific = arena_format(arena, "%.*e", decimals, fabs(number));
    char *mark = strchr(scientific, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10);
    *mark = 0;
    const char *sign = signbit(number) ? "-" : "";
    if (exponent > LARGEST_PLAIN_EXPONENT || exponent < SMALLEST_PLAIN_EXPONENT)
        return arena_format(arena, "%s%se%d", sign, scientific, exponent);

    static const char zeros[] = "00000000000000000000";
    const char *digits = arena_format(arena, "%c%s", scientific[0], scientific[1] ? scientific + 2 : "");
    int count = (int)strlen(digits), whole = exponent + 1;
    if (whole <= 0)
        return arena_format(arena, "%s0.%.*s%s", sign, -whole, zeros, digits);
    if (whole >= count)
        return arena_format(arena, "%s%s%.*s.0", sign, digits, whole - count, zeros);
    return arena_format(arena, "%s%.*s.%s", sign, whole, digits, digits + whole);
}

// An integer stays one if it fits 64 bits, with or without a sign. Any other number is a double.
static const char *spell_number(Arena *arena, const char *written) {
    char *end = NULL;
    errno = 0;
    const char *integer = written[0] == '-' ? arena_format(arena, "%jd", strtoimax(written, &end, 10))
                                            : arena_format(arena, "%ju", strtoumax(written, &end, 10));
    if (!*end && errno != ERANGE)
        return integer;
    double number = strtod(written, NULL);
    return isfinite(number) ? spell_double(arena, number) : written;
}

// ---- YAJL's callbacks, which answer whether to go on

static int add_value(Builder *builder, JsonKind kind, const char *text) {
    Json *value = arena_new(builder->arena, Json, 1);
    *value = (Json){.kind = kind, .path = builder->path, .name = builder->name, .text = text};
    builder->name = "";
    *builder->ends[builder->depth] = value;
    builder->ends[builder->depth] = &value->next;
    if (kind != KIND_ARRAY && kind != KIND_OBJECT)
        return true;
    if (builder->depth == DEEPEST)
        console_fail(EXIT_BAD_INPUT, "%s: the JSON is nested more than %d levels deep", builder->path, DEEPEST);
    builder->ends[++builder->depth] = &value->first;
    return true;
}

static const char *copy_text(const Builder *builder, const void *bytes, size_t size) {
    return arena_format(builder->arena, "%.*s", (int)size, (const char *)bytes);
}

static int on_null(void *builder) {
    return add_value(builder, KIND_NULL, "null");
}

static int on_boolean(void *builder, int value) {
    return add_value(builder, KIND_BOOLEAN, value ? "true" : "false");
}

static int on_number(void *builder, const char *digits, size_t size) {
    return add_value(builder, KIND_NUMBER, spell_number(((Builder *)builder)->arena, copy_text(builder, digits, size)));
}

static int on_string(void *builder, const unsigned char *bytes, size_t size) {
    return add_value(builder, KIND_STRING, copy_text(builder, bytes, size));
}

static int on_name(void *builder, const unsigned char *bytes, size_t size) {
    ((Builder *)builder)->name = copy_text(builder, bytes, size);
    return true;
}

static int on_object(void *builder) {
    return add_value(builder, KIND_OBJECT, NULL);
}

static int on_array(void *builder) {
    return add_value(builder, KIND_ARRAY, NULL);
}

static int on_end(void *builder) {
    ((Builder *)builder)->depth--;
    return true;
}

static _Noreturn void refuse(const char *path, yajl_handle parser, const char *text, size_t offset) {
    uint32_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    const char *cause = (const char *)yajl_get_error(parser, false, NULL, 0);
    console_fail(EXIT_BAD_INPUT, "%s: invalid JSON on line %u: %.*s", path, line, (int)strcspn(cause, "\n"), cause);
}

static Json *parse(Arena *arena, const char *path, const char *text) {
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_name,
                                             .yajl_end_map = on_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_end};
    Json *root = NULL;
    Builder builder = {.arena = arena, .path = path, .name = "", .ends = {&root}};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &builder);
    yajl_config(parser, yajl_allow_comments, true);
    yajl_config(parser, yajl_allow_trailing_garbage, true);
    if (yajl_parse(parser, (const unsigned char *)text, strlen(text)) != yajl_status_ok)
        refuse(path, parser, text, yajl_get_bytes_consumed(parser));
    if (yajl_complete_parse(parser) != yajl_status_ok)
        refuse(path, parser, text, strlen(text));
    yajl_free(parser);
    return root;
}

const Json *json_read(Arena *arena, const Options *options, const char *path) {
    if (access(path, F_OK) != 0)
        return NULL;
    options_require_input(options, path);
    Text contents = console_read_file(path);
    if (strlen(contents.items) != contents.count)
        console_fail(EXIT_BAD_INPUT, "%s: is not UTF-8 text; save it as UTF-8", path);
    const Json *root = parse(arena, path, skip_byte_order_mark(contents.items));
    if (!root || root->kind != KIND_OBJECT)
        console_fail(EXIT_BAD_INPUT, "%s: expected a JSON object", path);
    vec_free(&contents);
    return root;
}

const Json *json_member(const Json *object, const char *name, JsonKind kind) {
    static const char *const kinds[] = {[KIND_BOOLEAN] = "true or false",
                                        [KIND_NUMBER] = "a number",
                                        [KIND_STRING] = "a string",
                                        [KIND_ARRAY] = "an array",
                                        [KIND_OBJECT] = "an object"};
    json_each (member, object) {
        if (!same_text(member->name, name) || member->kind == KIND_NULL)
            continue;
        if (member->kind != kind)
            console_fail(EXIT_BAD_INPUT, "%s: \"%s\" should be %s", member->path, name, kinds[kind]);
        return member;
    }
    return NULL;
}

const char *json_text(const Json *object, const char *name) {
    const Json *member = json_member(object, name, KIND_STRING);
    return member ? member->text : "";
}

static void generate(yajl_gen generator, const Json *value) {
    bool is_object = value->kind == KIND_OBJECT;
    if (value->text && value->kind == KIND_STRING) {
        yajl_gen_string(generator, (const unsigned char *)value->text, strlen(value->text));
    } else if (value->text) {
        yajl_gen_number(generator, value->text, strlen(value->text)); // which copies any bare word
    } else {
        (is_object ? yajl_gen_map_open : yajl_gen_array_open)(generator);
        json_each (child, value) {
            if (is_object)
                yajl_gen_string(generator, (const unsigned char *)child->name, strlen(child->name));
            generate(generator, child);
        }
        (is_object ? yajl_gen_map_close : yajl_gen_array_close)(generator);
    }
}

const char *json_spell(Arena *arena, const Json *value) {
    if (value->text)
        return value->text;
    yajl_gen generator = yajl_gen_alloc(NULL);
    generate(generator, value);
    const unsigned char *bytes = NULL;
    size_t size = 0;
    yajl_gen_get_buf(generator, &bytes, &size);
    const char *text = arena_format(arena, "%.*s", (int)size, (const char *)bytes);
    yajl_gen_free(generator);
    return text;
}
