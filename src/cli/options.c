#include <ctype.h>
#include <string.h>

#include "cli/cli.h"

bl_status parse_options(invocation *call, const struct option *options, option_handler *handle,
                        void *context)
{
    char letters[64] = ":";
    size_t length = 1;
    for (const struct option *option = options; option->name && length + 3 < sizeof letters;
         option++) {
        if (option->val < 128 && isalpha(option->val)) {
            letters[length++] = (char)option->val;
            if (option->has_arg)
                letters[length++] = ':';
        }
    }
    opterr = 0;
    for (int option = 0;
         (option = getopt_long(call->count, call->words, letters, options, NULL)) != -1;) {
        if (option == '?' && optopt > 0 && optopt < 128)
            return BL_FAIL(&call->error, BL_BAD_USAGE, "unknown option -%c", optopt);
        if (option == '?' || option == ':')
            return BL_FAIL(&call->error, BL_BAD_USAGE,
                           option == '?' ? "unknown option %s" : "%s needs a value",
                           call->words[optind - 1]);
        BL_TRY(handle(context, option, optarg, &call->error));
    }
    call->words += optind;
    call->count -= optind;
    return BL_OK;
}

void add_settings(struct option *options, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        size_t place = 0;
        while (options[place].name && strcmp(options[place].name, names[i]) != 0)
            place++;
        if (!options[place].name && place + 1 < MOST_OPTIONS)
            options[place] = (struct option){names[i], required_argument, NULL, OPTION_SETTING + i};
    }
}

bl_status expect_words(invocation *call, int fewest, int most, const char *what)
{
    if (call->count < fewest)
        return BL_FAIL(&call->error, BL_BAD_USAGE, "give %s", what);
    if (call->count > most)
        return BL_FAIL(&call->error, BL_BAD_USAGE, "'%s' is one argument too many",
                       call->words[most]);
    return BL_OK;
}

bl_status parse_selection(bl_selection *selection, int option, const char *value, bl_error *error)
{
    switch (option) {
    case OPTION_RANK:
        return bl_value_whole("--rank", value, 0, INT32_MAX, &selection->rank, error);
    case OPTION_ITERATION:
        return bl_value_whole("--iteration", value, 0, INT32_MAX, &selection->iteration, error);
    case OPTION_MODEL:
        return bl_value_whole("--model", value, 0, INT32_MAX, &selection->model, error);
    case OPTION_RUN:
        return bl_value_whole("--run", value, 1, INT32_MAX, &selection->run, error);
    case OPTION_TOP:
        return bl_value_size("--top", value, 1, &selection->top, error);
    default:
        selection->sort = value;
        return BL_OK;
    }
}

bl_status with_store(const char *path, store_user *use, void *context, bl_error *error)
{
    bl_store store;
    bl_status status = bl_store_open(path, &store, error);
    return bl_store_close(&store, status == BL_OK ? use(context, &store) : status);
}
