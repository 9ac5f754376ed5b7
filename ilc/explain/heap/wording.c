#include "ilc/explain/heap/wording.h"

#include "ilc/explain/answer.h"

static bool is_set(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

// The entry among the names for the static or the field that a step follows, or NULL.
static const json_t *field_of(const Snapshot *snapshot, const Routes *routes, const RouteStep *step) {
    if (!step->previous)
        return step->slot < ILC_ROOT_KIND_COUNT
                   ? NULL
                   : snapshot_entry(snapshot, "statics", step->slot - ILC_ROOT_KIND_COUNT + 1);
    const json_t *fields =
        json_object_get(snapshot_entry(snapshot, "types", routes->items[step->previous].type), "fields");
    for (size_t i = 0; i < json_array_size(fields); i++)
        if (number_at(json_array_get(fields, i), "word") == (int64_t)step->slot - 1)
            return json_array_get(fields, i);
    return NULL;
}

static json_t *full_name(const json_t *member) {
    return json_sprintf("%s.%s", text_at(member, "owner"), text_at(member, "name"));
}

static json_t *name_root(const RouteStep *step, const json_t *field) {
    static const char *const kinds[ILC_ROOT_KIND_COUNT] = {[ILC_ROOT_HANDLE] = "a GC handle",
                                                           [ILC_ROOT_PINNED_HANDLE] = "a pinned GC handle",
                                                           [ILC_ROOT_FINALIZER_QUEUE] = "the finalizer queue",
                                                           [ILC_ROOT_STATIC_DATA] = "static data",
                                                           [ILC_ROOT_THREAD_STATIC] = "a thread static",
                                                           [ILC_ROOT_STACK] = "a thread's stack"};
    if (step->slot < ILC_ROOT_KIND_COUNT)
        return json_string(kinds[step->slot]);
    return json_sprintf("the static %s%s.%s", is_set(field, "event") ? "event " : "", text_at(field, "owner"),
                        text_at(field, "name"));
}

static json_t *name_reference(const Snapshot *snapshot, const Routes *routes, const RouteStep *step,
                              const json_t *field) {
    if (!step->previous)
        return name_root(step, field);
    if (step->slot == ILC_SLOT_DEPENDENT_HANDLE)
        return json_string("a dependent handle");
    const json_t *holder = snapshot_entry(snapshot, "types", routes->items[step->previous].type);
    const char *element = !holder || is_set(holder, "array") ? "[]" : "";
    if (!field)
        return *element ? json_string(element) : json_sprintf("word %u", step->slot - 1);
    return json_sprintf("%s.%s%s", element, text_at(field, "name"), is_set(field, "event") ? " (event)" : "");
}

json_t *describe_step(const Snapshot *snapshot, const Routes *routes, uint32_t number) {
    const RouteStep *step = &routes->items[number];
    json_t *object =
        json_pack("{so ss sb}", "reference", name_reference(snapshot, routes, step, field_of(snapshot, routes, step)),
                  "type", snapshot_type_name(snapshot, step->type), "repeats", step->repeats);
    if (step->method)
        json_object_set_new(object, "method", full_name(snapshot_entry(snapshot, "methods", step->method)));
    return object;
}

// What a route's sentence names besides the root.
typedef struct {
    const json_t *holder; // the last event, or else the last field of a type of the user's
    bool holder_is_root;
    const json_t *handler; // the method of the first delegate after that event
} Landmarks;

static Landmarks find_landmarks(const Snapshot *snapshot, const Routes *routes, uint32_t last) {
    Landmarks marks = {0};
    const json_t *method = NULL;
    for (const RouteStep *step = &routes->items[last]; step != routes->items; step = &routes->items[step->previous]) {
        const json_t *field = field_of(snapshot, routes, step);
        method = step->method ? snapshot_entry(snapshot, "methods", step->method) : method;
        if (is_set(field, "event"))
            return (Landmarks){field, !step->previous, method};
        if (!marks.holder && step->previous &&
            !is_set(snapshot_entry(snapshot, "types", routes->items[step->previous].type), "library"))
            marks.holder = field;
    }
    return marks;
}

static json_t *summarize(const RouteStep *step, const char *type, const char *root, Landmarks marks) {
    Text text = {0};
    bool is_one = step->count == 1;
    text_format(&text, "%s %s object%s (%s) %s held by ", digits(step->count).text, type, is_one ? "" : "s",
                rounded_bytes(step->retained).text, is_one ? "is" : "are");
    if (marks.holder && !marks.holder_is_root)
        text_format(&text, "the %s %s.%s, through ", is_set(marks.holder, "event") ? "event" : "field",
                    text_at(marks.holder, "owner"), text_at(marks.holder, "name"));
    text_add(&text, root);
    if (marks.handler && same_text(text_at(marks.handler, "owner"), type))
        text_format(&text, ", by %s handler %s", is_one ? "its" : "their", text_at(marks.handler, "name"));
    else if (marks.handler)
        text_format(&text, ", by the handler %s.%s", text_at(marks.handler, "owner"), text_at(marks.handler, "name"));
    return take_text(&text);
}

json_t *describe_route(const Snapshot *snapshot, const Routes *routes, uint32_t last) {
    const RouteStep *step = &routes->items[last];
    json_t *path = json_array();
    for (uint32_t number = last; number; number = routes->items[number].previous)
        json_array_insert_new(path, 0, describe_step(snapshot, routes, number));
    const char *type = snapshot_type_name(snapshot, step->type), *root = text_at(json_array_get(path, 0), "reference");
    Landmarks marks = find_landmarks(snapshot, routes, last);
    json_t *route = json_pack("{so ss sI sI sI ss}", "summary", summarize(step, type, root, marks), "type", type,
                              "count", (json_int_t)step->count, "own", (json_int_t)step->own, "retained",
                              (json_int_t)step->retained, "root", root);
    if (is_set(marks.holder, "event"))
        json_object_set_new(route, "event", full_name(marks.holder));
    if (marks.handler)
        json_object_set_new(route, "handler", full_name(marks.handler));
    json_object_set_new(route, "path", path);
    return route;
}
