/* The clustered .prv, .pcf and .row. */
#include <dirent.h>
#include <string.h>

#include "base/csv.h"
#include "base/stream.h"
#include "base/text.h"
#include "rewrite/paraver.h"
#include "tests/read/paraver_fixture.h"

typedef BL_VECTOR(bl_cluster_mark) mark_list;

/* The caller frees the text. */
static char *slurp(const char *path)
{
    bl_stream *stream = NULL;
    bl_error error;
    bl_text text = {0};
    char *bytes = NULL;
    assert_int_equal(bl_stream_open(path, &stream, &error), BL_OK);
    for (size_t length = 1; length > 0;) {
        assert_int_equal(bl_stream_chunk(stream, &bytes, &length), BL_OK);
        bl_text_append(&text, bytes, length);
    }
    bl_stream_close(stream);
    return text.at;
}

static void assert_file(const char *path, const char *expected)
{
    char *text = slurp(path);
    assert_string_equal(text, expected);
    free(text);
}

static void rewrite(const bl_paraver_rewrite *request)
{
    bl_error error;
    bl_status status = bl_rewrite_paraver(request, &error);
    if (status != BL_OK)
        fail_msg("%s", bl_error_text(&error, status));
}

#define TWO_PROGRAMS HEADER("30:1(2):2:1(1:1),1:1(2:1),0") "c:1:1:1:1\n"

static const char trace[] = TWO_PROGRAMS "1:1:1:1:1:0:10:1\n"
                                         "1:2:2:1:2:4:8:1\n"
                                         "1:1:1:1:1:10:20:1\n"
                                         "2:1:1:1:1:10:90000001:9:42000050:7\n"
                                         "2:1:1:1:1:11:90000001:0\n";

static const bl_cluster_mark marks[] = {{0, 0, 10000, 20000, BL_MARK_NOISE},
                                        {1, 1, 4000, 8000, BL_MARK_DURATION_FILTERED},
                                        {0, 0, 0, 10000, 2}};

static void events_are_merged_in_order_of_time(void **state)
{
    (void)state;
    bl_paraver_rewrite request = {.input = write_trace(trace, NULL),
                                  .output = write_text(scratch_folder(), "out.prv", ""),
                                  .marks = marks,
                                  .mark_count = BL_COUNT_OF(marks)};
    rewrite(&request);
    assert_file(request.output, TWO_PROGRAMS "2:1:1:1:1:0:90000001:7\n"
                                             "1:1:1:1:1:0:10:1\n"
                                             "2:2:2:1:2:4:90000001:2\n"
                                             "1:2:2:1:2:4:8:1\n"
                                             "2:2:2:1:2:8:90000001:0\n"
                                             "2:1:1:1:1:10:90000001:0:90000001:5\n"
                                             "1:1:1:1:1:10:20:1\n"
                                             "2:1:1:1:1:10:42000050:7\n"
                                             "2:1:1:1:1:20:90000001:0\n");
    request.only_clusters = request.omit_filtered = true;
    rewrite(&request);
    assert_file(request.output, TWO_PROGRAMS "2:1:1:1:1:0:90000001:7\n"
                                             "2:1:1:1:1:10:90000001:0:90000001:5\n"
                                             "2:1:1:1:1:20:90000001:0\n");
}

static void the_pcf_names_the_clusters_once_and_the_row_is_copied(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, "in.row", "LEVEL NODE SIZE 1\nalder\n");
    write_text(folder, "in.pcf",
               "STATES_COLOR\n5 {1,2,3}\n\nEVENT_TYPE\n9 90000001 Cluster ID\nVALUES\n9 Old\n\n"
               "EVENT_TYPE\n7 42000050 Work\n");
    const char *pcf = write_text(folder, "out.pcf", ""), *row = write_text(folder, "out.row", "");
    rewrite(&(bl_paraver_rewrite){.input = write_text(folder, "in.prv.gz", trace),
                                  .output = write_text(folder, "out.prv", ""),
                                  .marks = marks,
                                  .mark_count = BL_COUNT_OF(marks)});
    assert_file(row, "LEVEL NODE SIZE 1\nalder\n");
    char *text = slurp(pcf);
    assert_contains(text, "STATES_COLOR\n5 {1,2,3}\n6\t{");
    assert_contains(text, "}\n7\t{");
    assert_contains(text,
                    "}\n\nEVENT_TYPE\n7 42000050 Work\n\nEVENT_TYPE\n9\t90000001\tCluster ID");
    assert_true(bl_ends_with(text, "5\tNoise\n6\tCluster 1\n7\tCluster 2\n"));
    assert_null(strstr(text, "Old"));
    free(text);
}

static int count_entries(const char *folder)
{
    int count = 0;
    DIR *entries = opendir(folder);
    while (entries && readdir(entries))
        count++;
    if (entries)
        closedir(entries);
    return count;
}

static void a_failure_leaves_all_files_as_they_were(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    const bl_cluster_mark stranger = {5, 0, 0, 1000, 1};
    bl_error error;
    write_text(folder, "in.pcf", "STATES\n");
    const char *unpacked = write_text(folder, "in.prv", "a");
    bl_paraver_rewrite request = {.input = write_text(folder, "in.prv.gz", trace),
                                  .output = write_text(folder, "out.prv", "earlier"),
                                  .marks = &stranger,
                                  .mark_count = 1};
    int entries = count_entries(folder);
    assert_int_equal(bl_rewrite_paraver(&request, &error), BL_BAD_INPUT);
    assert_contains(error.message, "not the analysed trace");
    assert_file(request.output, "earlier");
    request.output = unpacked;
    assert_int_equal(bl_rewrite_paraver(&request, &error), BL_BAD_USAGE);
    assert_contains(error.message, "in.pcf: it is part of the input");
    request.output = folder;
    assert_int_equal(bl_rewrite_paraver(&request, &error), BL_FAILED);
    assert_int_equal(count_entries(folder), entries);
}

static bl_status add_mark(void *context, bl_csv_row *row)
{
    int64_t cells[4], cluster = 0;
    if (!bl_parse_integer(row->cells[row->count - 1], &cluster))
        return BL_OK;
    for (int i = 0; i < 4; i++)
        assert_true(bl_parse_integer(bl_csv_text(row, i + 1), &cells[i]));
    bl_cluster_mark mark = {(int32_t)cells[0], (int32_t)cells[1], cells[2], cells[3],
                            (int32_t)cluster - 5};
    BL_NEED(BL_PUSH(*(mark_list *)context, mark));
    return BL_OK;
}

#define EXAMPLE "../expected/paraver/worked-example/"

static void the_trace_equals_clusteringsuites(void **state)
{
    (void)state;
    const char *input = real_trace(EXAMPLE "example.prv");
    const char *table = real_trace(EXAMPLE "dbscan.DATA.csv");
    char *expected = slurp(real_trace(EXAMPLE "dbscan.clustered.prv"));
    const char *output = write_text(scratch_folder(), "out.prv", "");
    mark_list list = {0};
    bl_error error;
    assert_int_equal(bl_csv_read(table, add_mark, &list, &error), BL_OK);
    rewrite(&(bl_paraver_rewrite){input, output, list.at, .mark_count = list.count});
    assert_file(output, expected);
    free(expected);
    free(list.at);
}

static void cluster_events_delimit_the_same_bursts_again(void **state)
{
    (void)state;
    const char *input = real_trace("paraver/lulesh/lulesh_4+4.chop_5it.prv.gz");
    const char *output = write_text(scratch_folder(), "out.prv.gz", "");
    bl_run before = must_read(input), after;
    mark_list list = {0};
    for (int32_t r = 0; r < (int32_t)before.ranks.count; r++)
        BL_EACH(const bl_burst, burst, before.ranks.at[r]->bursts)
            assert_true(BL_PUSH(list, (bl_cluster_mark){r, 0, burst->begin, burst->end, 1 + r}));
    rewrite(&(bl_paraver_rewrite){input, output, list.at, .mark_count = list.count});

    int64_t type = 90000001;
    bl_read_options options = {.strict = true, .delimiters = &type, .delimiter_count = 1};
    bl_error error;
    assert_int_equal(try_read(output, &options, &after, &error), BL_OK);
    assert_int_equal(after.ranks.count, before.ranks.count);
    for (size_t r = 0; r < before.ranks.count; r++) {
        const bl_rank *a = before.ranks.at[r], *b = after.ranks.at[r];
        assert_int_equal(a->bursts.count, b->bursts.count);
        assert_string_equal(a->host, b->host);
        for (size_t i = 0; i < a->bursts.count; i++) {
            assert_int_equal(a->bursts.at[i].busy, b->bursts.at[i].busy);
            assert_near(counter(a, BL_CYCLES, i), counter(b, BL_CYCLES, i), 0);
        }
    }
    bl_run_free(&before);
    bl_run_free(&after);
    free(list.at);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_merged_in_order_of_time),
        cmocka_unit_test(the_pcf_names_the_clusters_once_and_the_row_is_copied),
        cmocka_unit_test(a_failure_leaves_all_files_as_they_were),
        cmocka_unit_test(the_trace_equals_clusteringsuites),
        cmocka_unit_test(cluster_events_delimit_the_same_bursts_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
