#include <string.h>

#include "base/text.h"
#include "read/ascend/side/side.h"
#include "read/discover.h"
#include "tests/support/support.h"

/* Reads every file under `path` into a run of one rank. */
static bl_run read_side(const char *path, int32_t device)
{
    bl_run run = {.names = bl_names_new()};
    bl_rank *rank = bl_rank_new();
    if (!run.names || !rank || !BL_PUSH(run.ranks, rank))
        abort();
    bl_files files = {0};
    bl_source source = {0};
    bl_error error;
    assert_int_equal(bl_discover(&path, 1, &files, &error), BL_OK);
    BL_EACH(bl_file, file, files)
        assert_int_equal(bl_source_add(&source, file), BL_OK);
    const bl_read_options options = {.threads = 1};
    bl_reading reading = {.options = &options, .names = run.names, .error = &error};
    assert_int_equal(
        bl_ascend_read_side_files(&reading, source.files.at, source.files.count, device, rank),
        BL_OK);
    run.notices = reading.notices;
    free(source.files.at);
    bl_files_free(&files);
    return run;
}

static bl_run read_one(const char *name, const char *text)
{
    return read_side(write_text(scratch_folder(), name, text), BL_NONE);
}

static const char *find_fact(const bl_fact *facts, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(facts[i].key, key) == 0)
            return facts[i].value;
    return "(none)";
}

#define assert_fact(run, table, key, expected)                                                     \
    assert_string_equal(                                                                           \
        find_fact((run).ranks.at[0]->table.at, (run).ranks.at[0]->table.count, (key)), (expected))

/* `path` is "family|series|metric|unit". */
static double sample_value(const bl_run *run, const char *path)
{
    BL_EACH(const bl_sample, sample, run->ranks.at[0]->samples) {
        bl_name found = bl_intern_format(run->names, "%s|%s|%s|%s", sample->family, sample->series,
                                         sample->metric, sample->unit ? sample->unit : "");
        if (found && strcmp(found, path) == 0)
            return sample->value;
    }
    return NAN;
}

static void side_files_are_known_by_name(void **state)
{
    (void)state;
    char yes[][48] = {"info.json.0",
                      "a/start_info",
                      "sample.json",
                      "profiler_info_12.json",
                      "hbm_20250101120000.csv",
                      "nic_3.csv.gz",
                      "Framework.device_queue.0.slice_1"};
    char no[][48] = {"info.json.0.done", "hbm_notes.csv", "op_summary_0.csv", "sample.csv",
                     "Framework.device_queue.0.slice_1.done"};
    for (size_t i = 0; i < BL_COUNT_OF(yes); i++)
        assert_true(bl_ascend_is_side_file(&(bl_file){.path = yes[i]}));
    for (size_t i = 0; i < BL_COUNT_OF(no); i++)
        assert_false(bl_ascend_is_side_file(&(bl_file){.path = no[i]}));
}

static void the_platform_is_that_of_the_ranks_device(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, "device_0/info.json.0", "{\"hostname\":\"other\"}");
    write_text(folder, "device_4/info.json.4",
               "{\"hostname\":\"n7\",\"CPU\":[{\"Id\":0,\"Name\":\"A\",\"Frequency\":0},"
               "{\"Id\":1,\"Frequency\":2600}],\"DeviceInfo\":[{\"id\":0,\"ai_core_num\":8},"
               "{\"id\":4,\"ai_core_num\":24}]}");
    write_text(folder, "device_4/start_info.4", "{\"collectionTimeBegin\":\"1700000000000001\"}");
    write_text(folder, "device_4/end_info.4", "{\"collectionTimeEnd\":\"1700000012000501\"}");
    bl_run run = read_side(folder, 4);
    assert_string_equal(run.ranks.at[0]->host, "n7");
    assert_fact(run, platform, "cpu 0 name", "A");
    assert_fact(run, platform, "cpu 0 frequency", "(none)");
    assert_fact(run, platform, "cpu 1 frequency", "2600");
    assert_fact(run, platform, "device 4 ai_cores", "24");
    assert_fact(run, platform, "device 0 ai_cores", "(none)");
    assert_fact(run, collection, "elapsed_s", "12.000500");
    bl_run_free(&run);
}

static void a_damaged_description_costs_the_rank_nothing_else(void **state)
{
    (void)state;
    bl_run run = read_one("info.json", "{\"hostname\":\"n7\",\"OS\":\"Lin");
    assert_fact(run, platform, "host", "n7");
    assert_fact(run, platform, "os", "(none)");
    assert_int_equal(count_notices(&run, true, "info.json: at byte 26"), 1);
    assert_false(run.ranks.at[0]->cut_short);
    bl_run_free(&run);

    char deep[4096] = {0};
    run = read_one("sample.json", memset(deep, '[', sizeof deep - 1));
    assert_int_equal(count_notices(&run, true, "too deeply nested"), 1);
    bl_run_free(&run);
}

static void options_show_their_number_and_rate(void **state)
{
    (void)state;
    bl_run run = read_one(
        "sample.json",
        "{\"storageLimit\":\"200MB\",\"hardware_mem\":\"on\",\"llc_profiling\":\"write\","
        "\"hardware_mem_sampling_interval\":20000,\"io_profiling\":\"on\","
        "\"io_sampling_interval\":33,\"dvpp_profiling\":\"off\",\"dvpp_sampling_interval\":20,"
        "\"host_cpu_profiling\":\"on\",\"host_mem_profiling\":\"on\",\"hostSysUsage\":\"mem\","
        "\"hostProfilingSamplingInterval\":100,\"sysLp\":\"on\",\"sysLpFreq\":10000,"
        "\"ai_core_profiling\":\"on\",\"ai_core_profiling_mode\":\"sample-based\","
        "\"aicore_sampling_interval\":10}");
    const char *expected[][2] = {
        {"ACL_PROF_STORAGE_LIMIT (1)", "on, 200MB"},
        {"ACL_PROF_SYS_HARDWARE_MEM_FREQ (3)", "on, 50 Hz (every 20000 us)"},
        {"ACL_PROF_LLC_MODE (4)", "on, write"},
        {"ACL_PROF_SYS_IO_FREQ (5)", "on, 30 Hz (every 33 ms)"},
        {"ACL_PROF_SYS_INTERCONNECTION_FREQ (6)", "not recorded"},
        {"ACL_PROF_DVPP_FREQ (7)", "off"},
        {"ACL_PROF_HOST_SYS (8)", "on, cpu,mem"},
        {"ACL_PROF_HOST_SYS_USAGE (9)", "on, mem"},
        {"ACL_PROF_HOST_SYS_USAGE_FREQ (10)", "on, 10 Hz (every 100 ms)"},
        {"ACL_PROF_LOW_POWER_FREQ (11)", "on, 100 Hz (every 10000 us)"},
        {"ai_core", "on, 100 Hz (every 10 ms)"}};
    for (size_t i = 0; i < BL_COUNT_OF(expected); i++)
        assert_fact(run, collection, expected[i][0], expected[i][1]);
    bl_run_free(&run);

    run =
        read_one("sample.json", "{\"hardware_mem\":\"on\",\"hardware_mem_sampling_interval\":40}");
    assert_fact(run, collection, "ACL_PROF_SYS_HARDWARE_MEM_FREQ (3)", "on, 25 Hz (every 40 ms)");
    bl_run_free(&run);
}

static void each_system_table_becomes_samples(void **state)
{
    (void)state;
    const struct {
        const char *file, *text, *path;
        double value;
    } cases[] = {
        {"hbm_0.csv", "Metric,Read(MB/s),Write(MB/s)\nAverage,1.5,2.5\n", "hbm|Average|Write|MB/s",
         2.5},
        {"ddr_0.csv", "\xef\xbb\xbfTitle\r\nRead (MB/s);METRIC\r\n1,5;Average\r\n",
         "ddr|Average|Read|MB/s", 1.5},
        {"llc_read_write_0.csv", "Mode,Task,Hit Rate(%),Throughput(MB/s)\nread,1,87.5,N/A\n",
         "llc|read 1|Hit Rate|%", 87.5},
        {"nic_0.csv", "Timestamp(us),Bandwidth(MB/s),rxPacket/s,funcId\n5,100,7,0\n",
         "nic|0|rxPacket/s|", 7},
        {"roce_0.csv", "Timestamp(us),Bandwidth(MB/s),txError rate(%),funcId\n5,100,0.25%,1\n",
         "roce|1|txError rate|%", 0.25},
        {"hccs_0.csv", "Mode,Max,Min,Average\nTx (MB/s),9,1,4\n", "hccs|Tx|Average|MB/s", 4},
        {"pcie_0.csv", "Mode,Min,Max,Avg\nTx_latency_avg(us),1,3,2\n", "pcie|Tx_latency_avg|Max|us",
         3},
        {"dvpp_0.csv", "Dvpp Id,Engine Type,Engine ID,All Utilization(%)\n0,VDEC,2,12\n",
         "dvpp|0 VDEC 2|All Utilization|%", 12},
        {"host_cpu_usage.csv", "Total Cpu Numbers,Occupied Cpu Numbers\n96,8\n",
         "host_cpu|All|Occupied Cpu Numbers|", 8},
        {"host_mem_usage.csv", "Total Memory(KB),Peak Used Memory(KB)\n900,300\n",
         "host_mem|All|Peak Used Memory|KB", 300},
        {"cpu_usage.csv", "Cpu Type,User(%),Idle(%)\nctrlcpu,20,80\n", "cpu|ctrlcpu|Idle|%", 80},
        {"process_cpu_usage.csv", "PID,Name,CPU(%)\n41,python,95\n", "process_cpu|41 python|CPU|%",
         95},
        {"sys_mem.csv", "Memory Total(kB),Memory Free(kB)\n64,16\n", "sys_mem|All|Memory Free|kB",
         16},
        {"process_mem.csv", "PID,Name,Resident(pages)\n41,python,6\n",
         "process_mem|41 python|Resident|pages", 6},
        {"ai_core_utilization_0.csv", "Core ID,vec_ratio,mac_ratio\nCore0,0.125,0.5\n",
         "ai_core|Core0|mac_ratio|", 0.5}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_run run = read_one(cases[i].file, cases[i].text);
        assert_int_equal(run.notices.count, 0);
        assert_near(sample_value(&run, cases[i].path), cases[i].value, 0);
        assert_int_equal(run.ranks.at[0]->samples.at[0].time, BL_UNKNOWN);
        bl_run_free(&run);
    }
}

static void only_the_newest_export_of_the_device_counts(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
#define HBM "Device_id,Metric,Read(MB/s)\n"
    write_text(folder, "hbm_slice_0_20250101000000.csv", HBM "1,old,1\n");
    write_text(folder, "hbm_slice_1_20250101000001.csv", HBM "1,old,1\n");
    write_text(folder, "hbm_slice_2_20250101000001.csv", HBM "1,old,1\n");
    write_text(folder, "hbm_slice_0_20250202000000.csv", HBM "0,0,2\n1,0,3\n");
    write_text(folder, "hbm_slice_1_20250202000001.csv", HBM "1,1,4\n1,2,many\n");
    bl_run run = read_side(folder, 1);
    assert_int_equal(run.ranks.at[0]->samples.count, 2);
    assert_near(sample_value(&run, "hbm|0|Read|MB/s"), 3, 0);
    assert_near(sample_value(&run, "hbm|1|Read|MB/s"), 4, 0);
    assert_int_equal(count_notices(&run, true, "20250202000001.csv:3:"), 1);
    bl_run_free(&run);
}

static const char raw_reads[] =
    "Node:GetNext_dequeue_wait, queue size:9, Run start:100, Run end:135\n\0"
    "Node:Other, queue size:1, Run start:140, Run end:141\n\0"
    "Node:GetNext_dequeue_wait, queue size:0, Run start:200, Run end:900\n";

static void check_offloaded(const char *folder)
{
    /* A slice ends in the middle of a line. */
    write_text(folder, "Framework.device_queue.2.slice_0", "1 64 2 5 0\n0 0 2 1");
    write_text(folder, "Framework.device_queue.2.slice_1",
               "2 0\n0 1 2 3 0\n0 2 2 15 0\n1 64 1 0\n");
    bl_run run = read_side(folder, 2);
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(run.notices.count, 0);
    assert_int_equal(rank->feed, BL_FEED_OFFLOADED);
    assert_int_equal(rank->batches.count, 2);
    const bl_batch *batches = rank->batches.at;
    assert_true(batches[0].queue_length == 0 && batches[0].get == BL_UNKNOWN);
    assert_true(batches[1].queue_length == 5 && batches[1].queue_capacity == 64);
    assert_true(batches[1].get == 12000000 && batches[1].send == 3000000);
    assert_int_equal(batches[1].total, 15000000);
    assert_int_equal(rank->queue_reads.count, 2);
    const bl_queue_read *reads = rank->queue_reads.at;
    assert_true(reads[0].queue_length == 9 && reads[0].end - reads[0].begin == 35000);
    assert_true(reads[1].queue_length == 0 && reads[1].end == 900000);
    bl_run_free(&run);
}

static void queues_with_offloading_raw_or_exported(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_bytes(folder, "DATA_PREPROCESS.AICPUMI.2.slice_0", raw_reads, sizeof raw_reads);
    check_offloaded(folder);
    write_text(folder, "aicpu_mi_20250101000000.csv",
               "Device_id,Node Name,Start Time(us),End Time(us),Queue Size\n"
               "2,GetNext_dequeue_wait,200\t,900\t,0\n3,GetNext_dequeue_wait,1,2,3\n"
               "2,GetNext_dequeue_wait,100\t,135\t,9\n");
    check_offloaded(folder);
}

static void queues_without_offloading(void **state)
{
    (void)state;
    const char *names[] = {"Framework.dataset_iterator.0.slice_0",
                           "dataset_iterator_profiling_7.txt"};
    for (size_t i = 0; i < BL_COUNT_OF(names); i++) {
        bl_run run = read_one(names[i], "1 16 1 3\r\n1 16 2 0\r\n1 16 3");
        const bl_rank *rank = run.ranks.at[0];
        assert_int_equal(rank->feed, BL_FEED_DIRECT);
        assert_int_equal(rank->batches.count, 2);
        assert_int_equal(rank->batches.at[0].queue_length, 3);
        assert_int_equal(rank->queue_reads.count, 0);
        assert_int_equal(count_notices(&run, true, ":3:"), 1);
        bl_run_free(&run);
    }
}

static void real_platform_of_a_training_host(void **state)
{
    (void)state;
    bl_run run = read_side(
        real_trace("ascend/prof_alexnet_2rank/PROF_000001_20230818142704322_COJGGGCANRMICFBC"), 0);
    assert_fact(run, collection, "elapsed_s", "58.105590");
    assert_fact(run, collection, "result_size_bytes", "5407024");
    const char *expected[][2] = {
        {"cpu 0 name", "HiSilicon"},    {"cpu 0 type", "TaishanV110"},
        {"cpu 0 frequency", "1000"},    {"cpu 0 logical_count", "1"},
        {"device 0 ai_cores", "32"},    {"device 0 ai_cpus", "14"},
        {"device 0 control_cpus", "1"}, {"device 0 control_cpu_type", "ARMv8_Cortex_A55"},
        {"device 0 ts_cpus", "4"}};
    for (size_t i = 0; i < BL_COUNT_OF(expected); i++)
        assert_fact(run, platform, expected[i][0], expected[i][1]);
    bl_run_free(&run);
}

static void real_options_of_msprof_and_torch_npu(void **state)
{
    (void)state;
    bl_run run = read_side(real_trace("ascend/prof_meta_2022"), BL_NONE);
    assert_fact(run, collection, "ACL_PROF_SYS_HARDWARE_MEM_FREQ (3)", "off");
    assert_fact(run, collection, "ACL_PROF_LLC_MODE (4)", "off");
    assert_fact(run, collection, "ai_core_mode", "task-based");
    assert_fact(run, collection, "elapsed_s", "(none)");
    assert_fact(run, platform, "cpu 1 logical_count", "16");
    bl_run_free(&run);

    run = read_side(real_trace("ascend/pt_2rank_text_level1/rank0_ascend_pt"), BL_NONE);
    assert_fact(run, collection, "profiler_level", "Level1");
    assert_fact(run, collection, "schedule skip_first", "40");
    assert_fact(run, collection, "activities", "ProfilerActivity.CPU,ProfilerActivity.NPU");
    assert_fact(run, collection, "elapsed_s", "0.683464");
    bl_run_free(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(side_files_are_known_by_name),
        cmocka_unit_test(the_platform_is_that_of_the_ranks_device),
        cmocka_unit_test(a_damaged_description_costs_the_rank_nothing_else),
        cmocka_unit_test(options_show_their_number_and_rate),
        cmocka_unit_test(each_system_table_becomes_samples),
        cmocka_unit_test(only_the_newest_export_of_the_device_counts),
        cmocka_unit_test(queues_with_offloading_raw_or_exported),
        cmocka_unit_test(queues_without_offloading),
        cmocka_unit_test(real_platform_of_a_training_host),
        cmocka_unit_test(real_options_of_msprof_and_torch_npu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
