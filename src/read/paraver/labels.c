#include "read/paraver/labels.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/text.h"
#include "read/paraver/records.h"

typedef enum {
    ELSEWHERE,
    IN_TYPES,
    IN_VALUES,
    IN_NODES
} section;

typedef struct {
    bl_prv_labels *labels;
    bl_names *names;
    section in;
} parser;

typedef bl_status line_visitor(parser *self, char *text);

static uint64_t value_key(uint32_t block, int64_t value)
{
    return bl_hash_add(block, (uint64_t)value);
}

/* Takes a number and the blanks after it off the front of *text. */
static bool take_code(char **text, int64_t *code)
{
    size_t length = strcspn(*text, " \t");
    if (!bl_parse_scaled(*text, length, 0, code))
        return false;
    *text += length + strspn(*text + length, " \t");
    return true;
}

static bl_status add_type(parser *self, char *text)
{
    bl_prv_labels *labels = self->labels;
    bl_prv_label type = {.block = labels->blocks};
    int64_t colour = 0;
    uint32_t number = 0;
    if (!take_code(&text, &colour) || !take_code(&text, &type.code) || !*text)
        return BL_OK;
    BL_NEED(type.label = bl_intern_text(self->names, text));
    BL_NEED(bl_index_add(&labels->type_of_code, (uint64_t)type.code, &number));
    BL_NEED(number < labels->types.count || BL_PUSH(labels->types, type));
    return BL_OK;
}

static bl_status add_value(parser *self, char *text)
{
    bl_prv_labels *labels = self->labels;
    bl_prv_label value = {.block = labels->blocks};
    uint32_t number = 0;
    if (!take_code(&text, &value.code) || !*text)
        return BL_OK;
    BL_NEED(value.label = bl_intern_text(self->names, text));
    BL_NEED(bl_index_add(&labels->value_of_key, value_key(value.block, value.code), &number));
    BL_NEED(number < labels->values.count || BL_PUSH(labels->values, value));
    return BL_OK;
}

static bl_status visit_pcf(parser *self, char *text)
{
    if (!isalpha((unsigned char)*text))
        return self->in == IN_TYPES    ? add_type(self, text)
               : self->in == IN_VALUES ? add_value(self, text)
                                       : BL_OK;
    if (strcasecmp(text, "EVENT_TYPE") == 0) {
        self->labels->blocks++;
        self->in = IN_TYPES;
    } else if (strncasecmp(text, "PRECISION", strlen("PRECISION")) != 0) {
        self->in = self->in == IN_TYPES && strcasecmp(text, "VALUES") == 0 ? IN_VALUES : ELSEWHERE;
    }
    return BL_OK;
}

static bl_status visit_row(parser *self, char *text)
{
    size_t word = strcspn(text, " \t");
    if (text[word] && word == strlen("LEVEL") && strncasecmp(text, "LEVEL", word) == 0) {
        const char *level = bl_trim(text + word);
        self->in = strncasecmp(level, "NODE", strlen("NODE")) == 0 ? IN_NODES : ELSEWHERE;
    } else if (self->in == IN_NODES && *text) {
        bl_name node = bl_intern_text(self->names, text);
        BL_NEED(node && BL_PUSH(self->labels->nodes, node));
    }
    return BL_OK;
}

static bl_status visit_lines(parser *self, bl_stream *stream, line_visitor *visit)
{
    for (;;) {
        bl_line line;
        BL_TRY(bl_stream_line(stream, &line));
        if (!line.text)
            return BL_OK;
        BL_TRY(visit(self, bl_trim(line.text)));
    }
}

static bl_status read_companion(bl_reading *reading, const char *trace, const char *suffix,
                                line_visitor *visit, bl_prv_labels *labels)
{
    char *path = NULL;
    BL_TRY(bl_prv_find_companion(trace, suffix, &path));
    if (!path)
        return BL_OK;
    parser self = {labels, reading->names, ELSEWHERE};
    bl_stream *stream = NULL;
    bl_error error;
    bl_status status = bl_stream_open(path, &stream, &error);
    if (status == BL_OK)
        status = visit_lines(&self, stream, visit);
    if (status != BL_OK && status != BL_NO_MEMORY)
        status = bl_warn(reading, "%s; names are missing", error.message);
    bl_stream_close(stream);
    free(path);
    return status;
}

bl_status bl_prv_read_labels(bl_reading *reading, const char *path, bl_prv_labels *labels)
{
    BL_TRY(read_companion(reading, path, ".pcf", visit_pcf, labels));
    return read_companion(reading, path, ".row", visit_row, labels);
}

void bl_prv_labels_free(bl_prv_labels *labels)
{
    free(labels->types.at);
    free(labels->values.at);
    free(labels->nodes.at);
    bl_index_free(&labels->type_of_code);
    bl_index_free(&labels->value_of_key);
    *labels = (bl_prv_labels){0};
}

bl_name bl_prv_type_label(const bl_prv_labels *labels, int64_t type)
{
    uint32_t number = bl_index_find(&labels->type_of_code, (uint64_t)type);
    return number == BL_ABSENT ? NULL : labels->types.at[number].label;
}

bl_name bl_prv_value_label(const bl_prv_labels *labels, int64_t type, int64_t value)
{
    uint32_t number = bl_index_find(&labels->type_of_code, (uint64_t)type);
    if (number != BL_ABSENT)
        number =
            bl_index_find(&labels->value_of_key, value_key(labels->types.at[number].block, value));
    return number == BL_ABSENT ? NULL : labels->values.at[number].label;
}

const char *bl_prv_short_name(const char *label, size_t *length)
{
    bool enclosed = *label == '(';
    *length = strcspn(label + enclosed, enclosed ? ") " : " ");
    const char *after = label + enclosed + *length;
    if (*length > 0 &&
        (enclosed ? *after == ')' : bl_starts_with(after, " [") || bl_starts_with(after, " (")))
        return label + enclosed;
    *length = strlen(label);
    return label;
}

static bool has_part(const char *label, const char *name)
{
    for (size_t wanted = strlen(name); *label;) {
        label += strspn(label, "()[] ");
        size_t length = strcspn(label, "()[]"), trimmed = length;
        while (trimmed > 0 && label[trimmed - 1] == ' ')
            trimmed--;
        if (wanted > 0 && trimmed == wanted && strncasecmp(label, name, wanted) == 0)
            return true;
        label += length;
    }
    return false;
}

/* A whole label goes before a part of one. */
static const bl_prv_label *find_label(const bl_prv_label *labels, size_t count, const char *name)
{
    const bl_prv_label *partial = NULL;
    for (size_t i = 0; i < count; i++) {
        if (labels[i].code != 0 && strcasecmp(labels[i].label, name) == 0)
            return &labels[i];
        if (labels[i].code != 0 && !partial && has_part(labels[i].label, name))
            partial = &labels[i];
    }
    return partial;
}

bool bl_prv_find_type(const bl_prv_labels *labels, const char *name, int64_t *type)
{
    if (bl_parse_integer(name, type))
        return true;
    const bl_prv_label *found = find_label(labels->types.at, labels->types.count, name);
    if (found)
        *type = found->code;
    return found != NULL;
}

/* Call stacks and samples name functions too, but do not say when one is entered. */
static bool names_stack_frames(int64_t type)
{
    return (type >= 30000000 && type < 40000000) || (type >= 70000000 && type < 90000000);
}

bool bl_prv_find_value(const bl_prv_labels *labels, const char *name, int64_t *type, int64_t *value)
{
    const bl_prv_label *values = labels->values.at;
    size_t first = 0;
    BL_EACH(const bl_prv_label, owner, labels->types) {
        while (first < labels->values.count && values[first].block < owner->block)
            first++;
        size_t end = first;
        while (end < labels->values.count && values[end].block == owner->block)
            end++;
        if (end == first || names_stack_frames(owner->code)) {
            first = end;
            continue;
        }
        const bl_prv_label *found = find_label(values + first, end - first, name);
        if (found) {
            *type = owner->code;
            *value = found->code;
            return true;
        }
        first = end;
    }
    return false;
}
