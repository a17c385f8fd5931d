#include "read/mindspore/mindspore.h"

#include "read/ascend/side/side.h"
#include "read/mindspore/parts.h"

static bl_status sort_files(bl_mindspore *self)
{
    const bl_source *source = self->reading->source;
    self->rank->id = bl_mindspore_name_of(source->files.at[0]).rank;
    for (size_t i = 0; i < source->files.count; i++) {
        const bl_file *file = source->files.at[i];
        bl_mindspore_name name = bl_mindspore_name_of(file);
        if (name.kind >= BL_MINDSPORE_QUEUE)
            continue;
        if (self->files[name.kind]) {
            BL_TRY(bl_note(self->reading, "%s: passed over: %s holds the same for rank %d",
                           file->path, self->files[name.kind]->path, name.rank));
            continue;
        }
        self->files[name.kind] = file;
        if (name.kind == BL_MINDSPORE_CLUSTER && name.rank < name.ranks && name.stages > 0 &&
            name.ranks % name.stages == 0)
            self->layout = name;
    }
    return BL_OK;
}

static bool holds_data(const bl_rank *rank)
{
    return rank->steps.count || rank->spans.count || rank->operator_times.count ||
           rank->batches.count || rank->queue_reads.count;
}

static bl_status fill_rank(bl_mindspore *self)
{
    bl_reading *reading = self->reading;
    const bl_source *source = reading->source;
    bl_rank *rank = self->rank;
    rank->one_read_a_step = true;
    BL_TRY(sort_files(self));
    if (self->layout.ranks > 0)
        rank->world_size = self->layout.ranks;
    if (self->layout.stages > 1) /* each stage is a block of consecutive ranks */
        rank->stage = rank->id / (self->layout.ranks / self->layout.stages);
    BL_TRY(bl_mindspore_read_steps(self));
    BL_TRY(bl_mindspore_read_operators(self));
    BL_TRY(bl_mindspore_read_cluster(self));
    BL_TRY(bl_mindspore_read_transfers(self));
    BL_TRY(
        bl_ascend_read_side_files(reading, source->files.at, source->files.count, BL_NONE, rank));
    if (holds_data(rank))
        return BL_OK;
    BL_EACH(const bl_notice, notice, reading->notices)
        if (notice->is_warning)
            return BL_FAIL(reading->error, BL_DAMAGED, "%s", notice->text);
    return BL_FAIL(reading->error, BL_DAMAGED, "%s: rank %d has no step, operator or batch",
                   source->files.at[0]->path, rank->id);
}

static bl_status read_rank(bl_reading *reading)
{
    bl_mindspore self = {.reading = reading, .rank = bl_rank_new()};
    BL_NEED(self.rank);
    bl_status status = fill_rank(&self);
    bl_index_free(&self.step_numbers);
    if (status == BL_OK)
        return bl_deliver(reading, self.rank);
    bl_rank_free(self.rank);
    return status;
}

const bl_trace_format bl_mindspore_format = {
    .name = "mindspore", .claim = bl_mindspore_claim, .read = read_rank};
