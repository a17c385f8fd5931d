#include "algorithms/sequence_score.h"

#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/index.h"
#include "base/vector.h"

/* Sums in the order in which symbols first occur, so that not even rounding depends on their
 * numbers. */
static double finish(const bl_sequences *sequences, bl_symbol_score *scores)
{
    size_t rows = 0;
    for (size_t r = 0; r < sequences->rows; r++)
        rows += sequences->starts[r + 1] > sequences->starts[r];
    double sum = 0, total_weight = 0;
    for (size_t i = 0; i < sequences->starts[sequences->rows]; i++) {
        uint32_t symbol = sequences->symbols[i];
        bl_symbol_score *entry = &scores[symbol];
        if (entry->score > 0)
            continue;
        double weight = sequences->weights ? sequences->weights[symbol] : (double)entry->count;
        entry->score = (double)entry->count / ((double)rows * (double)entry->columns);
        sum += weight * entry->score;
        total_weight += weight;
    }
    return total_weight > 0 ? sum / total_weight : NAN;
}

static bool count_columns(const bl_sequences *sequences, const uint32_t *positions,
                          bl_symbol_score *scores, bl_arena *arena)
{
    size_t total = sequences->starts[sequences->rows], width = 0;
    for (size_t i = 0; i < total; i++)
        width = BL_MAX(width, (size_t)positions[i] + 1);
    /* Most columns hold one symbol. Only further ones need the hash index. */
    uint32_t *first_symbol = BL_NEW(arena, uint32_t, width);
    bl_index others = {0};
    bool fits = first_symbol != NULL;
    for (size_t i = 0; i < total && fits; i++) {
        uint32_t symbol = sequences->symbols[i], known = others.count, unused = 0;
        scores[symbol].count++;
        if (!first_symbol[positions[i]]) {
            first_symbol[positions[i]] = symbol + 1;
            scores[symbol].columns++;
        } else if (first_symbol[positions[i]] != symbol + 1) {
            fits = bl_index_add(&others, (uint64_t)positions[i] << 32 | symbol, &unused);
            scores[symbol].columns += others.count - known;
        }
    }
    bl_index_free(&others);
    return fits;
}

static bool count_most_in_a_row(const bl_sequences *sequences, bl_symbol_score *scores,
                                bl_arena *arena)
{
    size_t *in_row = BL_NEW(arena, size_t, sequences->alphabet);
    for (size_t r = 0; in_row && r < sequences->rows; r++) {
        for (size_t i = sequences->starts[r]; i < sequences->starts[r + 1]; i++)
            in_row[sequences->symbols[i]]++;
        for (size_t i = sequences->starts[r]; i < sequences->starts[r + 1]; i++) {
            uint32_t symbol = sequences->symbols[i];
            scores[symbol].count++;
            scores[symbol].columns = BL_MAX(scores[symbol].columns, in_row[symbol]);
            in_row[symbol] = 0;
        }
    }
    return in_row != NULL;
}

bool bl_sequence_score(const bl_sequences *sequences, const uint32_t *positions,
                       bl_symbol_score *by_symbol, double *global)
{
    bl_arena arena = {0};
    bl_symbol_score *scores = BL_NEW(&arena, bl_symbol_score, sequences->alphabet);
    bool done = scores && (positions ? count_columns(sequences, positions, scores, &arena)
                                     : count_most_in_a_row(sequences, scores, &arena));
    if (done) {
        *global = finish(sequences, scores);
        if (by_symbol)
            memcpy(by_symbol, scores, sequences->alphabet * sizeof *scores);
    }
    bl_arena_free(&arena);
    return done;
}

bool bl_sequence_score_bound(const bl_sequences *sequences, bl_symbol_score *by_symbol,
                             double *global)
{
    return bl_sequence_score(sequences, NULL, by_symbol, global);
}
