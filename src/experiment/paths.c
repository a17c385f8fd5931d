#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): strverscmp */
#include "experiment/paths.h"

#include <glob.h>
#include <string.h>

#include "base/text.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* The same path twice: as it reads, and with only the file's own wildcards left special. */
typedef struct {
    bl_text plain, pattern;
} spelling;

static void add(spelling *self, const char *text, size_t length, bool is_literal)
{
    bl_text_append(&self->plain, text, length);
    for (size_t i = 0; i < length; i++)
        bl_text_add(&self->pattern, is_literal && strchr("*?[\\", text[i]) ? "\\%c" : "%c",
                    text[i]);
}

static bl_status substitute(spelling *self, const char *text, bl_error *error)
{
    while (*text) {
        bool braced = text[0] == '$' && text[1] == '{';
        size_t length = *text == '$' ? strspn(text + 1 + braced, NAME_LETTERS) : 0;
        if (length == 0) {
            add(self, text++, 1, false);
            continue;
        }
        bl_error name;
        bl_error_set(&name, "%.*s", (int)length, text + 1 + braced);
        const char *value = getenv(name.message), *rest = text + 1 + braced + length;
        const char *end = braced ? strchr(rest, '}') : rest;
        if (!end || (end != rest && !bl_starts_with(rest, ":-")))
            return BL_FAIL(error, BL_BAD_USAGE, "write ${%s} or ${%s:-default}", name.message,
                           name.message);
        if (value && *value)
            add(self, value, strlen(value), true);
        else if (end != rest)
            add(self, rest + 2, (size_t)(end - rest) - 2, true);
        else
            return BL_FAIL(error, BL_BAD_USAGE, "the variable %s is not set", name.message);
        text = end + braced;
    }
    return self->plain.failed || self->pattern.failed ? BL_NO_MEMORY : BL_OK;
}

static int in_counting_order(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bl_status add_matches(bl_names *names, const spelling *path, bl_paths *paths)
{
    glob_t found = {0};
    bool fits = !path->plain.failed && !path->pattern.failed &&
                glob(path->pattern.at, GLOB_NOSORT, NULL, &found) != GLOB_NOSPACE;
    bl_sort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, in_counting_order);
    for (size_t i = 0; i < BL_MAX(found.gl_pathc, 1) && fits; i++)
        fits = BL_PUSH(*paths, bl_intern_text(names, found.gl_pathc ? found.gl_pathv[i]
                                                                    : path->plain.at)) &&
               BL_LAST(*paths);
    globfree(&found);
    return fits ? BL_OK : BL_NO_MEMORY;
}

bl_status bl_expand_path(bl_names *names, const char *origin, const char *pattern, bl_paths *paths,
                         bl_error *error)
{
    spelling given = {0}, whole = {0};
    bl_status status = substitute(&given, pattern, error);
    if (status == BL_OK && !given.plain.at)
        status = BL_FAIL(error, BL_BAD_USAGE, "the path is empty");
    if (status == BL_OK) {
        add(&whole, origin, *given.plain.at == '/' ? 0 : (size_t)(bl_base_name(origin) - origin),
            true);
        bl_text_add(&whole.plain, "%s", given.plain.at);
        bl_text_add(&whole.pattern, "%s", given.pattern.at);
        status = add_matches(names, &whole, paths);
    }
    free(given.plain.at);
    free(given.pattern.at);
    free(whole.plain.at);
    free(whole.pattern.at);
    return status;
}
