#include "read/paraver/records.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"

#define WORD 8
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

bl_status bl_prv_open(const char *path, bl_prv_file *file, bl_error *error)
{
    *file = (bl_prv_file){0};
    BL_TRY(bl_stream_open(path, &file->stream, error));
    do {
        BL_TRY(bl_stream_line(file->stream, &file->line));
        if (!file->line.text)
            return BL_FAIL(error, BL_BAD_INPUT, "%s: it is empty", path);
    } while (strspn(file->line.text, " \t") == file->line.length);
    BL_TRY(bl_prv_parse_header(path, &file->line, &file->header, error));
    file->last_tick = BL_TIME_LIMIT / file->header.tick;
    return BL_OK;
}

void bl_prv_close(bl_prv_file *file)
{
    bl_stream_close(file->stream);
    bl_prv_header_free(&file->header);
    free(file->fields.at);
    *file = (bl_prv_file){0};
}

/* Eight bytes from `at`, the first lowest, each less '0'. Nothing past `last_word` + 8 is read. */
static inline uint64_t load_digits(const char *at, const char *last_word)
{
    const char *from = BL_MIN(at, last_word);
    uint64_t word = 0;
    memcpy(&word, from, WORD);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word >> 8 * (at - from) ^ EACH_BYTE('0');
}

/* The top bit is set in the first byte that is no digit. */
static inline uint64_t non_digits(uint64_t digits)
{
    return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

/* Joins eight digits into pairs, fours and then one number. */
static inline uint64_t join_digits(uint64_t digits)
{
    digits = (digits * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return digits * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* Splits a line of plain numbers of up to 15 digits, eight bytes at a time. That is nearly every
 * line of a trace, and most of the cost of reading one. 0: the line is of another form. */
static size_t split_quickly(const bl_line *line, int64_t *fields)
{
    static const uint64_t powers[WORD] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    if (line->length < WORD)
        return 0;
    const char *end = line->text + line->length, *last_word = end + 1 - WORD;
    int64_t *field = fields;
    for (const char *at = line->text + 2;; at++) {
        uint64_t digits = load_digits(at, last_word), stops = non_digits(digits);
        if (stops) {
            int length = __builtin_ctzll(stops) / 8;
            if (length == 0)
                return 0;
            *field++ = (int64_t)join_digits(digits << (64 - 8 * length));
            at += length;
        } else {
            uint64_t more = load_digits(at + WORD, last_word);
            if (!(stops = non_digits(more)))
                return 0;
            int length = __builtin_ctzll(stops) / 8;
            *field++ = (int64_t)(join_digits(digits) * powers[length] +
                                 join_digits(more << 8 << (56 - 8 * length)));
            at += WORD + length;
        }
        if (*at != ':')
            return at == end ? (size_t)(field - fields) : 0;
    }
}

/* Also takes signs, all 64 bits, blanks around numbers and a last colon. 0: it is malformed. */
static size_t split_carefully(const char *at, const char *end, int64_t *fields)
{
    size_t count = 0;
    while (*at == ':') {
        at += 1 + strspn(at + 1, " \t\r");
        bool negative = *at == '-';
        if (at == end)
            break;
        if (!isdigit((unsigned char)at[negative]))
            return 0;
        uint64_t value = 0;
        for (at += negative; isdigit((unsigned char)*at); at++)
            if (__builtin_mul_overflow(value, 10, &value) ||
                __builtin_add_overflow(value, *at - '0', &value))
                return 0;
        fields[count++] = (int64_t)(negative ? -value : value);
        at += strspn(at, " \t\r");
    }
    return at == end ? count : 0;
}

static inline bool to_nanoseconds(bl_prv_file *file, size_t place)
{
    int64_t *time = &file->fields.at[place];
    if ((uint64_t)*time > (uint64_t)file->last_tick)
        return false;
    *time *= file->header.tick;
    return true;
}

/* The rank that the fields from BL_PRV_CPU to BL_PRV_THREAD name, or BL_NONE. */
static inline int32_t rank_of(const bl_prv_header *header, const int64_t *fields)
{
    int32_t rank = bl_prv_rank(header, fields[BL_PRV_APPLICATION], fields[BL_PRV_TASK]);
    int64_t thread = fields[BL_PRV_THREAD];
    return rank != BL_NONE && thread >= 1 && thread <= header->tasks.at[rank].threads ? rank
                                                                                      : BL_NONE;
}

static inline bool has_its_fields(bl_prv_kind kind, size_t count)
{
    switch (kind) {
    case BL_PRV_STATE:
        return count == BL_PRV_STATE_VALUE + 1;
    case BL_PRV_EVENT:
        return count >= BL_PRV_BODY && (count - BL_PRV_BODY) % 2 == 0;
    case BL_PRV_MESSAGE:
        return count == BL_PRV_MESSAGE_TAG + 1;
    case BL_PRV_COLLECTIVE:
        return count > BL_PRV_COLLECTIVE_RECEIVED;
    default:
        return count >= BL_PRV_COMMUNICATOR_MEMBERS;
    }
}

/* Checks the record and converts its times. Returns what is wrong with it, or NULL. */
static const char *check(bl_prv_file *file)
{
    static const char bad_time[] = "a time is negative or too large";
    const int64_t *fields = file->fields.at;
    if (file->fields.count == 0)
        return "a field is no 64-bit number";
    if (!has_its_fields(file->kind, file->fields.count))
        return "the record has the wrong number of fields";
    if (file->kind == BL_PRV_COMMUNICATOR)
        return NULL;
    if ((file->rank = rank_of(&file->header, fields)) == BL_NONE)
        return "the header has no such task or thread";
    file->thread = (int32_t)fields[BL_PRV_THREAD] - 1;
    if (!to_nanoseconds(file, BL_PRV_TIME))
        return bad_time;
    if (file->kind == BL_PRV_STATE) {
        if (!to_nanoseconds(file, BL_PRV_STATE_END))
            return bad_time;
        if (fields[BL_PRV_STATE_END] < fields[BL_PRV_TIME])
            return "the state ends before it begins";
    } else if (file->kind == BL_PRV_MESSAGE) {
        if ((file->receiver = rank_of(&file->header, fields + BL_PRV_RECEIVER)) == BL_NONE)
            return "the header has no such receiver";
        if (!to_nanoseconds(file, BL_PRV_RECEIVER + BL_PRV_TIME) ||
            !to_nanoseconds(file, BL_PRV_ARRIVAL))
            return bad_time;
    }
    return NULL;
}

static bl_prv_kind kind_of(const char *text, const char *end)
{
    if (text == end || *text == '#')
        return BL_PRV_OTHER;
    if (text[1] != ':')
        return BL_PRV_MALFORMED;
    if (*text >= '1' && *text <= '4')
        return (bl_prv_kind)(BL_PRV_STATE + (*text - '1'));
    if (*text == 'c' || *text == 'C')
        return BL_PRV_COMMUNICATOR;
    return *text == 'i' || *text == 'I' ? BL_PRV_OTHER : BL_PRV_MALFORMED;
}

bl_status bl_prv_next(bl_prv_file *file)
{
    file->kind = BL_PRV_END;
    BL_TRY(bl_stream_line(file->stream, &file->line));
    return file->line.text ? bl_prv_parse_line(file) : BL_OK;
}

bl_status bl_prv_parse_line(bl_prv_file *file)
{
    const bl_line *line = &file->line;
    const char *text = line->text, *end = text + line->length;
    while (*text == ' ' || *text == '\t' || *text == '\r')
        text++;
    file->kind = kind_of(text, end);
    file->fault = "the line is no Paraver record";
    if (file->kind == BL_PRV_OTHER || file->kind == BL_PRV_MALFORMED)
        return BL_OK;
    BL_NEED(BL_RESERVE(file->fields, line->length / 2));
    file->fields.count = text == line->text ? split_quickly(line, file->fields.at) : 0;
    if (file->fields.count == 0)
        file->fields.count = split_carefully(text + 1, end, file->fields.at);
    if ((file->fault = check(file)))
        file->kind = BL_PRV_MALFORMED;
    return BL_OK;
}

static size_t without_suffix(const char *path, size_t length, const char *suffix)
{
    size_t cut = strlen(suffix);
    return length > cut && strncasecmp(path + length - cut, suffix, cut) == 0 ? length - cut
                                                                              : length;
}

char *bl_prv_companion(const char *path, const char *suffix)
{
    size_t stem = without_suffix(path, without_suffix(path, strlen(path), ".gz"), ".prv");
    return bl_format("%.*s%s", (int)stem, path, suffix);
}

bl_status bl_prv_find_companion(const char *path, const char *suffix, char **found)
{
    *found = NULL;
    char *stem = bl_prv_companion(path, "");
    BL_NEED(stem);
    size_t stem_length = strlen(stem);
    bl_status status = BL_OK;
    for (int form = 0; form < 3 && !*found; form++) {
        char *candidate = bl_format("%s%s%s", stem, suffix, form == 1 ? ".gz" : "");
        if (!candidate) {
            status = BL_NO_MEMORY;
            break;
        }
        for (char *at = candidate + stem_length; form == 2 && *at; at++)
            *at = (char)toupper((unsigned char)*at);
        if (access(candidate, F_OK) == 0)
            *found = candidate;
        else
            free(candidate);
    }
    free(stem);
    return status;
}
