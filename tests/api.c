/* The installed interface. */
#include <math.h>

#include "burstline.h"
#include "tests/support/support.h"

static void analyses_and_queries(void **state)
{
    (void)state;
    const char *folder = scratch_folder(),
               *trace = source_path("experiments/samples/ddp-slow-compute");
    burstline_job *job = burstline_job_new();
    assert_int_equal(burstline_job_set(job, "eps", "-1"), BURSTLINE_BAD_USAGE);
    assert_contains(burstline_job_error(job), "above 0");
    assert_int_equal(burstline_job_set(job, "colour", "red"), BURSTLINE_BAD_USAGE);
    assert_int_equal(burstline_analyze(job, &folder, 1, folder), BURSTLINE_BAD_INPUT);
    assert_int_equal(burstline_analyze(job, &trace, 1, folder), BURSTLINE_OK);
    burstline_job_free(job);

    burstline_results *results = NULL;
    assert_int_equal(burstline_results_open(folder, &results), BURSTLINE_OK);
    assert_int_equal(burstline_query(results, "SELECT nothing_like_it FROM ranks"),
                     BURSTLINE_BAD_USAGE);
    assert_int_equal(burstline_query(results, "DELETE FROM ranks"), BURSTLINE_OK);
    assert_int_equal(burstline_next_row(results), -1);
    assert_int_equal(
        burstline_query(results,
                        "SELECT rank, class, first_iteration FROM ranks WHERE slowdown > 1.4"),
        BURSTLINE_OK);
    assert_int_equal(burstline_next_row(results), 1);
    assert_int_equal(burstline_integer(results, 0, -1), 2);
    assert_string_equal(burstline_text(results, 1), "slow-compute");
    assert_string_equal(burstline_column_name(results, 2), "first_iteration");
    assert_true(isnan(burstline_real(results, 2)));
    assert_null(burstline_text(results, 3));
    assert_int_equal(burstline_next_row(results), 0);
    burstline_results_close(results);
}

static void missing_results_tell_why(void **state)
{
    (void)state;
    burstline_results *results = NULL;
    assert_int_equal(burstline_results_open(scratch_folder(), &results), BURSTLINE_BAD_INPUT);
    assert_contains(burstline_results_error(results), "results.db");
    assert_int_equal(burstline_query(results, "SELECT 1"), BURSTLINE_BAD_USAGE);
    assert_int_equal(burstline_next_row(results), -1);
    burstline_results_close(results);
}

static void algorithms_check_their_arguments(void **state)
{
    (void)state;
    double line[] = {0, 1, 2, 9}, score = 0;
    uint32_t labels[5], symbols[] = {0, 1, 0, 0, 0};
    assert_int_equal(burstline_dbscan(line, 4, 1, 1, 2, 0, labels), BURSTLINE_OK);
    assert_memory_equal(labels, ((uint32_t[]){1, 1, 1, 0}), 4 * sizeof *labels);
    line[3] = NAN;
    assert_int_equal(burstline_dbscan(line, 4, 1, 1, 2, 0, labels), BURSTLINE_BAD_USAGE);
    assert_int_equal(burstline_align(symbols, (size_t[]){0, 3, 5}, 2, 2, NULL, 1, labels, &score),
                     BURSTLINE_OK);
    assert_memory_equal(labels, ((uint32_t[]){0, 1, 2, 0, 2}), sizeof labels);
    assert_near(score, 0.9, 1e-12);
    assert_int_equal(burstline_align(symbols, (size_t[]){0, 3, 5}, 2, 1, NULL, 1, labels, &score),
                     BURSTLINE_BAD_USAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(analyses_and_queries),
                                       cmocka_unit_test(missing_results_tell_why),
                                       cmocka_unit_test(algorithms_check_their_arguments)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
