#include "algorithms/backbone.h"

#include "algorithms/wavefront.h"
#include "base/arena.h"

enum {
    SAMPLE = 15,
    FEWEST_ROWS = 4 * SAMPLE,
    LAG = 128,
    EFFORT = 16,    /* steps for each symbol */
    MOST_LOOSE = 12 /* one symbol in this many */
};

/* Symbols of one row that the backbone lacks, before its column `gap`. */
typedef struct {
    bl_profile_row row;
    uint32_t gap;
} loose_run;

typedef struct {
    const bl_profile_task *task;
    bl_chain_space *space;
    bl_arena arena;
    bl_symbols backbone;
    BL_VECTOR(loose_run) runs;
    size_t loose;
} aligner;

static bool find_backbone(aligner *self)
{
    bl_profile_row rows[SAMPLE];
    bl_profile_task sample = *self->task;
    sample.rows = rows;
    sample.row_count = SAMPLE;
    for (size_t i = 0; i < SAMPLE; i++) {
        rows[i] = self->task->rows[i * self->task->row_count / SAMPLE];
        rows[i].copies = 1;
    }
    size_t width = 0;
    if (!bl_profile_align(&sample, self->space, &width))
        return false;
    uint32_t *symbols = BL_NEW(&self->arena, uint32_t, width);
    uint32_t *members = BL_NEW(&self->arena, uint32_t, width);
    if (!symbols || !members)
        return false;
    for (const bl_profile_row *row = rows; row < rows + SAMPLE; row++) {
        for (size_t i = 0; i < row->length; i++) {
            symbols[row->columns[i]] = row->symbols[i];
            members[row->columns[i]]++;
        }
    }
    self->backbone.symbols = symbols;
    for (size_t column = 0; column < width; column++)
        if (2 * members[column] > SAMPLE)
            symbols[self->backbone.length++] = symbols[column];
    return true;
}

static bool lay_row(aligner *self, const bl_profile_row *row)
{
    size_t effort = EFFORT * (row->length + self->backbone.length);
    if (!bl_wavefront((bl_symbols){row->symbols, row->length}, self->backbone, LAG, effort,
                      row->columns))
        return false;
    for (size_t first = 0, end = 0; first < row->length; first = ++end) {
        while (end < row->length && row->columns[end] == BL_UNMATCHED)
            end++;
        if (end == first)
            continue;
        loose_run run = {{row->symbols + first, row->columns + first, end - first, row->copies},
                         first ? row->columns[first - 1] + 1 : 0};
        self->loose += end - first;
        if (!BL_PUSH(self->runs, run))
            return false;
    }
    return true;
}

static int by_gap_then_length(const void *left, const void *right)
{
    const loose_run *a = left, *b = right;
    if (a->gap != b->gap)
        return BL_COMPARE(a->gap, b->gap);
    return a->row.length != b->row.length ? BL_COMPARE(b->row.length, a->row.length)
                                          : BL_COMPARE(a->row.symbols, b->row.symbols);
}

/* Aligns the runs of each gap, and sets where each gap begins. The runs' own columns are kept
 * apart, so that the rows still tell their matches. */
static bool fill_gaps(aligner *self, uint32_t *columns, uint32_t *starts)
{
    bl_profile_task task = *self->task;
    task.rows = BL_NEW(&self->arena, bl_profile_row, self->task->row_count);
    for (size_t gap = 0, next = 0; gap <= self->backbone.length; gap++) {
        for (task.row_count = 0;
             task.rows && next < self->runs.count && self->runs.at[next].gap == gap; next++) {
            task.rows[task.row_count] = self->runs.at[next].row;
            task.rows[task.row_count++].columns = columns;
            columns += self->runs.at[next].row.length;
        }
        size_t width = 0;
        if (!task.rows || (task.row_count > 0 && !bl_profile_align(&task, self->space, &width)))
            return false;
        starts[gap + 1] = starts[gap] + (uint32_t)width + 1;
    }
    return true;
}

static bool align(aligner *self, size_t *width)
{
    const bl_profile_row *rows = self->task->rows, *end = rows + self->task->row_count;
    size_t total = 0;
    for (const bl_profile_row *row = rows; row < end; row++)
        total += row->length;
    if (!find_backbone(self))
        return false;
    for (const bl_profile_row *row = rows; row < end; row++)
        if (!lay_row(self, row) || self->loose > total / MOST_LOOSE)
            return false;
    BL_SORT(self->runs, by_gap_then_length);
    uint32_t *columns = BL_NEW(&self->arena, uint32_t, self->loose);
    uint32_t *starts = BL_NEW(&self->arena, uint32_t, self->backbone.length + 2);
    if (!columns || !starts || !fill_gaps(self, columns, starts))
        return false;
    for (const bl_profile_row *row = rows; row < end; row++)
        for (size_t i = 0; i < row->length; i++)
            if (row->columns[i] != BL_UNMATCHED)
                row->columns[i] = starts[row->columns[i] + 1] - 1;
    BL_EACH(const loose_run, run, self->runs)
        for (size_t i = 0; i < run->row.length; i++)
            run->row.columns[i] = starts[run->gap] + *columns++;
    *width = starts[self->backbone.length + 1] - 1;
    return true;
}

bool bl_backbone_align(const bl_profile_task *task, bl_chain_space *space, size_t *width)
{
    aligner self = {.task = task, .space = space};
    bool done = task->row_count >= FEWEST_ROWS && align(&self, width);
    free(self.runs.at);
    bl_arena_free(&self.arena);
    return done;
}
