#include "algorithms/align.h"

#include <string.h>

#include "algorithms/backbone.h"
#include "base/arena.h"
#include "base/hash.h"
#include "base/index.h"

/* Work is symbols times band. Small inputs are exact; large ones get a narrow band, less
 * refinement and so linear cost. */
enum {
    EXACT_WORK = 20000000,
    USUAL_WORK = 2000000,
    RETRY_WORK = 400000000,
    NARROWEST_BAND = 6,
    MOST_ROUNDS = 6
};

/* The part of one row that lies in one segment. */
typedef struct {
    uint32_t segment, first, length;
    uint32_t twin; /* where the first equal piece of the segment begins; maybe this one */
} piece;

typedef struct {
    const bl_sequences *sequences;
    uint32_t *positions;
    double *costs;
    BL_VECTOR(piece) pieces;                    /* by segment, then row */
    BL_VECTOR(bl_profile_row) rows;             /* the distinct pieces, by segment */
    BL_VECTOR(size_t) piece_starts, row_starts; /* by segment, with one more at the end */
    size_t distinct_symbols;                    /* in segments whose rows differ */
    size_t full_work;                           /* the cells of their full matrices */
} alignment;

static bool compute_costs(alignment *self, bl_arena *arena)
{
    const bl_sequences *sequences = self->sequences;
    bl_symbol_score *limits = BL_NEW(arena, bl_symbol_score, sequences->alphabet);
    self->costs = BL_NEW(arena, double, sequences->alphabet);
    double unused = 0, highest = 0;
    if (arena->failed || !bl_sequence_score_bound(sequences, limits, &unused))
        return false;
    for (size_t c = 0; c < sequences->alphabet; c++) {
        double weight = sequences->weights ? sequences->weights[c] : (double)limits[c].count;
        self->costs[c] = weight * limits[c].score / (double)(limits[c].columns + 1);
        highest = BL_MAX(highest, self->costs[c]);
    }
    for (size_t c = 0; c < sequences->alphabet; c++) /* weightless symbols still line up */
        self->costs[c] = highest > 0 ? BL_MAX(self->costs[c] / highest, 1e-7) : 1;
    return true;
}

static int by_segment(const void *left, const void *right)
{
    const piece *a = left, *b = right;
    return a->segment != b->segment ? BL_COMPARE(a->segment, b->segment)
                                    : BL_COMPARE(a->first, b->first);
}

/* Segments are mostly numbered densely, and then counting sorts them. */
static bool sort_pieces(alignment *self)
{
    size_t count = self->pieces.count, range = 0;
    BL_EACH(const piece, own, self->pieces)
        range = BL_MAX(range, (size_t)own->segment + 1);
    if (range < 2 || range > 4 * count) {
        BL_SORT(self->pieces, by_segment);
        return true;
    }
    uint32_t *next = calloc(range + 1, sizeof *next);
    piece *sorted = next ? calloc(count, sizeof *sorted) : NULL;
    for (size_t i = 0; i < count && sorted; i++)
        next[self->pieces.at[i].segment + 1]++;
    for (size_t segment = 1; segment < range && sorted; segment++)
        next[segment] += next[segment - 1];
    for (size_t i = 0; i < count && sorted; i++)
        sorted[next[self->pieces.at[i].segment]++] = self->pieces.at[i];
    free(next);
    free(self->pieces.at);
    self->pieces.at = sorted;
    self->pieces.capacity = count;
    return sorted != NULL;
}

static bool cut_pieces(alignment *self, const uint32_t *segments)
{
    const size_t *starts = self->sequences->starts;
    for (size_t r = 0; r < self->sequences->rows; r++) {
        for (size_t first = starts[r], end = first; first < starts[r + 1]; first = end) {
            while (end < starts[r + 1] && (!segments || segments[end] == segments[first]))
                end++;
            piece cut = {segments ? segments[first] : 0, first, end - first, first};
            if (!BL_PUSH(self->pieces, cut))
                return false;
        }
    }
    return sort_pieces(self);
}

/* The rows that most ranks share come first, then the longest. */
static int by_precedence(const void *left, const void *right)
{
    const bl_profile_row *a = left, *b = right;
    if (a->copies != b->copies)
        return BL_COMPARE(b->copies, a->copies);
    return a->length != b->length ? BL_COMPARE(b->length, a->length)
                                  : BL_COMPARE(a->symbols, b->symbols);
}

static bool join_twin(const alignment *self, bl_profile_row *row, piece *cut)
{
    const uint32_t *symbols = self->sequences->symbols + cut->first;
    if (row->length != cut->length ||
        memcmp(row->symbols, symbols, cut->length * sizeof *symbols) != 0)
        return false;
    row->copies++;
    cut->twin = (uint32_t)(row->columns - self->positions);
    return true;
}

static bool fold_piece(alignment *self, piece *cut, size_t first_row, bl_index *seen)
{
    const uint32_t *symbols = self->sequences->symbols + cut->first;
    size_t size = cut->length * sizeof *symbols;
    if (first_row < self->rows.count && join_twin(self, &self->rows.at[first_row], cut))
        return true;
    for (uint64_t key = bl_hash_bytes(symbols, size);; key++) {
        uint32_t number = 0;
        if (!bl_index_add(seen, key, &number))
            return false;
        if (first_row + number >= self->rows.count)
            return BL_PUSH(self->rows,
                           (bl_profile_row){symbols, self->positions + cut->first, cut->length, 1});
        if (join_twin(self, &self->rows.at[first_row + number], cut))
            return true;
    }
}

static bool fold_equal_pieces(alignment *self)
{
    const piece *pieces = self->pieces.at;
    for (size_t first = 0, end = 0; first < self->pieces.count; first = end) {
        size_t first_row = self->rows.count;
        bl_index seen = {0};
        bool fits = BL_PUSH(self->piece_starts, first) && BL_PUSH(self->row_starts, first_row);
        while (fits && end < self->pieces.count && pieces[end].segment == pieces[first].segment)
            fits = fold_piece(self, &self->pieces.at[end++], first_row, &seen);
        bl_index_free(&seen);
        if (!fits)
            return false;
        size_t count = self->rows.count - first_row;
        bl_sort(self->rows.at + first_row, count, sizeof *self->rows.at, by_precedence);
        for (size_t r = first_row; count > 1 && r < self->rows.count; r++) {
            self->distinct_symbols += self->rows.at[r].length;
            self->full_work += self->rows.at[r].length * self->rows.at[first_row].length;
        }
    }
    return BL_PUSH(self->piece_starts, self->pieces.count) &&
           BL_PUSH(self->row_starts, self->rows.count);
}

/* Moves each column as far left as its rows allow, so that a substitution takes one column. */
static bool compact(const bl_profile_task *task, size_t *width, bl_arena *arena)
{
    size_t total = 0;
    for (size_t r = 0; r < task->row_count; r++)
        total += task->rows[r].length;
    uint32_t *level = BL_NEW(arena, uint32_t, *width), *end = BL_NEW(arena, uint32_t, *width + 1);
    uint32_t *before = BL_NEW(arena, uint32_t, total); /* each column's predecessors */
    if (arena->failed)
        return false;
    const bl_profile_row *rows = task->rows;
    for (size_t r = 0; r < task->row_count; r++)
        for (size_t i = 1; i < rows[r].length; i++)
            end[rows[r].columns[i] + 1]++;
    for (size_t column = 0; column < *width; column++)
        end[column + 1] += end[column];
    for (size_t r = 0; r < task->row_count; r++)
        for (size_t i = 1; i < rows[r].length; i++)
            before[end[rows[r].columns[i]]++] = rows[r].columns[i - 1];
    size_t levels = 0;
    for (size_t column = 0, at = 0; column < *width; column++) {
        for (; at < end[column]; at++)
            level[column] = BL_MAX(level[column], level[before[at]] + 1);
        levels = BL_MAX(levels, (size_t)level[column] + 1);
    }
    for (size_t r = 0; r < task->row_count; r++)
        for (size_t i = 0; i < rows[r].length; i++)
            rows[r].columns[i] = level[rows[r].columns[i]];
    *width = levels;
    return true;
}

static bool align_segment(const alignment *self, size_t segment, const bl_align_options *options,
                          bl_chain_space *space, size_t *width)
{
    size_t first = self->row_starts.at[segment];
    size_t effort = USUAL_WORK / (self->distinct_symbols + 1);
    size_t rounds = BL_MIN(effort / NARROWEST_BAND / 2, MOST_ROUNDS);
    bool exact = self->full_work <= EXACT_WORK;
    bl_profile_task task = {
        .rows = self->rows.at + first,
        .row_count = self->row_starts.at[segment + 1] - first,
        .alphabet = self->sequences->alphabet,
        .costs = self->costs,
        .band = exact ? SIZE_MAX / 16 : BL_MAX(effort / (rounds + 1), NARROWEST_BAND),
        .widest_band =
            BL_MAX(RETRY_WORK / (self->distinct_symbols + 1), 8 * (size_t)NARROWEST_BAND),
        .rounds = rounds};
    if (options->quick && self->full_work > USUAL_WORK) {
        task.band = task.widest_band = NARROWEST_BAND / 2;
        task.rounds = 0;
    }
    if (task.row_count == 1) {
        for (*width = 0; *width < task.rows->length; ++*width)
            task.rows->columns[*width] = (uint32_t)*width;
        return true;
    }
    bl_arena arena = {0};
    bool done = ((rounds == 0 && !exact && bl_backbone_align(&task, space, width)) ||
                 bl_profile_align(&task, space, width)) &&
                (options->one_symbol_a_column || compact(&task, width, &arena));
    bl_arena_free(&arena);
    return done;
}

/* Shifts a segment to its place. A twin comes before its copies, so it is shifted already. */
static void unfold(const alignment *self, size_t segment, size_t offset)
{
    for (size_t p = self->piece_starts.at[segment]; p < self->piece_starts.at[segment + 1]; p++) {
        piece cut = self->pieces.at[p];
        uint32_t shift = cut.twin == cut.first ? (uint32_t)offset : 0;
        for (size_t i = 0; i < cut.length; i++)
            self->positions[cut.first + i] = self->positions[cut.twin + i] + shift;
    }
}

static bool align_segments(alignment *self, const bl_align_options *options, size_t *width,
                           bl_arena *arena)
{
    size_t segments = self->row_starts.count - 1, failures = 0;
    size_t *widths = BL_NEW(arena, size_t, segments);
    if (!widths)
        return false;
#pragma omp parallel if (segments > 1 && self->distinct_symbols > 5000) num_threads(options->threads) reduction(+ : failures)
    {
        bl_chain_space space = {0};
#pragma omp for schedule(dynamic)
        for (size_t s = 0; s < segments; s++)
            failures += !align_segment(self, s, options, &space, &widths[s]);
        bl_chain_space_free(&space);
    }
    *width = 0;
    for (size_t s = 0; s < segments && failures == 0; s++) {
        unfold(self, s, *width);
        *width += widths[s];
    }
    return failures == 0;
}

/* Where collectives close every burst, no segment has two symbols of a row, and each is a column.
 * False where that does not hold. */
static bool align_by_segments_alone(const bl_sequences *sequences, const uint32_t *segments,
                                    uint32_t *positions, size_t *width)
{
    size_t total = sequences->starts[sequences->rows], range = 0;
    for (const size_t *start = sequences->starts; start < sequences->starts + sequences->rows;
         start++) {
        for (size_t i = start[0] + 1; i < start[1]; i++)
            if (segments[i] == segments[i - 1])
                return false;
        range = start[1] > start[0] ? BL_MAX(range, (size_t)segments[start[1] - 1] + 1) : range;
    }
    uint32_t *columns = range <= 4 * total ? calloc(range + 1, sizeof *columns) : NULL;
    if (!columns)
        return false;
    for (size_t i = 0; i < total; i++)
        columns[segments[i] + 1] = 1;
    for (size_t segment = 0; segment < range; segment++)
        columns[segment + 1] += columns[segment];
    for (size_t i = 0; i < total; i++)
        positions[i] = columns[segments[i]];
    *width = columns[range];
    free(columns);
    return true;
}

bool bl_align(const bl_sequences *sequences, const bl_align_options *options, uint32_t *positions,
              size_t *width)
{
    if (options->segments && !options->one_symbol_a_column &&
        align_by_segments_alone(sequences, options->segments, positions, width))
        return true;
    alignment self = {.sequences = sequences, .positions = positions};
    bl_arena arena = {0};
    bool done = compute_costs(&self, &arena) && cut_pieces(&self, options->segments) &&
                fold_equal_pieces(&self) && align_segments(&self, options, width, &arena);
    free(self.pieces.at);
    free(self.rows.at);
    free(self.piece_starts.at);
    free(self.row_starts.at);
    bl_arena_free(&arena);
    return done;
}
