#include "ilc/explain/map_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <libxml/xmlreader.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/text.h"

enum { MOST_LENGTH_DIGITS = 12 }; // so that a sum of millions of lengths fits in 64 bits

typedef struct {
    Arena *arena;
    xmlTextReader *xml;
    const char *fault;
    void (*visit)(void *context, const char *kind, const char *name, uint64_t length);
    void *context;
} Reader;

static void note_error(void *context, const char *message, xmlParserSeverities severity,
                       xmlTextReaderLocatorPtr place) {
    Reader *reader = context;
    if (!reader->fault && severity == XML_PARSER_SEVERITY_ERROR)
        reader->fault = arena_format(reader->arena, "not well-formed XML: line %d: %.*s",
                                     xmlTextReaderLocatorLineNumber(place), (int)strcspn(message, "\n"), message);
}

static char *attribute(const Reader *reader, const char *name) {
    return (char *)xmlTextReaderGetAttribute(reader->xml, BAD_CAST name);
}

// NativeAOT's maps have no version.
static const char *check_root(const Reader *reader, const char *element) {
    char *version = attribute(reader, "Version");
    const char *fault = NULL;
    if (!same_text(element, "ObjectNodes"))
        fault = arena_format(reader->arena, "not a map: its root is <%s>, where <ObjectNodes> belongs", element);
    else if (version && !same_text(version, "1"))
        fault = arena_format(reader->arena, "a map of version %s; this ilc reads version 1", version);
    xmlFree(version);
    return fault;
}

static bool is_length(const char *text) {
    return text && *text && strlen(text) <= MOST_LENGTH_DIGITS && !text[strspn(text, "0123456789")];
}

// NativeAOT leaves some nodes without a name.
static const char *read_node(const Reader *reader, const char *element) {
    char *name = attribute(reader, "Name"), *length = attribute(reader, "Length");
    const char *fault = NULL;
    if (is_length(length))
        reader->visit(reader->context, element, name ? name : "", strtoull(length, NULL, 10));
    else
        fault = arena_format(reader->arena, "the node <%s Name=\"%s\"> has no number of bytes as its Length", element,
                             name ? name : "");
    xmlFree(name);
    xmlFree(length);
    return fault;
}

static void read_elements(Reader *reader) {
    int status = 0;
    while (!reader->fault && (status = xmlTextReaderRead(reader->xml)) == 1) {
        int kind = xmlTextReaderNodeType(reader->xml), depth = xmlTextReaderDepth(reader->xml);
        const char *element = (const char *)xmlTextReaderConstName(reader->xml), *fault = NULL;
        if (kind == XML_READER_TYPE_DOCUMENT_TYPE)
            fault = "not a map: it has a document type";
        else if (kind == XML_READER_TYPE_ELEMENT && depth <= 1)
            fault = depth ? read_node(reader, element) : check_root(reader, element);
        reader->fault = reader->fault ? reader->fault : fault;
    }
    if (!reader->fault && status != 0)
        reader->fault = "not well-formed XML";
}

const char *map_read(Arena *arena, const char *path,
                     void (*visit)(void *context, const char *kind, const char *name, uint64_t length), void *context) {
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (S_ISDIR(status.st_mode))
        return strerror(EISDIR);
    if (S_ISREG(status.st_mode) && !status.st_size)
        return "not a map: it is empty";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return strerror(errno);
    Reader reader = {arena, xmlReaderForFd(file, NULL, NULL, XML_PARSE_NONET), .visit = visit, .context = context};
    if (reader.xml) {
        xmlTextReaderSetErrorHandler(reader.xml, note_error, &reader);
        read_elements(&reader);
        xmlFreeTextReader(reader.xml);
    }
    close(file);
    return reader.xml ? reader.fault : "cannot be read";
}
