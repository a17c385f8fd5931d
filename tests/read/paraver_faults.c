/* Paraver traces that are saved oddly, damaged, cut short or no use. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/read/paraver_fixture.h"

#define BURST_NS 90
#define BURST_INSTRUCTIONS 123456

/* Two ranks as Extrae writes them; `first_start` is the first rank's start-up record. */
static char *two_ranks(int iterations, const char *first_start)
{
    bl_text text = {0};
    bl_text_add(&text, HEADER("%d_ns:1(2):1:2(1:1,1:1),0") "%s2:2:1:2:1:0:40000001:1\n",
                100 * iterations, first_start);
    for (int t = 0; t < 100 * iterations; t += 100) {
        for (int r = 1; r <= 2; r++)
            bl_text_add(&text, "1:%d:1:%d:1:%d:%d:1\n", r, r, t, t + BURST_NS);
        for (int r = 1; r <= 2; r++) {
            bl_text_add(&text, "1:%d:1:%d:1:%d:%d:13\n", r, r, t + BURST_NS, t + 100);
            bl_text_add(&text, "2:%d:1:%d:1:%d:50000002:8" INS "%d\n", r, r, t + BURST_NS,
                        BURST_INSTRUCTIONS);
        }
    }
    for (int r = 1; r <= 2; r++)
        bl_text_add(&text, "2:%d:1:%d:1:%d:50000002:0:40000001:0\n", r, r, 100 * iterations);
    return text.at;
}

static const char start[] = "2:1:1:1:1:0:40000001:1\n";

/* Both ranks have the same bursts, all of them true. Returns how many. */
static size_t assert_true_bursts(const bl_run *run)
{
    assert_int_equal(run->ranks.count, 2);
    for (int r = 0; r < 2; r++) {
        const bl_rank *rank = run->ranks.at[r];
        assert_int_equal(rank->bursts.count, run->ranks.at[0]->bursts.count);
        for (size_t i = 0; i < rank->bursts.count; i++) {
            assert_int_equal(rank->bursts.at[i].busy, BURST_NS);
            assert_near(counter(rank, BL_INSTRUCTIONS, i), BURST_INSTRUCTIONS, 0);
        }
    }
    return run->ranks.at[0]->bursts.count;
}

static void line_ends_and_blanks_do_not_matter(void **state)
{
    (void)state;
    static const char *const forms[][3] = {{"", "\r\n", "\r\n"},    {"\xef\xbb\xbf", "\n", "\n"},
                                           {"\n \n", "\n\n", "\n"}, {"", " \t\n  ", "\n"},
                                           {"", "\n", ""},          {"", "\n# remark\n", "\n"}};
    char *clean = two_ranks(3, start);
    for (size_t i = 0; i < BL_COUNT_OF(forms); i++) {
        bl_text text = {0};
        bl_text_add(&text, "%s", forms[i][0]);
        for (const char *line = clean, *end = NULL; (end = strchr(line, '\n')); line = end + 1)
            bl_text_add(&text, "%.*s%s", (int)(end - line), line, forms[i][end[1] ? 1 : 2]);
        bl_run run = read_trace(text.at, NULL, NULL);
        assert_int_equal(assert_true_bursts(&run), 3);
        assert_int_equal(run.notices.count, 0);
        bl_run_free(&run);
        free(text.at);
    }
    free(clean);
}

static void a_rank_without_its_start_record_is_read(void **state)
{
    (void)state;
    char *text = two_ranks(3, "");
    bl_run run = read_trace(text, NULL, NULL);
    assert_int_equal(assert_true_bursts(&run), 3);
    bl_run_free(&run);
    free(text);
}

static void a_cut_at_any_byte_gives_a_warning_and_only_true_bursts(void **state)
{
    (void)state;
    char *text = two_ranks(4, start);
    const char *folder = scratch_folder();
    const char *first = strstr(text, "1:2:1:2:1:100:"), *last = strstr(text, "2:1:1:1:1:400:");
    for (const char *cut = first; cut <= last; cut++) {
        bl_run run = must_read(write_bytes(folder, "cut.prv", text, (size_t)(cut - text)));
        assert_in_range(assert_true_bursts(&run), 1, 3);
        assert_int_equal(count_notices(&run, true, "cut short"), 1);
        assert_true(run.ranks.at[0]->cut_short);
        bl_run_free(&run);
    }
    text[last - text] = '\0';
    assert_refused(text, &(bl_read_options){.strict = true}, "cut short");
    free(text);
}

static void cut_gzip_data_gives_what_it_holds(void **state)
{
    (void)state;
    char *text = two_ranks(2000, start);
    const char *path = write_text(scratch_folder(), "run.prv.gz", text);
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    assert_int_equal(truncate(path, file.st_size / 2), 0);
    bl_run run = must_read(path);
    assert_in_range(assert_true_bursts(&run), 800, 1200);
    assert_int_equal(count_notices(&run, true, "breaks off"), 1);
    bl_run_free(&run);
    free(text);
}

static void bad_lines_are_left_out_and_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"hello", "no Paraver record"},
        {"1:1:1:1:1:30:4x:1", "no 64-bit number"},
        {"1:1:1:1:1::40:1", "no 64-bit number"},
        {"2:1:1:1:1:30:5:18446744073709551616", "no 64-bit number"},
        {"2:1:1:1:1:30:42000050", "wrong number of fields"},
        {"1:1:1:2:1:30:40:1", "no such task"},
        {"1:1:1:1:0:30:40:1", "no such task"},
        {"3:1:1:1:1:30:30:1:1:9:1:30:31:8:0", "no such receiver"},
        {"1:1:1:1:1:40:30:1", "ends before it begins"},
        {"1:1:1:1:1:-5:30:1", "negative or too large"},
        {"1:1:1:1:1:30:9000000000000000000:1", "negative or too large"},
        {"1:1:1:1:1:15:30:1", "overlaps"},
        {"2:1:1:1:1:12:42000050:9", "earlier than"}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        char *text = bl_format(ONE_THREAD "1:1:1:1:1:10:20:1\n2:1:1:1:1:15:42000050:1\n%s\n"
                                          "1:1:1:1:1:50:60:1\n",
                               cases[i][0]);
        bl_run run = read_trace(text, NULL, NULL);
        assert_int_equal(run.ranks.at[0]->bursts.count, 2);
        assert_int_equal(count_notices(&run, true, cases[i][1]), 1);
        assert_int_equal(count_notices(&run, true, "run.prv:4: "), 1);
        bl_run_free(&run);
        free(text);
    }
}

static void useless_traces_are_refused_with_the_reason(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {HEADER("9_ns:1(1):1:1000000000(1:1)"), "the limit is 16777216"},
        {HEADER("9_ns:1(1):1:16000000(1:1)"), "claims 16000000 tasks but lists 1"},
        {HEADER("9_ns:1(1):16000000:1(1:1)"), "before an application"},
        {HEADER("9_ns:1(1):1:2(1:1,1"), "breaks off"},
        {HEADER("9_ps:1(1):1:1(1:1)"), "a time unit"},
        {"#Paraver (01/02/2024 at", "after the date"},
        {"#Paraver (x):9:1:1:1(1:1)\r1:1:1:1:1:0:9:1\r", "CR alone"},
        {ONE_THREAD, "no records"},
        {ONE_THREAD "2:1:1:1:1:5:7:1\n1:1:1:1:1:5:100:3\n", "no running states"},
        {ONE_THREAD "1;1;1;1;1;0;9;1\n", "run.prv:2: the line is no Paraver record"}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++)
        assert_refused(cases[i][0], NULL, cases[i][1]);
}

static void limits_stop_the_reading(void **state)
{
    (void)state;
    bl_text noise = {0}, counters = {0};
    bl_text_add(&noise, ONE_THREAD);
    bl_text_add(&counters, ONE_THREAD "1:1:1:1:1:0:9:1\n");
    for (int i = 0; i < 2000; i++) {
        bl_text_add(&noise, "noise\n");
        bl_text_add(&counters, "2:1:1:1:1:9:%d:1\n", 42000000 + i);
    }
    assert_refused(noise.at, NULL, "most lines are malformed");
    assert_refused(counters.at, NULL, "more than 512 counters");
    free(noise.at);
    free(counters.at);

    bl_run run = read_trace(HEADER("9_ns:2000000000:1:1(1048575:1)") //
                            "1:1:1:1:1048575:0:9:1\n",
                            NULL, NULL);
    assert_int_equal(run.ranks.at[0]->bursts.at[0].thread, BL_THREAD_LIMIT - 1);
    bl_run_free(&run);
}

static void a_folder_holds_one_run(void **state)
{
    (void)state;
    char *text = two_ranks(3, start);
    const char *folder = scratch_folder();
    write_text(folder, "a.prv", text);
    write_text(folder, "a.prv.gz", text);
    write_text(folder, "a.pcf", "EVENT_TYPE\r\n9 50000002 MPI\r\nVALUES\r\n8 MPI_Alltoall\r\n");
    bl_run run = must_read(folder);
    assert_int_equal(run.notices.count, 0);
    assert_string_equal(run.ranks.at[0]->calls.at[0].name, "MPI_Alltoall");
    bl_run_free(&run);

    bl_error error;
    write_text(folder, "b.prv", text);
    assert_int_equal(try_read(folder, NULL, &run, &error), BL_BAD_INPUT);
    assert_contains(error.message, "2 separate paraver runs");
    bl_run_free(&run);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_and_blanks_do_not_matter),
        cmocka_unit_test(a_rank_without_its_start_record_is_read),
        cmocka_unit_test(a_cut_at_any_byte_gives_a_warning_and_only_true_bursts),
        cmocka_unit_test(cut_gzip_data_gives_what_it_holds),
        cmocka_unit_test(bad_lines_are_left_out_and_named),
        cmocka_unit_test(useless_traces_are_refused_with_the_reason),
        cmocka_unit_test(limits_stop_the_reading),
        cmocka_unit_test(a_folder_holds_one_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
