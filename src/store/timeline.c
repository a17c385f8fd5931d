#include "store/timeline.h"

#include <string.h>
#include <zlib.h>

#include "base/vector.h"

#define MOST_EXPANSION 1100 /* of deflate */

typedef struct {
    BL_VECTOR(char *) names;
    BL_VECTOR(unsigned char) bytes;
    size_t read;
    bl_span_visitor *visit;
    void *context;
} unpacker;

/* Unsigned LEB128, up to BL_TIME_LIMIT. */
static bool take_number(unpacker *self, int64_t *value)
{
    uint64_t sum = 0;
    for (int shift = 0; shift < 63 && self->read < self->bytes.count; shift += 7) {
        unsigned char byte = self->bytes.at[self->read++];
        sum |= (uint64_t)(byte & 0x7f) << shift;
        *value = (int64_t)sum;
        if (byte < 0x80)
            return sum <= BL_TIME_LIMIT;
    }
    return false;
}

static const char *name_of(const unpacker *self, int64_t first, int64_t number)
{
    uint64_t index = (uint64_t)first + (uint64_t)number - 1;
    return number > 0 && index < self->names.count ? self->names.at[index] : "";
}

static bl_status visit_block(unpacker *self, sqlite3_stmt *row)
{
    bl_ns begin = sqlite3_column_int64(row, 0);
    int64_t first_name = sqlite3_column_int64(row, 1), size = sqlite3_column_int64(row, 2);
    const unsigned char *packed = sqlite3_column_blob(row, 3);
    uLong packed_size = (uLong)sqlite3_column_bytes(row, 3);
    if (size <= 0 || (uint64_t)size > MOST_EXPANSION * (uint64_t)packed_size)
        return BL_BAD_INPUT;
    uLongf length = (uLongf)size;
    BL_NEED(BL_RESERVE(self->bytes, length));
    if (uncompress(self->bytes.at, &length, packed, packed_size) != Z_OK)
        return BL_BAD_INPUT;
    self->bytes.count = length;
    for (self->read = 0; self->read < length;) {
        int64_t fields[5];
        for (size_t i = 0; i < BL_COUNT_OF(fields); i++)
            if (!take_number(self, &fields[i]) || begin > BL_TIME_LIMIT || begin < -BL_TIME_LIMIT)
                return BL_BAD_INPUT;
        begin += fields[0];
        bl_stored_span span = {begin,
                               fields[1],
                               name_of(self, first_name, fields[3]),
                               name_of(self, first_name, fields[4]),
                               (int)(fields[2] / 2 % 4),
                               fields[2] % 2};
        self->visit(self->context, &span);
    }
    return BL_OK;
}

static bl_status visit_blocks(unpacker *self, bl_store *store, long long rank, long long iteration)
{
    sqlite3_stmt *query =
        bl_query(store, "SELECT name FROM timeline_names WHERE rank = %lld ORDER BY number", rank);
    while (bl_next_row(store, &query))
        BL_NEED(BL_PUSH(self->names, strdup(bl_cell_text(query, 0))) && BL_LAST(self->names));
    query = bl_query(store,
                     "SELECT begin_ns, first_name, unpacked_bytes, block FROM timeline WHERE rank "
                     "= %lld AND (%d OR iteration = %lld)",
                     rank, iteration == BL_UNKNOWN, iteration);
    while (bl_next_row(store, &query)) {
        bl_status status = visit_block(self, query);
        if (status == BL_BAD_INPUT)
            return BL_FAIL(store->error, status, "%s: the timeline of rank %lld is damaged",
                           store->path, rank);
        BL_TRY(status);
    }
    return store->status;
}

bl_status bl_visit_timeline(bl_store *store, int64_t rank, int64_t iteration,
                            bl_span_visitor *visit, void *context)
{
    unpacker self = {.visit = visit, .context = context};
    bl_status status = visit_blocks(&self, store, rank, iteration);
    BL_EACH(char *, name, self.names)
        free(*name);
    free(self.names.at);
    free(self.bytes.at);
    return status;
}
