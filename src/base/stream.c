#include "base/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "base/vector.h"

/* At least twice zlib's own buffer, so that gzread fills ours without a copy. */
#define CHUNK ((size_t)128 << 10)

struct bl_stream {
    gzFile file;
    const char *path;
    bl_error *error;
    BL_VECTOR(char) buffer;
    size_t taken; /* bytes of the buffer already handed out */
    uint64_t total, lines;
    bool ended;
};

bl_status bl_stream_open(const char *path, bl_stream **stream, bl_error *error)
{
    bl_stream *opened = calloc(1, sizeof *opened);
    BL_NEED(opened);
    *opened = (bl_stream){.file = gzopen(path, "rbe"), .path = path, .error = error};
    if (!opened->file) {
        bl_error_set(error, "%s: %s", path, strerror(errno));
        free(opened);
        return BL_BAD_INPUT;
    }
    gzbuffer(opened->file, CHUNK / 4);
    *stream = opened;
    return BL_OK;
}

void bl_stream_close(bl_stream *stream)
{
    if (!stream)
        return;
    gzclose(stream->file);
    free(stream->buffer.at);
    free(stream);
}

/* Moves what is left to the front and reads more behind it. */
static bl_status refill(bl_stream *stream)
{
    size_t left = stream->buffer.count - stream->taken;
    if (left > 0 && stream->taken > 0)
        memmove(stream->buffer.at, stream->buffer.at + stream->taken, left);
    stream->buffer.count = left;
    stream->taken = 0;
    BL_NEED(BL_RESERVE(stream->buffer, left + CHUNK + 1));
    int got = gzread(stream->file, stream->buffer.at + left, CHUNK);
    stream->ended = got <= 0;
    if (got >= 3 && stream->total == 0 && memcmp(stream->buffer.at, "\xef\xbb\xbf", 3) == 0)
        stream->taken = 3;
    if (got > 0) {
        stream->buffer.count += (size_t)got;
        stream->total += (uint64_t)got;
    }
    if (stream->total > BL_LINE_LIMIT && !gzdirect(stream->file) &&
        stream->total / BL_EXPANSION_LIMIT > (uint64_t)gzoffset(stream->file))
        return BL_FAIL(stream->error, BL_BAD_INPUT,
                       "%s: the gzip data expands over %d times; if it is sound, gunzip it first",
                       stream->path, BL_EXPANSION_LIMIT);
    return BL_OK;
}

static bl_status status_at_end(const bl_stream *stream)
{
    int code = Z_OK;
    const char *reason = gzerror(stream->file, &code);
    if (code == Z_OK)
        return BL_OK;
    if (code == Z_MEM_ERROR)
        return BL_NO_MEMORY;
    if (code == Z_ERRNO) /* zlib's message begins with the path */
        return BL_FAIL(stream->error, BL_BAD_INPUT, "%s", reason);
    return BL_FAIL(stream->error, BL_DAMAGED, "%s: the gzip data %s after %" PRIu64 " bytes",
                   stream->path, code == Z_BUF_ERROR ? "breaks off" : "is corrupt", stream->total);
}

bl_status bl_stream_chunk(bl_stream *stream, char **bytes, size_t *length)
{
    while (stream->taken == stream->buffer.count && !stream->ended)
        BL_TRY(refill(stream));
    *bytes = stream->buffer.at + stream->taken;
    *length = stream->buffer.count - stream->taken;
    stream->taken = stream->buffer.count;
    return *length ? BL_OK : status_at_end(stream);
}

bl_status bl_stream_line(bl_stream *stream, bl_line *line)
{
    size_t searched = 0;
    char *end = NULL;
    *line = (bl_line){.number = stream->lines + 1};
    for (;;) {
        size_t left = stream->buffer.count - stream->taken;
        if (left > searched)
            end = memchr(stream->buffer.at + stream->taken + searched, '\n', left - searched);
        searched = left;
        if (end || stream->ended)
            break;
        if (left > BL_LINE_LIMIT)
            return BL_FAIL(stream->error, BL_BAD_INPUT, "%s:%" PRIu64 ": a line is over %zu MiB",
                           stream->path, line->number, BL_LINE_LIMIT >> 20);
        BL_TRY(refill(stream));
    }
    if (!end && searched == 0)
        return status_at_end(stream);
    line->text = stream->buffer.at + stream->taken;
    line->unfinished = !end;
    line->length = end ? (size_t)(end - line->text) : searched;
    stream->taken += line->length + (end != NULL);
    stream->lines++;
    if (line->length > 0 && line->text[line->length - 1] == '\r')
        line->length--;
    line->text[line->length] = '\0';
    return BL_OK;
}

bool bl_stream_is_plain(const bl_stream *stream)
{
    return gzdirect(stream->file);
}

int64_t bl_stream_place(const bl_stream *stream)
{
    return (int64_t)(stream->total - (stream->buffer.count - stream->taken));
}

bl_status bl_stream_seek(bl_stream *stream, int64_t place, uint64_t lines)
{
    if (gzseek(stream->file, place, SEEK_SET) != place)
        return BL_FAIL(stream->error, BL_BAD_INPUT, "%s: %s", stream->path, strerror(errno));
    stream->buffer.count = stream->taken = 0;
    stream->total = (uint64_t)place;
    stream->lines = lines;
    stream->ended = false;
    return BL_OK;
}
