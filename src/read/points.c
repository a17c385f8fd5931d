#include "read/points.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "algorithms/points.h"
#include "base/csv.h"
#include "base/number.h"

typedef struct {
    bl_point_table *table;
    bl_error *error;
    size_t first_column; /* 1 where column 0 holds row numbers */
} point_reader;

/* Also true of "nan" and "inf", which must be refused rather than taken for a heading. */
static bool looks_numeric(const char *cell)
{
    char *end = NULL;
    (void)strtod(cell, &end);
    return end != cell && (!*end || *end == ',' || *end == ' ');
}

static bool holds_number(const bl_csv_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (looks_numeric(row->cells[i]))
            return true;
    return false;
}

/* A lone cell of text, which may well mention numbers. */
static bool is_title(const bl_csv_row *row)
{
    return row->count == 1 && isalpha((unsigned char)row->cells[0][0]) &&
           !looks_numeric(row->cells[0]);
}

/* A spreadsheet's "#DIV/0!" or "#N/A" is none. */
static bool is_comment(const char *cell)
{
    return cell[0] == '#' && (!isupper((unsigned char)cell[1]) || !strpbrk(cell, "/!?"));
}

/* strtod's result for a plain decimal of up to 19 digits, but faster. Both operands of
 * the division are exact, so rounding twice can only err on a tie, which is left to strtod. */
static bool parse_plain(const char *text, double *value)
{
    bool negative = *text == '-';
    const char *first = text + negative, *at = first, *point = NULL;
    uint64_t digits = 0, divisor = 1;
    for (; (*at >= '0' && *at <= '9') || (*at == '.' && !point); at++) {
        if (digits >= UINT64_MAX / 10 || divisor > UINT64_MAX / 10)
            return false;
        if (*at == '.') {
            point = at;
            continue;
        }
        digits = digits * 10 + (uint64_t)(*at - '0');
        divisor *= point ? 10 : 1;
    }
    if (LDBL_MANT_DIG < 64 || *at || at - first == (point != NULL))
        return false;
    long double quotient = (long double)digits / (long double)divisor;
    double rounded = (double)quotient;
    long double mirrored = quotient + (quotient - rounded);
    *value = negative ? -rounded : rounded;
    return quotient == rounded || (double)mirrored != mirrored;
}

/* Makes the words of a lone cell the row's cells, up to `room` of them. */
static void split_at_spaces(bl_csv_row *row, char **words, size_t room)
{
    char *rest = NULL, *text = row->cells[0];
    row->cells = words;
    row->count = 0;
    for (char *word = strtok_r(text, " ", &rest); word && row->count < room;
         word = strtok_r(NULL, " ", &rest))
        words[row->count++] = word;
}

static bl_status check_width(const point_reader *self, const bl_csv_row *row, size_t width)
{
    const bl_point_table *table = self->table;
    if (width == 0 || width > BL_MAX_DIMENSIONS)
        return BL_FAIL(self->error, BL_BAD_INPUT, "%s:%" PRIu64 ": a point has 1 to %d columns",
                       row->path, row->line, BL_MAX_DIMENSIONS);
    if (table->count > 0 && width != table->dimensions)
        return BL_FAIL(self->error, BL_BAD_INPUT,
                       "%s:%" PRIu64 ": has %zu columns, but the first point has %zu", row->path,
                       row->line, width, table->dimensions);
    if (table->count == INT32_MAX)
        return BL_FAIL(self->error, BL_BAD_INPUT, "%s: holds over %d points", row->path, INT32_MAX);
    return BL_OK;
}

static bl_status take_point(void *context, bl_csv_row *whole_row)
{
    point_reader *self = context;
    bl_point_table *table = self->table;
    bl_csv_row row = *whole_row;
    char *words[BL_MAX_DIMENSIONS + 2];
    while (!*row.cells[row.count - 1])
        row.count--;
    if (is_comment(row.cells[0]) || (table->count == 0 && is_title(&row)))
        return BL_OK;
    if (row.count == 1 && strchr(row.cells[0], ' '))
        split_at_spaces(&row, words, BL_COUNT_OF(words));
    if (table->count == 0 && !holds_number(&row)) {
        self->first_column = !*row.cells[0];
        return BL_OK;
    }

    size_t width = row.count - self->first_column;
    BL_TRY(check_width(self, &row, width));
    BL_NEED(BL_RESERVE(table->coordinates, table->coordinates.count + width));
    for (size_t i = self->first_column; i < row.count; i++) {
        double *value = &table->coordinates.at[table->coordinates.count++];
        if (!parse_plain(row.cells[i], value) && !bl_parse_real(bl_csv_number(&row, (int)i), value))
            return BL_FAIL(self->error, BL_BAD_INPUT,
                           "%s:%" PRIu64 ": column %zu reads \"%.40s\"; write a finite number, "
                           "such as 1234.5",
                           row.path, row.line, i + 1, row.cells[i]);
    }
    table->dimensions = width;
    table->count++;
    return BL_OK;
}

bl_status bl_read_points(const char *path, bl_point_table *table, bl_error *error)
{
    *table = (bl_point_table){0};
    point_reader self = {.table = table, .error = error};
    bl_status status = bl_csv_read(path, take_point, &self, error);
    if (status == BL_OK && table->count == 0)
        status = BL_FAIL(error, BL_BAD_INPUT, "%s: holds no points", path);
    if (status != BL_OK) {
        free(table->coordinates.at);
        *table = (bl_point_table){0};
    }
    return status == BL_DAMAGED ? BL_BAD_INPUT : status;
}
