/* What a row of a span table is: work, a call, a step or idle time. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "read/operations.h"
#include "read/table/table.h"

static bool is_any(const char *label, const char *const *list)
{
    while (*list && !bl_same_label(label, *list))
        list++;
    return *list != NULL;
}

#define IS_ANY(label, ...) is_any((label), (const char *const[]){__VA_ARGS__, NULL})

static bool ends_with_word(const char *label, const char *word)
{
    size_t length = strlen(label), tail = strlen(word);
    if (length < tail || strcasecmp(label + length - tail, word) != 0)
        return false;
    const char *start = label + length - tail;
    return start == label || !isalpha((unsigned char)start[-1]) ||
           (isupper((unsigned char)*start) && islower((unsigned char)start[-1]));
}

static bool starts_with_word(const char *label, const char *word)
{
    size_t length = strlen(word);
    return strncasecmp(label, word, length) == 0 && !islower((unsigned char)label[length]);
}

/* "halo_exchange" and "wait_for_peers", but not "exchange_correlation". */
static bool names_waiting(const char *label)
{
    static const char *const words[] = {"wait", "waitall",       "waiting",
                                        "sync", "communication", "communicate",
                                        "comm", "comms",         "mpi"};
    for (size_t i = 0; i < BL_COUNT_OF(words); i++)
        if (starts_with_word(label, words[i]) || ends_with_word(label, words[i]))
            return true;
    return ends_with_word(label, "exchange") || IS_ANY(label, "halo", "p2p");
}

static bl_row_meaning work(bl_phase phase)
{
    return (bl_row_meaning){.role = BL_ROW_WORK, .phase = phase};
}

static bl_row_meaning call(bl_call_kind kind)
{
    return (bl_row_meaning){.role = BL_ROW_CALL, .call = kind};
}

/* Work of no phase where the label says nothing. */
static bl_row_meaning meaning_of_label(const char *label)
{
    if (IS_ANY(label, "step", "iteration", "iter", "train_step", "training_step", "time_step",
               "step_time", "iteration_time"))
        return (bl_row_meaning){.role = BL_ROW_STEP};
    if (IS_ANY(label, "idle", "sleep", "bubble"))
        return (bl_row_meaning){.role = BL_ROW_IDLE};
    if (IS_ANY(label, "data_wait", "wait_data", "wait_for_data", "data_time"))
        return work(BL_PHASE_INPUT);
    if (IS_ANY(label, "collective"))
        return call(BL_CALL_COLLECTIVE);
    bl_operation operation = bl_classify_operation(label);
    if (operation.role != BL_OPERATION_WORK)
        return call(operation.kind);
    if (operation.phase != BL_PHASE_INPUT && names_waiting(label))
        return call(BL_CALL_EXCHANGE);
    return work(operation.phase);
}

static bool says_nothing(bl_row_meaning meaning)
{
    return meaning.role == BL_ROW_WORK && meaning.phase == BL_PHASE_COMPUTE;
}

bl_row_meaning bl_row_meaning_of(const char *kind, const char *name, const char *phase)
{
    bl_row_meaning by_name = meaning_of_label(name);
    if (IS_ANY(kind, "communication", "comm", "comms", "mpi", "nccl", "network"))
        return by_name.role == BL_ROW_CALL ? by_name : call(bl_classify_communication(name).kind);
    bl_row_meaning by_kind = meaning_of_label(kind), by_phase = meaning_of_label(phase);
    if (!says_nothing(by_kind))
        return by_kind;
    if (IS_ANY(kind, "compute", "computation", "comp", "work"))
        return work(by_phase.phase != BL_PHASE_COMPUTE ? by_phase.phase : by_name.phase);
    bool phase_decides =
        by_name.role == BL_ROW_WORK && !says_nothing(by_phase) && by_phase.role != BL_ROW_STEP;
    return phase_decides ? by_phase : by_name;
}
