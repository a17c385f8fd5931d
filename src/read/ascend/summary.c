#include "read/ascend/summary.h"

bl_status bl_summary_capture(const bl_summary *summary, int32_t rank, bl_capture **capture)
{
    bl_cluster_summary *cluster = summary->cluster;
    *capture = summary->capture;
    if (!cluster)
        return BL_OK;
    if (rank == BL_NONE || rank >= BL_RANK_LIMIT)
        return BL_DAMAGED;
    uint32_t number = 0;
    BL_NEED(bl_index_add(&cluster->numbers, (uint64_t)rank, &number));
    if (number >= cluster->captures.count) {
        BL_NEED(BL_PUSH(cluster->captures, (bl_capture){0}));
        bl_capture *added = &BL_LAST(cluster->captures);
        BL_NEED(bl_capture_start(added, summary->reading));
        added->rank->id = rank;
        added->links_global = true;
    }
    *capture = &cluster->captures.at[number];
    return BL_OK;
}

bl_status bl_summary_read_all(const bl_summary *summary, const bl_file *step_times,
                              const bl_file *communication, const bl_file *matrix,
                              const bl_file *database)
{
    const struct {
        const bl_file *file;
        bl_summary_reader *read;
        bl_summary_scanner *scan;
    } parts[] = {{step_times, bl_summary_read_step_times, bl_summary_scan_step_times},
                 {communication, bl_summary_read_communication, bl_summary_scan_communication},
                 {matrix, bl_summary_read_matrix, bl_summary_scan_matrix}};
    bl_database opened = {0};
    bl_status status = BL_OK;
    if (database && !(step_times && communication && matrix))
        status = bl_database_open(&opened, summary->reading, database);
    for (size_t i = 0; i < BL_COUNT_OF(parts) && status == BL_OK; i++)
        status =
            parts[i].file ? parts[i].read(summary, parts[i].file) : parts[i].scan(summary, &opened);
    bl_database_close(&opened);
    return status;
}
