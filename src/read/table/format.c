/* The span-table format: which files are its own, and the order in which they are read. */
#include <string.h>

#include "base/text.h"
#include "read/table/header.h"
#include "read/table/table.h"

static bool is_json(const bl_file *file)
{
    const char *first = file->head + strspn(file->head, " \t\r\n");
    return *first == '{' || *first == '[';
}

/* ByteDance publishes each table once more as a Chrome trace. */
static bool is_timeline(const bl_file *file)
{
    return is_json(file) && strstr(file->head, "\"model_chunk\"") &&
           strstr(file->head, "\"mb_id\"") && strstr(file->head, "\"seq_id\"");
}

static bool share_folder(const char *a, const char *b)
{
    size_t length = (size_t)(bl_base_name(a) - a);
    return length == (size_t)(bl_base_name(b) - b) && strncmp(a, b, length) == 0;
}

static bl_status claim_timelines(bl_files *files, const bl_file *table, bl_source *source)
{
    BL_EACH(bl_file, file, *files)
        if (!file->claimed && is_timeline(file) && share_folder(file->path, table->path))
            BL_TRY(bl_source_add(source, file));
    return BL_OK;
}

/* All tables make one source, since groups and steps reach across the files of single ranks.
 * Profilers leave tables beside their traces; those are read only when the user names them. */
static bl_status claim(bl_files *files, bl_sources *sources, bl_error *error)
{
    (void)error;
    size_t others = sources->count;
    bool beside_events = false;
    BL_EACH(const bl_file, file, *files)
        beside_events |= is_json(file) && (strstr(file->head, "\"traceEvents\"") ||
                                           strstr(file->head, "\"schemaVersion\""));
    BL_EACH(bl_file, file, *files) {
        bl_table_header header;
        if (file->claimed || is_json(file) || (!file->named && (others > 0 || beside_events)) ||
            !bl_find_table_header(file->head, &header))
            continue;
        BL_TRY(sources->count == others ? bl_source_start(sources, file)
                                        : bl_source_add(&BL_LAST(*sources), file));
        if (header.megatron)
            BL_TRY(claim_timelines(files, file, &BL_LAST(*sources)));
    }
    return BL_OK;
}

static bl_status read_tables(bl_span_table *table)
{
    bl_reading *reading = table->reading;
    for (size_t i = 0; i < reading->source->files.count; i++) {
        const bl_file *file = reading->source->files.at[i];
        if (is_json(file))
            BL_TRY(bl_note(reading, "%s: passed over: the table beside it holds the same run",
                           file->path));
        else
            BL_TRY(bl_table_read_file(table, file));
    }
    size_t rows = 0, waits = 0;
    BL_EACH(const bl_track, track, table->tracks) {
        rows += track->rows.count;
        BL_EACH(const bl_table_row, row, track->rows)
            waits += row->meaning.role == BL_ROW_CALL || row->meaning.role == BL_ROW_IDLE;
    }
    if (rows == 0 && reading->notices.count > 0)
        return BL_FAIL(reading->error, BL_DAMAGED, "%s", reading->notices.at[0].text);
    if (waits == 0 && table->tracks.count > 1)
        BL_TRY(bl_note(reading,
                       "%s: no row is communication, so any waiting for other ranks within the "
                       "rows counts as work; a column called kind can say which rows wait",
                       table->tracks.at[0].path));
    BL_TRY(bl_table_place_rows(table));
    BL_TRY(bl_table_link_calls(table));
    return bl_table_deliver(table);
}

static bl_status read_source(bl_reading *reading)
{
    bl_span_table table = {.reading = reading};
    bl_status status = read_tables(&table);
    BL_EACH(bl_track, track, table.tracks) {
        free(track->rows.at);
        free(track->groups.at);
    }
    free(table.tracks.at);
    bl_columns_free(&table.counters);
    return status;
}

const bl_trace_format bl_span_table_format = {
    .name = "span-table", .claim = claim, .read = read_source};
