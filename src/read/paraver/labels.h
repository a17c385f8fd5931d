/* The names that a trace's .pcf and .row files give to its numbers. Both files are optional. */
#ifndef BL_READ_PARAVER_LABELS_H
#define BL_READ_PARAVER_LABELS_H

#include "base/index.h"
#include "read/reader.h"

typedef struct {
    int64_t code;
    bl_name label;
    uint32_t block; /* the types of one EVENT_TYPE block share its values */
} bl_prv_label;

/* Zeroed is empty. */
typedef struct {
    BL_VECTOR(bl_prv_label) types, values;
    bl_index type_of_code, value_of_key;
    uint32_t blocks;
    BL_VECTOR(bl_name) nodes;
} bl_prv_labels;

/* Reads the files beside the trace at `path`. One that cannot be read costs a warning. */
BL_MUST_CHECK bl_status bl_prv_read_labels(bl_reading *reading, const char *path,
                                           bl_prv_labels *labels);
void bl_prv_labels_free(bl_prv_labels *labels);

/* NULL where the .pcf has none. */
bl_name bl_prv_type_label(const bl_prv_labels *labels, int64_t type);
bl_name bl_prv_value_label(const bl_prv_labels *labels, int64_t type, int64_t value);

/* The name within "(NAME) text", "NAME [text]" or "NAME ([text])"; else the whole label. */
const char *bl_prv_short_name(const char *label, size_t *length);

/* Finds an event type by its number, its label, or a part of the label that brackets set off. */
bool bl_prv_find_type(const bl_prv_labels *labels, const char *name, int64_t *type);

/* Finds a value other than 0, such as a function, by its label or such a part of it. */
bool bl_prv_find_value(const bl_prv_labels *labels, const char *name, int64_t *type,
                       int64_t *value);

#endif
