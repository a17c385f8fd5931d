#include "analysis/whatif/whatif.h"

#include <string.h>

#include "analysis/whatif/transfers.h"

enum {
    MOST_SCENARIOS = 32
};

typedef struct {
    const bl_case *facts;
    const bl_diagnosis *diagnosis;
    bl_arena arena;
    bl_remedy *remedies;
    bl_replay replay;
    double *changes;                         /* by event */
    double unchanged_time, unchanged_saving; /* of the replay with no change */
} inquiry;

/* The mean rank's time: in its iterations where those are marked. */
static double measured_time(const bl_case *facts)
{
    double sum = 0, ranks = 0;
    for (size_t r = 0; r < facts->run->ranks.count; r++) {
        const bl_rank *rank = facts->run->ranks.at[r];
        if (rank->bursts.count == 0)
            continue;
        double in_steps = 0;
        for (size_t i = 0; i < rank->steps.count && facts->marked; i++) {
            const bl_step_metrics *step = &facts->metrics[r].steps[i];
            in_steps += fmax(bl_real_time(step->duration), 0) +
                        (step->interval_outside ? (double)step->interval : 0);
        }
        sum += in_steps > 0 ? in_steps : (double)facts->metrics[r].extent;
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
                isnan(replay->transfers[r][i]))
                sum += (double)(call->end - call->begin);
        }
    }
    return sum / (double)replay->run->ranks.count;
}

static void mend_rank(const inquiry *self, size_t index, bl_aim aim, bool with_transfers)
{
    const bl_replay *replay = &self->replay;
    const float *changes = self->remedies[index].changes[aim];
    if (!changes)
        return;
    size_t first = replay->first_events[index], first_call = bl_call_event(replay, index, 0);
    for (size_t event = first; event < first_call; event++)
        self->changes[event] = changes[event - first];
    for (size_t i = 0; with_transfers && i < replay->run->ranks.at[index]->calls.count; i++)
        if (!isnan(replay->transfers[index][i]))
            self->changes[first_call + 2 * i + 1] = -replay->transfers[index][i];
}

/* Without a finding, everything. */
static void mend(const inquiry *self, const bl_finding *finding)
{
    for (size_t r = 0; r < self->facts->run->ranks.count; r++) {
        const bl_rank *rank = self->facts->run->ranks.at[r];
        if (!finding)
            mend_rank(self, r, BL_TO_MEAN, true);
        else if (strcmp(finding->kind, "stage-imbalance") == 0)
            mend_rank(self, r, BL_TO_OTHER_STAGES, false);
        else if (finding->rank ? finding->rank == rank : finding->subject == rank->host)
            mend_rank(self, r, BL_TO_PEERS, self->diagnosis->verdicts[r].class == BL_SLOW_LINK);
    }
}

static bl_status add_scenario(const inquiry *self, bl_name subject, const bl_finding *finding,
                              bl_scenarios *scenarios)
{
    memset(self->changes, 0, self->replay.event_count * sizeof *self->changes);
    mend(self, finding);
    double saving = 0, time = self->unchanged_time;
    BL_TRY(bl_run_replay(&self->replay, self->changes, &saving));
    saving -= self->unchanged_saving;
    double slowdown = saving < time ? time / (time - saving) : NAN;
    BL_NEED(subject && BL_PUSH(*scenarios, (bl_scenario){subject, slowdown, saving}));
    return BL_OK;
}

static bl_status ask(inquiry *self, bl_scenarios *scenarios, double *unexplained)
{
    const bl_case *facts = self->facts;
    bl_return_free_memory();
    BL_TRY(bl_build_replay(facts->run, facts->peers, facts->matching, &self->replay));
    BL_TRY(bl_subtract_usual_transfers(&self->replay, facts->marked));
    bl_return_free_memory();
    BL_NEED(self->changes = BL_NEW(&self->arena, double, self->replay.event_count));
    BL_TRY(bl_run_replay(&self->replay, self->changes, &self->unchanged_saving));
    double time = measured_time(facts);
    self->unchanged_time = time - self->unchanged_saving;
    *unexplained = time_without_partner(&self->replay) / time;
    bl_names *names = facts->run->names;
    BL_TRY(add_scenario(self, bl_intern_text(names, "all"), NULL, scenarios));
    BL_EACH(const bl_finding, finding, self->diagnosis->findings) {
        bool is_node = strcmp(finding->kind, "slow-node") == 0;
        if (scenarios->count > MOST_SCENARIOS ||
            !(finding->rank || is_node || strcmp(finding->kind, "stage-imbalance") == 0))
            continue;
        bl_name subject =
            is_node ? bl_intern_format(names, "node %s", finding->subject) : finding->subject;
        BL_TRY(add_scenario(self, subject, finding, scenarios));
    }
    return BL_OK;
}

bl_status bl_ask_what_if(const bl_case *facts, bl_diagnosis *diagnosis, bl_scenarios *scenarios,
                         double *unexplained)
{
    size_t ties = facts->matching->count;
    for (size_t r = 0; r < facts->run->ranks.count; r++)
        ties += facts->run->ranks.at[r]->messages.count;
    inquiry self = {.facts = facts, .diagnosis = diagnosis};
    *unexplained = 0;
    bl_status status =
        ties > 0 ? bl_find_remedies(facts, diagnosis, &self.arena, &self.remedies) : BL_OK;
    bl_release_panels(diagnosis);
    if (status == BL_OK && self.remedies)
        status = ask(&self, scenarios, unexplained);
    bl_replay_free(&self.replay);
    bl_arena_free(&self.arena);
    return status;
}
