/* The aligner, against the full matrix and against the alignment that made its input. */
#include <math.h>

#include "algorithms/align.h"
#include "algorithms/backbone.h"
#include "algorithms/wavefront.h"
#include "tests/support/support.h"

enum {
    ROWS = 60,
    LENGTH = 240,
    ALPHABET = 9,
    ROOM = 2 * ROWS * LENGTH
};

static double full_matrix(const bl_chain_profile *profile, const uint32_t *row, size_t length)
{
    static double best[LENGTH + 1][LENGTH + 1];
    for (size_t i = 1; i <= length; i++)
        for (size_t j = 1; j <= profile->count; j++)
            best[i][j] =
                fmax(fmax(best[i - 1][j], best[i][j - 1]),
                     best[i - 1][j - 1] +
                         (row[i - 1] == profile->symbols[j - 1] ? profile->gains[j - 1] : 0));
    return best[length][profile->count];
}

static double gain_of(const bl_chain_profile *profile, const uint32_t *row, size_t length,
                      const uint32_t *columns)
{
    double gain = 0;
    for (size_t i = 0, next = 0; i < length; i++) {
        if (columns[i] == BL_UNMATCHED)
            continue;
        assert_true(columns[i] >= next && profile->symbols[columns[i]] == row[i]);
        gain += profile->gains[columns[i]];
        next = columns[i] + 1;
    }
    return gain;
}

static void chain_and_wavefront_equal_the_full_matrix(void **state)
{
    (void)state;
    uint64_t random = 1;
    bl_chain_space space = {0};
    for (int round = 0; round < 300; round++) {
        uint32_t symbols[LENGTH], row[LENGTH], columns[LENGTH];
        double gains[LENGTH], expected[LENGTH + 1] = {0};
        size_t length = random_next(&random) % 90;
        bl_chain_profile profile = {symbols, gains, expected, random_next(&random) % 90,
                                    1 + random_next(&random) % ALPHABET};
        for (size_t i = 0; i < LENGTH; i++) {
            symbols[i] = (uint32_t)(random_next(&random) % profile.alphabet);
            row[i] = (uint32_t)(random_next(&random) % profile.alphabet);
            gains[i] = (double)(1 + random_next(&random) % 5);
            expected[i + 1] = expected[i] + gains[i];
        }
        assert_true(bl_chain(&profile, row, length, LENGTH, &space, columns));
        assert_near(gain_of(&profile, row, length, columns), full_matrix(&profile, row, length),
                    1e-9);
        for (size_t i = 0; i < LENGTH; i++)
            gains[i] = 1;
        bl_symbols own = {row, length}, model = {symbols, profile.count};
        assert_true(bl_wavefront(own, model, LENGTH, SIZE_MAX, columns));
        assert_near(gain_of(&profile, row, length, columns), full_matrix(&profile, row, length), 0);
    }
    bl_chain_space_free(&space);
}

typedef struct {
    uint32_t symbols[ROOM], truth[ROOM], positions[ROOM];
    size_t starts[ROWS + 1];
    double weights[ALPHABET];
    bl_sequences sequences;
} family;

static family made;

/* Rows of one cycle, with substitutions, insertions and deletions. */
static void make_family(uint64_t *random, double edits)
{
    size_t count = 0;
    for (size_t r = 0; r < ROWS; r++) {
        for (uint32_t i = 0; i < LENGTH; i++) {
            double fate = random_uniform(random) / edits;
            for (uint32_t extra = 0; extra < (fate < 0.25 ? 0U : fate < 0.5 ? 2U : 1U); extra++) {
                bool changed = extra || (fate >= 0.5 && fate < 1);
                made.symbols[count] = changed ? (uint32_t)(random_next(random) % ALPHABET) : i % 7;
                made.truth[count++] = 2 * i + extra;
            }
        }
        made.starts[r + 1] = count;
    }
    for (size_t c = 0; c < ALPHABET; c++)
        made.weights[c] = 0.1 + random_uniform(random);
    made.sequences = (bl_sequences){made.symbols, made.starts, ROWS, ALPHABET, made.weights};
}

static double plain_score(const uint32_t *positions)
{
    double sum = 0, weights = 0;
    for (uint32_t c = 0; c < ALPHABET; c++) {
        bool used[ROOM] = {false};
        double count = 0, columns = 0;
        for (size_t i = 0; i < made.starts[ROWS]; i++) {
            count += made.symbols[i] == c;
            columns += made.symbols[i] == c && !used[positions[i]];
            used[positions[i]] |= made.symbols[i] == c;
        }
        sum += count > 0 ? made.weights[c] * count / (ROWS * columns) : 0;
        weights += count > 0 ? made.weights[c] : 0;
    }
    return sum / weights;
}

static void check_order(size_t width)
{
    for (size_t r = 0; r < ROWS; r++)
        for (size_t i = made.starts[r]; i < made.starts[r + 1]; i++)
            assert_true(made.positions[i] < width &&
                        (i == made.starts[r] || made.positions[i] > made.positions[i - 1]));
}

static double aligned_score(const bl_align_options *options)
{
    size_t width = 0;
    double score = 0;
    assert_true(bl_align(&made.sequences, options, made.positions, &width));
    check_order(width);
    assert_true(bl_sequence_score(&made.sequences, made.positions, NULL, &score));
    assert_near(score, plain_score(made.positions), 1e-12);
    return score;
}

static void scores_as_well_as_the_true_alignment(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int round = 0; round < 12; round += 2) {
        make_family(&random, 0.005 * (1 + round));
        double score = aligned_score(&(bl_align_options){.threads = 1}), bound = 0;
        assert_true(bl_sequence_score_bound(&made.sequences, NULL, &bound));
        assert_true(score >= plain_score(made.truth) - 0.005 && score <= bound + 1e-12);
    }
}

static void a_backbone_serves_like_rows_and_declines_unlike_ones(void **state)
{
    (void)state;
    uint64_t random = 5;
    bl_chain_space space = {0};
    for (int round = 1; round <= 10; round++) {
        make_family(&random, round < 10 ? 0.005 * round : 0.5);
        bl_profile_row rows[ROWS];
        for (size_t r = 0, *start = made.starts; r < ROWS; r++, start++)
            rows[r] = (bl_profile_row){made.symbols + *start, made.positions + *start,
                                       start[1] - *start, 1};
        bl_profile_task task = {rows, ROWS, ALPHABET, made.weights, 6, 48, 0};
        size_t width = 0;
        assert_int_equal(bl_backbone_align(&task, &space, &width), round < 10);
        if (round < 10) {
            check_order(width);
            assert_true(plain_score(made.positions) >= plain_score(made.truth) - 0.005);
        }
    }
    bl_chain_space_free(&space);
}

static void segments_of_one_symbol_are_the_columns(void **state)
{
    (void)state;
    uint64_t random = 6;
    make_family(&random, 0.1);
    double split = aligned_score(
        &(bl_align_options){.segments = made.truth, .one_symbol_a_column = true, .threads = 1});
    assert_near(aligned_score(&(bl_align_options){.segments = made.truth, .threads = 1}), split,
                1e-12);
}

static void numbering_and_threads_change_nothing(void **state)
{
    (void)state;
    uint64_t random = 3;
    for (int round = 0; round < 3; round++) {
        make_family(&random, 0.05);
        aligned_score(&(bl_align_options){.threads = 1});
        static family before;
        before = made;
        for (size_t i = 0; i < made.starts[ROWS]; i++)
            made.symbols[i] = (4 * before.symbols[i] + 5) % ALPHABET;
        for (size_t c = 0; c < ALPHABET; c++)
            made.weights[(4 * c + 5) % ALPHABET] = before.weights[c];
        aligned_score(&(bl_align_options){.threads = 3});
        assert_memory_equal(made.positions, before.positions,
                            made.starts[ROWS] * sizeof *made.positions);
    }
}

static void segments_never_share_a_column(void **state)
{
    (void)state;
    uint64_t random = 4;
    static uint32_t segments[ROOM], segment_of[ROOM];
    make_family(&random, 0.1);
    for (size_t i = 0; i < made.starts[ROWS]; i++)
        segments[i] = made.truth[i] / 28;
    aligned_score(&(bl_align_options){.segments = segments, .threads = 2});
    for (size_t i = 0; i < made.starts[ROWS]; i++)
        segment_of[made.positions[i]] = segments[i];
    for (size_t i = 0; i < made.starts[ROWS]; i++)
        assert_int_equal(segment_of[made.positions[i]], segments[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chain_and_wavefront_equal_the_full_matrix),
        cmocka_unit_test(scores_as_well_as_the_true_alignment),
        cmocka_unit_test(a_backbone_serves_like_rows_and_declines_unlike_ones),
        cmocka_unit_test(segments_of_one_symbol_are_the_columns),
        cmocka_unit_test(numbering_and_threads_change_nothing),
        cmocka_unit_test(segments_never_share_a_column)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
