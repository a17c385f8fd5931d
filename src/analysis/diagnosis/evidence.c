#include "analysis/diagnosis/evidence.h"

#include <stdio.h>

#include "base/text.h"

static void add_comparison(bl_text *text, const bl_charge *charge, const bl_verdict *verdict)
{
    const bl_effect *effect = charge->effect;
    size_t peers = charge->panel->count - 1;
    char whom[48] = "its peer's";
    if (peers > 1)
        snprintf(whom, sizeof whom, "its %zu peers'", peers);
    const char *what = charge->account == BL_ACCOUNT_INPUT  ? "It waits for data"
                       : charge->account == BL_ACCOUNT_LATE ? "Its device waits for late launches"
                       : charge->account == BL_ACCOUNT_IDLE ? "Its device idles"
                       : charge->account == BL_ACCOUNT_TRANSFER
                           ? "Once all have arrived, its transfers take"
                           : NULL;
    if (what)
        bl_text_add(text,
                    "%s %s an iteration against %s %s, which makes its own time %.2f times theirs",
                    what, bl_describe_time(effect->own).text, whom,
                    bl_describe_time(effect->usual).text, verdict->slowdown);
    else
        bl_text_add(text, "Its work takes %.2f times as long as %s", verdict->slowdown, whom);
    if (!isnan(verdict->low))
        bl_text_add(text, " (95%% interval %.2f to %.2f)", verdict->low, verdict->high);
    if (!what && charge->panel->stepped)
        bl_text_add(text, ": %s against %s an iteration", bl_describe_time(effect->own).text,
                    bl_describe_time(effect->usual).text);
}

static void add_extent(bl_text *text, const bl_charge *charge, const bl_verdict *verdict)
{
    const bl_effect *effect = charge->effect;
    if (effect->pattern == BL_ONSET)
        bl_text_add(text, ", from iteration %d on (%zu of %zu)",
                    bl_iteration_number(charge->panel->ledger, effect->first), effect->affected,
                    effect->repetitions);
    else if (effect->pattern == BL_INTERMITTENT)
        bl_text_add(text, ", in %zu of %zu iterations", effect->affected, effect->repetitions);
    else if (charge->panel->stepped && effect->repetitions > 1)
        bl_text_add(text, ", over %zu iterations", effect->repetitions);
    bl_text_add(text, ".");
    if (charge->account == BL_ACCOUNT_WORK && effect->columns > 0 && verdict->class != BL_HEALTHY &&
        effect->size > 0.02)
        bl_text_add(text, " It is over 2%% slower in %zu of %zu pieces of work.", effect->lost,
                    effect->columns);
}

static void add_cause(bl_text *text, const bl_charge *charge, const bl_verdict *verdict)
{
    const bl_effect *amount = charge->amount, *cycles = charge->cycles;
    if (charge->account != BL_ACCOUNT_WORK || amount->affected == 0 || !bl_is_accused(verdict))
        return;
    bl_text_add(text, " It runs %.2f times their %s", exp(amount->size),
                charge->panel->ledger->counted ? "instructions" : "operators");
    if (verdict->class == BL_MORE_WORK) {
        bl_text_add(text, ", so the division of the work is at fault and not the node");
    } else if (charge->panel->ledger->counted && cycles->affected > 0) {
        double ipc = exp(amount->size - cycles->size),
               clock = exp(cycles->size - charge->effect->size);
        bl_text_add(text, " at %.2f times their IPC and %.2f times their clock rate: %s", ipc,
                    clock,
                    ipc < clock ? "its IPC fell" : "its clock rate fell, or it lost the processor");
    }
    bl_text_add(text, ".");
}

static void add_doubt(bl_text *text, const bl_charge *charge, const bl_verdict *verdict)
{
    if (verdict->is_suspect)
        bl_text_add(text, " Rank %d is the suspect.", charge->rank->id);
    if (charge->effect->repetitions < 3)
        bl_text_add(text,
                    " %s cannot tell a slow rank from chance: record five iterations or more.",
                    !charge->panel->stepped            ? "So little repeated work"
                    : charge->effect->repetitions == 1 ? "One iteration"
                                                       : "Two iterations");
    else if (charge->like_a_stage)
        bl_text_add(
            text,
            " It may be part of a heavier pipeline stage: record operators and communication.");
    else if (charge->account == BL_ACCOUNT_IDLE)
        bl_text_add(text,
                    " Idle time alone does not show who was late: record the host's launches.");
    else
        bl_text_add(text,
                    " Chance or the spread between healthy ranks could explain that: record more "
                    "iterations or more ranks.");
}

static const char *why_not_compared(const bl_charge *charge)
{
    if (charge->rank->incomplete)
        return "Its trace is damaged, so its times are no fair sample: record it again.";
    if (charge->rank->bursts.count == 0 && charge->rank->steps.count == 0)
        return "Its trace holds no computation and no iteration times: record operators or steps.";
    if (charge->group_size < 2)
        return "No other rank in the input does the same job: add the traces of its peers.";
    return "It has no timed work in common with a peer: record the same iterations on all ranks.";
}

bl_name bl_write_evidence(bl_names *names, const bl_charge *charge, const bl_verdict *verdict)
{
    if (!charge->effect)
        return bl_intern_text(names, why_not_compared(charge));
    bl_text text = {0};
    add_comparison(&text, charge, verdict);
    add_extent(&text, charge, verdict);
    add_cause(&text, charge, verdict);
    if (verdict->class == BL_UNDETERMINED)
        add_doubt(&text, charge, verdict);
    if (verdict->class == BL_HEALTHY && verdict->high < 0.9)
        bl_text_add(&text, " Unless it has less to do, most of its peers are slow.");
    if (charge->panel->totals_only)
        bl_text_add(&text,
                    " This is weak evidence: it rests on totals by iteration, which cannot tell "
                    "slower work from more work.");
    bl_name evidence = text.failed ? NULL : bl_intern(names, text.at, text.count);
    free(text.at);
    return evidence;
}
