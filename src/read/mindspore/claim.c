/* Groups MindSpore's files by folder and rank. */
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "read/ascend/side/side.h"
#include "read/mindspore/parts.h"

typedef struct {
    bl_files *files;
    bl_sources *sources;
    size_t earlier_count; /* of sources that other formats made */
    bl_index ranks;       /* numbers this format's sources */
    bl_index folders;
    BL_VECTOR(int) rank_counts; /* by folder; BL_NONE where it is left to the Ascend format */
} claimer;

/* With its closing slash. */
static size_t folder_length(const bl_file *file)
{
    return (size_t)(bl_base_name(file->path) - file->path);
}

static uint64_t folder_key(const bl_file *file)
{
    return bl_hash_bytes(file->path, folder_length(file));
}

static bool is_below_folder_of(const bl_file *file, const bl_file *other)
{
    return strncmp(file->path, other->path, folder_length(other)) == 0;
}

/* Whether the file shows that the Ascend format reads the run in `outer`'s folder. */
static bool shows_same_run(const bl_file *file, const bl_file *outer)
{
    const char *base = bl_base_name(file->path), *within = file->path + folder_length(outer);
    if (!is_below_folder_of(file, outer))
        return false;
    if (within == base)
        return bl_mindspore_name_of(file).kind == BL_MINDSPORE_QUEUE;
    return (strstr(within, "PROF_") || strstr(within, "_ascend_ms/")) &&
           (bl_starts_with(base, "op_summary") || bl_starts_with(base, "kernel_details"));
}

/* Later versions keep the export from which they made their own files in the same folder. Where
 * that is read already, the run must not count a second time. */
static bool has_export_beside(const claimer *self, const bl_file *file)
{
    for (size_t i = 0; i < self->earlier_count; i++) {
        const bl_source *source = &self->sources->at[i];
        if (!is_below_folder_of(source->files.at[0], file))
            continue;
        for (size_t k = 0; k < source->files.count; k++)
            if (shows_same_run(source->files.at[k], file))
                return true;
    }
    return false;
}

/* The export lacks the data queues, so they go to its source, where that is beyond doubt. */
static bl_status leave_to_export(claimer *self, bl_file *file, bl_mindspore_kind kind)
{
    file->claimed = true;
    bl_source *only = NULL;
    for (size_t i = 0; i < self->earlier_count && kind == BL_MINDSPORE_QUEUE; i++) {
        if (!is_below_folder_of(self->sources->at[i].files.at[0], file))
            continue;
        if (only)
            return BL_OK;
        only = &self->sources->at[i];
    }
    return only ? bl_source_add(only, file) : BL_OK;
}

static bl_status claim_data(claimer *self, bl_file *file, bl_mindspore_name name)
{
    uint32_t folder = 0, source = 0;
    BL_NEED(bl_index_add(&self->folders, folder_key(file), &folder));
    if (folder >= self->rank_counts.count)
        BL_NEED(BL_PUSH(self->rank_counts, has_export_beside(self, file) ? BL_NONE : 0));
    if (self->rank_counts.at[folder] == BL_NONE)
        return leave_to_export(self, file, name.kind);
    BL_NEED(
        bl_index_add(&self->ranks, bl_hash_add(folder_key(file), (uint64_t)name.rank), &source));
    if (self->earlier_count + source < self->sources->count)
        return bl_source_add(&self->sources->at[self->earlier_count + source], file);
    self->rank_counts.at[folder]++;
    return bl_source_start(self->sources, file);
}

static bl_status claim_companion(claimer *self, bl_file *file, bl_mindspore_name name)
{
    uint32_t source =
        bl_index_find(&self->ranks, bl_hash_add(folder_key(file), (uint64_t)name.rank));
    if (source != BL_ABSENT)
        return bl_source_add(&self->sources->at[self->earlier_count + source], file);
    file->claimed = bl_index_find(&self->folders, folder_key(file)) != BL_ABSENT;
    return BL_OK;
}

static bl_status claim(claimer *self, bool companions)
{
    BL_EACH(bl_file, file, *self->files) {
        bl_mindspore_name name = bl_mindspore_name_of(file);
        if (file->claimed)
            continue;
        if (companions && name.kind == BL_MINDSPORE_COMPANION)
            BL_TRY(claim_companion(self, file, name));
        else if (name.kind < BL_MINDSPORE_COMPANION)
            BL_TRY(claim_data(self, file, name));
    }
    return BL_OK;
}

/* Beside a step trace, the Ascend format sets PROF folders aside unread. When the folder has one
 * rank, the platform, options and system metrics in them are that rank's. */
static bl_status adopt_side_files(claimer *self, bl_source *source)
{
    const bl_file *trace = NULL;
    for (size_t i = 0; i < source->files.count; i++)
        if (bl_mindspore_name_of(source->files.at[i]).kind == BL_MINDSPORE_STEP_TRACE)
            trace = source->files.at[i];
    if (!trace || self->rank_counts.at[bl_index_find(&self->folders, folder_key(trace))] != 1)
        return BL_OK;
    bl_file *next = &self->files->at[trace - self->files->at];
    while (next > self->files->at && is_below_folder_of(next - 1, trace))
        next--;
    for (; next < self->files->at + self->files->count && is_below_folder_of(next, trace); next++)
        if (bl_starts_with(next->path + folder_length(trace), "PROF_") &&
            bl_ascend_is_side_file(next))
            BL_TRY(bl_source_add(source, next));
    return BL_OK;
}

bl_status bl_mindspore_claim(bl_files *files, bl_sources *sources, bl_error *error)
{
    (void)error;
    claimer self = {.files = files, .sources = sources, .earlier_count = sources->count};
    bl_status status = claim(&self, false);
    if (status == BL_OK && self.folders.count > 0)
        status = claim(&self, true);
    for (size_t i = self.earlier_count; i < sources->count && status == BL_OK; i++)
        status = adopt_side_files(&self, &sources->at[i]);
    bl_index_free(&self.ranks);
    bl_index_free(&self.folders);
    free(self.rank_counts.at);
    return status;
}
