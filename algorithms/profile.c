#include "algorithms/profile.h"

#include <string.h>

#include "base/arena.h"

/* While the profile grows, rows refer to columns by an id that insertions do not move. */
typedef struct {
    const bl_profile_task *task;
    bl_chain_space *space;
    uint32_t *symbol, *members; /* by id; an id without members is free once out of `order` */
    uint32_t *free_ids;
    size_t ids, free_count;
    uint32_t *order, *spare; /* the ids from left to right */
    size_t width, rows;
    /* The view that bl_chain takes: the columns with members, from left to right. */
    uint32_t *view_symbols, *view_places;
    double *view_gains, *view_expected;
    uint32_t *matches;
} profile;

/* While building, a match is worth as many rows as it joins, which keeps rows on the consensus.
 * While refining, it is worth what the score gains; the rows joined only break ties. */
static double gain_of(const profile *self, uint32_t id, bool refining)
{
    double share = (double)self->members[id] / (double)self->rows;
    return self->task->costs[self->symbol[id]] * (refining ? 1 + share / 4 : share);
}

static double unmatched_share(const profile *self, const bl_profile_row *row)
{
    double unmatched = 0, all = 0;
    for (size_t i = 0; i < row->length; i++) {
        all += self->task->costs[row->symbols[i]];
        unmatched += self->matches[i] == BL_UNMATCHED ? self->task->costs[row->symbols[i]] : 0;
    }
    return unmatched / all;
}

/* Sets matches[i] to a place in `order`, or BL_UNMATCHED. */
static bool match_row(profile *self, const bl_profile_row *row, bool refining)
{
    size_t count = 0;
    for (size_t place = 0; place < self->width; place++) {
        uint32_t id = self->order[place];
        if (self->members[id] == 0)
            continue;
        double gain = self->view_gains[count] = gain_of(self, id, refining);
        self->view_symbols[count] = self->symbol[id];
        self->view_places[count] = (uint32_t)place;
        self->view_expected[count + 1] =
            self->view_expected[count] + gain * self->members[id] / (double)self->rows;
        count++;
    }
    bl_chain_profile view = {self->view_symbols, self->view_gains, self->view_expected, count,
                             self->task->alphabet};
    /* A row that fits badly may have left the band, by a long insertion or deletion. */
    for (size_t band = self->task->band;; band *= 8) {
        if (!bl_chain(&view, row->symbols, row->length, band, self->space, self->matches))
            return false;
        if (refining || band >= count || band * 8 > self->task->widest_band ||
            unmatched_share(self, row) < 0.03)
            break;
    }
    for (size_t i = 0; i < row->length; i++)
        if (self->matches[i] != BL_UNMATCHED)
            self->matches[i] = self->view_places[self->matches[i]];
    return true;
}

static size_t carry_over(profile *self, size_t place, size_t end, size_t width)
{
    for (; place < end; place++) {
        uint32_t id = self->order[place];
        if (self->members[id] > 0)
            self->spare[width++] = id;
        else
            self->free_ids[self->free_count++] = id;
    }
    return width;
}

/* Gives unmatched symbols new columns right after the previous match, and drops empty columns. */
static void place_row(profile *self, const bl_profile_row *row)
{
    size_t place = 0, width = 0;
    for (size_t i = 0; i < row->length; i++) {
        if (self->matches[i] == BL_UNMATCHED) {
            uint32_t id = self->free_count ? self->free_ids[--self->free_count] : self->ids++;
            self->symbol[id] = row->symbols[i];
            row->columns[i] = self->spare[width++] = id;
        } else {
            width = carry_over(self, place, self->matches[i] + 1, width);
            place = self->matches[i] + 1;
            row->columns[i] = self->order[self->matches[i]];
        }
    }
    self->width = carry_over(self, place, self->width, width);
    uint32_t *order = self->spare;
    self->spare = self->order;
    self->order = order;
}

static void count_row(profile *self, const bl_profile_row *row, bool present)
{
    size_t change = present ? row->copies : -row->copies;
    for (size_t i = 0; i < row->length; i++)
        self->members[row->columns[i]] += (uint32_t)change;
    self->rows += change;
}

/* Moves a row only if that saves columns. Adds the saving to *saved. */
static bool refine_row(profile *self, const bl_profile_row *row, double *saved)
{
    const double *costs = self->task->costs;
    count_row(self, row, false);
    double before = 0, after = 0;
    for (size_t i = 0; i < row->length; i++)
        before += self->members[row->columns[i]] == 0 ? costs[row->symbols[i]] : 0;
    if (before > 0) {
        if (!match_row(self, row, true))
            return false;
        for (size_t i = 0; i < row->length; i++)
            after += self->matches[i] == BL_UNMATCHED ? costs[row->symbols[i]] : 0;
        if (after <= before) {
            place_row(self, row);
            *saved += before - after;
        }
    }
    count_row(self, row, true);
    return true;
}

static bool build(profile *self)
{
    const bl_profile_task *task = self->task;
    for (size_t r = 0; r < task->row_count; r++) {
        if (!match_row(self, &task->rows[r], false))
            return false;
        place_row(self, &task->rows[r]);
        count_row(self, &task->rows[r], true);
    }
    double saved = 1;
    for (size_t round = 0; round < task->rounds && saved > 0 && task->row_count > 2; round++) {
        saved = 0;
        for (size_t r = 0; r < task->row_count; r++)
            if (!refine_row(self, &task->rows[r], &saved))
                return false;
    }
    for (size_t place = 0; place < self->width; place++)
        self->spare[self->order[place]] = (uint32_t)place;
    for (size_t r = 0; r < task->row_count; r++)
        for (size_t i = 0; i < task->rows[r].length; i++)
            task->rows[r].columns[i] = self->spare[task->rows[r].columns[i]];
    return true;
}

bool bl_profile_align(const bl_profile_task *task, bl_chain_space *space, size_t *width)
{
    size_t total = 0, longest = 0;
    for (size_t r = 0; r < task->row_count; r++) {
        total += task->rows[r].length;
        longest = BL_MAX(longest, task->rows[r].length);
    }
    size_t most = total + longest + 1; /* pages that stay untouched cost nothing */
    bl_arena arena = {0};
    profile self = {.task = task,
                    .space = space,
                    .symbol = BL_NEW(&arena, uint32_t, most),
                    .members = BL_NEW(&arena, uint32_t, most),
                    .free_ids = BL_NEW(&arena, uint32_t, most),
                    .order = BL_NEW(&arena, uint32_t, most),
                    .spare = BL_NEW(&arena, uint32_t, most),
                    .view_symbols = BL_NEW(&arena, uint32_t, most),
                    .view_places = BL_NEW(&arena, uint32_t, most),
                    .view_gains = BL_NEW(&arena, double, most),
                    .view_expected = BL_NEW(&arena, double, most),
                    .matches = BL_NEW(&arena, uint32_t, longest)};
    bool done = !arena.failed && build(&self);
    *width = self.width;
    bl_arena_free(&arena);
    return done;
}
