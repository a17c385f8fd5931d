/* hccl_raw_N.csv: each step's waiting and transfer time, and its traffic as JSON within a cell. */
#include <string.h>
#include <yajl/yajl_tree.h>

#include "base/text.h"
#include "read/mindspore/parts.h"

enum {
    KILOBYTES = 3,     /* the scale to bytes */
    NESTING_LIMIT = 16 /* real cells have five levels */
};

typedef struct {
    bl_mindspore *reader;
    int number, transfer, wait, operators; /* columns */
    int32_t first_peer, peer_count;        /* the rank's stage; the count is 0 when unknown */
    bool one_group;                        /* every collective is over all ranks */
    BL_VECTOR(bl_link) links;              /* of one operator, between ranks of its group */
    bl_index seen_steps;
    size_t unplaced; /* operators whose ranks cannot be told */
} table;

static bl_status take_header(void *context, bl_csv_row *row)
{
    table *self = context;
    self->number = bl_csv_find(row, "step_num");
    self->transfer = bl_csv_find(row, "communication_cost");
    self->wait = bl_csv_find(row, "wait_cost");
    self->operators = bl_csv_find(row, "communication_operator_cost");
    return BL_OK;
}

/* yajl frees its trees by recursion. */
static bool is_shallow(const char *json)
{
    size_t depth = 0;
    for (bool quoted = false; *json && depth <= NESTING_LIMIT; json++) {
        if (quoted && *json == '\\' && json[1])
            json++;
        else if (*json == '"')
            quoted = !quoted;
        else if (!quoted && (*json == '[' || *json == '{'))
            depth++;
        else if (!quoted && (*json == ']' || *json == '}'))
            depth--;
    }
    return depth <= NESTING_LIMIT;
}

static bool get_amount(yajl_val array, size_t item, int scale, int64_t *amount)
{
    return YAJL_IS_ARRAY(array) && item < array->u.array.len &&
           YAJL_IS_NUMBER(array->u.array.values[item]) &&
           bl_text_time(array->u.array.values[item]->u.number.r, scale, amount);
}

/* "SOURCE-DESTINATION" */
static bool parse_ends(const char *text, bl_link *link)
{
    const char *dash = strchr(text, '-');
    int64_t source = 0, destination = 0;
    if (!dash || !bl_parse_scaled(text, (size_t)(dash - text), 0, &source) ||
        !bl_parse_integer(dash + 1, &destination) || destination < 0)
        return false;
    /* 4294967295 stands for the chip itself. */
    link->source = (int32_t)(source < BL_RANK_LIMIT ? source : BL_NONE);
    link->destination = (int32_t)(destination < BL_RANK_LIMIT ? destination : BL_NONE);
    return true;
}

/* {"1-0": {"SDMA": [ms, KB, KB/s]}}. The KB/s of a sum is the sum of its parts' rates, and so of no
 * use. */
static bl_status parse_links(table *self, yajl_val pairs)
{
    self->links.count = 0;
    if (!YAJL_IS_OBJECT(pairs))
        return BL_DAMAGED;
    for (size_t i = 0; i < pairs->u.object.len; i++) {
        yajl_val types = pairs->u.object.values[i];
        bl_link link = {0};
        if (!YAJL_IS_OBJECT(types) || !parse_ends(pairs->u.object.keys[i], &link))
            return BL_DAMAGED;
        for (size_t k = 0; k < types->u.object.len; k++) {
            if (!get_amount(types->u.object.values[k], 0, BL_MS, &link.time) ||
                !get_amount(types->u.object.values[k], 1, KILOBYTES, &link.bytes))
                return BL_DAMAGED;
            link.type = bl_intern_text(self->reader->reading->names, types->u.object.keys[k]);
            if (link.source != BL_NONE && link.destination != BL_NONE)
                BL_NEED(link.type && BL_PUSH(self->links, link));
        }
    }
    return BL_OK;
}

/* Ranks count within the operator's group, which the file does not name. The group is taken for the
 * rank's stage when the rank has its place there in every link, and no smaller group fits. */
static bool is_over_stage(const table *self)
{
    int32_t own = self->reader->rank->id - self->first_peer, highest = 0;
    BL_EACH(const bl_link, link, self->links) {
        if (link->source != own && link->destination != own)
            return false;
        highest = BL_MAX(highest, BL_MAX(link->source, link->destination));
    }
    return self->one_group || highest == self->peer_count - 1;
}

static bl_status add_operator(table *self, const char *name, yajl_val pairs)
{
    BL_TRY(parse_links(self, pairs));
    bool is_handover = bl_contains_any_case(name, "Send") || bl_contains_any_case(name, "Receive");
    if (is_handover || !is_over_stage(self)) {
        self->unplaced += self->links.count > 0;
        return BL_OK;
    }
    BL_EACH(bl_link, link, self->links) {
        link->source += self->first_peer;
        link->destination += self->first_peer;
        if (link->source != link->destination && link->bytes > 0 && link->time > 0)
            BL_NEED(BL_PUSH(self->reader->rank->links, *link));
    }
    return BL_OK;
}

/* {"OPERATOR": [step, transfer ms, wait ms, links]} */
static bl_status add_operators(table *self, yajl_val operators)
{
    if (!YAJL_IS_OBJECT(operators))
        return BL_DAMAGED;
    for (size_t i = 0; i < operators->u.object.len; i++) {
        yajl_val cost = operators->u.object.values[i];
        if (!YAJL_IS_ARRAY(cost) || cost->u.array.len < 4)
            return BL_DAMAGED;
        BL_TRY(add_operator(self, operators->u.object.keys[i], cost->u.array.values[3]));
    }
    return BL_OK;
}

static bl_status take_row(void *context, bl_csv_row *row)
{
    table *self = context;
    int32_t number = 0;
    bl_ns transfer = 0, wait = 0;
    if (bl_mindspore_is_mean(row, self->number))
        return BL_OK;
    if (!bl_mindspore_step_number(row, self->number, &number) ||
        !bl_cell_time(row, self->transfer, BL_MS, &transfer) ||
        !bl_cell_time(row, self->wait, BL_MS, &wait))
        return BL_DAMAGED;
    uint32_t seen = self->seen_steps.count, at = 0;
    BL_NEED(bl_index_add(&self->seen_steps, (uint64_t)number, &at));
    if (at < seen)
        return BL_OK;
    bl_times *times = NULL;
    BL_TRY(bl_mindspore_times(self->reader, number, &times));
    if (times) {
        times->transfer = transfer;
        times->wait = wait;
    }
    const char *json = bl_csv_text(row, self->operators);
    if (!*json)
        return BL_OK;
    yajl_val operators = is_shallow(json) ? yajl_tree_parse(json, NULL, 0) : NULL;
    bl_status status = add_operators(self, operators);
    yajl_tree_free(operators);
    return status;
}

bl_status bl_mindspore_read_transfers(bl_mindspore *self)
{
    const bl_file *file = self->files[BL_MINDSPORE_TRANSFERS];
    if (!file)
        return BL_OK;
    table read = {.reader = self, .one_group = self->layout.data_parallel};
    if (self->layout.stages > 0) {
        read.peer_count = self->layout.ranks / self->layout.stages;
        read.first_peer = self->rank->id - self->rank->id % read.peer_count;
    }
    const bl_table_reader reader = {
        (const char *const[]){"step_num", "communication_cost", "wait_cost", NULL}, take_header,
        take_row, &read, NULL};
    bl_status status = bl_read_table(self->reading, file, &reader);
    free(read.links.at);
    bl_index_free(&read.seen_steps);
    if (status != BL_OK || read.unplaced == 0)
        return status;
    return bl_note(self->reading,
                   "%s: the links of %zu operations are left out: their ranks count within a group "
                   "that %s",
                   file->path, read.unplaced,
                   read.peer_count ? "the files do not name"
                                   : "only ascend_cluster_analyse_*.csv would tell");
}
