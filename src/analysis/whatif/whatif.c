#include "analysis/whatif/whatif.h"

#include <string.h>

#include "algorithms/robust.h"
#include "analysis/whatif/replay.h"
#include "base/hash.h"
#include "base/index.h"

enum {
    MOST_SCENARIOS = 32
};

typedef struct {
    double sum, count;
    double heavy_sum, heavy_count; /* the part of those that is in the heavy stage */
} work_class;

typedef struct {
    int64_t round;
    uint32_t count;
} tally;

/* Numbers things by their kind and by how many of that kind came before in the iteration. */
typedef struct {
    bl_index kinds, classes;
    BL_VECTOR(tally) seen;
} classifier;

typedef struct {
    const bl_case *facts;
    const bl_diagnosis *diagnosis;
    bl_arena arena;
    bl_replay replay;
    uint32_t **cell_classes; /* by panel and cell */
    BL_VECTOR(work_class) work;
    float *usual_transfers;                  /* by task */
    double unchanged_time, unchanged_saving; /* of the replay with no change */
} inquiry;

static bl_status classify(classifier *self, uint64_t kind, int64_t round, uint32_t *class)
{
    uint32_t number = 0, known = self->kinds.count;
    BL_NEED(bl_index_add(&self->kinds, kind, &number) && BL_RESERVE(self->seen, number + 1U));
    if (number == known || self->seen.at[number].round != round)
        self->seen.at[number].count = 0;
    self->seen.at[number].round = round;
    BL_NEED(bl_index_add(&self->classes, bl_hash_add(kind, self->seen.at[number].count++), class));
    return BL_OK;
}

static void classifier_free(classifier *self)
{
    bl_index_free(&self->kinds);
    bl_index_free(&self->classes);
    free(self->seen.at);
}

/* Marked iterations repeat the same work, also from stage to stage. Without marks, only a column
 * is known to hold equal work. */
static bl_status classify_cells(inquiry *self, size_t group, classifier *sorter)
{
    const bl_panel *panel = &self->diagnosis->jury.panels[group];
    uint32_t *classes = BL_NEW(&self->arena, uint32_t, panel->cells.count);
    BL_NEED(self->cell_classes[group] = classes);
    for (size_t i = 0; i < panel->cells.count; i++) {
        const bl_cell *cell = &panel->cells.at[i];
        size_t rank = panel->ranks[panel->member_of[i]];
        const bl_row *row = bl_main_row(self->facts->peers, rank);
        const bl_burst *last =
            &self->facts->run->ranks.at[rank]->bursts.at[row->bursts[cell->end - 1]];
        if (self->facts->marked) {
            uint64_t model = panel->ledger->keys[cell->iteration] >> 32;
            BL_TRY(classify(sorter, bl_hash_add(last->closer, model << 8 | last->phase),
                            (int64_t)rank << 32 | cell->iteration, &classes[i]));
        } else {
            BL_NEED(bl_index_add(&sorter->classes, group << 32 | cell->column, &classes[i]));
        }
        if (classes[i] >= self->work.count)
            BL_NEED(BL_PUSH(self->work, (work_class){0}));
        work_class *own = &self->work.at[classes[i]];
        bool heavy = panel == self->diagnosis->heavy_stage;
        own->sum += cell->quantities[BL_OF_TIME];
        own->count++;
        own->heavy_sum += heavy ? cell->quantities[BL_OF_TIME] : 0;
        own->heavy_count += heavy;
    }
    return BL_OK;
}

/* Sets each transfer's usual time: the median of those with its name, size and place. */
static bl_status find_usual_transfers(inquiry *self, classifier *sorter, bl_arena *scratch)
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
                BL_TRY(classify(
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

typedef enum {
    TO_MEAN,
    TO_OTHER_STAGES,
    TO_PEERS
} target;

static void change_work(const inquiry *self, size_t group, size_t member, target aim)
{
    const bl_panel *panel = &self->diagnosis->jury.panels[group];
    size_t index = panel->ranks[member];
    const bl_row *row = bl_main_row(self->facts->peers, index);
    const bl_burst *bursts = self->facts->run->ranks.at[index]->bursts.at;
    float *changes = self->replay.changes + 2 * self->replay.first_tasks[index];
    for (size_t i = panel->starts[member]; i < panel->starts[member + 1]; i++) {
        const bl_cell *cell = &panel->cells.at[i];
        const work_class *class = &self->work.at[self->cell_classes[group][i]];
        double time = cell->quantities[BL_OF_TIME], factor = class->sum / class->count / time;
        if (aim == TO_PEERS)
            factor = panel->columns[cell->column].usual / time;
        if (aim == TO_OTHER_STAGES) /* the stage's own unevenness stays */
            factor = (class->sum - class->heavy_sum) / (class->count - class->heavy_count) /
                     (class->heavy_sum / class->heavy_count);
        for (uint32_t k = cell->first; k < cell->end && isfinite(factor); k++)
            if (bursts[row->bursts[k]].phase != BL_PHASE_INPUT)
                changes[2 * k + 1] = (float)((factor - 1) * (double)bursts[row->bursts[k]].busy);
    }
}

static void change_transfers(const inquiry *self, size_t rank)
{
    const bl_replay *replay = &self->replay;
    for (size_t task = bl_call_task(replay, rank, 0); task < replay->first_tasks[rank + 1]; task++)
        if (!isnan(replay->transfers[task]))
            replay->changes[2 * task + 1] = self->usual_transfers[task] - replay->transfers[task];
}

/* Starts each iteration's work earlier by what the rank waited for data or launches beyond the
 * median of its peers. */
static void change_waits(const inquiry *self, const bl_panel *panel, size_t index, double *scratch)
{
    bl_class class = self->diagnosis->verdicts[index].class;
    if (class != BL_SLOW_INPUT && class != BL_SLOW_HOST)
        return;
    bl_account account = class == BL_SLOW_INPUT ? BL_ACCOUNT_INPUT : BL_ACCOUNT_LATE;
    const bl_ledger *ledger = panel->ledger;
    const bl_row *row = bl_main_row(self->facts->peers, index);
    int32_t step = BL_NONE;
    for (size_t i = 0; i < row->count; i++) {
        const bl_burst *burst = &ledger->run->ranks.at[index]->bursts.at[row->bursts[i]];
        if (burst->step == BL_NONE || burst->step == step || burst->phase == BL_PHASE_INPUT)
            continue;
        int32_t iteration = ledger->iteration_of[index][step = burst->step];
        size_t count = 0;
        for (size_t m = 0; m < panel->count && iteration != BL_NONE; m++) {
            scratch[count] = bl_ledger_row(ledger, account, panel->ranks[m])[iteration];
            count += !isnan(scratch[count]) &&
                     !bl_is_accused(&self->diagnosis->verdicts[panel->ranks[m]]);
        }
        double excess =
            count ? bl_ledger_row(ledger, account, index)[iteration] - bl_median(scratch, count)
                  : 0;
        self->replay.changes[2 * (self->replay.first_tasks[index] + i)] = (float)-fmax(excess, 0);
    }
}

/* Without a finding, everything. */
static void mend(const inquiry *self, const bl_finding *finding, double *scratch)
{
    const bl_jury *jury = &self->diagnosis->jury;
    bool is_stage = finding && strcmp(finding->kind, "stage-imbalance") == 0;
    for (size_t g = 0; g < jury->panel_count; g++) {
        const bl_panel *panel = &jury->panels[g];
        for (size_t m = 0; m < panel->count; m++) {
            size_t index = panel->ranks[m];
            const bl_rank *rank = self->facts->run->ranks.at[index];
            const bl_verdict *verdict = &self->diagnosis->verdicts[index];
            if (is_stage && panel == self->diagnosis->heavy_stage)
                change_work(self, g, m, TO_OTHER_STAGES);
            if (finding &&
                (is_stage || !bl_is_accused(verdict) ||
                 (finding->rank ? finding->rank != rank : finding->subject != rank->host)))
                continue;
            change_work(self, g, m, finding ? TO_PEERS : TO_MEAN);
            change_waits(self, panel, index, scratch);
            if (!finding || verdict->class == BL_SLOW_LINK)
                change_transfers(self, index);
        }
    }
}

/* The mean rank's time: in its iterations where those are marked. */
static double measured_time(const bl_case *facts)
{
    double sum = 0, ranks = 0;
    for (size_t r = 0; r < facts->run->ranks.count; r++) {
        const bl_rank *rank = facts->run->ranks.at[r];
        bl_ns begin = 0, end = 0;
        if (rank->bursts.count == 0 || !bl_rank_extent(rank, &begin, &end))
            continue;
        double in_steps = 0;
        for (size_t i = 0; i < rank->steps.count && facts->marked; i++) {
            const bl_step_metrics *step = &facts->metrics[r].steps[i];
            in_steps += fmax(bl_real_time(step->duration), 0) +
                        (step->interval_outside ? (double)step->interval : 0);
        }
        sum += in_steps > 0 ? in_steps : (double)(end - begin);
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

static bl_status add_scenario(const inquiry *self, bl_name subject, bl_scenarios *scenarios)
{
    double saving = bl_run_replay(&self->replay) - self->unchanged_saving,
           time = self->unchanged_time;
    double slowdown = saving < time ? time / (time - saving) : NAN;
    BL_NEED(subject && BL_PUSH(*scenarios, (bl_scenario){subject, slowdown, saving}));
    return BL_OK;
}

static bl_status prepare(inquiry *self, const bl_matching *matching)
{
    const bl_case *facts = self->facts;
    size_t groups = self->diagnosis->jury.panel_count;
    BL_TRY(bl_build_replay(facts->run, facts->peers, matching, &self->arena, &self->replay));
    BL_NEED(self->cell_classes = BL_NEW(&self->arena, uint32_t *, groups));
    classifier cells = {0}, calls = {0};
    bl_arena scratch = {0};
    bl_status status = find_usual_transfers(self, &calls, &scratch);
    for (size_t g = 0; g < groups && status == BL_OK; g++)
        status = classify_cells(self, g, &cells);
    bl_arena_free(&scratch);
    classifier_free(&cells);
    classifier_free(&calls);
    self->unchanged_saving = bl_run_replay(&self->replay);
    self->unchanged_time = measured_time(facts) - self->unchanged_saving;
    return status;
}

static bl_status ask(inquiry *self, const bl_matching *matching, bl_scenarios *scenarios)
{
    bl_names *names = self->facts->run->names;
    BL_TRY(prepare(self, matching));
    double *scratch = BL_NEW(&self->arena, double, self->facts->run->ranks.count);
    BL_NEED(scratch);
    mend(self, NULL, scratch);
    BL_TRY(add_scenario(self, bl_intern_text(names, "all"), scenarios));
    BL_EACH(const bl_finding, finding, self->diagnosis->findings) {
        bool is_node = strcmp(finding->kind, "slow-node") == 0;
        if (scenarios->count > MOST_SCENARIOS ||
            !(finding->rank || is_node || strcmp(finding->kind, "stage-imbalance") == 0))
            continue;
        mend(self, finding, scratch);
        BL_TRY(add_scenario(
            self, is_node ? bl_intern_format(names, "node %s", finding->subject) : finding->subject,
            scenarios));
    }
    return BL_OK;
}

bl_status bl_ask_what_if(const bl_case *facts, const bl_diagnosis *diagnosis,
                         const bl_matching *matching, bl_scenarios *scenarios, double *unexplained)
{
    *unexplained = 0;
    size_t cells = 0, ties = matching->count;
    for (size_t g = 0; g < diagnosis->jury.panel_count; g++)
        cells += diagnosis->jury.panels[g].cells.count;
    for (size_t r = 0; r < facts->run->ranks.count; r++)
        ties += facts->run->ranks.at[r]->messages.count;
    if (cells == 0 || ties == 0)
        return BL_OK;
    inquiry self = {.facts = facts, .diagnosis = diagnosis};
    bl_status status = ask(&self, matching, scenarios);
    if (status == BL_OK)
        *unexplained = time_without_partner(&self.replay) / measured_time(facts);
    free(self.replay.causes.at);
    free(self.work.at);
    bl_arena_free(&self.arena);
    return status;
}
