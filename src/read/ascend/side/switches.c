/* What the profiler had switched on: sample.json and torch_npu's profiler_info.json. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "collection/options.h"
#include "read/ascend/side/parts.h"

static bool is_on(const char *value)
{
    return value && *value && !bl_same_label(value, "off");
}

/* Newer collectors, which also record sysLpFreq, keep these two periods in microseconds. No period
 * in milliseconds is over 1000. */
static bool is_in_microseconds(const bl_side_json *sample, const char *key, int64_t period)
{
    return strcmp(key, "sysLpFreq") == 0 ||
           (strcmp(key, "hardware_mem_sampling_interval") == 0 &&
            (period > 1000 || bl_side_json_get(sample, "sysLpFreq")));
}

/* A period is a second divided by the rate and rounded down, so this is the highest rate that
 * gives it. */
static void add_rate(const bl_side_json *sample, const char *key, bl_text *state)
{
    bl_name text = bl_side_json_get(sample, key);
    int64_t period = 0;
    if (!text || !bl_parse_integer(text, &period) || period <= 0)
        return;
    bool micro = is_in_microseconds(sample, key, period);
    bl_text_add(state, ", %" PRId64 " Hz (every %" PRId64 " %s)", (micro ? 1000000 : 1000) / period,
                period, micro ? "us" : "ms");
}

static void describe_on(const bl_side_json *sample, const bl_option *option, bl_text *state)
{
    for (const bl_option_record *record = option->records; record->key; record++) {
        bl_name value = bl_side_json_get(sample, record->key);
        if (!is_on(value))
            continue;
        if (state->count == 0)
            bl_text_add(state, "on");
        if (state->failed)
            return;
        bool bare = strcmp(state->at, "on") == 0;
        const char *word = record->means ? record->means : value;
        if (record->period && bare)
            add_rate(sample, record->period, state);
        else if (!record->period && (bare || !strstr(state->at, word)))
            bl_text_add(state, "%s%s", bare ? ", " : ",", word);
    }
}

static bool any_record(const bl_side_json *sample, const bl_option *option, bool must_be_on)
{
    for (const bl_option_record *record = option->records; record->key; record++) {
        bl_name value = bl_side_json_get(sample, record->key);
        if (must_be_on ? is_on(value) : value != NULL)
            return true;
    }
    return false;
}

static bl_status add_state(const bl_side *side, const char *key, bl_text *state)
{
    bl_status status =
        state->failed || !key ? BL_NO_MEMORY : bl_side_collection_fact(side, key, state->at);
    free(state->at);
    return status;
}

static bl_status add_option(const bl_side *side, const bl_side_json *sample, int number)
{
    const bl_option *option = &bl_options[number];
    /* The LLC mode is always recorded, and takes effect only with the memory option. */
    int governing = number == BL_OPTION_LLC_MODE ? BL_OPTION_SYS_HARDWARE_MEM_FREQ : number;
    bl_text state = {0};
    if (any_record(sample, &bl_options[governing], true))
        describe_on(sample, option, &state);
    if (state.count == 0)
        bl_text_add(&state, any_record(sample, option, false) ? "off" : "not recorded");
    return add_state(side, bl_intern_format(side->reading->names, "%s (%d)", option->name, number),
                     &state);
}

typedef struct {
    const char *key, *mode_key, *metrics_key;    /* of the facts */
    const char *state, *mode, *metrics, *period; /* in sample.json */
} core_keys;

static bl_status add_cores(const bl_side *side, const bl_side_json *sample, const core_keys *keys)
{
    bl_name value = bl_side_json_get(sample, keys->state);
    bl_name mode = bl_side_json_get(sample, keys->mode);
    if (!is_on(value))
        return bl_side_collection_fact(side, keys->key, value ? "off" : NULL);
    bl_text state = {0};
    bl_text_add(&state, "on");
    if (mode && bl_same_label(mode, "sample-based"))
        add_rate(sample, keys->period, &state);
    BL_TRY(add_state(side, keys->key, &state));
    BL_TRY(bl_side_collection_fact(side, keys->mode_key, mode));
    return bl_side_collection_fact(side, keys->metrics_key,
                                   bl_side_json_get(sample, keys->metrics));
}

static bl_status add_sample(const bl_side *side, const bl_side_json *sample)
{
    static const core_keys cores[] = {
        {"ai_core", "ai_core_mode", "ai_core_metrics", "ai_core_profiling",
         "ai_core_profiling_mode", "ai_core_metrics", "aicore_sampling_interval"},
        {"ai_vector_core", "ai_vector_core_mode", "ai_vector_core_metrics", "aiv_profiling",
         "aiv_profiling_mode", "aiv_metrics", "aiv_sampling_interval"}};
    for (int number = 0; number < BL_OPTION_END; number++)
        if (bl_options[number].name)
            BL_TRY(add_option(side, sample, number));
    for (size_t i = 0; i < BL_COUNT_OF(cores); i++)
        BL_TRY(add_cores(side, sample, &cores[i]));
    return bl_side_collection_fact(side, "ai_cpu", bl_side_json_get(sample, "aicpuTrace"));
}

/* "config.common_config.schedule._wait" is "schedule wait". Returns the length of the path less
 * any array index at its end. */
static size_t name_setting(const char *path, bl_text *key)
{
    const char *at = strchr(path + strlen("config."), '.');
    at = at ? at : strchr(path, '.');
    while (*at && at[1 + strspn(at + 1, "0123456789")] != '\0') {
        at += 1 + strspn(at + 1, "_");
        size_t length = strcspn(at, ".");
        bl_text_append(key, " ", key->count > 0);
        bl_text_append(key, at, length);
        at += length;
    }
    return (size_t)(at - path);
}

/* Adds the setting at members[*next], with the further items of its array, and moves past them. */
static bl_status add_torch_setting(const bl_side *side, const bl_side_json *info, size_t *next)
{
    const bl_fact *first = &info->members.at[(*next)++];
    if (!bl_starts_with(first->key, "config."))
        return BL_OK;
    bl_text key = {0}, value = {0};
    size_t stem = name_setting(first->key, &key);
    bl_text_add(&value, "%s", first->value);
    while (first->key[stem] && *next < info->members.count &&
           strncmp(info->members.at[*next].key, first->key, stem + 1) == 0)
        bl_text_add(&value, ",%s", info->members.at[(*next)++].value);
    value.failed |= key.failed;
    bl_status status = add_state(side, key.at ? key.at : first->key, &value);
    free(key.at);
    return status;
}

bl_status bl_side_read_switches(const bl_side *side, const bl_side_json *torch_info)
{
    bl_side_json sample = {0};
    bl_status status = bl_side_json_read(side, BL_SIDE_SAMPLE, &sample);
    if (status == BL_OK && sample.members.count > 0)
        status = add_sample(side, &sample);
    bl_side_json_free(&sample);
    for (size_t next = 0; status == BL_OK && next < torch_info->members.count;)
        status = add_torch_setting(side, torch_info, &next);
    return status;
}
