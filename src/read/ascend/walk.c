#include "read/ascend/walk.h"

#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "base/stream.h"
#include "base/text.h"

typedef struct {
    bl_walker *visit;
    void *context;
    const char *path;
    bl_error *error;
    yajl_handle parser;
    bl_status status;     /* why a callback stopped the parser */
    size_t offset, quiet; /* bytes in all, and since the last token */
    size_t depth;
    bl_text value, key_texts[BL_WALK_DEPTH_LIMIT];
    const char *keys[BL_WALK_DEPTH_LIMIT];
} walk;

/* Callbacks return 0 to stop the parser. */
static int go_on(walk *self, bl_status status)
{
    self->quiet = 0;
    self->status = status;
    return status == BL_OK;
}

static const char *replace(bl_text *text, const char *bytes, size_t length)
{
    text->count = 0;
    bl_text_append(text, bytes, length);
    return text->failed ? NULL : length ? text->at : "";
}

static int on_number(void *context, const char *text, size_t length)
{
    walk *self = context;
    const char *value = replace(&self->value, text, length);
    return go_on(self,
                 value ? self->visit(self->context, self->keys, self->depth, value) : BL_NO_MEMORY);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_number(context, (const char *)text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    walk *self = context;
    size_t level = self->depth - 1;
    self->keys[level] = replace(&self->key_texts[level], (const char *)text, length);
    return go_on(self, self->keys[level] ? BL_OK : BL_NO_MEMORY);
}

static int on_open(void *context)
{
    walk *self = context;
    if (self->depth == BL_WALK_DEPTH_LIMIT)
        return go_on(self,
                     BL_FAIL(self->error, BL_DAMAGED, "%s: the JSON nests over %d levels deep",
                             self->path, BL_WALK_DEPTH_LIMIT));
    self->keys[self->depth++] = "";
    return go_on(self, BL_OK);
}

static int on_close(void *context)
{
    walk *self = context;
    return go_on(self, self->visit(self->context, self->keys, --self->depth, NULL));
}

/* No bytes stand for the end. */
static bl_status feed(walk *self, const char *bytes, size_t length)
{
    self->quiet += length;
    yajl_status parsed = length ? yajl_parse(self->parser, (const unsigned char *)bytes, length)
                                : yajl_complete_parse(self->parser);
    self->offset += length ? yajl_get_bytes_consumed(self->parser) : 0;
    if (parsed == yajl_status_error || self->quiet > (size_t)4 << 20)
        return BL_FAIL(self->error, BL_DAMAGED, "%s: at byte %zu: the JSON %s", self->path,
                       self->offset,
                       parsed == yajl_status_ok ? "has a value of over 4 MiB"
                       : length                 ? "is not valid"
                                                : "breaks off");
    return self->status;
}

static bl_status feed_file(walk *self)
{
    bl_stream *stream = NULL;
    BL_TRY(bl_stream_open(self->path, &stream, self->error));
    bl_status status = BL_OK;
    for (size_t length = 1; status == BL_OK && length > 0;) {
        char *bytes = NULL;
        status = bl_stream_chunk(stream, &bytes, &length);
        if (status == BL_OK)
            status = feed(self, bytes, length);
    }
    bl_stream_close(stream);
    return status;
}

bl_status bl_walk_text(const char *text, const char *path, bl_walker *visit, void *context,
                       bl_error *error)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_open,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open,
                                             .yajl_end_array = on_close};
    walk self = {.visit = visit, .context = context, .path = path, .error = error};
    BL_NEED(self.parser = yajl_alloc(&callbacks, NULL, &self));
    yajl_config(self.parser, yajl_dont_validate_strings, 1);
    bl_status status = text ? feed(&self, text, strlen(text)) : feed_file(&self);
    if (text && status == BL_OK)
        status = feed(&self, "", 0);
    yajl_free(self.parser);
    free(self.value.at);
    for (size_t i = 0; i < BL_WALK_DEPTH_LIMIT; i++)
        free(self.key_texts[i].at);
    return status;
}

bl_status bl_walk_file(const char *path, bl_walker *visit, void *context, bl_error *error)
{
    return bl_walk_text(NULL, path, visit, context, error);
}
