#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/cli.h"

enum {
    MOST_THREADS = 1024
};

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

bl_status expect_words(invocation *call, int fewest, int most, const char *what)
{
    if (call->count < fewest)
        return BL_FAIL(&call->error, BL_BAD_USAGE, "give %s", what);
    if (call->count > most)
        return BL_FAIL(&call->error, BL_BAD_USAGE, "'%s' is one argument too many",
                       call->words[most]);
    return BL_OK;
}

bl_status parse_whole(const char *option, const char *text, int64_t least, int64_t most,
                      int64_t *value, bl_error *error)
{
    if (bl_parse_integer(text, value) && *value >= least && *value <= most)
        return BL_OK;
    return BL_FAIL(error, BL_BAD_USAGE, "%s takes a whole number from %lld to %lld, not '%s'",
                   option, (long long)least, (long long)most, text);
}

bl_status parse_size(const char *option, const char *text, size_t least, size_t *value,
                     bl_error *error)
{
    int64_t whole = 0;
    BL_TRY(parse_whole(option, text, (int64_t)least, INT32_MAX, &whole, error));
    *value = (size_t)whole;
    return BL_OK;
}

bl_status parse_threads(const char *text, int *threads, bl_error *error)
{
    int64_t whole = 0;
    BL_TRY(parse_whole("--threads", text, 1, MOST_THREADS, &whole, error));
    *threads = (int)whole;
    return BL_OK;
}

bl_status parse_positive(const char *option, const char *text, double *value, bl_error *error)
{
    if (bl_parse_real(text, value) && *value > 0)
        return BL_OK;
    return BL_FAIL(error, BL_BAD_USAGE, "%s takes a number above 0, not '%s'", option, text);
}

bl_status parse_share(const char *option, const char *text, double *value, bl_error *error)
{
    char number[64];
    bool percent = bl_ends_with(text, "%");
    snprintf(number, sizeof number, "%.*s", (int)strlen(text) - percent, text);
    if (!bl_parse_real(bl_trim(number), value) || *value < 0 || *value > 1e4)
        return BL_FAIL(error, BL_BAD_USAGE, "%s takes a share such as 5%% or 0.05, not '%s'",
                       option, text);
    *value /= percent || *value >= 1 ? 100 : 1;
    return BL_OK;
}

bl_status parse_choice(const char *option, const char *text, const char *const *choices,
                       int *choice, bl_error *error)
{
    char listed[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *choice = i;
            return BL_OK;
        }
        size_t used = strlen(listed);
        snprintf(listed + used, sizeof listed - used, "%s%s",
                 i == 0           ? ""
                 : choices[i + 1] ? ", "
                                  : " or ",
                 choices[i]);
    }
    return BL_FAIL(error, BL_BAD_USAGE, "%s takes %s, not '%s'", option, listed, text);
}

bl_status parse_selection(bl_selection *selection, int option, const char *value, bl_error *error)
{
    switch (option) {
    case OPTION_RANK:
        return parse_whole("--rank", value, 0, INT32_MAX, &selection->rank, error);
    case OPTION_ITERATION:
        return parse_whole("--iteration", value, 0, INT32_MAX, &selection->iteration, error);
    case OPTION_MODEL:
        return parse_whole("--model", value, 0, INT32_MAX, &selection->model, error);
    case OPTION_TOP:
        return parse_size("--top", value, 1, &selection->top, error);
    default:
        selection->sort = value;
        return BL_OK;
    }
}
