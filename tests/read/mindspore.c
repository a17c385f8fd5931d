#include <string.h>

#include "base/text.h"
#include "tests/support/support.h"

#define STEP_TRACE "step_trace_raw_0_detail_time.csv"
#define STEP_HEADER                                                                                \
    "step_num,start_point,end_point,total,fp_point,bp_point,iteration_interval,fp_and_bp,tail,"    \
    "stream_5_parallel_0_start_point,stream_5_parallel_0_end_point,stream_5_parallel_0,"           \
    "stream_6_0_Receive-op7,stream_6_0_Receive-op7_start_point,stream_6_0_Receive-op7_end_point\n"
#define STEP_1 "1,1000,2000,1000,1000,1700,0,700,300,1700,1900,200,150,1800,1950\n"
#define STEP_2 "2,2000,3200,1200,2100,2900,100,800,300,2900,3100,200,0,0,0\n"
#define STEP_MEAN "-,2000,3200,1200,2100,2900,100,800,300,2900,3100,200,0,0,0\n"
#define TRANSFER_HEADER                                                                            \
    "step_num,communication_cost,wait_cost,link_info,communication_operator_cost\n"
#define TIMELINE_HEADER "op_name, stream_id, start_time(ms), duration(ms)\n"

static bl_run read_one(const char *name, const char *text)
{
    const char *folder = scratch_folder();
    write_text(folder, name, text);
    return must_read(folder);
}

static void check_two_steps(const char *text)
{
    bl_run run = read_one(STEP_TRACE, text);
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(run.notices.count, 0);
    assert_int_equal(rank->steps.count, 2);
    const bl_step *step = &rank->steps.at[1];
    assert_true(step->step_trace);
    assert_int_equal(step->number, 2);
    assert_int_equal(step->begin, 20000);
    assert_int_equal(step->forward_begin, 21000);
    assert_int_equal(step->backward_end, 29000);
    assert_int_equal(step->end, 32000);
    assert_int_equal(step->interval, 1000);
    assert_int_equal(rank->calls.count, 3);
    assert_string_equal(rank->calls.at[0].name, "all_reduce");
    assert_int_equal(rank->calls.at[1].kind, BL_CALL_RECEIVE);
    assert_int_equal(rank->calls.at[1].begin, 18000);
    assert_int_equal(rank->calls.at[2].iteration, 2);
    assert_int_equal(rank->reduce_marks.count, 2); /* the two of step 1 overlap */
    assert_int_equal(rank->reduce_marks.at[0].end - rank->reduce_marks.at[0].begin, 2500);
    bl_run_free(&run);
}

static void steps_and_collectives_come_from_the_step_trace(void **state)
{
    (void)state;
    check_two_steps(STEP_HEADER STEP_1 STEP_2 STEP_MEAN);
    check_two_steps(STEP_HEADER STEP_1 STEP_2 STEP_2);
}

static void a_spreadsheet_copy_reads_the_same(void **state)
{
    (void)state;
    check_two_steps("\xef\xbb\xbfMy run;;\r\n\r\n"
                    "End_Point;STEP_NUM;start_point;fp_point;bp_point;iteration_interval;"
                    "stream_5_parallel_0_end_point;STREAM_5_PARALLEL_0_START_POINT;"
                    "stream_6_0_Receive-op7_start_point;stream_6_0_Receive-op7_end_point\r\n"
                    "2000,0;1;1000;1000;1700;0;1900;1700;1800;1950\r\n;;;\r\n"
                    " 3200 ;2;2000;2100;2900;100;3100;2900;;\r\n");
}

static void a_cut_step_trace_keeps_its_whole_rows(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, STEP_TRACE, STEP_HEADER STEP_1 "2,2000,32");
    bl_run run = must_read(folder);
    assert_int_equal(run.ranks.at[0]->steps.count, 1);
    assert_true(run.ranks.at[0]->cut_short);
    assert_int_equal(count_notices(&run, true, STEP_TRACE ":3:"), 1);
    bl_run_free(&run);

    bl_error error;
    const bl_read_options strict = {.strict = true, .threads = 1};
    assert_int_equal(try_read(folder, &strict, &run, &error), BL_BAD_INPUT);
    assert_contains(error.message, STEP_TRACE ":3:");
    bl_run_free(&run);
}

static void a_missing_column_is_named(void **state)
{
    (void)state;
    bl_run run = {0};
    bl_error error;
    const char *path = write_text(scratch_folder(), STEP_TRACE, "step_num,start_point\n1,5\n");
    assert_int_equal(try_read(path, NULL, &run, &error), BL_BAD_INPUT);
    assert_contains(error.message, "\"end_point\"");
    bl_run_free(&run);
}

static void steps_of_a_second_graph_are_numbered_onwards(void **state)
{
    (void)state;
    bl_run run = read_one(STEP_TRACE,
                          "step_num,start_point,end_point\n1,10,20\n2,20,30\n1,30,40\n2,40,50\n");
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(rank->steps.count, 4);
    assert_int_equal(rank->steps.at[3].number, 4);
    assert_int_equal(rank->steps.at[3].forward_begin, BL_UNKNOWN);
    assert_int_equal(count_notices(&run, false, "step numbers repeat"), 1);
    bl_run_free(&run);
}

static void the_cluster_file_gives_stage_and_times_without_its_mean(void **state)
{
    (void)state;
    bl_run run = read_one("ascend_cluster_analyse_pipeline-parallel_2_8_5.csv",
                          "computation_time,communication_alone_time,stage_time\n"
                          "10,4,12\nlost,1,1\n11.5,2.25,13\n99,99,99\n");
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(rank->id, 5);
    assert_int_equal(rank->stage, 1);
    assert_int_equal(rank->world_size, 8);
    assert_int_equal(rank->reported_times.count, 2);
    const bl_times *times = &rank->reported_times.at[1];
    assert_int_equal(times->iteration, 3);
    assert_int_equal(times->compute, 11500000);
    assert_int_equal(times->exposed, 2250000);
    assert_int_equal(times->span, 13750000);
    assert_int_equal(times->stage, 13000000);
    assert_int_equal(times->idle, BL_UNKNOWN);
    assert_int_equal(count_notices(&run, true, ".csv:3:"), 1);
    bl_run_free(&run);
}

/* One step with one operator, whose links are JSON with ' for ". */
static bl_run read_links(const char *layout, int rank, const char *operation, const char *links)
{
    const char *folder = scratch_folder();
    bl_text cluster = {0}, name = {0}, text = {0};
    bl_text_add(&cluster, "ascend_cluster_analyse_%s_%d.csv", layout, rank);
    bl_text_add(&name, "hccl_raw_%d.csv", rank);
    bl_text_add(&text, TRANSFER_HEADER "1,2.5,0.5,{},\"{\"\"%s\"\": [1, 2.5, 0.5, ", operation);
    for (; *links; links++)
        bl_text_append(&text, *links == '\'' ? "\"\"" : links, *links == '\'' ? 2 : 1);
    bl_text_add(&text, "]}\"\n-,9,9,{},{}\n");
    write_text(folder, cluster.at, "computation_time,communication_alone_time\n5,3\n");
    write_text(folder, name.at, text.at);
    free(cluster.at);
    free(name.at);
    free(text.at);
    return must_read(folder);
}

static void links_within_a_stage_get_global_ranks(void **state)
{
    (void)state;
    bl_run run = read_links("pipeline-parallel_2_8", 4, "stream_1_0_AllReduce-op1",
                            "{'3-0': {'RDMA': [2, 4096.5, 1]}, '0-0': {'SDMA': [1, 9, 1]}}");
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(rank->reported_times.at[0].transfer, 2500000);
    assert_int_equal(rank->reported_times.at[0].wait, 500000);
    assert_int_equal(rank->links.count, 1);
    assert_int_equal(rank->links.at[0].source, 7);
    assert_int_equal(rank->links.at[0].destination, 4);
    assert_string_equal(rank->links.at[0].type, "RDMA");
    assert_int_equal(rank->links.at[0].bytes, 4096500);
    assert_int_equal(rank->links.at[0].time, 2000000);
    bl_run_free(&run);
}

static void links_of_an_unknown_group_are_left_out(void **state)
{
    (void)state;
    const struct {
        const char *layout, *operation;
        size_t links;
    } cases[] = {{"data-parallel_1_4", "AllReduce-op1", 1},
                 {"model-parallel_1_4", "AllReduce-op1", 0},
                 {"pipeline-parallel_2_4", "AllReduce-op1", 1},
                 {"pipeline-parallel_2_4", "Receive-op1", 0}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_run run =
            read_links(cases[i].layout, 0, cases[i].operation, "{'1-0': {'SDMA': [1, 9, 1]}}");
        assert_int_equal(run.ranks.at[0]->links.count, cases[i].links);
        assert_int_equal(count_notices(&run, false, "left out"), 1 - cases[i].links);
        bl_run_free(&run);
    }
}

static void bad_json_in_a_cell_is_a_warning(void **state)
{
    (void)state;
    const size_t depth = 200000;
    char *deep = calloc(2 * depth + 1, 1);
    assert_non_null(deep);
    memset(memset(deep, ']', 2 * depth), '[', depth);
    const char *cases[] = {"{'1-0': ", "{'1-0': {'SDMA': [1]}}", "{'x': {}}", "7", deep};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_run run = read_links("data-parallel_1_2", 0, "AllReduce-op1", cases[i]);
        assert_int_equal(run.ranks.at[0]->links.count, 0);
        assert_int_equal(count_notices(&run, true, "hccl_raw_0.csv:2:"), 1);
        bl_run_free(&run);
    }
    free(deep);
}

static void timeline_rows_are_work_waits_or_calls(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, "output_timeline_data_3.txt",
               TIMELINE_HEADER "Default/net-Net/BroadcastTo-op1,7,100.000001,0.5\n"
                               "Default/StreamRecv-op2,7,100.6,0.1\n"
                               "Gradients/AllGather-op3,9,101,2\n");
    write_text(folder, "aicpu_intermediate_3.csv",
               "serial_number,op_type,total_time,dispatch_time,execution_time,run_start,run_end\n"
               "1,Unique,0.75,0.25,0.5,104,104.75\n"
               "2,Unique,0.9,0.1,0.22,105000,105300\n");
    write_text(folder, "ascend_timeline_display_3.json",
               "[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":1}]");
    bl_run run = must_read(folder);
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(run.ranks.count, 1);
    assert_int_equal(run.notices.count, 0);
    assert_int_equal(rank->spans.count, 4);
    const bl_span *spans = rank->spans.at;
    assert_string_equal(spans[0].type, "BroadcastTo");
    assert_int_equal(spans[0].begin, 100000001);
    assert_int_equal(spans[0].end, 100500001);
    assert_int_equal(spans[1].kind, BL_SPAN_OTHER);
    assert_string_equal(spans[2].core, "AI_CPU");
    assert_int_equal(spans[2].end, 104500000); /* milliseconds */
    assert_int_equal(spans[3].end, 105300000); /* microseconds */
    assert_int_equal(rank->calls.count, 1);
    assert_string_equal(rank->calls.at[0].name, "all_gather");
    bl_run_free(&run);
}

static void a_rank_that_lost_tasks_is_not_judged(void **state)
{
    (void)state;
    bl_run run =
        read_one("output_timeline_data_0.txt", TIMELINE_HEADER "Add-op1,7,1,1\nMul-op2,7,2");
    assert_int_equal(run.ranks.at[0]->spans.count, 1);
    assert_true(run.ranks.at[0]->incomplete);
    bl_run_free(&run);
}

static void ranks_come_from_one_folder_or_many(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, "a/" STEP_TRACE, STEP_HEADER STEP_1);
    write_text(folder, "a/step_trace_raw_10_detail_time.csv.gz", STEP_HEADER STEP_1 STEP_2);
    write_text(folder, "a/device_queue_profiling_10.txt", "1 64 1 3\n");
    write_text(folder, "b/step_trace_raw_2_detail_time.csv", STEP_HEADER STEP_1);
    bl_run run = must_read(folder);
    assert_int_equal(run.ranks.count, 3);
    assert_int_equal(run.ranks.at[1]->id, 2);
    assert_int_equal(run.ranks.at[0]->batches.count, 0);
    assert_int_equal(run.ranks.at[2]->batches.count, 1);
    assert_int_equal(run.ranks.at[2]->steps.count, 2);
    bl_run_free(&run);
}

#define TASKS "Name,Type,Accelerator Core,Start Time(us),Duration(us)\nadd,Add,AI_CORE,10,1\n"

static void a_prof_folder_inside_adds_only_its_side_files(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, STEP_TRACE, STEP_HEADER STEP_1 STEP_2);
    write_text(folder, "PROF_000001_1_A/device_3/info.json.3", "{\"hostname\":\"n7\"}");
    write_text(folder, "PROF_000001_1_A/device_3/summary/op_summary_3.csv", TASKS);
    bl_run run = must_read(folder);
    assert_int_equal(run.ranks.count, 1);
    assert_int_equal(run.ranks.at[0]->id, 0);
    assert_int_equal(run.ranks.at[0]->steps.count, 2);
    assert_string_equal(run.ranks.at[0]->host, "n7");
    bl_run_free(&run);
}

static void an_ascend_ms_folder_inside_is_read_instead_with_the_queues(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, STEP_TRACE, STEP_HEADER STEP_1 STEP_2);
    write_text(folder, "device_queue_profiling_0.txt", "1 64 1 3\n");
    write_text(folder, "n7_1_ascend_ms/ASCEND_PROFILER_OUTPUT/kernel_details.csv", TASKS);
    bl_run run = must_read(folder);
    assert_int_equal(run.ranks.count, 1);
    assert_string_equal(run.inputs.at[0].format, "ascend");
    assert_int_equal(run.ranks.at[0]->spans.count, 1);
    assert_int_equal(run.ranks.at[0]->batches.count, 1);
    bl_run_free(&run);
}

/* The means that MindInsight's tests assert, in ms, leave out step 1. */
static void real_means_of_322_steps(void **state)
{
    (void)state;
    bl_run run = must_read(real_trace("ascend/ms_run1_322steps"));
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(run.notices.count, 0);
    assert_int_equal(rank->steps.count, 322);
    bl_ns total = 0, interval = 0, passes = 0, tail = 0;
    for (const bl_step *step = rank->steps.at + 1; step < rank->steps.at + 322; step++) {
        total += step->end - step->begin;
        interval += step->interval;
        passes += step->backward_end - step->forward_begin;
        tail += step->end - step->backward_end;
    }
    assert_near(total / 321e6, 205.3809, 1e-4);
    assert_near(interval / 321e6, 0.2038, 1e-4);
    assert_near(passes / 321e6, 118.054, 1e-4);
    assert_near(tail / 321e6, 87.1231, 1e-4);
    assert_int_equal(rank->operator_times.count, 24);
    assert_string_equal(rank->operator_times.at[12].type, "MatMul");
    assert_int_equal(rank->operator_times.at[12].count, 25);
    assert_int_equal(rank->operator_times.at[12].total, 2807820);
    bl_run_free(&run);
}

static void real_ranks_of_unequal_length(void **state)
{
    (void)state;
    const struct {
        int32_t id;
        size_t steps;
        double mean_ticks;
    } expected[] = {{0, 20, 13045611}, {10, 40, 13049720}};
    bl_run run = must_read(real_trace("ascend/ms_step_trace_small"));
    assert_int_equal(run.ranks.count, 2);
    for (size_t i = 0; i < 2; i++) {
        const bl_rank *rank = run.ranks.at[i];
        assert_int_equal(rank->id, expected[i].id);
        assert_int_equal(rank->steps.count, expected[i].steps);
        bl_ns later_steps = BL_LAST(rank->steps).end - rank->steps.at[1].begin;
        assert_near(later_steps / 10.0 / (rank->steps.count - 1), expected[i].mean_ticks, 1);
    }
    bl_run_free(&run);
}

static void real_queues_and_operators(void **state)
{
    (void)state;
    bl_run run = must_read(real_trace("ascend/ms_run2_dataprep"));
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(rank->feed, BL_FEED_OFFLOADED);
    assert_int_equal(rank->batches.count, 1);
    const bl_batch *batch = rank->batches.at;
    assert_true(batch->queue_length == 0 && batch->queue_capacity == 64);
    assert_true(batch->get == 0 && batch->send == 4000000 && batch->total == 4000000);
    assert_int_equal(rank->queue_reads.count, 3);
    for (size_t i = 0; i < 3; i++) {
        const bl_queue_read *read = &rank->queue_reads.at[i];
        assert_int_equal(read->queue_length, 3 - i);
        assert_int_equal(read->end - read->begin, i == 1 ? 0 : 1000);
    }
    assert_int_equal(rank->steps.count, 1);
    const bl_step *step = rank->steps.at;
    assert_int_equal(step->interval, 0);
    assert_near((step->backward_end - step->forward_begin) / 1e6, 23.6681, 1e-4);
    assert_near((step->end - step->begin) / 1e6, 23.7091, 1e-4);
    assert_int_equal(rank->spans.count, 107 + 5);
    bl_run_free(&run);
}

static void real_pipeline_of_two_stages(void **state)
{
    (void)state;
    bl_run run = must_read(real_trace("ascend/ms_pipeline_4rank"));
    assert_int_equal(run.ranks.count, 4);
    assert_int_equal(count_notices(&run, true, ""), 0);
    for (int32_t id = 0; id < 4; id++) {
        const bl_rank *rank = run.ranks.at[id];
        assert_int_equal(rank->stage, id / 2);
        assert_int_equal(rank->steps.count, 5);
        assert_int_equal(rank->calls.count, 5 * (id < 2 ? 97 : 349));
        assert_true(rank->links.count > 0);
        BL_EACH(const bl_link, link, rank->links)
            assert_true(link->destination == id && link->source == (id ^ 1));
    }
    const bl_times *times = &run.ranks.at[0]->reported_times.at[1];
    assert_int_equal(times->compute, 14580600);
    assert_int_equal(times->exposed, 165836300);
    assert_int_equal(times->stage, 124247500);
    assert_int_equal(times->transfer, 2596500);
    bl_run_free(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_and_collectives_come_from_the_step_trace),
        cmocka_unit_test(a_spreadsheet_copy_reads_the_same),
        cmocka_unit_test(a_cut_step_trace_keeps_its_whole_rows),
        cmocka_unit_test(a_missing_column_is_named),
        cmocka_unit_test(steps_of_a_second_graph_are_numbered_onwards),
        cmocka_unit_test(the_cluster_file_gives_stage_and_times_without_its_mean),
        cmocka_unit_test(links_within_a_stage_get_global_ranks),
        cmocka_unit_test(links_of_an_unknown_group_are_left_out),
        cmocka_unit_test(bad_json_in_a_cell_is_a_warning),
        cmocka_unit_test(timeline_rows_are_work_waits_or_calls),
        cmocka_unit_test(a_rank_that_lost_tasks_is_not_judged),
        cmocka_unit_test(ranks_come_from_one_folder_or_many),
        cmocka_unit_test(a_prof_folder_inside_adds_only_its_side_files),
        cmocka_unit_test(an_ascend_ms_folder_inside_is_read_instead_with_the_queues),
        cmocka_unit_test(real_means_of_322_steps),
        cmocka_unit_test(real_ranks_of_unequal_length),
        cmocka_unit_test(real_queues_and_operators),
        cmocka_unit_test(real_pipeline_of_two_stages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
