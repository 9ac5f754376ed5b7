#include "ilc/engine/record.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "ilc/analysis/reflect/recorded.h"
#include "ilc/front/types/names.h"

static _Atomic uint64_t method_count, nanoseconds, hot_count, hot_nanoseconds;

typedef struct {
    Method *method;
    Text text;
    bool is_unreadable; // by ilc, so it is left out
} Line;

// Characters in `special` get a backslash. XML cannot hold control characters, which obfuscators put in names.
static void add_escaped(Line *line, const char *text, const char *special) {
    for (; *text; text++) {
        line->is_unreadable |= (unsigned char)*text < ' ';
        if (strchr(special, *text))
            text_add(&line->text, "\\");
        if (strchr("&<>\"", *text))
            text_add(&line->text, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&quot;");
        else
            text_add_bytes(&line->text, text, 1);
    }
}

static void add_name(Line *line, const char *name) {
    add_escaped(line, name, "\\,+[]*&!");
}

static void add_definition(Line *line, Type *definition) {
    if (type_enclosing(definition)) {
        add_definition(line, type_enclosing(definition));
        text_add(&line->text, "+");
    }
    add_name(line, definition->namespace_name);
    text_add(&line->text, *definition->namespace_name ? "." : "");
    add_name(line, definition->name);
}

static void add_type(Line *line, Type *type);

// Gives the module that declares the type, or its innermost element. A function pointer has no name and no module.
static const Module *add_type_alone(Line *line, Type *type) {
    if (!type->element) {
        if (type->definition)
            add_definition(line, type->definition);
        for (uint32_t i = 0; i < type->arguments.count; i++) {
            text_add(&line->text, i ? ",[" : "[[");
            add_type(line, type->arguments.items[i]);
            text_add(&line->text, i + 1 < type->arguments.count ? "]" : "]]");
        }
        return type->module;
    }
    const Module *module = add_type_alone(line, type->element);
    if (!type_is_array(type)) {
        text_add(&line->text, type->kind == TYPE_BYREF ? "&amp;" : "*");
        return module;
    }
    text_add(&line->text, type->kind == TYPE_RECTANGULAR_ARRAY && type->rank == 1 ? "[*" : "[");
    for (uint32_t i = 1; i < type->rank; i++)
        text_add(&line->text, ",");
    text_add(&line->text, "]");
    return module;
}

// No name finds a module that was emitted or loaded, and its code must stay with the engine.
static void add_type(Line *line, Type *type) {
    const Module *module = add_type_alone(line, type);
    if (!module || universe_module(module->universe, module->name) != module) {
        line->is_unreadable = true;
        return;
    }
    text_add(&line->text, ", ");
    add_name(line, module->name);
}

static void add_types(Line *line, const char *element, TypeList types) {
    for (uint32_t i = 0; i < types.count; i++) {
        text_format(&line->text, "<%s Name=\"", element);
        add_type(line, types.items[i]);
        text_add(&line->text, "\"/>");
    }
}

static void add_declared(Line *line, Method *method) {
    Text parameters = {0};
    trace_parameters(&parameters, method->definition);
    text_add(&line->text, " Parameters=\"");
    add_escaped(line, parameters.items, "");
    text_add(&line->text, "\">");
    vec_free(&parameters);
    add_types(line, "GenericArgument", method->arguments);
}

static void add_made(Line *line, Method *method) {
    bool invokes = method->kind == METHOD_INVOKE_THUNK;
    const Signature *signature = method_signature(invokes ? method->target : method);
    text_format(&line->text, " Number=\"%u\">", invokes ? signature->has_this : method->number);
    if (invokes || type_is(method->owner, KNOWN_DELEGATE)) {
        add_types(line, "Type", (TypeList){&signature->result, 1});
        add_types(line, "Type", signature->params);
    }
}

static void add_code(Line *line, Method *method) {
    text_add(&line->text, "<Code");
    line->is_unreadable |= !recorded_kinds[method->kind];
    if (recorded_kinds[method->kind] && method->kind != METHOD_DECLARED)
        text_format(&line->text, " Kind=\"%s\"", recorded_kinds[method->kind]);
    if (method->kind == METHOD_UNBOXING_STUB || method->kind == METHOD_DISPATCHER) {
        text_add(&line->text, ">");
        add_code(line, method->target);
    } else {
        text_add(&line->text, " Type=\"");
        add_type(line, method->owner);
        text_add(&line->text, "\" Name=\"");
        add_escaped(line, method->name, "");
        text_add(&line->text, "\"");
        (method->kind == METHOD_DECLARED ? add_declared : add_made)(line, method);
    }
    text_add(&line->text, "</Code>");
}

static void spell_line(void *context) {
    Line *line = context;
    add_code(line, line->method);
    text_add(&line->text, "\n");
}

// The file is opened for each line, so that the program cannot close it, and several processes may add to it at once.
static void append_line(const char *path, const Text *line) {
    static const char header[] = "<?ilc-keep version=\"1\"?>\n";
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return;
    if (lseek(file, 0, SEEK_END) > 0 || write(file, header, strlen(header)) > 0)
        (void)!write(file, line->items, line->count);
    close(file);
}

static bool prints_totals(void) {
    const char *setting = getenv("ILC_ENGINE_STATS");
    return setting && *setting && !same_text(setting, "0");
}

// This clock is a system call.
uint64_t record_clock(void) {
    static int8_t is_wanted = -1;
    is_wanted = is_wanted < 0 ? (int8_t)prints_totals() : is_wanted;
    if (!is_wanted)
        return 0;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void record_compiled(Method *method, uint64_t start) {
    method_count++;
    nanoseconds += record_clock() - start;
    const char *path = secure_getenv("ILC_RECORD_MISSING");
    if (!path || !*path)
        return;
    Line line = {.method = method};
    if (failure_try_all(spell_line, &line, NULL) && !line.is_unreadable)
        append_line(path, &line.text);
    vec_free(&line.text);
}

void record_optimized(uint64_t start) {
    hot_count++;
    hot_nanoseconds += record_clock() - start;
}

__attribute__((destructor)) static void print_totals(void) {
    if (prints_totals())
        dprintf(STDERR_FILENO, "ilc: the engine compiled %lu methods in %.1f ms, and %lu of them again in %.1f ms\n",
                (unsigned long)method_count, (double)nanoseconds / 1e6, (unsigned long)hot_count,
                (double)hot_nanoseconds / 1e6);
}
