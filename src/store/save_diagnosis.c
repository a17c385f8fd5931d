#include "store/save.h"

static void put_rank(bl_writer *writer, const bl_results *results, size_t index)
{
    const bl_rank *rank = results->run.ranks.at[index];
    const bl_verdict *verdict = &results->diagnosis.verdicts[index];
    uint32_t group = results->peers.group_of[index];
    bl_put_number(writer, rank->id);
    bl_put_text(writer, rank->host);
    bl_put_integer(writer, group);
    bl_put_text(writer, bl_class_name(verdict->class));
    bl_put_text(writer, bl_is_accused(verdict) ? bl_pattern_name(verdict->pattern) : NULL);
    bl_put_real(writer, verdict->slowdown);
    bl_put_number(writer, verdict->first_iteration);
    bl_put_estimate(writer, verdict->cost);
    bl_put_text(writer, verdict->evidence);
    bl_put_real(writer, verdict->low);
    bl_put_real(writer, verdict->high);
    bl_put_integer(writer, verdict->is_suspect);
    bl_put_number(writer, bl_has_stages(&results->facts) ? bl_stage_number(&results->facts, group)
                                                         : rank->stage);
    bl_put_us(writer, results->matching.count ? results->matching.offsets[index] : BL_UNKNOWN);
}

static void put_standings(bl_writer *writer, const bl_results *results)
{
    const bl_ledger *ledger = &results->diagnosis.ledger;
    bl_begin_table(writer, "standings");
    for (size_t r = 0; r < results->run.ranks.count; r++) {
        const float *usual =
            results->diagnosis.usual_own + results->peers.group_of[r] * ledger->iterations;
        for (size_t j = 0; j < ledger->iterations; j++) {
            double own = bl_ledger_row(ledger, BL_ACCOUNT_OWN, r)[j],
                   step = bl_ledger_row(ledger, BL_ACCOUNT_STEP, r)[j];
            if (isnan(own) && isnan(step))
                continue;
            bl_put_number(writer, results->run.ranks.at[r]->id);
            bl_put_number(writer, bl_iteration_number(ledger, j));
            bl_put_count(writer, ledger->keys[j] >> 32);
            bl_put_estimate(writer, own);
            bl_put_estimate(writer, usual[j]);
            bl_put_estimate(writer, step);
        }
    }
}

void bl_save_diagnosis(bl_writer *writer, const bl_results *results)
{
    bl_begin_table(writer, "ranks");
    for (size_t r = 0; r < results->run.ranks.count; r++)
        put_rank(writer, results, r);
    put_standings(writer, results);
    bl_begin_table(writer, "findings");
    BL_EACH(const bl_finding, finding, results->diagnosis.findings) {
        bl_put_text(writer, finding->kind);
        bl_put_text(writer, finding->subject);
        bl_put_estimate(writer, finding->cost);
        bl_put_text(writer, finding->text);
    }
    bl_begin_table(writer, "anomalies");
    BL_EACH(const bl_anomaly, anomaly, results->diagnosis.anomalies) {
        bl_put_number(writer, anomaly->iteration);
        bl_put_text(writer, anomaly->kind);
        bl_put_number(writer, anomaly->rank);
        bl_put_text(writer, anomaly->phase);
        bl_put_estimate(writer, anomaly->excess);
        bl_put_estimate(writer, anomaly->usual);
    }
    bl_begin_table(writer, "whatif");
    BL_EACH(const bl_scenario, scenario, results->scenarios) {
        bl_put_text(writer, scenario->subject);
        bl_put_real(writer, scenario->slowdown);
        bl_put_estimate(writer, scenario->saving);
    }
}
