#include "analysis/structure/aligner.h"

#include <string.h>

/* A free alignment must be this much better to be preferred to the one that the collectives fix. */
#define WORTHWHILE_GAIN 0.002

/* Odd numbers are iterations, even ones what lies between them. They never fall, even where the
 * iterations of several models interleave. */
static void number_by_step(const bl_burst_points *bursts, size_t row, uint64_t *numbers)
{
    const bl_rank *rank = bursts->run->ranks.at[bursts->peers->rows[row].rank];
    uint64_t number = 0;
    for (size_t p = bursts->starts[row]; p < bursts->starts[row + 1]; p++) {
        int32_t step = bursts->bursts[p]->step;
        uint64_t own = step == BL_NONE ? number + (number & 1)
                                       : 2 * (uint64_t)(uint32_t)rank->steps.at[step].number + 1;
        numbers[p] = number = BL_MAX(number, own);
    }
}

/* Numbers each point by the collectives before it, and returns how many the row has. */
static uint64_t number_by_collective(const bl_burst_points *bursts, size_t index, uint64_t *numbers)
{
    const bl_row *row = &bursts->peers->rows[index];
    const bl_burst *all = bursts->run->ranks.at[row->rank]->bursts.at;
    uint64_t passed = 0;
    for (size_t i = 0, p = bursts->starts[index]; i < row->count; i++) {
        const bl_burst *burst = &all[row->bursts[i]];
        if (p < bursts->starts[index + 1] && bursts->bursts[p] == burst)
            numbers[p++] = passed;
        passed += (burst->flags & BL_BURST_AT_COLLECTIVE) != 0;
    }
    return passed;
}

typedef struct {
    uint64_t collectives, highest, offset;
    bool seen, unequal, unmarked;
} role_facts;

static role_facts *facts_of(const bl_aligner *self, role_facts *facts, size_t row)
{
    return &facts[self->by_role ? self->bursts->peers->rows[row].role : 0];
}

static void survey_rows(const bl_aligner *self, role_facts *facts, uint64_t *numbers)
{
    const bl_burst_points *bursts = self->bursts;
    for (size_t row = 0; row < bursts->peers->row_count; row++) {
        if (bursts->starts[row] == bursts->starts[row + 1])
            continue;
        role_facts *role = facts_of(self, facts, row);
        uint64_t collectives = number_by_collective(bursts, row, numbers);
        role->unequal |= role->seen && collectives != role->collectives;
        role->unmarked |= bursts->run->ranks.at[bursts->peers->rows[row].rank]->steps.count == 0;
        role->collectives = collectives;
        role->seen = true;
        self->rows_of_role[role - facts]++;
    }
}

static bl_status choose_segments(bl_aligner *self, bl_arena *scratch)
{
    const bl_burst_points *bursts = self->bursts;
    size_t rows = bursts->peers->row_count, roles = bursts->peers->role_count + 1;
    role_facts *facts = BL_NEW(scratch, role_facts, roles);
    uint64_t *numbers = BL_NEW(scratch, uint64_t, bursts->points.count);
    BL_NEED(facts && numbers);
    survey_rows(self, facts, numbers);
    for (size_t row = 0; row < rows; row++) {
        role_facts *role = facts_of(self, facts, row);
        if (!role->unmarked)
            number_by_step(bursts, row, numbers);
        for (size_t p = bursts->starts[row]; p < bursts->starts[row + 1]; p++) {
            numbers[p] = role->unmarked && role->unequal ? 0 : numbers[p];
            role->highest = BL_MAX(role->highest, numbers[p]);
        }
    }
    for (size_t role = 1; role < roles; role++)
        facts[role].offset = facts[role - 1].offset + facts[role - 1].highest + 1;
    bool differ = false, fits = facts[roles - 1].offset + facts[roles - 1].highest <= UINT32_MAX;
    for (size_t row = 0; row < rows; row++) {
        const role_facts *role = facts_of(self, facts, row);
        for (size_t p = bursts->starts[row]; p < bursts->starts[row + 1]; p++) {
            self->anchored[p] =
                (uint32_t)(fits ? role->offset + numbers[p] : (uint64_t)(role - facts));
            self->unanchored[p] =
                role->unmarked && fits ? (uint32_t)role->offset : self->anchored[p];
            differ |= self->anchored[p] != self->unanchored[p];
        }
    }
    self->unanchored = differ ? self->unanchored : NULL;
    return BL_OK;
}

bl_status bl_aligner_init(bl_aligner *aligner, const bl_burst_points *bursts, bool by_role,
                          int threads, bl_arena *arena)
{
    size_t count = bursts->points.count;
    *aligner = (bl_aligner){.bursts = bursts,
                            .threads = threads,
                            .anchored = BL_NEW(arena, uint32_t, count),
                            .unanchored = BL_NEW(arena, uint32_t, count),
                            .spare = BL_NEW(arena, uint32_t, count),
                            .rows_of_role = BL_NEW(arena, size_t, bursts->peers->role_count + 1),
                            .by_role = by_role};
    BL_NEED(!arena->failed);
    bl_arena scratch = {0};
    bl_status status = choose_segments(aligner, &scratch);
    bl_arena_free(&scratch);
    return status;
}

bl_status bl_weigh_sequences(const bl_burst_points *bursts, const bl_partition *partition,
                             bl_arena *arena, bl_sequences *sequences)
{
    double *weights = BL_NEW(arena, double, partition->alphabet);
    BL_NEED(weights);
    for (size_t p = 0; p < bursts->points.count; p++)
        weights[partition->labels[p]] += bursts->busy[p];
    *sequences = (bl_sequences){partition->labels, bursts->starts, bursts->peers->row_count,
                                partition->alphabet, weights};
    return BL_OK;
}

static bl_status align(const bl_aligner *self, bool quick, bl_partition *partition, bl_arena *arena)
{
    bl_sequences sequences;
    BL_TRY(bl_weigh_sequences(self->bursts, partition, arena, &sequences));
    bl_align_options options = {
        .segments = self->anchored, .quick = quick, .threads = self->threads};
    BL_NEED(bl_align(&sequences, &options, partition->positions, &partition->width));
    if (quick || !self->unanchored)
        return BL_OK;
    double anchored = 0, bound = 0, unanchored = 0;
    BL_NEED(bl_sequence_score(&sequences, partition->positions, NULL, &anchored) &&
            bl_sequence_score_bound(&sequences, NULL, &bound));
    if (!(bound > anchored + WORTHWHILE_GAIN))
        return BL_OK;
    size_t width = 0;
    options.segments = self->unanchored;
    BL_NEED(bl_align(&sequences, &options, self->spare, &width) &&
            bl_sequence_score(&sequences, self->spare, NULL, &unanchored));
    if (unanchored > anchored + WORTHWHILE_GAIN) {
        memcpy(partition->positions, self->spare, self->bursts->points.count * sizeof *self->spare);
        partition->width = width;
    }
    return BL_OK;
}

bl_status bl_align_bursts(const bl_aligner *aligner, bool quick, bl_partition *partition)
{
    bl_arena arena = {0};
    bl_status status = align(aligner, quick, partition, &arena);
    bl_arena_free(&arena);
    return status;
}
