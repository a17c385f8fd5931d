/* Ascend's database exports, on small files that the tests make. */
#include <dirent.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/support.h"

#define TASKS                                                                                      \
    "CREATE TABLE STRING_IDS(id, value);"                                                          \
    "INSERT INTO STRING_IDS VALUES (1, 'mm'), (2, 'MatMul'), (3, 'AI_CORE'), (4, "                 \
    "'aic_total_time'),"                                                                           \
    " (5, 'hcom_allReduce__097_2_1'), (6, 'group_name_5'), (7, 'AIV'), (8, 'vec_ratio');"          \
    "CREATE TABLE COMPUTE_TASK_INFO(name, globalTaskId, taskType, opType);"                        \
    "INSERT INTO COMPUTE_TASK_INFO VALUES (1, 0, 3, 2), (1, 1, 3, 2);"                             \
    "CREATE TABLE TASK(startNs, endNs, deviceId, connectionId, globalTaskId, streamId, modelId);"  \
    "INSERT INTO TASK VALUES (1700000000000000001, 1700000000000002001, 0, 10, 0, 2, 4294967295);"

static const char *write_database(const char *folder, const char *name, const char *script)
{
    const char *path = write_text(folder, name, "");
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, "PRAGMA synchronous = OFF", NULL, NULL, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, script, NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_close(database), SQLITE_OK);
    return path;
}

static void one_database_may_hold_two_devices(void **state)
{
    (void)state;
    bl_run run = must_read(write_database(
        scratch_folder(), "msprof_20250101000000.db",
        TASKS "INSERT INTO TASK VALUES (50, 90, 1, 11, 1, 2, 4294967295), (95, 99, 1, 12, 2, 3, 0);"
              "CREATE TABLE TASK_PMU_INFO(globalTaskId, name, value);"
              "INSERT INTO TASK_PMU_INFO VALUES (0, 4, 1500.5);"
              "CREATE TABLE COMMUNICATION_OP(opName, startNs, endNs, connectionId, groupName);"
              "INSERT INTO COMMUNICATION_OP VALUES (5, 95, 99, 12, 6);"
              "CREATE TABLE RANK_DEVICE_MAP(rankId, deviceId);"
              "INSERT INTO RANK_DEVICE_MAP VALUES (8, 0), (9, 1);"));
    assert_int_equal(run.ranks.count, 2);
    const bl_rank *first = run.ranks.at[0], *second = run.ranks.at[1];
    assert_int_equal(first->id, 8);
    assert_int_equal(first->spans.count, 1);
    assert_int_equal(first->spans.at[0].begin, 1700000000000000001);
    assert_string_equal(first->spans.at[0].type, "MatMul");
    assert_near(bl_column_get(bl_columns_find(&first->span_metrics, "aicore_time(us)"), 0), 1.5005,
                1e-12);
    assert_int_equal(first->calls.count, 0);
    assert_int_equal(second->id, 9);
    assert_int_equal(second->calls.count, 1);
    assert_string_equal(second->calls.at[0].group, "5862276114690318097");
    bl_run_free(&run);
}

static void sample_based_tables_give_core_samples(void **state)
{
    (void)state;
    bl_run run = must_read(write_database(
        scratch_folder(), "msprof_1.db",
        TASKS "CREATE TABLE SAMPLE_PMU_TIMELINE(deviceId, timestampNs, usage, coreId, coreType);"
              "INSERT INTO SAMPLE_PMU_TIMELINE VALUES (0, 1, 1, 3, 7), (0, 2, 62.5, 3, 7);"
              "CREATE TABLE SAMPLE_PMU_SUMMARY(deviceId, metric, value, coreId, coreType);"
              "INSERT INTO SAMPLE_PMU_SUMMARY VALUES (0, 8, 0.25, 3, 7);"));
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(rank->core_samples.count, 1);
    assert_string_equal(rank->core_samples.at[0].core, "Vector Core 3");
    assert_near(rank->core_samples.at[0].percent, 62.5, 0);
    assert_int_equal(rank->samples.count, 1);
    assert_string_equal(rank->samples.at[0].metric, "vec_ratio");
    bl_run_free(&run);
}

static void ranks_may_share_an_odd_folder_that_stays_untouched(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    const char *script = "PRAGMA journal_mode = WAL;" TASKS;
    char place[4096];
    sqlite3_snprintf(sizeof place, place, "%s/50%% #1?", folder);
    write_database(folder, "50% #1?/ascend_pytorch_profiler_2.db", script);
    write_database(folder, "50% #1?/ascend_pytorch_profiler_10.db", script);
    bl_run run = must_read(folder);
    assert_int_equal(run.ranks.count, 2);
    assert_int_equal(run.ranks.at[1]->id, 10);
    bl_run_free(&run);
    DIR *listing = opendir(place);
    size_t entries = 0;
    while (listing && readdir(listing))
        entries++;
    assert_int_equal(entries, 4);
    if (listing)
        closedir(listing);
}

static void views_never_run(void **state)
{
    (void)state;
    bl_run run = must_read(write_database(
        scratch_folder(), "msprof_1.db",
        TASKS "CREATE VIEW HBM AS SELECT 0 AS deviceId, 1 AS timestampNs, 2 AS bandwidth;"));
    assert_int_equal(run.ranks.at[0]->spans.count, 1);
    assert_int_equal(run.ranks.at[0]->samples.count, 0);
    bl_run_free(&run);
}

static void a_damaged_database_is_a_warning_among_good_ones(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_database(folder, "ascend_pytorch_profiler_0.db", TASKS);
    write_database(folder, "ascend_pytorch_profiler_1.db",
                   TASKS "INSERT INTO TASK VALUES (90, 'soon', 0, 11, 1, 2, 0);");
    assert_int_equal(truncate(write_database(folder, "ascend_pytorch_profiler_2.db", TASKS), 5000),
                     0);
    bl_run run = must_read(folder);
    assert_int_equal(run.ranks.count, 2);
    assert_false(run.ranks.at[0]->incomplete);
    assert_true(run.ranks.at[1]->incomplete);
    assert_int_equal(count_notices(&run, true, "_1.db: TASK: a value is missing"), 1);
    assert_int_equal(count_notices(&run, true, "_2.db: the database cannot be read"), 1);
    bl_run_free(&run);
}

static void a_cluster_database_gives_all_ranks(void **state)
{
    (void)state;
    bl_run run = must_read(write_database(
        scratch_folder(), "cluster_analysis_output/cluster_analysis.db",
        "CREATE TABLE ClusterStepTraceTime(step, type, [index], computing, communication, stage);"
        "INSERT INTO ClusterStepTraceTime VALUES ('3', 'rank', '0', 10.5, 2000, 3000),"
        " ('3', 'rank', '1', 20, 1000, 3000), ('3', 'stage', '(0)', 10.5, 2000, 3000),"
        " ('3', 'stage', '(1)', 20, 1000, 3000);"
        "CREATE TABLE ClusterCommunicationTime(step, rank_id, hccl_op_name, group_name,"
        " start_timestamp, elapsed_time, transit_time, wait_time);"
        "INSERT INTO ClusterCommunicationTime VALUES"
        " ('step3', 0, 'hcom_allReduce__001_0_1', '7001', 1700000000000001.25, 2, 0, 1.5),"
        " ('step3', 0, 'Total Op Info', '7001', 0, 2, 0, 1.5);"
        "CREATE TABLE ClusterCommunicationBandwidth(step, rank_id, hccl_op_name, group_name,"
        " transit_time);"
        "INSERT INTO ClusterCommunicationBandwidth VALUES"
        " ('step3', 0, 'hcom_allReduce__001_0_1', '7001', 0.25),"
        " ('step3', 0, 'hcom_allReduce__001_0_1', '7001', 0.25);"
        "CREATE TABLE ClusterCommunicationMatrix(hccl_op_name, group_name, src_rank, dst_rank,"
        " transit_size, transit_time, transport_type);"
        "INSERT INTO ClusterCommunicationMatrix VALUES ('allreduce-total', '7001', 1.0, 0.0, 5, "
        "0.25, 'RDMA'),"
        " ('Total Op Info', '7001', 1.0, 0.0, 5, 0.25, 'RDMA');"
        "CREATE TABLE HostInfo(hostUid, hostName); INSERT INTO HostInfo VALUES ('77', 'n2');"
        "CREATE TABLE RankDeviceMap(rankId, hostUid); INSERT INTO RankDeviceMap VALUES (1, "
        "'77');"));
    assert_int_equal(run.ranks.count, 2);
    const bl_rank *first = run.ranks.at[0], *second = run.ranks.at[1];
    assert_int_equal(first->reported_times.at[0].compute, 10500);
    assert_int_equal(first->reported_times.at[0].wait, 1500000);
    assert_int_equal(first->reported_times.at[0].transfer, 250000);
    assert_int_equal(first->calls.count, 1);
    assert_in_range(first->calls.at[0].begin, 1700000000000001200, 1700000000000001300);
    assert_int_equal(second->stage, 1);
    assert_string_equal(second->host, "n2");
    assert_int_equal(second->links.count, 1);
    assert_int_equal(second->links.at[0].bytes, 5000000);
    bl_run_free(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_database_may_hold_two_devices),
        cmocka_unit_test(sample_based_tables_give_core_samples),
        cmocka_unit_test(ranks_may_share_an_odd_folder_that_stays_untouched),
        cmocka_unit_test(views_never_run),
        cmocka_unit_test(a_damaged_database_is_a_warning_among_good_ones),
        cmocka_unit_test(a_cluster_database_gives_all_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
