#include "collection/rules.h"

#include <inttypes.h>
#include <string.h>

enum {
    MENDED_GLIBC = 2034,
    ATLAS_350_MEMORY_HERTZ = 10000,
    AI_CORE_HERTZ = 100,
    LOSING_SOC_DATA = BL_ATLAS_200I_500_A2 | BL_ATLAS_A2 | BL_ATLAS_A3
};

const char *bl_product_name(bl_product product)
{
    switch (product) {
    case BL_ATLAS_TRAINING:
        return "Atlas training";
    case BL_ATLAS_INFERENCE:
        return "Atlas inference";
    case BL_ATLAS_200I_500_A2:
        return "Atlas 200I/500 A2";
    case BL_ATLAS_A2:
        return "Atlas A2";
    case BL_ATLAS_A3:
        return "Atlas A3";
    case BL_ATLAS_350:
        break;
    }
    return "Atlas 350";
}

bl_status bl_add_remark(bl_collection *plan, bl_remark_level level, long line, const char *format,
                        ...)
{
    static const char *const levels[] = {"note", "warning", "error"};
    bl_error reason;
    va_list arguments;
    va_start(arguments, format);
    bl_error_vset(&reason, format, arguments);
    va_end(arguments);
    bl_name text = bl_intern_format(plan->names, "%s:%ld: %s: %s", plan->path, line, levels[level],
                                    reason.message);
    BL_NEED(text && BL_PUSH(plan->remarks, (bl_remark){level, line, text}));
    plan->error_count += level == BL_REMARK_ERROR;
    return BL_OK;
}

static bl_status check_range(bl_collection *plan, int number)
{
    const bl_option *option = &bl_options[number];
    const bl_setting *setting = &plan->options[number];
    bool is_memory = number == BL_OPTION_SYS_HARDWARE_MEM_FREQ;
    bool is_widened = is_memory && plan->product == BL_ATLAS_350;
    int64_t most = is_widened ? ATLAS_350_MEMORY_HERTZ : option->most;
    const char *unit = option->kind == BL_TAKES_MEGABYTES ? "MB" : "Hz";
    if (most == 0 && setting->number < option->least)
        return bl_add_remark(plan, BL_REMARK_ERROR, setting->line,
                             "%s is %" PRId64 " %s, but must be %" PRId64 " or more", option->name,
                             setting->number, unit, option->least);
    if (most == 0)
        return bl_add_remark(plan, BL_REMARK_NOTE, setting->line,
                             "no highest rate is published for %s, so none is checked",
                             option->name);
    if (setting->number < option->least || setting->number > most)
        return bl_add_remark(plan, BL_REMARK_ERROR, setting->line,
                             "%s is %" PRId64 " %s, but must be %" PRId64 " to %" PRId64 "%s",
                             option->name, setting->number, unit, option->least, most,
                             is_memory && !is_widened && setting->number > most
                                 ? " (only Atlas 350 takes more)"
                                 : "");
    if (setting->number > option->most)
        return bl_add_remark(plan, BL_REMARK_WARNING, setting->line,
                             "only QoS and SoC data are sampled at %" PRId64
                             " Hz; the rest of %s stays at %" PRId64 " Hz",
                             setting->number, option->name, option->most);
    return BL_OK;
}

static bl_status check_product(bl_collection *plan, int number)
{
    const bl_option *option = &bl_options[number];
    long line = plan->options[number].line;
    if (option->missing_on & plan->product)
        return bl_add_remark(plan, BL_REMARK_ERROR, line, "%s is not supported on %s", option->name,
                             bl_product_name(plan->product));
    if (option->missing_on && !plan->product)
        return bl_add_remark(plan, BL_REMARK_NOTE, line,
                             "%s is not supported on %s; give <collection> a product to check that",
                             option->name, bl_product_name(option->missing_on));
    return BL_OK;
}

static bl_status check_glibc(bl_collection *plan, long line)
{
    if (plan->glibc >= MENDED_GLIBC)
        return BL_OK;
    return bl_add_remark(
        plan, plan->glibc ? BL_REMARK_WARNING : BL_REMARK_NOTE, line,
        "with glibc before 2.34, collecting memory data can hit glibc bug 19329; %s",
        plan->glibc ? "upgrade glibc" : "give <collection> a glibc version to check that");
}

static bl_status check_raised_rate(bl_collection *plan, const bl_setting *memory)
{
    int64_t previous = plan->previous_memory_hertz;
    if (plan->product && !(plan->product & LOSING_SOC_DATA))
        return BL_OK;
    const char *where =
        plan->product ? bl_product_name(plan->product) : "Atlas 200I/500 A2, A2 and A3";
    if (previous == 0)
        return bl_add_remark(plan, BL_REMARK_NOTE, memory->line,
                             "on %s, raising this rate after a collection has ended can lose SoC "
                             "bandwidth data; give the option its previous rate to check that",
                             where);
    if (memory->number <= previous)
        return BL_OK;
    return bl_add_remark(plan, BL_REMARK_WARNING, memory->line,
                         "on %s, raising this rate from %" PRId64 " to %" PRId64
                         " Hz after a collection has ended can lose SoC bandwidth data",
                         where, previous, memory->number);
}

static bl_status check_dependencies(bl_collection *plan)
{
    const bl_setting *set = plan->options;
    if (set[BL_OPTION_LLC_MODE].line && !set[BL_OPTION_SYS_HARDWARE_MEM_FREQ].line)
        BL_TRY(bl_add_remark(plan, BL_REMARK_ERROR, set[BL_OPTION_LLC_MODE].line, "%s needs %s",
                             bl_options[BL_OPTION_LLC_MODE].name,
                             bl_options[BL_OPTION_SYS_HARDWARE_MEM_FREQ].name));
    if (set[BL_OPTION_HOST_SYS_USAGE_FREQ].line && !set[BL_OPTION_HOST_SYS_USAGE].line &&
        !set[BL_OPTION_HOST_SYS].line)
        return bl_add_remark(plan, BL_REMARK_WARNING, set[BL_OPTION_HOST_SYS_USAGE_FREQ].line,
                             "%s samples nothing without %s",
                             bl_options[BL_OPTION_HOST_SYS_USAGE_FREQ].name,
                             bl_options[BL_OPTION_HOST_SYS_USAGE].name);
    return BL_OK;
}

static bl_status check_ai_core(bl_collection *plan)
{
    const bl_setting *rate = &plan->ai_core_hertz;
    bl_name mode = plan->ai_core_mode.value;
    if (plan->ai_core.value && strcmp(plan->ai_core.value, "off") == 0 &&
        (mode || rate->value || plan->ai_core_metrics.value))
        BL_TRY(bl_add_remark(plan, BL_REMARK_WARNING, plan->ai_core.line,
                             "<ai-core> is off, so its other attributes do nothing"));
    if (!rate->value)
        return BL_OK;
    if (rate->number < 1 || rate->number > AI_CORE_HERTZ)
        return bl_add_remark(plan, BL_REMARK_ERROR, rate->line,
                             "the AI Core rate is %" PRId64 " Hz, but must be 1 to %d",
                             rate->number, AI_CORE_HERTZ);
    if (mode && strcmp(mode, "sample-based") != 0)
        return bl_add_remark(plan, BL_REMARK_WARNING, rate->line,
                             "the AI Core rate applies only in sample-based mode");
    return BL_OK;
}

bl_status bl_check_rules(bl_collection *plan)
{
    for (int number = 0; number < BL_OPTION_END; number++) {
        const bl_setting *setting = &plan->options[number];
        if (setting->line)
            BL_TRY(check_product(plan, number));
        if (setting->value && bl_options[number].least > 0)
            BL_TRY(check_range(plan, number));
    }
    const bl_setting *memory = &plan->options[BL_OPTION_SYS_HARDWARE_MEM_FREQ];
    if (memory->value) {
        BL_TRY(check_glibc(plan, memory->line));
        BL_TRY(check_raised_rate(plan, memory));
    }
    BL_TRY(check_dependencies(plan));
    return check_ai_core(plan);
}
