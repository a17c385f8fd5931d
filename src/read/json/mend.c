#include "read/json/mend.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/vector.h"

enum {
    SEARCH = 8192,         /* how far the end of a string with stray quotes is looked for */
    KEY_LIMIT = 256,       /* how long a key may be that shows such an end */
    LOOKAHEAD = 2 * SEARCH /* input that must follow a token before it is judged */
};

typedef enum {
    KEY,
    MEMBER_VALUE,
    ELEMENT
} place;

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

/* The closing quote by JSON's own rules, or NULL. */
static const char *regular_end(const char *at, const char *end)
{
    for (; at < end; at += *at == '\\' && at + 1 < end ? 2 : 1)
        if (*at == '"')
            return at;
    return NULL;
}

static bool is_key(const char *at, const char *end)
{
    if (*at != '"')
        return false;
    const char *close = regular_end(at + 1, at + BL_MIN(end - at, KEY_LIMIT));
    if (!close)
        return end - at <= KEY_LIMIT;
    close = skip_space(close + 1, end);
    return close == end || *close == ':';
}

/* Whether what follows `quote` is what follows a string in that place. */
static bool can_close(const char *quote, const char *end, place where)
{
    const char *next = skip_space(quote + 1, end);
    if (next == end)
        return true;
    if (where != MEMBER_VALUE)
        return is_one_of(*next, where == KEY ? ":" : ",]");
    const char *after = skip_space(next + 1, end);
    if (*next == '}')
        return after == end || is_one_of(*after, ",}]");
    return *next == ',' && (after == end || is_one_of(*after, ",}") || is_key(after, end));
}

/* The end of a string that was written with no escaping. Quotes inside mostly come in pairs, so an
 * end after an even number of them is preferred. */
static const char *unescaped_end(const char *text, const char *end, place where)
{
    const char *first = NULL, *limit = text + BL_MIN(end - text, SEARCH);
    size_t inside = 0;
    for (const char *at = text; at < limit && *at != '\n'; at++) {
        if (*at != '"')
            continue;
        bool paired = inside++ % 2 == 0;
        if (!can_close(at, end, where))
            continue;
        if (paired)
            return at;
        first = first ? first : at;
    }
    return first;
}

static bool is_escape(const char *at, const char *end)
{
    if (end - at >= 6 && at[1] == 'u')
        return isxdigit((unsigned char)at[2]) && isxdigit((unsigned char)at[3]) &&
               isxdigit((unsigned char)at[4]) && isxdigit((unsigned char)at[5]);
    return end - at >= 2 && is_one_of(at[1], "\"\\/bfnrt");
}

/* One stray backslash shows that none is an escape: C:\Users\tom has no tab. */
static bool has_stray_backslash(const char *at, const char *end)
{
    for (; at < end; at++)
        if (*at == '\\' && !is_escape(at++, end))
            return true;
    return false;
}

static void write_string(bl_text *output, const char *at, const char *end, bool unescaped)
{
    size_t line_ends = 0;
    bl_text_append(output, "\"", 1);
    while (at < end) {
        const char *plain = at;
        while (at < end && (unsigned char)*at >= ' ' && !(unescaped && is_one_of(*at, "\"\\")))
            at++;
        bl_text_append(output, plain, (size_t)(at - plain));
        if (at < end) {
            line_ends += *at == '\n';
            bl_text_add(output, "\\u%04x", (unsigned)*at++);
        }
    }
    bl_text_append(output, "\"", 1);
    while (line_ends-- > 0)
        bl_text_append(output, "\n", 1);
}

static place place_of_next(const bl_mender *self)
{
    if (self->depth > BL_JSON_DEPTH_LIMIT || !self->in_object[self->depth])
        return ELEMENT;
    return self->previous == ':' ? MEMBER_VALUE : KEY;
}

static void begin_token(bl_mender *self, char token)
{
    if (self->previous == ':' && is_one_of(token, ",}"))
        bl_text_append(&self->output, "null", 4);
    if (self->holds_comma && !is_one_of(token, ",}]"))
        bl_text_append(&self->output, ",", 1);
    self->holds_comma = token == ',' && !is_one_of(self->previous, "{[");
    if (token != ',' || self->holds_comma)
        self->previous = token;
}

/* Returns what follows the string, or NULL when more input is needed. */
static const char *mend_string(bl_mender *self, const char *quote, const char *end, bool last)
{
    place where = place_of_next(self);
    const char *text = quote + 1, *close = regular_end(text, end), *other = NULL;
    if (!last && (!close || end - close < LOOKAHEAD))
        return NULL;
    if (!close || !can_close(close, end, where))
        other = unescaped_end(text, end, where);
    begin_token(self, 'v');
    if (!close && !other) {
        bl_text_append(&self->output, "\"", 1);
        return end;
    }
    close = other ? other : close;
    write_string(&self->output, text, close, other || has_stray_backslash(text, close));
    return close + 1;
}

static bool means_no_number(const char *word, size_t length)
{
    static const char *const words[] = {"inf", "infinity", "nan", "nan(ind)", "n/a", "none"};
    if (*word == '-' || *word == '+') {
        word++;
        length--;
    }
    for (size_t i = 0; i < BL_COUNT_OF(words); i++)
        if (strlen(words[i]) == length && strncasecmp(word, words[i], length) == 0)
            return true;
    return false;
}

static const char *mend_word(bl_mender *self, const char *word, const char *end, bool last)
{
    const char *at = word + 1;
    while (at < end && !is_space(*at) && !is_one_of(*at, ",:{}[]\""))
        at++;
    if (at == end && !last)
        return NULL;
    begin_token(self, 'v');
    if (means_no_number(word, (size_t)(at - word)))
        bl_text_append(&self->output, "null", 4);
    else
        bl_text_append(&self->output, word, (size_t)(at - word));
    return at;
}

static const char *mend_token(bl_mender *self, const char *at, const char *end, bool last)
{
    if (is_space(*at)) {
        const char *next = skip_space(at, end);
        bl_text_append(&self->output, at, (size_t)(next - at));
        return next;
    }
    if (*at == '"')
        return mend_string(self, at, end, last);
    if (!is_one_of(*at, ",:{}[]"))
        return mend_word(self, at, end, last);
    begin_token(self, *at);
    if (*at != ',')
        bl_text_append(&self->output, at, 1);
    if (is_one_of(*at, "{[") && ++self->depth <= BL_JSON_DEPTH_LIMIT)
        self->in_object[self->depth] = *at == '{';
    if (is_one_of(*at, "}]") && self->depth > 0)
        self->depth--;
    return at + 1;
}

bl_status bl_mend(bl_mender *mender, const char *bytes, size_t length)
{
    bl_text *waiting = &mender->waiting;
    bl_text_append(waiting, bytes, length);
    BL_NEED(!waiting->failed);
    mender->output.count = 0;
    const char *at = waiting->at, *end = at + waiting->count;
    for (const char *next = NULL; at < end && (next = mend_token(mender, at, end, length == 0));)
        at = next;
    waiting->count = (size_t)(end - at);
    memmove(waiting->at, at, waiting->count);
    return mender->output.failed ? BL_NO_MEMORY : BL_OK;
}

void bl_mender_free(bl_mender *mender)
{
    free(mender->waiting.at);
    free(mender->output.at);
}
