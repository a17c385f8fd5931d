/* The profiler's analysis of each communication, and of the links that they used. */
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "read/ascend/summary.h"
#include "read/ascend/walk.h"

enum {
    MEGABYTES = 6 /* the power of ten to bytes */
};

/* An operation is keyed "NAME@GROUP" in JSON, and by two columns in a database. */
typedef struct {
    bl_name name, group;
    int32_t iteration;
} operation;

static bl_status name_operation(bl_names *names, const char *step, const char *key,
                                const char *group, operation *named)
{
    size_t length = strcspn(key, "@");
    if (!*group && key[length])
        group = key + length + 1;
    *named = (operation){bl_intern(names, key, length),
                         *group ? bl_intern_text(names, group) : NULL, bl_ascend_last_number(step)};
    return named->name && (named->group || !*group) ? BL_OK : BL_NO_MEMORY;
}

static bool is_grand_total(const char *key)
{
    return bl_starts_with(key, "Total Op Info");
}

typedef struct {
    bl_ns begin, duration, wait;
    bl_ns transit; /* on the main plane, which often moves nothing itself */
    bl_ns busiest; /* the most that one kind of link was busy, over all planes */
} timing;

static const timing no_timing = {BL_UNKNOWN, BL_UNKNOWN, BL_UNKNOWN, BL_UNKNOWN, BL_UNKNOWN};

static bl_status add_call(const bl_summary *summary, int32_t rank, operation named, timing times)
{
    if (times.begin == BL_UNKNOWN || times.duration == BL_UNKNOWN)
        return BL_DAMAGED;
    bl_capture *capture = NULL;
    BL_TRY(bl_summary_capture(summary, rank, &capture));
    bl_task task = {.name = named.name,
                    .begin = times.begin,
                    .duration = times.duration,
                    .iteration = named.iteration,
                    .model = BL_NONE};
    BL_TRY(bl_capture_add_call(capture, &capture->summarised_calls, &task));
    bl_hccl_call *added = &BL_LAST(capture->summarised_calls);
    added->call.group = named.group;
    added->wait = times.wait;
    added->transfer = times.transit > 0 ? times.transit : BL_MAX(times.transit, times.busiest);
    added->transfer = BL_MIN(added->transfer, times.duration);
    return BL_OK;
}

/* Beside each kind's total, newer files hold samples of its calls: "allreduce-top1". */
static bool counts_in_matrix(const char *name)
{
    return !is_grand_total(name) && !strstr(name, "-top") && !strstr(name, "-middle") &&
           !strstr(name, "-bottom");
}

static bl_status add_link(const bl_summary *summary, const char *key, const char *group,
                          bl_link link)
{
    if (!counts_in_matrix(key))
        return BL_OK;
    operation named;
    BL_TRY(name_operation(summary->reading->names, "", key, group, &named));
    bl_capture *capture = NULL;
    BL_TRY(bl_summary_capture(summary, link.source, &capture));
    capture->links_summarised = true;
    return bl_capture_add_link(capture, named.group, link);
}

/* A rank's files are keyed by step, kind and operation; a cluster's by group, step and operation,
 * and for times then by rank. */
typedef struct {
    const bl_summary *summary;
    timing times;
    bl_link link;
    size_t lost;
} document;

static bl_status count_loss(document *self, bl_status status)
{
    self->lost += status == BL_DAMAGED;
    return status == BL_DAMAGED ? BL_OK : status;
}

static void take_timing(timing *times, const char *const *keys, size_t depth, const char *value)
{
    bl_ns busy = 0;
    if (depth == 3 && strcmp(keys[2], "Transit Time(ms)") == 0 && bl_text_time(value, BL_MS, &busy))
        times->busiest = BL_MAX(times->busiest, busy);
    if (depth != 2)
        return;
    if (strcmp(keys[1], "Start Timestamp(us)") == 0)
        bl_text_time(value, BL_US, &times->begin);
    else if (strcmp(keys[1], "Elapse Time(ms)") == 0)
        bl_text_time(value, BL_MS, &times->duration);
    else if (strcmp(keys[1], "Transit Time(ms)") == 0)
        bl_text_time(value, BL_MS, &times->transit);
    else if (strcmp(keys[1], "Wait Time(ms)") == 0)
        bl_text_time(value, BL_MS, &times->wait);
}

static bl_status take_call_value(void *context, const char *const *keys, size_t depth,
                                 const char *value)
{
    document *self = context;
    bool of_cluster = self->summary->cluster;
    size_t call_depth = of_cluster ? 4 : 3;
    if (value && depth > call_depth)
        take_timing(&self->times, keys + call_depth, depth - call_depth, value);
    if (value || depth != call_depth)
        return BL_OK;
    timing times = self->times;
    self->times = no_timing;
    if (is_grand_total(keys[2]))
        return BL_OK;
    operation named;
    BL_TRY(name_operation(self->summary->reading->names, keys[of_cluster], keys[2], "", &named));
    int32_t rank = of_cluster ? bl_ascend_number(keys[3]) : BL_NONE;
    return count_loss(self, add_call(self->summary, rank, named, times));
}

static bl_status take_link_value(void *context, const char *const *keys, size_t depth,
                                 const char *value)
{
    document *self = context;
    if (value && depth == 5) {
        if (strcmp(keys[4], "Transport Type") == 0)
            BL_NEED(self->link.type = bl_intern_text(self->summary->reading->names, value));
        else if (strcmp(keys[4], "Transit Size(MB)") == 0)
            bl_text_time(value, MEGABYTES, &self->link.bytes);
        else if (strcmp(keys[4], "Transit Time(ms)") == 0)
            bl_text_time(value, BL_MS, &self->link.time);
    }
    if (value || depth != 4)
        return BL_OK;
    bl_link link = self->link;
    self->link = (bl_link){0};
    int64_t source = 0;
    if (!bl_parse_scaled(keys[3], strcspn(keys[3], "-"), 0, &source) || source > INT32_MAX)
        return count_loss(self, BL_DAMAGED);
    link.source = (int32_t)source;
    link.destination = bl_ascend_last_number(keys[3]);
    return count_loss(self, add_link(self->summary, keys[2], "", link));
}

static bl_status read_document(const bl_summary *summary, const bl_file *file, bl_walker *visit)
{
    document self = {.summary = summary, .times = no_timing};
    bl_reading *reading = summary->reading;
    BL_TRY(bl_survive_damage(reading, bl_walk_file(file->path, visit, &self, reading->error)));
    if (self.lost == 0)
        return BL_OK;
    return bl_warn(reading, "%s: a time or a rank is missing in %zu of its entries", file->path,
                   self.lost);
}

bl_status bl_summary_read_communication(const bl_summary *summary, const bl_file *file)
{
    return read_document(summary, file, take_call_value);
}

bl_status bl_summary_read_matrix(const bl_summary *summary, const bl_file *file)
{
    return read_document(summary, file, take_link_value);
}

/* The tables of times and of bandwidths begin with these columns. */
#define CALL_KEY "step", "hccl_op_name", "group_name", "rank_id"
enum {
    STEP,
    NAME,
    GROUP,
    RANK,
    TRANSIT,
    BEGIN,
    RANK_DURATION,
    CLUSTER_DURATION,
    WAIT
};

typedef struct {
    const bl_summary *summary;
    bl_index calls;
    BL_VECTOR(bl_ns) busiest; /* by call */
} call_tables;

static uint64_t key_of_call(const char *const *cells)
{
    uint64_t key = 0;
    for (int i = STEP; i <= RANK; i++)
        key = bl_hash_add(key, bl_hash_bytes(cells[i], strlen(cells[i])));
    return key;
}

static bl_status take_bandwidth_row(void *context, const char *const *cells)
{
    call_tables *self = context;
    uint32_t number = 0;
    bl_ns busy = 0;
    bl_text_time(cells[TRANSIT], BL_MS, &busy);
    BL_NEED(bl_index_add(&self->calls, key_of_call(cells), &number));
    if (number >= self->busiest.count)
        BL_NEED(BL_PUSH(self->busiest, busy));
    self->busiest.at[number] = BL_MAX(self->busiest.at[number], busy);
    return BL_OK;
}

static bl_status take_call_row(void *context, const char *const *cells)
{
    call_tables *self = context;
    if (is_grand_total(cells[NAME]))
        return BL_OK;
    timing times = no_timing;
    bl_text_time(cells[BEGIN], BL_US, &times.begin);
    bl_text_time(cells[RANK_DURATION], BL_MS, &times.duration);
    bl_text_time(cells[CLUSTER_DURATION], BL_MS, &times.duration);
    bl_text_time(cells[TRANSIT], BL_MS, &times.transit);
    bl_text_time(cells[WAIT], BL_MS, &times.wait);
    uint32_t number = bl_index_find(&self->calls, key_of_call(cells));
    if (number < self->busiest.count)
        times.busiest = self->busiest.at[number];
    operation named;
    BL_TRY(name_operation(self->summary->reading->names, cells[STEP], cells[NAME], cells[GROUP],
                          &named));
    return add_call(self->summary, bl_ascend_number(cells[RANK]), named, times);
}

bl_status bl_summary_scan_communication(const bl_summary *summary, bl_database *database)
{
    call_tables self = {.summary = summary};
    bl_status status = bl_database_scan(
        database, summary->cluster ? "ClusterCommunicationBandwidth" : "CommAnalyzerBandwidth",
        BL_COLUMNS(CALL_KEY, "transit_time"), take_bandwidth_row, &self);
    if (status == BL_OK)
        status = bl_database_scan(
            database, summary->cluster ? "ClusterCommunicationTime" : "CommAnalyzerTime",
            BL_COLUMNS(CALL_KEY, "transit_time", "start_timestamp", "elapse_time", "elapsed_time",
                       "wait_time"),
            take_call_row, &self);
    bl_index_free(&self.calls);
    free(self.busiest.at);
    return status;
}

static bl_status take_link_row(void *context, const char *const *cells)
{
    const bl_summary *summary = context;
    bl_link link = {.source = bl_ascend_number(cells[2]),
                    .destination = bl_ascend_number(cells[3]),
                    .type = bl_intern_text(summary->reading->names, cells[4])};
    BL_NEED(link.type);
    bl_text_time(cells[5], MEGABYTES, &link.bytes);
    bl_text_time(cells[6], BL_MS, &link.time);
    return add_link(summary, cells[0], cells[1], link);
}

bl_status bl_summary_scan_matrix(const bl_summary *summary, bl_database *database)
{
    bl_summary context = *summary;
    return bl_database_scan(database,
                            summary->cluster ? "ClusterCommunicationMatrix" : "CommAnalyzerMatrix",
                            BL_COLUMNS("hccl_op_name", "group_name", "src_rank", "dst_rank",
                                       "transport_type", "transit_size", "transit_time"),
                            take_link_row, &context);
}
