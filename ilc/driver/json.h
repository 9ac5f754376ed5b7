// Reads the JSON files of .NET's host, and accepts what the host does: comments, a byte order mark, numbers of any
// size, and text after the end.
#ifndef ILC_DRIVER_JSON_H
#define ILC_DRIVER_JSON_H

#include "ilc/driver/options.h"

typedef enum { KIND_NULL, KIND_BOOLEAN, KIND_NUMBER, KIND_STRING, KIND_ARRAY, KIND_OBJECT } JsonKind;

typedef struct Json Json;
struct Json {
    JsonKind kind;
    const char *path;   // of the file
    const char *name;   // of a member; empty for anything else
    const char *text;   // of anything but an array or an object; a number is spelled as the host would
    Json *first, *next; // the first child, and the next sibling
};

#define json_each(child, parent) for (const Json *child = (parent) ? (parent)->first : NULL; child; child = child->next)

// The root object, or NULL if there is no such file. Exits with a message if the file is malformed.
const Json *json_read(Arena *arena, const Options *options, const char *path);
// NULL if `object` is, or if the member is absent or null. Exits with a message if it is of another kind.
const Json *json_member(const Json *object, const char *name, JsonKind kind);
// A member that is a string. Empty if there is none.
const char *json_text(const Json *object, const char *name);
// A string's contents, or any other value as compact JSON.
const char *json_spell(Arena *arena, const Json *value);

#endif
