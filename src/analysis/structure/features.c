#include "analysis/structure/features.h"

#include <string.h>
#include <strings.h>

/* Whether `word` is the whole label, or stands in it between brackets or spaces. */
static bool label_holds(const char *label, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = label; at && *at; at++)
        if (strncasecmp(at, word, length) == 0 && (at == label || strchr("([", at[-1])) &&
            (strchr(")]", at[length]) || (at[length] == ' ' && strchr("([", at[length + 1]))))
            return true;
    return false;
}

static const bl_column *find_counter(const bl_rank *rank, const char *name)
{
    /* PAPI's presets also name these two where a trace has no labels or no event types. */
    static const char *const aliases[][3] = {{BL_INSTRUCTIONS, "PAPI_TOT_INS", "42000050"},
                                             {BL_CYCLES, "PAPI_TOT_CYC", "42000059"}};
    int64_t code = 0;
    bool is_code = bl_parse_integer(name, &code);
    BL_EACH(const bl_column, column, rank->counters)
        if (is_code ? column->code == code : strcasecmp(column->name, name) == 0)
            return column;
    BL_EACH(const bl_column, column, rank->counters)
        if (!is_code && label_holds(column->label, name))
            return column;
    for (size_t i = 0; i < BL_COUNT_OF(aliases); i++)
        if (strcasecmp(name, aliases[i][1]) == 0 || strcmp(name, aliases[i][2]) == 0)
            return bl_columns_find(&rank->counters, aliases[i][0]);
    return NULL;
}

static bl_operand bind_operand(const char *name, const bl_rank *rank)
{
    const bl_column *counter = name ? find_counter(rank, name) : NULL;
    if (name && strcasecmp(name, BL_DURATION) == 0)
        return (bl_operand){BL_FROM_DURATION, NULL};
    if (name && !counter && strcmp(name, BL_OPERATORS) == 0)
        return (bl_operand){BL_FROM_OPERATORS, NULL};
    if (name && !counter && strcmp(name, BL_PHASE) == 0)
        return (bl_operand){BL_FROM_PHASE, NULL};
    return (bl_operand){BL_FROM_COUNTER, counter};
}

bl_feature_reader bl_feature_bind(const bl_feature *feature, const bl_rank *rank)
{
    return (bl_feature_reader){rank, bind_operand(feature->a, rank), bind_operand(feature->b, rank),
                               feature->operation};
}

static double operand_value(const bl_rank *rank, bl_operand operand, size_t burst)
{
    switch (operand.source) {
    case BL_FROM_DURATION:
        return (double)rank->bursts.at[burst].busy;
    case BL_FROM_OPERATORS:
        return rank->bursts.at[burst].operators;
    case BL_FROM_PHASE:
        return rank->bursts.at[burst].phase;
    default:
        return bl_column_get(operand.counter, burst);
    }
}

double bl_feature_value(const bl_feature_reader *reader, size_t burst)
{
    double a = operand_value(reader->rank, reader->a, burst);
    if (!reader->operation)
        return a;
    double b = operand_value(reader->rank, reader->b, burst);
    switch (reader->operation) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    default:
        return b == 0 && !isnan(a) ? 0 : a / b;
    }
}

static bool some_rank_has(const char *name, const bl_run *run)
{
    for (size_t r = 0; r < run->ranks.count; r++) {
        bl_operand operand = bind_operand(name, run->ranks.at[r]);
        if (operand.source != BL_FROM_COUNTER || operand.counter)
            return true;
    }
    return false;
}

const char *bl_missing_operand(const bl_feature *feature, const bl_run *run)
{
    if (!some_rank_has(feature->a, run))
        return feature->a;
    return feature->operation && !some_rank_has(feature->b, run) ? feature->b : NULL;
}

/* The share of all burst time that lies in bursts with both counters above 0. */
static double share_with(const bl_run *run, const char *first, const char *second)
{
    double with = 0, all = 0;
    for (size_t r = 0; r < run->ranks.count; r++) {
        const bl_rank *rank = run->ranks.at[r];
        const bl_column *a = bl_columns_find(&rank->counters, first);
        const bl_column *b = bl_columns_find(&rank->counters, second);
        for (size_t i = 0; i < rank->bursts.count; i++) {
            all += (double)rank->bursts.at[i].busy;
            if (bl_column_get(a, i) > 0 && bl_column_get(b, i) > 0)
                with += (double)rank->bursts.at[i].busy;
        }
    }
    return all > 0 ? with / all : 0;
}

bool bl_run_is_counted(const bl_run *run)
{
    return share_with(run, BL_INSTRUCTIONS, BL_INSTRUCTIONS) > 0.5;
}

bl_feature bl_plain_feature(const char *name)
{
    return (bl_feature){.name = name, .a = name, .factor = 1, .least = -INFINITY, .most = INFINITY};
}

static bl_feature logarithm_of(const char *name, const char *operand)
{
    bl_feature feature = bl_plain_feature(operand);
    feature.name = name;
    feature.logarithm = true;
    return feature;
}

size_t bl_default_features(const bl_run *run, bl_feature *features)
{
    if (share_with(run, BL_INSTRUCTIONS, BL_CYCLES) > 0.5) {
        features[0] = logarithm_of(BL_INSTRUCTIONS, BL_INSTRUCTIONS);
        features[1] = bl_plain_feature(BL_INSTRUCTIONS);
        features[1].name = "ipc";
        features[1].b = BL_CYCLES;
        features[1].operation = '/';
        features[0].least = features[1].least = 1e-9; /* a reading of 0 is no reading */
        return 2;
    }
    bool has_operators = false, has_phases = false;
    for (size_t r = 0; r < run->ranks.count; r++) {
        BL_EACH(const bl_burst, burst, run->ranks.at[r]->bursts) {
            has_operators |= burst->operators > 0;
            has_phases |= burst->phase != BL_PHASE_COMPUTE;
        }
    }
    size_t count = 0;
    features[count++] = logarithm_of("duration_ns", BL_DURATION);
    if (bl_run_is_counted(run))
        features[count++] = logarithm_of(BL_INSTRUCTIONS, BL_INSTRUCTIONS);
    if (has_operators)
        features[count++] = logarithm_of(BL_OPERATORS, BL_OPERATORS);
    if (share_with(run, BL_CORE_CYCLES, BL_CORE_CYCLES) > 0.99)
        features[count++] = logarithm_of(BL_CORE_CYCLES, BL_CORE_CYCLES);
    if (has_phases)
        features[count++] = bl_plain_feature(BL_PHASE);
    return count;
}
