#include "read/sequences.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/stream.h"

/* Symbol n is written spelling[n]. ClusteringSuite stops at X; other files may use the rest. */
static const char spelling[] = "ZABCDEFGHIKLMNPQRSTVWYXJOU";
enum {
    ALL_HIGHER = 22
};

typedef struct {
    bl_sequence_file *file;
    const char *path;
    bl_error *error;
    uint64_t line;
    uint8_t letters[256]; /* by character: its symbol plus one */
} sequence_reader;

char bl_sequence_letter(uint32_t cluster)
{
    return spelling[BL_MIN(cluster, ALL_HIGHER)];
}

static bl_status start_row(bl_sequence_file *file, const char *title)
{
    BL_NEED(BL_PUSH(file->starts, file->symbols.count) && BL_PUSH(file->titles, NULL));
    if (title)
        BL_NEED(BL_LAST(file->titles) = strdup(title));
    return BL_OK;
}

static bl_status add_symbol(sequence_reader *self, uint32_t symbol, bool is_letter)
{
    bl_sequence_file *file = self->file;
    if (file->symbols.count > 0 && is_letter != file->letters)
        return BL_FAIL(self->error, BL_BAD_INPUT,
                       "%s:%" PRIu64 ": mixes letters and numbers; a title line begins with '>'",
                       self->path, self->line);
    if (file->symbols.count == INT32_MAX)
        return BL_FAIL(self->error, BL_BAD_INPUT, "%s: holds over %d symbols", self->path,
                       INT32_MAX);
    BL_NEED(BL_PUSH(file->symbols, symbol));
    file->letters = is_letter;
    file->alphabet = BL_MAX(file->alphabet, (size_t)symbol + 1);
    return BL_OK;
}

static bl_status add_symbols(sequence_reader *self, char *text, const char *end)
{
    for (char *at = text; at < end;) {
        unsigned char c = (unsigned char)*at;
        if (self->letters[c]) {
            BL_TRY(add_symbol(self, self->letters[c] - 1U, true));
            at++;
            continue;
        }
        if (isdigit(c)) {
            unsigned long number = strtoul(at, &at, 10);
            if (number >= BL_SYMBOL_LIMIT)
                return BL_FAIL(self->error, BL_BAD_INPUT,
                               "%s:%" PRIu64 ": cluster numbers must be below %d; put commas "
                               "between them",
                               self->path, self->line, BL_SYMBOL_LIMIT);
            BL_TRY(add_symbol(self, (uint32_t)number, false));
            continue;
        }
        bool is_gap = c == '-' && !isdigit((unsigned char)at[1]);
        if (!is_gap && (!c || !strchr(",; \t\r", c)))
            return BL_FAIL(self->error, BL_BAD_INPUT,
                           "%s:%" PRIu64 ": character %td is no cluster number (0 or more), "
                           "letter or gap ('-')",
                           self->path, self->line, at - text + 1);
        at++;
    }
    return BL_OK;
}

static bl_status read_rows(sequence_reader *self, bl_stream *stream)
{
    bl_sequence_file *file = self->file;
    for (bl_line line;;) {
        BL_TRY(bl_stream_line(stream, &line));
        if (!line.text)
            break;
        self->line = line.number;
        if (memchr(line.text, '\r', line.length))
            return BL_FAIL(self->error, BL_BAD_INPUT,
                           "%s: its lines end in CR alone; convert them to LF", self->path);
        size_t indent = strspn(line.text, " \t");
        char *text = line.text + indent;
        if (indent == line.length || *text == '#' || *text == ';')
            continue;
        bool titled = file->titles.count > 0 && BL_LAST(file->titles);
        if (*text == '>' && !titled && file->titles.count > 0)
            return BL_FAIL(self->error, BL_BAD_INPUT,
                           "%s:%" PRIu64 ": text stands above this first title; remove it",
                           self->path, self->line);
        if (*text == '>' || !titled)
            BL_TRY(start_row(file, *text == '>' ? bl_trim(text + 1) : NULL));
        if (*text != '>')
            BL_TRY(add_symbols(self, line.text, line.text + line.length));
    }
    if (file->symbols.count == 0)
        return BL_FAIL(self->error, BL_BAD_INPUT, "%s: holds no sequences", self->path);
    BL_NEED(BL_PUSH(file->starts, file->symbols.count));
    return BL_OK;
}

bl_status bl_read_sequences(const char *path, bl_sequence_file *file, bl_error *error)
{
    *file = (bl_sequence_file){0};
    bl_stream *stream = NULL;
    BL_TRY(bl_stream_open(path, &stream, error));
    sequence_reader self = {.file = file, .path = path, .error = error};
    for (uint8_t i = 0; spelling[i]; i++)
        self.letters[(int)spelling[i]] = self.letters[tolower(spelling[i])] = i + 1;
    bl_status status = read_rows(&self, stream);
    bl_stream_close(stream);
    if (status != BL_OK)
        bl_sequence_file_free(file);
    return status == BL_DAMAGED ? BL_BAD_INPUT : status;
}

void bl_sequence_file_free(bl_sequence_file *file)
{
    for (size_t i = 0; i < file->titles.count; i++)
        free(file->titles.at[i]);
    free(file->titles.at);
    free(file->starts.at);
    free(file->symbols.at);
    *file = (bl_sequence_file){0};
}

/* Returns where the symbol's text ends. */
static char *spell(const bl_sequence_file *file, uint32_t symbol, char *out)
{
    if (file->letters) {
        *out = spelling[symbol < sizeof spelling - 1 ? symbol : ALL_HIGHER];
        return out + 1;
    }
    if (symbol > 9)
        out = spell(file, symbol / 10, out);
    *out = (char)('0' + symbol % 10);
    return out + 1;
}

void bl_write_sequences(const bl_sequence_file *file, const uint32_t *positions, size_t width,
                        bl_text *text)
{
    char *line = malloc(width * sizeof "4294967295" + 1);
    text->failed |= !line;
    for (size_t row = 0; row < file->titles.count && line; row++) {
        if (file->titles.at[row])
            bl_text_add(text, ">%s\n", file->titles.at[row]);
        size_t next = file->starts.at[row], end = file->starts.at[row + 1];
        char *out = line;
        for (size_t column = 0; column < width; column++) {
            if (column > 0 && !file->letters)
                *out++ = ',';
            if (next < end && positions[next] == column)
                out = spell(file, file->symbols.at[next++], out);
            else
                *out++ = '-';
        }
        *out++ = '\n';
        bl_text_append(text, line, (size_t)(out - line));
    }
    free(line);
}
