/* The run as it was, against which each scenario is measured. */
#include "algorithms/robust.h"
#include "analysis/whatif/classifier.h"
#include "analysis/whatif/whatif.h"
#include "base/hash.h"

/* Sets each transfer's usual time: the median of those with its name, size and place. */
static bl_status find_usual_transfers(bl_what_if *self, bl_classifier *sorter, bl_arena *scratch)
{
    const bl_run *run = self->facts->run;
    const float *transfers = self->replay.transfers;
    size_t tasks = self->replay.first_tasks[run->ranks.count];
    uint32_t *classes = BL_NEW(scratch, uint32_t, tasks);
    BL_NEED(classes && (self->usual_transfers = BL_NEW(&self->arena, float, tasks)));
    for (size_t r = 0; r < run->ranks.count; r++) {
        for (size_t i = 0; i < run->ranks.at[r]->calls.count; i++) {
            const bl_call *call = &run->ranks.at[r]->calls.at[i];
            size_t task = bl_call_task(&self->replay, r, i);
            bool stepped = self->facts->marked && call->step != BL_NONE;
            if (!isnan(transfers[task]))
                BL_TRY(bl_classify(
                    sorter, bl_hash_add(bl_name_hash(call->name), (uint64_t)call->bytes),
                    stepped ? (int64_t)r << 32 | call->step : -(int64_t)task, &classes[task]));
        }
    }
    size_t count = sorter->classes.count, *starts = BL_NEW(scratch, size_t, count + 1);
    double *values = BL_NEW(scratch, double, tasks), *medians = BL_NEW(scratch, double, count);
    BL_NEED(starts && values && medians);
    for (size_t task = 0; task < tasks; task++)
        starts[classes[task]] += !isnan(transfers[task]);
    for (size_t class = 0; class < count; class ++)
        starts[class + 1] += starts[class];
    for (size_t task = 0; task < tasks; task++)
        if (!isnan(transfers[task]))
            values[--starts[classes[task]]] = transfers[task];
    for (size_t class = 0; class < count; class ++)
        medians[class] = bl_median(values + starts[class], starts[class + 1] - starts[class]);
    for (size_t task = 0; task < tasks; task++)
        self->usual_transfers[task] = isnan(transfers[task]) ? NAN : (float)medians[classes[task]];
    return BL_OK;
}

/* The mean rank's time: in its iterations where those are marked. */
static double measured_time(const bl_case *facts)
{
    double sum = 0, ranks = 0;
    for (size_t r = 0; r < facts->run->ranks.count; r++) {
        const bl_rank *rank = facts->run->ranks.at[r];
        bl_ns begin = 0, end = 0;
        if (rank->bursts.count == 0)
            continue;
        double in_steps = 0;
        for (size_t i = 0; i < rank->steps.count && facts->marked; i++) {
            const bl_step_metrics *step = &facts->metrics[r].steps[i];
            in_steps += fmax(bl_real_time(step->duration), 0) +
                        (step->interval_outside ? (double)step->interval : 0);
        }
        sum +=
            in_steps > 0 || !bl_rank_extent(rank, &begin, &end) ? in_steps : (double)(end - begin);
        ranks++;
    }
    return sum / ranks;
}

/* Of the mean rank. Sends are left out, since they seldom wait. */
static double time_without_partner(const bl_replay *replay)
{
    double sum = 0;
    for (size_t r = 0; r < replay->run->ranks.count; r++) {
        const bl_rank *rank = replay->run->ranks.at[r];
        for (size_t i = 0; i < rank->calls.count; i++) {
            const bl_call *call = &rank->calls.at[i];
            if (call->kind != BL_CALL_SEND && call->step != BL_NONE &&
                isnan(replay->transfers[bl_call_task(replay, r, i)]))
                sum += (double)(call->end - call->begin);
        }
    }
    return sum / (double)replay->run->ranks.count;
}

bl_status bl_prepare_what_if(const bl_case *facts, const bl_matching *matching,
                             bl_what_if *prepared)
{
    size_t ties = matching->count;
    for (size_t r = 0; r < facts->run->ranks.count; r++)
        ties += facts->run->ranks.at[r]->messages.count;
    if (ties == 0)
        return BL_OK;
    prepared->facts = facts;
    BL_TRY(
        bl_build_replay(facts->run, facts->peers, matching, &prepared->arena, &prepared->replay));
    bl_classifier calls = {0};
    bl_arena scratch = {0};
    bl_status status = find_usual_transfers(prepared, &calls, &scratch);
    bl_arena_free(&scratch);
    bl_classifier_free(&calls);
    double time = measured_time(facts);
    prepared->unchanged_saving = bl_run_replay(&prepared->replay);
    prepared->unchanged_time = time - prepared->unchanged_saving;
    prepared->unexplained = time_without_partner(&prepared->replay) / time;
    return status;
}

void bl_what_if_free(bl_what_if *prepared)
{
    free(prepared->replay.causes.at);
    bl_arena_free(&prepared->arena);
    *prepared = (bl_what_if){0};
}
