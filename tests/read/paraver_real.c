/* Real Paraver traces against the bursts and counters that ClusteringSuite 2.6.9 finds in them. */
#include <string.h>

#include "base/csv.h"
#include "base/text.h"
#include "read/cluster_xml.h"
#include "tests/read/paraver_fixture.h"

typedef struct {
    bl_run run;
    int first_number; /* of tasks and threads in the expected file */
    bl_ns tick;
    bool counted;
    size_t rows;
} comparison;

static int64_t whole(const bl_csv_row *row, int column)
{
    int64_t value = 0;
    assert_true(bl_parse_integer(bl_csv_text(row, column), &value));
    return value;
}

static int by_thread_and_begin(const void *left, const void *right)
{
    const bl_burst *a = left, *b = right;
    return a->thread != b->thread ? BL_COMPARE(a->thread, b->thread)
                                  : BL_COMPARE(a->begin, b->begin);
}

/* Both kinds of file have task, thread, begin, end and duration in a row. */
static bl_status compare_row(void *context, bl_csv_row *row)
{
    comparison *self = context;
    if (row->line == 1)
        return BL_OK;
    int task = 1 - self->first_number;
    size_t number = (size_t)(whole(row, task) - self->first_number);
    assert_true(number < self->run.ranks.count);
    const bl_rank *rank = self->run.ranks.at[number];
    bl_burst key = {.thread = (int32_t)whole(row, task + 1) - self->first_number,
                    .begin = whole(row, task + 2) * self->tick};
    const bl_burst *burst =
        bsearch(&key, rank->bursts.at, rank->bursts.count, sizeof key, by_thread_and_begin);
    if (!burst)
        return BL_FAILED;
    assert_int_equal(burst->end, whole(row, task + 3) * self->tick);
    assert_int_equal(burst->busy, whole(row, task + 4));
    if (self->counted) {
        size_t index = (size_t)(burst - rank->bursts.at);
        assert_near(counter(rank, BL_INSTRUCTIONS, index), (double)whole(row, 5), 0);
        assert_near(counter(rank, BL_CYCLES, index), (double)whole(row, 6), 0);
    }
    self->rows++;
    return BL_OK;
}

static size_t count_kept(const comparison *self, bl_ns min_duration)
{
    size_t kept = 0;
    for (size_t r = 0; r < self->run.ranks.count; r++) {
        const bl_rank *rank = self->run.ranks.at[r];
        for (size_t i = 0; i < rank->bursts.count; i++)
            kept += rank->bursts.at[i].busy >= min_duration &&
                    !(self->counted &&
                      isnan(counter(rank, BL_INSTRUCTIONS, i) + counter(rank, BL_CYCLES, i)));
    }
    return kept;
}

static const char *find(const char *folder, const char *name)
{
    bl_error path;
    bl_error_set(&path, "%s/%s", folder, name);
    return real_trace(path.message);
}

static void compare(comparison self, const char *trace, const char *name, const char *file)
{
    bl_error folder, error;
    bl_cluster_settings settings;
    bl_error_set(&folder, "../expected/paraver/%s", name);
    const char *expected = find(folder.message, file), *xml = find(folder.message, "cluster.xml");
    self.run = must_read(find("paraver", trace));
    assert_int_equal(bl_read_cluster_xml(xml, &settings, &error), BL_OK);
    assert_int_equal(bl_csv_read(expected, compare_row, &self, &error), BL_OK);
    assert_true(self.rows > 0);
    assert_int_equal(count_kept(&self, settings.min_duration), self.rows);
    bl_cluster_settings_free(&settings);
    bl_run_free(&self.run);
}

static void bursts_and_counters_equal_clusteringsuites(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"epoch/epoch_1proc.prv.gz", "epoch/epoch_1proc", "labels.csv"},
        {"epoch/epoch_2proc.prv.gz", "epoch/epoch_2proc", "labels.csv"},
        {"epoch/epoch_4proc.prv.gz", "epoch/epoch_4proc", "labels.csv"},
        {"epoch/epoch_8proc.prv.gz", "epoch/epoch_8proc", "labels.csv"},
        {"epoch/epoch_16proc.prv.gz", "epoch/epoch_16proc", "labels.csv"},
        {"epoch/epoch_16proc.prv.gz", "epoch/epoch_16proc.100us", "labels.csv.gz"},
        {"epoch/epoch_16proc.prv.gz", "epoch/epoch_16proc.fine", "labels.csv.gz"},
        {"imagemagick/omp8.prv.gz", "imagemagick/omp8", "labels.csv.gz"},
        {"lulesh/lulesh_4+4.chop_5it.prv.gz", "lulesh/lulesh_4+4.chop_5it.app1", "labels.csv"},
        {"lulesh/lulesh_7+1.chop8.prv", "lulesh/lulesh_7+1.chop8.app1", "labels.csv"}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++)
        compare((comparison){.first_number = 1, .tick = 1, .counted = true}, cases[i][0],
                cases[i][1], cases[i][2]);
    compare((comparison){.tick = 1000}, "qsort/qsort_beo3.prv", "qsort/qsort_beo3",
            "dbscan.DATA.csv");
}

static void every_trace_is_read_without_a_warning(void **state)
{
    (void)state;
    static const struct {
        const char *path;
        size_t ranks, running_states;
    } cases[] = {{"epoch/epoch_8proc.prv.gz", 8, 15000},
                 {"imagemagick/omp1.prv.gz", 1, 57145},
                 {"imagemagick/omp4.prv.gz", 1, 57151},
                 {"lulesh/lulesh_4+4.chop_5it.prv.gz", 8, 2140},
                 {"lulesh/lulesh_7+1.chop8.prv", 8, 848},
                 {"namd", 1, 2},
                 {"npb-bt", 1, 3},
                 {"qsort", 4, 101}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        comparison self = {.run = must_read(find("paraver", cases[i].path))};
        assert_int_equal(self.run.ranks.count, cases[i].ranks);
        assert_int_equal(count_kept(&self, 0), cases[i].running_states);
        assert_int_equal(count_notices(&self.run, true, ""), 0);
        bl_run_free(&self.run);
    }
}

/* Instructions are in every set of this trace, while loads are in one. */
static void multiplexed_counters_belong_to_some_bursts_only(void **state)
{
    (void)state;
    int64_t user_function = 60000019;
    bl_read_options options = {.delimiters = &user_function, .delimiter_count = 1};
    bl_run run;
    bl_error error;
    assert_int_equal(try_read(real_trace("paraver/npb-bt"), &options, &run, &error), BL_OK);
    const bl_rank *rank = run.ranks.at[0];
    size_t with_loads = 0;
    for (size_t i = 0; i < rank->bursts.count; i++) {
        assert_true(counter(rank, BL_INSTRUCTIONS, i) > 0);
        assert_false(counter(rank, "PAPI_LD_INS", i) == 0);
        with_loads += counter(rank, "PAPI_LD_INS", i) > 0;
    }
    assert_in_range(with_loads, 1, rank->bursts.count / 2);
    bl_run_free(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bursts_and_counters_equal_clusteringsuites),
        cmocka_unit_test(every_trace_is_read_without_a_warning),
        cmocka_unit_test(multiplexed_counters_belong_to_some_bursts_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
