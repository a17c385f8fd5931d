/* Chrome traces of programs other than PyTorch, and the meaning of operation names. */
#include "read/operations.h"
#include "tests/support/slices.h"

#define X(name, pid, ts, dur) SLICE("", name, pid, 1, ts, dur, "")
#define B(name, ts) "{'ph': 'B', 'name': '" name "', 'pid': 1, 'tid': 1, 'ts': " #ts "},"
#define E(ts) "{'ph': 'E', 'pid': 1, 'tid': 1, 'ts': " #ts "},"
#define TITLE(pid, title)                                                                          \
    "{'ph': 'M', 'name': 'process_name', 'pid': " #pid ", 'args': {'name': '" title "'}},"

/* clang-format off */
static const char only_mpi[] = "["
    X("MPI_Init", 0, 0, 10) X("MPI_Comm_rank", 0, 12, 1) X("MPI_Allreduce", 0, 30, 20)
    X("MPI_Send", 0, 55, 1) X("MPI_Finalize", 0, 60, 1)
    X("MPI_Init", 2, 0, 10) X("MPI_Allreduce", 2, 48, 2) "{}]";

static const char nested[] = "[" E(0)
    B("main", 0)
    B("setup", 0) E(4) B("MPI_Init", 4) E(5)
    B("step", 10) B("solve", 10) B("dot", 11) E(12) B("MPI_Allreduce", 20) E(25) E(28) E(30)
    B("step", 30) B("load_batch", 30) E(33) B("solve", 33) E(45) B("wait", 45) E(50) E(50)
    E(50) "{}]";

static const char numbered[] = EVENTS("", TITLE(700, "MPI Rank 5") TITLE(600, "rank_9")
    SLICE("", "forward", 700, 1, 0, 5, "'step': 7")
    SLICE("", "grads-all-reduce", 700, 2, 5, 2, "'step': 7, 'bytes': 64")
    SLICE("", "forward", 700, 1, 10, 6, "'step': 9")
    X("forward", 600, 0, 5));
/* clang-format on */

static void gaps_between_mpi_calls_are_work(void **state)
{
    (void)state;
    bl_run run = read_json(only_mpi);
    assert_int_equal(run.ranks.count, 2);
    assert_int_equal(run.ranks.at[1]->id, 2);
    assert_bursts(run.ranks.at[0], "compute 20!, compute 5, compute 4!");
    assert_bursts(run.ranks.at[1], "compute 38!");
    assert_int_equal(run.ranks.at[0]->bursts.at[0].closer, run.ranks.at[1]->bursts.at[0].closer);
    assert_string_equal(run.ranks.at[0]->calls.at[2].name, "MPI_Send");
    bl_run_free(&run);
}

static void nested_begins_and_ends_give_own_work(void **state)
{
    (void)state;
    bl_run run = read_json(nested);
    const bl_rank *rank = run.ranks.at[0];
    assert_bursts(rank, "compute 4!?, compute 10!, compute 3, input 3, compute 12");
    assert_int_equal(rank->steps.count, 2);
    assert_int_equal(rank->steps.at[1].number, 1);
    assert_int_equal(count_notices(&run, false, "1 B or E events have no partner"), 1);
    bl_run_free(&run);
}

static void titles_and_args_number_ranks_and_steps(void **state)
{
    (void)state;
    bl_run run = read_json(numbered);
    const bl_rank *rank = run.ranks.at[0];
    assert_int_equal(rank->id, 5);
    assert_int_equal(run.ranks.at[1]->id, 9);
    assert_bursts(rank, "forward 5!, forward 6");
    assert_int_equal(rank->steps.at[0].end, 7000);
    assert_int_equal(rank->steps.at[1].number, 9);
    assert_int_equal(rank->calls.at[0].bytes, 64);
    bl_run_free(&run);
    run = read_json("[" X("b", 10000, 0, 2) X("a", 9000, 0, 1) "{}]");
    assert_bursts(run.ranks.at[0], "compute 1");
    assert_true(run.ranks.at[1]->id == 1 && run.ranks.at[1]->numbered_by_order);
    bl_run_free(&run);
}

static void a_cut_spoils_only_a_file_that_is_out_of_order(void **state)
{
    (void)state;
    bl_run run = read_json("[" X("a", 0, 0, 1) X("a", 1, 0, 1) X("a", 0, 5, 1));
    assert_true(run.ranks.at[1]->cut_short && !run.ranks.at[1]->incomplete);
    bl_run_free(&run);
    run = read_json("[" X("a", 0, 0, 1) X("a", 0, 5, 1) X("b", 0, 2, 1) "{'ph");
    assert_true(run.ranks.at[0]->incomplete);
    bl_run_free(&run);
}

static void libraries_share_the_names_of_operations(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"hcom_allReduce__170_1_1", "all_reduce"},
        {"ncclDevKernel_ReduceScatter_Sum_bf16_RING_LL", "reduce_scatter"},
        {"ncclKernel_Reduce_RING_LL_Sum_float", "reduce"},
        {"nccl:_all_gather_base", "all_gather"},
        {"hcom_alltoallv_", "all_to_all"},
        {"hcom_receive_", "recv"},
        {"hcom_batchSendRecv_", "send_recv"},
        {"gloo:broadcast", "broadcast"},
        {"forward-send", "send"},
    };
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++)
        assert_string_equal(bl_classify_operation(cases[i][0]).name, cases[i][1]);
    static const char *const work[] = {"small_reduce", "GatherV2", "BroadcastTo", "sender", ""};
    for (size_t i = 0; i < BL_COUNT_OF(work); i++)
        assert_int_equal(bl_classify_operation(work[i]).role, BL_OPERATION_WORK);
    assert_int_equal(bl_phase_of_label("backward-compute"), BL_PHASE_BACKWARD);
    assert_int_equal(bl_phase_of_label("forward_backward"), BL_PHASE_COMPUTE);
    assert_int_equal(bl_phase_of_label("DataLoader"), BL_PHASE_INPUT);
}

static void mpi_functions_have_roles_and_kinds(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        bl_operation_role role;
        bl_call_kind kind;
    } cases[] = {
        {"MPI_Init_thread", BL_OPERATION_INIT, BL_CALL_COLLECTIVE},
        {"mpi_finalize_", BL_OPERATION_FINALIZE, BL_CALL_COLLECTIVE},
        {"MPI_Initialized", BL_OPERATION_RUNTIME, BL_CALL_EXCHANGE},
        {"MPI_Send_init", BL_OPERATION_RUNTIME, BL_CALL_EXCHANGE},
        {"MPI_Get_count", BL_OPERATION_RUNTIME, BL_CALL_EXCHANGE},
        {"MPI_Get_accumulate", BL_OPERATION_CALL, BL_CALL_EXCHANGE},
        {"PMPI_Allgatherv", BL_OPERATION_CALL, BL_CALL_COLLECTIVE},
        {"MPI_File_write_at_all", BL_OPERATION_CALL, BL_CALL_COLLECTIVE},
        {"MPI_Iallreduce", BL_OPERATION_CALL, BL_CALL_EXCHANGE},
        {"MPI_Sendrecv", BL_OPERATION_CALL, BL_CALL_EXCHANGE},
        {"MPI_Issend", BL_OPERATION_CALL, BL_CALL_SEND},
        {"MPI_Irecv", BL_OPERATION_CALL, BL_CALL_RECEIVE},
    };
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        assert_int_equal(bl_classify_operation(cases[i].name).role, cases[i].role);
        assert_int_equal(bl_classify_operation(cases[i].name).kind, cases[i].kind);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_between_mpi_calls_are_work),
        cmocka_unit_test(nested_begins_and_ends_give_own_work),
        cmocka_unit_test(titles_and_args_number_ranks_and_steps),
        cmocka_unit_test(a_cut_spoils_only_a_file_that_is_out_of_order),
        cmocka_unit_test(libraries_share_the_names_of_operations),
        cmocka_unit_test(mpi_functions_have_roles_and_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
