/* ByteDance's pipeline tables. */
#include "tests/support/support.h"

#define HEADER "dp_rank,stage,rank,step,optype,start_ts,duration,seq_id,mc,mb_id,gmc\n"

static const bl_rank *rank_numbered(const bl_run *run, int32_t id)
{
    size_t r = 0;
    while (r + 1 < run->ranks.count && run->ranks.at[r]->id != id)
        r++;
    assert_int_equal(run->ranks.at[r]->id, id);
    return run->ranks.at[r];
}

static const bl_call *find_twin(const bl_rank *rank, const bl_call *call, bl_call_kind kind)
{
    BL_EACH(const bl_call, other, rank->calls)
        if (other->sequence == call->sequence && other->group == call->group && other->kind == kind)
            return other;
    return NULL;
}

static void steps_follow_each_other_and_the_timeline_counts_once(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    write_text(folder, "a.json",
               "[{\"name\":\"forward-compute\",\"pid\":0,\"tid\":0,\"ts\":0,\"dur\":1,\"ph\":\"X\","
               "\"args\":{\"step\":7,\"model_chunk\":0,\"mb_id\":0,\"seq_id\":0}}]");
    write_text(folder, "b.csv.gz",
               HEADER "0,0,0,7,forward-compute,0.5,1,0,0,0,0\n"
                      "0,0,0,7,forward-send,1.5,0.25,0,-1,-1,-1\n"
                      "0,0,0,9,forward-compute,0.25,1,0,0,0,0\n"
                      "0,1,4,7,forward-recv,0,1.75,0,-1,-1,-1\n"
                      "0,1,4,7,optimizer,1.75,0.25,0,-1,-1,-1\n");
    bl_run run = must_read(folder);
    assert_int_equal(run.ranks.count, 2);
    assert_int_equal(count_notices(&run, false, "the table beside it holds the same run"), 1);
    const bl_rank *first = run.ranks.at[0], *last = run.ranks.at[1];
    assert_int_equal(first->steps.at[0].end, 2000000000);
    assert_int_equal(first->bursts.at[1].begin, 2250000000);
    assert_int_equal(first->bursts.at[1].iteration, 9);
    assert_int_equal(first->counters.count, 0);
    assert_int_equal(first->calls.at[0].peer, 4);
    assert_int_equal(last->calls.at[0].peer, 0);
    assert_int_equal(last->stage, 1);
    assert_int_equal(last->bursts.at[0].phase, BL_PHASE_UPDATE);
    bl_run_free(&run);
}

/* Matched calls end together, which those of other places in the program would not. */
static void check_matches(const bl_run *run, const bl_rank *rank)
{
    size_t checked = 0, apart = 0;
    BL_EACH(const bl_call, call, rank->calls) {
        if (call->kind != BL_CALL_SEND)
            continue;
        const bl_call *twin = find_twin(rank_numbered(run, call->peer), call, BL_CALL_RECEIVE);
        assert_true(twin && twin->peer == rank->id);
        apart += twin && llabs(twin->end - call->end) > 20000000;
        checked++;
    }
    assert_true(checked > 0 && apart * 50 <= checked);
}

static void check_run(const char *path, size_t ranks, size_t steps, size_t rows, double step_time,
                      const char *stage_members)
{
    bl_run run = must_read(real_trace(path));
    assert_int_equal(run.ranks.count, ranks);
    assert_int_equal(count_notices(&run, true, ""), 0);
    for (size_t r = 0; r < ranks; r++) {
        const bl_rank *rank = run.ranks.at[r];
        assert_int_equal(rank->steps.count, steps);
        assert_near(BL_LAST(rank->steps).end / 1e9 / steps, step_time, 0.001);
        rows -= rank->bursts.count + rank->calls.count;
        check_matches(&run, rank);
    }
    assert_int_equal(rows, 0);
    const bl_rank *first = run.ranks.at[0];
    assert_string_equal(first->calls.at[0].name, "params-all-gather");
    assert_non_null(find_twin(run.ranks.at[1], first->calls.at, BL_CALL_COLLECTIVE));
    assert_string_equal(first->groups.at[1].name, first->calls.at[0].group);
    assert_string_equal(first->groups.at[1].members, stage_members);
    bl_run_free(&run);
}

/* The step times are those that the traces' authors publish. */
static void published_runs(void **state)
{
    (void)state;
    check_run("megatron/bytedance-ST", 8, 32, 6784, 2.2144, "0-1");
    check_run("megatron/bytedance-AR", 16, 44, 117216, 46.649, "0,4,8,12");
}

static void separate_runs_are_refused(void **state)
{
    (void)state;
    bl_run run = {0};
    bl_error error;
    assert_int_equal(try_read(real_trace("megatron"), NULL, &run, &error), BL_BAD_INPUT);
    assert_contains(error.message, "one run");
    bl_run_free(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_follow_each_other_and_the_timeline_counts_once),
        cmocka_unit_test(published_runs),
        cmocka_unit_test(separate_runs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
