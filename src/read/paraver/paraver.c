#include "read/paraver/paraver.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "read/paraver/trace.h"

/* This many malformed lines, if they are also the majority, show that reading on is no use. */
#define HOPELESS_LINES 1000

/* Adds the file beside the trace with that suffix, if it is among the inputs. */
static bl_status claim_companion(bl_files *files, bl_source *source, const char *suffix)
{
    char *path = NULL;
    BL_TRY(bl_prv_find_companion(source->files.at[0]->path, suffix, &path));
    bl_file *file = path ? bl_files_find(files, path) : NULL;
    free(path);
    return file && !file->claimed ? bl_source_add(source, file) : BL_OK;
}

/* A trace that was unpacked next to its archive is one run, not two. */
static bl_status claim_archive(bl_files *files, bl_source *source)
{
    const bl_file *trace = source->files.at[0];
    char *path = bl_format("%s.gz", trace->path);
    BL_NEED(path);
    bl_file *archive = bl_files_find(files, path);
    free(path);
    if (archive && !archive->claimed && strcmp(archive->head, trace->head) == 0)
        archive->claimed = true;
    return BL_OK;
}

static bl_status claim(bl_files *files, bl_sources *sources, bl_error *error)
{
    (void)error;
    BL_EACH(bl_file, file, *files) {
        if (file->claimed || !bl_prv_is_header(file->head))
            continue;
        BL_TRY(bl_source_start(sources, file));
        BL_TRY(claim_companion(files, &BL_LAST(*sources), ".pcf"));
        BL_TRY(claim_companion(files, &BL_LAST(*sources), ".row"));
        BL_TRY(claim_archive(files, &BL_LAST(*sources)));
    }
    return BL_OK;
}

static bl_status take_malformed(bl_prv_trace *trace)
{
    bl_prv_losses *losses = &trace->malformed;
    bl_prv_lose(trace, losses, trace->file.fault);
    if (losses->count < HOPELESS_LINES || 2 * losses->count < trace->file.line.number)
        return BL_OK;
    return BL_FAIL(trace->reading->error, BL_BAD_INPUT,
                   "%s:%" PRIu64 ": %s; most lines are malformed", trace->path, losses->first_line,
                   losses->first_fault);
}

static bl_status take_line(bl_prv_trace *trace)
{
    switch (trace->file.kind) {
    case BL_PRV_MESSAGE:
        return bl_prv_take_message(trace);
    case BL_PRV_COMMUNICATOR:
        return bl_prv_take_communicator(trace);
    case BL_PRV_OTHER:
        trace->excerpt |= strstr(trace->file.line.text, ":CUTTER:") != NULL;
        return BL_OK;
    case BL_PRV_MALFORMED:
        return take_malformed(trace);
    default:
        return bl_prv_take_record(trace);
    }
}

/* The header's end time alone proves nothing, since filters remove records and leave it as it is.
 * It counts together with programs that never end, or with a last line that lacks its line end. */
static bool ends_early(const bl_prv_trace *trace, bool unfinished)
{
    const bl_prv_file *file = &trace->file;
    bl_ns latest = trace->latest, end = file->header.end;
    if (unfinished && file->kind == BL_PRV_MALFORMED)
        return true;
    if (unfinished && file->kind <= BL_PRV_COLLECTIVE)
        latest = BL_MAX(latest, file->fields.at[BL_PRV_TIME]);
    if (trace->running > 0 && !trace->excerpt && latest < end)
        return true;
    if (unfinished && file->kind == BL_PRV_STATE)
        latest = BL_MAX(latest, file->fields.at[BL_PRV_STATE_END]);
    return unfinished && BL_MAX(latest, trace->reach) < end - end / 10;
}

static bl_status warn_of_cut(bl_prv_trace *trace, const char *reason)
{
    trace->cut_short = true;
    return bl_warn(trace->reading, "%s; only the first %.6g s of the run are read", reason,
                   (double)trace->latest / 1e9);
}

/* The last line, if it lacks a line end, may have lost digits. */
static bl_status take_last_line(bl_prv_trace *trace)
{
    bl_prv_file *file = &trace->file;
    uint64_t number = file->line.number - (file->kind == BL_PRV_END);
    bl_line after;
    bool unfinished = file->kind != BL_PRV_END;
    if (unfinished) /* at the end of the file, the stream lends no new text */
        BL_TRY(bl_stream_line(file->stream, &after));
    if (!ends_early(trace, unfinished))
        return unfinished ? take_line(trace) : BL_OK;
    bl_error reason;
    bl_error_set(&reason, "%s:%" PRIu64 ": the file is cut short", trace->path, number);
    return warn_of_cut(trace, reason.message);
}

static bl_status take_lines(bl_prv_trace *trace)
{
    for (;;) {
        BL_TRY(bl_prv_next(&trace->file));
        if (trace->file.kind == BL_PRV_END || trace->file.line.unfinished)
            return take_last_line(trace);
        BL_TRY(take_line(trace));
    }
}

static bl_status warn_of_losses(const bl_prv_trace *trace, const bl_prv_losses *losses,
                                const char *what)
{
    if (losses->count == 0)
        return BL_OK;
    return bl_warn(trace->reading, "%s:%" PRIu64 ": %s; %" PRIu64 " %s %s left out", trace->path,
                   losses->first_line, losses->first_fault, losses->count, what,
                   losses->count == 1 ? "line is" : "lines are");
}

static bl_status read_trace(bl_prv_trace *trace)
{
    bl_reading *reading = trace->reading;
    BL_TRY(bl_prv_open(trace->path, &trace->file, reading->error));
    BL_TRY(bl_prv_read_labels(reading, trace->path, &trace->labels));
    BL_TRY(bl_prv_meanings_start(&trace->meanings, reading, &trace->labels));
    trace->main_threads = calloc(trace->file.header.tasks.count + 1, sizeof(bl_prv_thread *));
    BL_NEED(trace->main_threads);
    bl_status status = take_lines(trace);
    BL_TRY(status == BL_DAMAGED ? warn_of_cut(trace, reading->error->message) : status);
    BL_TRY(warn_of_losses(trace, &trace->malformed, "malformed"));
    BL_TRY(warn_of_losses(trace, &trace->disordered, "misplaced"));
    return bl_prv_deliver(trace);
}

static void free_trace(bl_prv_trace *trace)
{
    for (size_t i = 0; i < trace->threads.count; i++)
        bl_prv_thread_free(trace->threads.at[i]);
    free(trace->threads.at);
    free(trace->main_threads);
    free(trace->functions.at);
    free(trace->group_names.at);
    free(trace->communicators.at);
    free(trace->members.at);
    free(trace->messages.at);
    bl_index_free(&trace->thread_numbers);
    bl_index_free(&trace->function_numbers);
    bl_index_free(&trace->group_numbers);
    bl_prv_meanings_free(&trace->meanings);
    bl_prv_labels_free(&trace->labels);
    bl_prv_close(&trace->file);
}

static bl_status read_source(bl_reading *reading)
{
    bl_prv_trace trace = {.reading = reading, .path = reading->source->files.at[0]->path};
    bl_status status = read_trace(&trace);
    free_trace(&trace);
    return status;
}

const bl_trace_format bl_paraver_format = {
    .name = "paraver", .whole_run = true, .claim = claim, .read = read_source};
