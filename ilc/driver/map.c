#include "ilc/driver/map.h"

#include <errno.h>
#include <inttypes.h>
#include <libxml/xmlwriter.h>
#include <stdio.h>

enum { HASH_SIZE = 32 };

typedef struct {
    FILE *file;
    int error; // the first failed write's
} Sink;

// A failure is kept from libxml2, which would print a message of its own.
static int write_bytes(void *context, const char *bytes, int size) {
    Sink *sink = context;
    if (!sink->error && fwrite(bytes, 1, (size_t)size, sink->file) != (size_t)size)
        sink->error = errno;
    return size;
}

static void write_hash(xmlTextWriter *writer, const uint8_t *hash) {
    static const char digits[] = "0123456789abcdef";
    char text[2 * HASH_SIZE + 1] = {0};
    for (size_t i = 0; i < HASH_SIZE; i++) {
        text[2 * i] = digits[hash[i] >> 4];
        text[2 * i + 1] = digits[hash[i] & 15];
    }
    xmlTextWriterWriteAttribute(writer, BAD_CAST "Hash", BAD_CAST text);
}

static void write_node(xmlTextWriter *writer, const MapNode *node) {
    xmlTextWriterStartElement(writer, BAD_CAST node->kind);
    xmlTextWriterWriteAttribute(writer, BAD_CAST "Name", BAD_CAST node->name);
    xmlTextWriterWriteFormatAttribute(writer, BAD_CAST "Length", "%" PRIu64, node->length);
    if (node->hash)
        write_hash(writer, node->hash);
    if (node->tier >= 0)
        xmlTextWriterWriteFormatAttribute(writer, BAD_CAST "Tier", "%d", node->tier);
    xmlTextWriterEndElement(writer);
}

bool map_write(const char *path, const MapNode *nodes, uint32_t count) {
    Sink sink = {.file = fopen(path, "we")};
    if (!sink.file)
        return false;
    xmlTextWriter *writer = xmlNewTextWriter(xmlOutputBufferCreateIO(write_bytes, NULL, &sink, NULL));
    xmlTextWriterSetIndent(writer, 1);
    xmlTextWriterSetIndentString(writer, BAD_CAST "  ");
    xmlTextWriterStartDocument(writer, "1.0", "utf-8", NULL);
    xmlTextWriterStartElement(writer, BAD_CAST "ObjectNodes");
    xmlTextWriterWriteAttribute(writer, BAD_CAST "Version", BAD_CAST "1");
    for (uint32_t i = 0; i < count; i++)
        write_node(writer, &nodes[i]);
    xmlTextWriterEndDocument(writer);
    xmlFreeTextWriter(writer);
    if (fclose(sink.file) != 0 && !sink.error)
        sink.error = errno;
    errno = sink.error;
    return !sink.error;
}
