#include "collection/collection.h"
#include "cli/cli.h"

static const char *const forms[] = {"msprof", "c", NULL};

static bl_status take_option(void *context, int option, const char *value, bl_error *error)
{
    (void)option;
    return bl_value_choice("--emit", value, forms, context, error);
}

static bl_status present(const bl_collection *plan, int form, invocation *call)
{
    BL_EACH(const bl_remark, remark, plan->remarks)
        print_message("%s", remark->text);
    if (plan->error_count > 0) {
        call->exit_status = 1;
        return BL_OK;
    }
    bl_text text = {0};
    bl_status status = form < 0    ? bl_collection_describe(plan, &text)
                       : form == 0 ? bl_collection_emit_msprof(plan, &text, &call->error)
                                   : bl_collection_emit_c(plan, &text);
    text.count = status == BL_OK ? text.count : 0;
    BL_TRY(print_text(&text));
    return status;
}

static bl_status run(invocation *call)
{
    static const struct option options[] = {{"emit", required_argument, NULL, 256}, {0}};
    int form = -1;
    BL_TRY(parse_options(call, options, take_option, &form));
    BL_TRY(expect_words(call, 1, 1, "a collection plan"));
    bl_collection plan = {0};
    bl_status status = bl_collection_load(call->words[0], &plan, &call->error);
    if (status == BL_OK)
        status = present(&plan, form, call);
    bl_collection_free(&plan);
    return status;
}

const command collection_command = {
    "collection", "check a plan for an Ascend capture, and write its flags",
    "Usage: burstline collection FILE.xml [--emit msprof|c]\n\n"
    "Checks the planned profiler options against the vendor's ranges, dependencies and product\n"
    "limits. The exit status is 1 if the plan breaks a rule.\n\n"
    "  --emit FORM   print msprof's flags, or a C function with the aclprofSetConfig calls\n\n"
    "Examples:\n"
    "  burstline collection experiments/collection.xml\n"
    "  burstline collection experiments/collection.xml --emit c\n",
    NULL, run};
