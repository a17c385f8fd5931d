#include "read/logs/queues.h"

#include <string.h>

#include "base/index.h"
#include "base/text.h"

enum {
    TIME_LINE,
    QUEUE_LINE
};

typedef struct {
    bl_rank *rank;
    bl_index numbers;
} host_log;

size_t bl_split_words(char *line, const char *words[], size_t room)
{
    size_t count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(line, " \t", &rest); word && count < room;
         word = strtok_r(NULL, " \t", &rest))
        words[count++] = word;
    return count;
}

static bool parse_count(const char *text, int64_t *count)
{
    return bl_parse_integer(text, count) && *count >= 0 && *count <= INT32_MAX;
}

bl_status bl_add_queue_read(bl_rank *rank, const char *node, const char *begin, const char *end,
                            const char *length)
{
    bl_queue_read read = {0};
    if (*node && !bl_contains_any_case(node, "GetNext"))
        return BL_OK;
    if (!*node || !bl_text_time(begin, BL_US, &read.begin) ||
        !bl_text_time(end, BL_US, &read.end) || read.end < read.begin ||
        !parse_count(length, &read.queue_length))
        return BL_DAMAGED;
    return BL_PUSH(rank->queue_reads, read) ? BL_OK : BL_NO_MEMORY;
}

static bl_batch *batch_numbered(host_log *self, int32_t number)
{
    bl_rank *rank = self->rank;
    const bl_batch unknown = {number, BL_UNKNOWN, BL_UNKNOWN, BL_UNKNOWN, BL_UNKNOWN, BL_UNKNOWN};
    uint32_t at = 0;
    if (!bl_index_add(&self->numbers, (uint64_t)number, &at) ||
        (at == rank->batches.count && !BL_PUSH(rank->batches, unknown)))
        return NULL;
    return &rank->batches.at[at];
}

/* "TYPE EXTRA BATCH VALUE [STAMP]". A time line's EXTRA says which time its VALUE is, in ms; a
 * queue line has the capacity and the length. */
static bl_status take_line(void *context, char *line)
{
    const char *words[4];
    int64_t type = 0, extra = 0, number = 0, value = 0;
    if (bl_split_words(line, words, 4) < 4 || !parse_count(words[0], &type) ||
        !parse_count(words[1], &extra) || !parse_count(words[2], &number))
        return BL_DAMAGED;
    if (type > QUEUE_LINE || (type == TIME_LINE && extra > 2))
        return BL_OK;
    if (type == TIME_LINE ? !bl_text_time(words[3], BL_MS, &value) : !parse_count(words[3], &value))
        return BL_DAMAGED;
    bl_batch *batch = batch_numbered(context, (int32_t)number);
    BL_NEED(batch);
    if (type == QUEUE_LINE) {
        batch->queue_capacity = extra;
        batch->queue_length = value;
    } else {
        bl_ns *times[] = {&batch->get, &batch->send, &batch->total};
        *times[extra] = value;
    }
    return BL_OK;
}

static int by_number(const void *a, const void *b)
{
    return BL_COMPARE(((const bl_batch *)a)->number, ((const bl_batch *)b)->number);
}

static int by_time(const void *left, const void *right)
{
    const bl_queue_read *a = left, *b = right;
    if (a->begin != b->begin)
        return BL_COMPARE(a->begin, b->begin);
    return a->end != b->end ? BL_COMPARE(a->end, b->end)
                            : BL_COMPARE(b->queue_length, a->queue_length);
}

static bl_status read_log(bl_reading *reading, bl_rank *rank, const bl_file_list *slices,
                          bl_feed feed)
{
    if (rank->batches.count > 0)
        return BL_OK;
    host_log self = {.rank = rank};
    bl_status status = bl_read_lines(reading, slices, take_line, &self);
    bl_index_free(&self.numbers);
    if (rank->batches.count > 0)
        rank->feed = feed;
    return status;
}

bl_status bl_read_host_queue(bl_reading *reading, bl_rank *rank, const bl_file_list *offloaded,
                             const bl_file_list *direct)
{
    BL_TRY(read_log(reading, rank, offloaded, BL_FEED_OFFLOADED));
    BL_TRY(read_log(reading, rank, direct, BL_FEED_DIRECT));
    if (rank->feed == BL_FEED_UNKNOWN && rank->queue_reads.count > 0)
        rank->feed = BL_FEED_OFFLOADED;
    BL_SORT(rank->batches, by_number);
    BL_SORT(rank->queue_reads, by_time);
    return BL_OK;
}
