/* Which rank a capture is, and its place in the job. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "read/ascend/capture.h"
#include "read/ascend/side/parts.h"
#include "read/ascend/walk.h"

bl_name bl_hccl_group_name(bl_names *names, const char *identifier)
{
    uint32_t high = 0, low = 0;
    for (const unsigned char *at = (const unsigned char *)identifier; *at; at++) {
        high = high * 29 + *at;
        low = low * 131 + *at;
    }
    return bl_intern_format(names, "%" PRIu64, (uint64_t)high << 32 | low);
}

typedef struct {
    bl_capture *capture;
    const char *section; /* of a text that holds one section alone; else NULL */
    bl_hccl_group group;
    bool is_pipeline;
    int32_t place;        /* of this rank in the group */
    int32_t stages, rank; /* as the job's arguments give them */
} metadata;

static bl_status close_group(metadata *self, const char *identifier)
{
    bl_capture *capture = self->capture;
    if (self->is_pipeline && self->group.members.count > 1)
        capture->rank->stage = self->place;
    self->is_pipeline = false;
    self->place = BL_NONE;
    if (self->group.members.count == 0)
        return BL_OK;
    BL_NEED(self->group.name = bl_hccl_group_name(capture->reading->names, identifier));
    BL_NEED(BL_PUSH(capture->groups, self->group));
    self->group = (bl_hccl_group){0};
    return BL_OK;
}

static bl_status take_group_value(metadata *self, const char *const *keys, size_t depth,
                                  const char *value)
{
    if (!value)
        return depth == 1 ? close_group(self, keys[0]) : BL_OK;
    int32_t number = bl_ascend_number(value);
    if (depth == 2 && strcmp(keys[1], "group_name") == 0)
        self->is_pipeline = strcmp(value, "pp") == 0;
    else if (depth == 2 && strcmp(keys[1], "group_rank") == 0)
        self->place = number;
    else if (depth == 3 && strcmp(keys[1], "global_ranks") == 0 && number != BL_NONE)
        BL_NEED(BL_PUSH(self->group.members, number));
    return BL_OK;
}

static bl_status take_metadata(void *context, const char *const *keys, size_t depth,
                               const char *value)
{
    metadata *self = context;
    const char *section = self->section;
    if (!section && depth > 0) {
        section = *keys++;
        depth--;
    }
    if (depth == 0)
        return BL_OK;
    if (strcmp(section, "parallel_group_info") == 0)
        return take_group_value(self, keys, depth, value);
    if (strcmp(section, "distributed_args") != 0 || depth != 1)
        return BL_OK;
    if (strcmp(keys[0], "rank") == 0)
        self->rank = bl_ascend_number(value);
    else if (strcmp(keys[0], "world_size") == 0)
        self->capture->rank->world_size = bl_ascend_number(value);
    else if (strcmp(keys[0], "pipeline_model_parallel_size") == 0)
        self->stages = bl_ascend_number(value);
    return BL_OK;
}

static bl_status read_metadata(bl_capture *capture, const char *path, const char *section,
                               const char *json)
{
    metadata self = {capture, section, .place = BL_NONE, .stages = BL_NONE, .rank = BL_NONE};
    bl_error *error = capture->reading->error;
    bl_status status = json ? bl_walk_text(json, path, take_metadata, &self, error)
                            : bl_walk_file(path, take_metadata, &self, error);
    free(self.group.members.at);
    bl_rank *rank = capture->rank;
    if (rank->id == BL_NONE)
        rank->id = self.rank;
    /* Without a pipeline group, Megatron's default order holds: a stage's ranks are consecutive. */
    if (rank->stage == BL_NONE && self.rank != BL_NONE && self.stages > 1 &&
        rank->world_size >= self.stages)
        rank->stage = self.rank / (rank->world_size / self.stages);
    return bl_survive_damage(capture->reading, status);
}

bl_status bl_capture_read_metadata(bl_capture *capture, const char *name, const char *json)
{
    bool wanted = strcmp(name, "distributed_args") == 0 ||
                  (strcmp(name, "parallel_group_info") == 0 && capture->groups.count == 0);
    return wanted ? read_metadata(capture, capture->rank->origin, name, json) : BL_OK;
}

typedef struct {
    int32_t rank, device;
    double ticks_per_us;
} description;

static bl_status take_description(void *context, const char *const *keys, size_t depth,
                                  const char *value)
{
    description *self = context;
    if (value && depth == 1 && strcmp(keys[0], "rank_id") == 0)
        self->rank = bl_ascend_number(value);
    else if (value && depth == 1 && strcmp(keys[0], "devices") == 0)
        self->device = bl_ascend_number(value);
    else if (value && depth == 3 && strcmp(keys[2], "hwts_frequency") == 0)
        bl_parse_real(value, &self->ticks_per_us);
    return BL_OK;
}

/* Damage to these files is reported when the platform is read from them. */
static bl_status read_description(bl_capture *capture, const bl_ascend_file *file, bool of_torch)
{
    description found = {BL_NONE, BL_NONE, 0};
    bl_status status =
        bl_walk_file(file->file->path, take_description, &found, capture->reading->error);
    if (status != BL_OK && status != BL_DAMAGED)
        return status;
    if (of_torch && found.rank == BL_NONE) {
        const char *number = bl_base_name(file->file->path) + strlen("profiler_info");
        int64_t value = 0;
        if (*number++ == '_' && bl_parse_scaled(number, strspn(number, "0123456789"), 0, &value))
            found.rank = (int32_t)BL_MIN(value, INT32_MAX);
    }
    bool owned = true;
    if (file->device == BL_NONE)
        BL_TRY(bl_capture_owns(capture, found.device, &owned));
    /* What the host's folder says of the rank cannot hold for several devices. */
    bool shared = !of_torch && file->device == BL_NONE && capture->devices->count > 1;
    if (owned && !shared && capture->rank->id == BL_NONE)
        capture->rank->id = found.rank;
    if (found.ticks_per_us > 0)
        capture->ticks_per_us = found.ticks_per_us;
    return BL_OK;
}

bl_status bl_capture_read_identity(bl_capture *capture)
{
    BL_EACH(const bl_ascend_file, file, capture->files)
        if (bl_side_is_named(file->file, "profiler_info", ".json"))
            BL_TRY(read_description(capture, file, true));
    BL_EACH(const bl_ascend_file, file, capture->files)
        if (file->kind == BL_ASCEND_METADATA && capture->groups.count == 0)
            BL_TRY(read_metadata(capture, file->file->path, NULL, NULL));
    BL_EACH(const bl_ascend_file, file, capture->files)
        if (bl_side_is_named(file->file, "info.json", ""))
            BL_TRY(read_description(capture, file, false));
    return BL_OK;
}
