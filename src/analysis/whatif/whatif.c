#include "analysis/whatif/whatif.h"

#include <string.h>

#include "algorithms/robust.h"
#include "analysis/whatif/classifier.h"
#include "base/hash.h"

enum {
    MOST_SCENARIOS = 32
};

typedef struct {
    double sum, count;
    double heavy_sum, heavy_count; /* the part of those that is in the heavy stage */
} work_class;

typedef struct {
    const bl_case *facts;
    const bl_diagnosis *diagnosis;
    bl_arena arena;
    const bl_what_if *baseline;
    const bl_replay *replay;
    uint32_t **cell_classes; /* by panel and cell */
    BL_VECTOR(work_class) work;
} inquiry;

/* Marked iterations repeat the same work, also from stage to stage. Without marks, only a column
 * is known to hold equal work. */
static bl_status classify_cells(inquiry *self, size_t group, bl_classifier *sorter)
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
            BL_TRY(bl_classify(sorter, bl_hash_add(last->closer, model << 8 | last->phase),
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
    float *changes = self->replay->changes + 2 * self->replay->first_tasks[index];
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
    const bl_replay *replay = self->replay;
    for (size_t task = bl_call_task(replay, rank, 0); task < replay->first_tasks[rank + 1]; task++)
        if (!isnan(replay->transfers[task]))
            replay->changes[2 * task + 1] =
                self->baseline->usual_transfers[task] - replay->transfers[task];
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
        self->replay->changes[2 * (self->replay->first_tasks[index] + i)] = (float)-fmax(excess, 0);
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

static bl_status add_scenario(const inquiry *self, bl_name subject, bl_scenarios *scenarios)
{
    double saving = bl_run_replay(self->replay) - self->baseline->unchanged_saving,
           time = self->baseline->unchanged_time;
    double slowdown = saving < time ? time / (time - saving) : NAN;
    BL_NEED(subject && BL_PUSH(*scenarios, (bl_scenario){subject, slowdown, saving}));
    return BL_OK;
}

static bl_status ask(inquiry *self, bl_scenarios *scenarios)
{
    bl_names *names = self->facts->run->names;
    size_t groups = self->diagnosis->jury.panel_count;
    BL_NEED(self->cell_classes = BL_NEW(&self->arena, uint32_t *, groups));
    bl_classifier cells = {0};
    bl_status status = BL_OK;
    for (size_t g = 0; g < groups && status == BL_OK; g++)
        status = classify_cells(self, g, &cells);
    bl_classifier_free(&cells);
    BL_TRY(status);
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

bl_status bl_ask_what_if(const bl_what_if *prepared, const bl_diagnosis *diagnosis,
                         bl_scenarios *scenarios)
{
    size_t cells = 0;
    for (size_t g = 0; g < diagnosis->jury.panel_count; g++)
        cells += diagnosis->jury.panels[g].cells.count;
    if (cells == 0 || !prepared->facts)
        return BL_OK;
    inquiry self = {.facts = prepared->facts,
                    .diagnosis = diagnosis,
                    .baseline = prepared,
                    .replay = &prepared->replay};
    bl_status status = ask(&self, scenarios);
    free(self.work.at);
    bl_arena_free(&self.arena);
    return status;
}
