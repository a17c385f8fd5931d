/* Writes a plan for the shell, for C and for people. Text from the file stays text in each. */
#include <string.h>

#include "collection/collection.h"

static void add_shell_word(bl_text *out, const char *text)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789,._-";
    if (text[strspn(text, harmless)] == '\0') {
        bl_text_add(out, "%s", text);
        return;
    }
    bl_text_add(out, "'");
    for (; *text; text++) {
        if (*text == '\'')
            bl_text_add(out, "'\\''");
        else
            bl_text_append(out, text, 1);
    }
    bl_text_add(out, "'");
}

/* '?' could begin a trigraph. Octal escapes, unlike hexadecimal ones, end after three digits. */
static void add_c_string(bl_text *out, const char *text)
{
    bl_text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~')
            bl_text_add(out, "\\%03o", *at);
        else
            bl_text_add(out, "%s%c", strchr("\"\\?", *at) ? "\\" : "", *at);
    }
    bl_text_add(out, "\"");
}

/* Flags are separated by spaces from `start` on. */
static void add_flag(bl_text *out, size_t start, const char *flag, const char *value)
{
    if (!flag || !value)
        return;
    bl_text_add(out, "%s%s=", out->count > start ? " " : "", flag);
    add_shell_word(out, value);
}

static void add_core_flags(const bl_collection *plan, bl_text *out, size_t start)
{
    add_flag(out, start, "--ai-core", plan->ai_core.value);
    add_flag(out, start, "--aic-mode", plan->ai_core_mode.value);
    add_flag(out, start, "--aic-metrics", plan->ai_core_metrics.value);
    add_flag(out, start, "--aic-freq", plan->ai_core_hertz.value);
    add_flag(out, start, "--aicpu", plan->ai_cpu.value);
}

bl_status bl_collection_emit_msprof(const bl_collection *plan, bl_text *out, bl_error *error)
{
    size_t start = out->count;
    for (int number = 0; number < BL_OPTION_END; number++) {
        const bl_option *option = &bl_options[number];
        const bl_setting *setting = &plan->options[number];
        if (!setting->value)
            continue;
        if (!option->value_flag)
            return BL_FAIL(error, BL_BAD_INPUT,
                           "%s:%ld: %s has no documented msprof flag; set it from C (--emit c)",
                           plan->path, setting->line, option->name);
        add_flag(out, start, option->switch_flag, "on");
        add_flag(out, start, option->value_flag, setting->value);
    }
    add_core_flags(plan, out, start);
    bl_text_add(out, "\n");
    return out->failed ? BL_NO_MEMORY : BL_OK;
}

bl_status bl_collection_emit_c(const bl_collection *plan, bl_text *out)
{
    bl_text_add(out, "#include \"acl/acl_prof.h\"\n\n"
                     "/* Call between aclprofInit and aclprofStart. */\n"
                     "aclError set_profiling_options(void)\n{\n"
                     "    aclError status = ACL_SUCCESS;\n");
    for (int number = 0; number < BL_OPTION_END; number++) {
        bl_name value = plan->options[number].value;
        if (!value)
            continue;
        bl_text_add(out, "    if (status == ACL_SUCCESS)\n        status = aclprofSetConfig(%s, ",
                    bl_options[number].name);
        add_c_string(out, value);
        bl_text_add(out, ", %zu);\n", strlen(value));
    }
    bl_text_add(out, "    return status;\n}\n");
    if (plan->ai_core.value || plan->ai_cpu.value) {
        bl_text_add(out, "\n/* aclprofSetConfig has no option for these; see aclprofCreateConfig:\n"
                         " * ");
        add_core_flags(plan, out, out->count);
        bl_text_add(out, " */\n");
    }
    return out->failed ? BL_NO_MEMORY : BL_OK;
}

bl_status bl_collection_describe(const bl_collection *plan, bl_text *out)
{
    for (int number = 0; number < BL_OPTION_END; number++) {
        const bl_option *option = &bl_options[number];
        bl_name value = plan->options[number].value;
        if (!value)
            continue;
        bl_text_add(out, "%s (%d): ", option->name, number);
        if (option->kind == BL_TAKES_TEXT)
            add_c_string(out, value);
        else
            bl_text_add(out, "%s%s", value, option->kind == BL_TAKES_HERTZ ? " Hz" : "");
        bl_text_add(out, "\n");
    }
    const struct {
        const char *label, *value, *unit;
    } cores[] = {{"AI Core", plan->ai_core.value, ""},
                 {"AI Core mode", plan->ai_core_mode.value, ""},
                 {"AI Core metrics", plan->ai_core_metrics.value, ""},
                 {"AI Core rate", plan->ai_core_hertz.value, " Hz"},
                 {"AI CPU", plan->ai_cpu.value, ""}};
    for (size_t i = 0; i < BL_COUNT_OF(cores); i++)
        if (cores[i].value)
            bl_text_add(out, "%s: %s%s\n", cores[i].label, cores[i].value, cores[i].unit);
    return out->failed ? BL_NO_MEMORY : BL_OK;
}
