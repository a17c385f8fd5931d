/* Who takes part in each call of a span table, so that calls can be matched across ranks. */
#include "base/hash.h"
#include "base/text.h"
#include "read/table/table.h"

/* A sequence is the step times this, plus the call's place among its like within the step. */
#define CALLS_IN_A_STEP ((int64_t)1 << 30)

typedef struct {
    bl_index places;          /* by stage and replica */
    BL_VECTOR(int32_t) ranks; /* by number in `places` */
    int32_t stages;
    bool interleaved; /* the last stage hands on to the first */
} pipeline;

static uint64_t place_key(int32_t stage, int32_t replica)
{
    return (uint64_t)(uint32_t)stage << 32 | (uint32_t)replica;
}

static bool goes_forward(const bl_table_row *row)
{
    return bl_contains_any_case(row->name, "forward");
}

static bl_status survey_pipeline(const bl_span_table *table, pipeline *self)
{
    BL_EACH(const bl_track, track, table->tracks) {
        uint32_t number = 0;
        if (!track->megatron)
            continue;
        BL_NEED(bl_index_add(&self->places, place_key(track->stage, track->replica), &number));
        if (number >= self->ranks.count)
            BL_NEED(BL_PUSH(self->ranks, track->rank));
        self->stages = BL_MAX(self->stages, track->stage + 1);
        BL_EACH(const bl_table_row, row, track->rows)
            self->interleaved |= track->stage == 0 && row->meaning.role == BL_ROW_CALL &&
                                 row->meaning.call == BL_CALL_RECEIVE && goes_forward(row);
    }
    return BL_OK;
}

/* Activations go to the next stage of the same replica, and gradients to the one before. */
static int32_t neighbour(const pipeline *self, const bl_track *track, const bl_table_row *row)
{
    int64_t stage =
        track->stage + (goes_forward(row) == (row->meaning.call == BL_CALL_SEND) ? 1 : -1);
    if (self->interleaved)
        stage = (stage + self->stages) % self->stages;
    uint32_t number = bl_index_find(&self->places, place_key((int32_t)stage, track->replica));
    return number < self->ranks.count ? self->ranks.at[number] : BL_NONE;
}

/* These tables show one rank of each tensor-parallel group, so that one stands alone in it. */
static bl_name megatron_group(bl_names *names, const bl_track *track, const bl_table_row *row)
{
    if (row->meaning.call != BL_CALL_COLLECTIVE)
        return bl_intern_format(names, "%s pipeline %d", goes_forward(row) ? "forward" : "backward",
                                track->replica);
    if (bl_contains_any_case(row->name, "clip"))
        return bl_intern_text(names, "world");
    if (bl_contains_any_case(row->name, "embedding"))
        return bl_intern_format(names, "embedding %d", track->replica);
    if (bl_contains_any_case(row->name, "layernorm"))
        return bl_intern_format(names, "tensor parallel %d", track->rank);
    return bl_intern_format(names, "data parallel %d", track->stage);
}

static bl_status link_megatron(const pipeline *self, bl_names *names, bl_track *track)
{
    BL_EACH(bl_table_row, row, track->rows) {
        if (row->meaning.role != BL_ROW_CALL)
            continue;
        if (!row->group)
            BL_NEED(row->group = megatron_group(names, track, row));
        if (row->peer == BL_NONE &&
            (row->meaning.call == BL_CALL_SEND || row->meaning.call == BL_CALL_RECEIVE))
            row->peer = neighbour(self, track, row);
    }
    return BL_OK;
}

/* Counting anew in each step keeps a lost row or a late start from shifting all that follows. */
static bl_status number_calls(bl_track *track)
{
    bl_index channels = {0};
    BL_VECTOR(uint32_t) counts = {0};
    bool fits = true;
    for (size_t i = 0; i < track->rows.count && fits; i++) {
        bl_table_row *row = &track->rows.at[i];
        bool collective = row->meaning.call == BL_CALL_COLLECTIVE;
        if (row->meaning.role != BL_ROW_CALL || row->step == BL_NONE ||
            row->sequence != BL_UNKNOWN || row->meaning.call == BL_CALL_EXCHANGE ||
            (!collective && row->peer == BL_NONE))
            continue;
        uint64_t key = bl_hash_add(bl_hash_add(bl_name_hash(row->group), row->meaning.call),
                                   place_key(row->step, collective ? BL_NONE : row->peer));
        uint32_t number = 0;
        fits =
            bl_index_add(&channels, key, &number) && (number < counts.count || BL_PUSH(counts, 0));
        if (fits)
            row->sequence = row->step * CALLS_IN_A_STEP + counts.at[number]++;
    }
    bl_index_free(&channels);
    free(counts.at);
    return fits ? BL_OK : BL_NO_MEMORY;
}

typedef struct {
    bl_name group;
    bl_track *track;
} membership;

typedef struct {
    BL_VECTOR(membership) members;
    BL_VECTOR(int32_t) ranks;
    bl_index seen;
} roster;

static int by_group(const void *left, const void *right)
{
    const membership *a = left, *b = right;
    return a->group != b->group ? bl_name_compare(a->group, b->group)
                                : BL_COMPARE(a->track, b->track);
}

/* A group's members are the ranks that name it. */
static bl_status list_groups(bl_span_table *table, roster *self)
{
    BL_EACH(bl_track, track, table->tracks) {
        bl_index_free(&self->seen);
        BL_EACH(const bl_table_row, row, track->rows) {
            uint32_t known = self->seen.count, number = 0;
            if (!row->group || track->rank == BL_NONE)
                continue;
            BL_NEED(bl_index_add(&self->seen, bl_name_hash(row->group), &number));
            if (number == known)
                BL_NEED(BL_PUSH(self->members, (membership){row->group, track}));
        }
    }
    BL_SORT(self->members, by_group);
    const membership *members = self->members.at;
    for (size_t first = 0, end = 0; first < self->members.count;) {
        bl_group group = {.name = members[first].group};
        self->ranks.count = 0;
        for (; end < self->members.count && members[end].group == group.name; end++)
            BL_NEED(BL_PUSH(self->ranks, members[end].track->rank));
        BL_NEED(group.members =
                    bl_members_text(table->reading->names, self->ranks.at, self->ranks.count));
        for (; first < end; first++)
            BL_NEED(BL_PUSH(members[first].track->groups, group));
    }
    return BL_OK;
}

static bl_status link_calls(bl_span_table *table, pipeline *stages, roster *groups)
{
    BL_TRY(survey_pipeline(table, stages));
    BL_EACH(bl_track, track, table->tracks) {
        if (track->megatron)
            BL_TRY(link_megatron(stages, table->reading->names, track));
        BL_TRY(number_calls(track));
    }
    return list_groups(table, groups);
}

bl_status bl_table_link_calls(bl_span_table *table)
{
    pipeline stages = {0};
    roster groups = {0};
    bl_status status = link_calls(table, &stages, &groups);
    bl_index_free(&stages.places);
    free(stages.ranks.at);
    bl_index_free(&groups.seen);
    free(groups.members.at);
    free(groups.ranks.at);
    return status;
}
