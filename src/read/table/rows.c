/* From the text of one span table to its tracks. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/csv.h"
#include "base/hash.h"
#include "base/text.h"
#include "read/counters.h"
#include "read/table/header.h"
#include "read/table/table.h"

typedef struct {
    bl_name label;
    int counter;     /* its place in the table's counters, once it has held a number; or -1 */
    uint64_t misfit; /* the first line on which it holds other text, or 0 */
} extra_column;

typedef struct {
    bl_span_table *table;
    const bl_file *file;
    bl_error *error;
    bl_table_header header;
    bool has_header;
    extra_column columns[BL_TABLE_COLUMN_LIMIT];
    bl_csv_row *row; /* the one being read */
    size_t first_track, last_track;
    bl_index tracks; /* by rank, counted from first_track */
    bl_index kinds;
    BL_VECTOR(bl_row_meaning) meanings; /* by number in `kinds` */
    size_t untimed;
    uint64_t first_untimed;
} file_reader;

static const char *text_of(const file_reader *self, bl_table_field field)
{
    return bl_csv_text(self->row, self->header.column[field]);
}

static bool has_field(const file_reader *self, bl_table_field field)
{
    return self->header.column[field] >= 0;
}

static bl_status refuse_cell(const file_reader *self, int column, const char *reason)
{
    return BL_FAIL(self->error, BL_BAD_INPUT, "%s:%" PRIu64 ": %s is \"%.60s\", %s",
                   self->file->path, self->row->line, self->columns[column].label,
                   bl_csv_text(self->row, column), reason);
}

/* NULL for an empty cell. */
static bl_status take_name(const file_reader *self, bl_table_field field, bl_name *name)
{
    const char *text = text_of(self, field);
    *name = NULL;
    if (*text)
        BL_NEED(*name = bl_intern_text(self->table->reading->names, text));
    return BL_OK;
}

/* BL_UNKNOWN for an empty cell or a negative number, which programs write for "none". */
static bl_status take_count(const file_reader *self, bl_table_field field, int64_t *value)
{
    int column = self->header.column[field];
    const char *text = column < 0 ? "" : bl_csv_number(self->row, column);
    *value = BL_UNKNOWN;
    if (*text && !bl_parse_integer(text, value))
        return refuse_cell(self, column, "which is no plain whole number");
    *value = *value < 0 ? BL_UNKNOWN : *value;
    return BL_OK;
}

static bl_status take_number(const file_reader *self, bl_table_field field, int32_t *number)
{
    int64_t value = 0;
    BL_TRY(take_count(self, field, &value));
    if (value >= INT32_MAX)
        return refuse_cell(self, self->header.column[field], "which is too large");
    *number = value == BL_UNKNOWN ? BL_NONE : (int32_t)value;
    return BL_OK;
}

/* A cell may bring its own unit, as in "12 ms". BL_UNKNOWN for an empty one. */
static bl_status take_time(const file_reader *self, bl_table_field field, bl_ns *time)
{
    int column = self->header.column[field], scale = self->header.scale[field];
    const char *text = column < 0 ? "" : bl_csv_number(self->row, column);
    size_t length = strlen(text);
    *time = BL_UNKNOWN;
    if (length == 0)
        return BL_OK;
    if (bl_parse_scaled(text, length, BL_MAX(scale, BL_NS), time))
        return scale != BL_NO_UNIT
                   ? BL_OK
                   : refuse_cell(
                         self, column,
                         "but in which unit? End the column's name with _s, _ms, _us or _ns");
    if (isalpha((unsigned char)text[length - 1]) && bl_parse_duration(text, BL_NS, time))
        return BL_OK;
    double real = 0;
    return refuse_cell(self, column,
                       bl_parse_real(text, &real)
                           ? "which is over 146 years; check the unit in the column's name"
                           : "but a time must be a plain number, such as 1234.5");
}

/* Leaves row->end BL_UNKNOWN where a time is missing. */
static bl_status take_times(const file_reader *self, bl_table_row *row)
{
    bl_ns duration = 0;
    BL_TRY(take_time(self, BL_FIELD_BEGIN, &row->begin));
    BL_TRY(take_time(self, BL_FIELD_END, &row->end));
    BL_TRY(take_time(self, BL_FIELD_DURATION, &duration));
    if (duration != BL_UNKNOWN && duration < 0)
        return refuse_cell(self, self->header.column[BL_FIELD_DURATION], "which is negative");
    if (!has_field(self, BL_FIELD_BEGIN) && duration != BL_UNKNOWN) {
        row->begin = 0;
        if (has_field(self, BL_FIELD_END))
            row->begin = row->end == BL_UNKNOWN ? BL_UNKNOWN : row->end - duration;
    }
    if (row->begin == BL_UNKNOWN) {
        row->end = BL_UNKNOWN;
        return BL_OK;
    }
    if (duration != BL_UNKNOWN)
        row->end = row->begin + duration;
    if (row->end == BL_UNKNOWN)
        return BL_OK;
    if (row->end < row->begin)
        return refuse_cell(self, self->header.column[BL_FIELD_END], "which is before the start");
    if (row->begin < -BL_TIME_LIMIT / 2 || row->end > BL_TIME_LIMIT ||
        row->end - row->begin > BL_TIME_LIMIT / 2)
        return BL_FAIL(self->error, BL_BAD_INPUT,
                       "%s:%" PRIu64 ": its times are out of range; check the units in the header",
                       self->file->path, self->row->line);
    return BL_OK;
}

static bl_status take_meaning(file_reader *self, bl_table_row *row)
{
    const char *kind = text_of(self, BL_FIELD_KIND), *phase = text_of(self, BL_FIELD_PHASE);
    const char *name = text_of(self, BL_FIELD_NAME);
    const char *shown = *name ? name : *phase ? phase : *kind ? kind : "compute";
    BL_NEED(row->name = bl_intern_text(self->table->reading->names, shown));
    uint64_t key =
        bl_hash_add(bl_hash_add(bl_name_hash(row->name), bl_hash_bytes(kind, strlen(kind))),
                    bl_hash_bytes(phase, strlen(phase)));
    uint32_t number = 0;
    BL_NEED(bl_index_add(&self->kinds, key, &number));
    if (number >= self->meanings.count)
        BL_NEED(BL_PUSH(self->meanings, bl_row_meaning_of(kind, shown, phase)));
    row->meaning = self->meanings.at[number];
    return BL_OK;
}

static bl_status take_counter(file_reader *self, int column, uint32_t serial)
{
    extra_column *extra = &self->columns[column];
    bl_columns *counters = &self->table->counters;
    const char *text = bl_csv_number(self->row, column);
    double value = 0;
    if (!*text)
        return BL_OK;
    if (!bl_parse_real(text, &value)) {
        extra->misfit = extra->misfit ? extra->misfit : self->row->line;
        return bl_counter_name(extra->label) == extra->label
                   ? BL_OK
                   : refuse_cell(self, column, "which is no plain number");
    }
    if (extra->counter < 0) {
        bl_name name = bl_intern_text(self->table->reading->names, bl_counter_name(extra->label));
        bl_column *counter = name ? bl_columns_add(counters, name) : NULL;
        BL_NEED(counter);
        counter->label = extra->label;
        extra->counter = (int)(counter - counters->at);
    }
    BL_NEED(bl_column_set(&counters->at[extra->counter], serial, value));
    return BL_OK;
}

/* "timers-rank3.csv" and "RANK_3.tsv" hold rank 3. */
static int32_t rank_in_name(const char *path)
{
    for (const char *at = bl_base_name(path); *at; at++) {
        if (strncasecmp(at, "rank", 4) != 0)
            continue;
        const char *digits = at + 4 + strspn(at + 4, "_-. ");
        if (isdigit((unsigned char)*digits))
            return (int32_t)BL_MIN(strtol(digits, NULL, 10), BL_RANK_LIMIT);
    }
    return BL_NONE;
}

static bl_status find_track(file_reader *self, bl_track **track)
{
    bl_span_table *table = self->table;
    bl_track fresh = {.path = self->file->path,
                      .stamped = has_field(self, BL_FIELD_BEGIN) || has_field(self, BL_FIELD_END),
                      .megatron = self->header.megatron};
    BL_TRY(take_number(self, BL_FIELD_RANK, &fresh.rank));
    BL_TRY(take_number(self, BL_FIELD_STAGE, &fresh.stage));
    BL_TRY(take_number(self, BL_FIELD_REPLICA, &fresh.replica));
    BL_TRY(take_name(self, BL_FIELD_HOST, &fresh.host));
    if (has_field(self, BL_FIELD_RANK) && fresh.rank == BL_NONE)
        return refuse_cell(self, self->header.column[BL_FIELD_RANK], "but must be 0 or more");
    uint32_t known = self->tracks.count, number = 0;
    BL_NEED(bl_index_add(&self->tracks, (uint64_t)fresh.rank, &number));
    if (number == known) {
        fresh.rank = fresh.rank == BL_NONE ? rank_in_name(fresh.path) : fresh.rank;
        BL_NEED(BL_PUSH(table->tracks, fresh));
    }
    self->last_track = self->first_track + number;
    bl_track *found = *track = &table->tracks.at[self->last_track];
    if (fresh.host && found->host && fresh.host != found->host)
        return refuse_cell(self, self->header.column[BL_FIELD_HOST],
                           "but this rank was on another host before; a rank column must number "
                           "the processes of the whole job");
    found->host = fresh.host ? fresh.host : found->host;
    /* With interleaved schedules a rank runs several stages; the first stands for it. */
    if (fresh.stage != BL_NONE && (found->stage == BL_NONE || fresh.stage < found->stage))
        found->stage = fresh.stage;
    return BL_OK;
}

static bl_status take_span(file_reader *self)
{
    bl_table_row row = {.serial = self->table->row_count};
    if (row.serial == INT32_MAX)
        return BL_FAIL(self->error, BL_BAD_INPUT, "%s: has over %d rows", self->file->path,
                       INT32_MAX);
    BL_TRY(take_times(self, &row));
    if (row.end == BL_UNKNOWN) {
        self->first_untimed = self->untimed++ ? self->first_untimed : self->row->line;
        return BL_OK;
    }
    BL_TRY(take_meaning(self, &row));
    BL_TRY(take_name(self, BL_FIELD_THREAD, &row.thread));
    BL_TRY(take_number(self, BL_FIELD_EPOCH, &row.epoch));
    BL_TRY(take_number(self, BL_FIELD_STEP, &row.step));
    if (row.meaning.role == BL_ROW_CALL) {
        BL_TRY(take_name(self, BL_FIELD_GROUP, &row.group));
        BL_TRY(take_number(self, BL_FIELD_PEER, &row.peer));
        BL_TRY(take_count(self, BL_FIELD_BYTES, &row.bytes));
        BL_TRY(take_count(self, BL_FIELD_SEQUENCE, &row.sequence));
    }
    self->table->row_count++;
    for (size_t i = 0; i < self->header.width && row.meaning.role == BL_ROW_WORK; i++)
        if (self->header.may_count[i])
            BL_TRY(take_counter(self, (int)i, row.serial));
    bl_track *track = NULL;
    BL_TRY(find_track(self, &track));
    BL_NEED(BL_PUSH(track->rows, row));
    return BL_OK;
}

static bl_status take_header(file_reader *self, const bl_table_header *header)
{
    const bl_csv_row *row = self->row;
    if (header->width > BL_TABLE_COLUMN_LIMIT)
        return BL_FAIL(self->error, BL_BAD_INPUT, "%s:%" PRIu64 ": has over %d columns", row->path,
                       row->line, BL_TABLE_COLUMN_LIMIT);
    if (header->repeated >= 0)
        return BL_FAIL(self->error, BL_BAD_INPUT, "%s:%" PRIu64 ": two columns are called \"%s\"",
                       row->path, row->line, row->cells[header->repeated]);
    self->header = *header;
    self->has_header = true;
    for (size_t i = 0; i < header->width; i++) {
        self->columns[i] = (extra_column){
            .label = bl_intern_text(self->table->reading->names, row->cells[i]), .counter = -1};
        BL_NEED(self->columns[i].label);
    }
    return BL_OK;
}

/* Some people's "stage" is what the row does. The first row tells. */
static void reconsider_stage(file_reader *self)
{
    int *column = self->header.column;
    if (self->tracks.count > 0 || column[BL_FIELD_PHASE] >= 0 || column[BL_FIELD_NAME] >= 0 ||
        !isalpha((unsigned char)*bl_csv_number(self->row, column[BL_FIELD_STAGE])))
        return;
    column[BL_FIELD_NAME] = column[BL_FIELD_STAGE];
    column[BL_FIELD_STAGE] = -1;
}

static bl_status take_row(void *context, bl_csv_row *row)
{
    file_reader *self = context;
    self->row = row;
    /* The header comes again where the files of several ranks were joined. */
    int probe = BL_MAX(self->header.column[BL_FIELD_BEGIN], self->header.column[BL_FIELD_DURATION]);
    bl_table_header header;
    if ((!self->has_header || !isdigit((unsigned char)*bl_csv_text(row, probe))) &&
        bl_parse_table_header(row->cells, row->count, &header))
        return take_header(self, &header);
    if (!self->has_header || (row->cells[0][0] == '#' && row->count < self->header.width))
        return BL_OK;
    if (row->unfinished && row->count < self->header.width)
        return BL_FAIL(self->error, BL_DAMAGED, "%s:%" PRIu64 ": the file ends within a row",
                       row->path, row->line);
    for (size_t i = self->header.width; i < row->count; i++)
        if (*row->cells[i])
            return BL_FAIL(self->error, BL_BAD_INPUT,
                           "%s:%" PRIu64 ": has %zu cells, but the header has %zu; put quotation "
                           "marks round text that holds the separator",
                           row->path, row->line, row->count, self->header.width);
    reconsider_stage(self);
    return take_span(self);
}

/* Whichever way the rows are sorted, the step that was being written may lack some. */
static bl_status drop_last_step(file_reader *self)
{
    bl_span_table *table = self->table;
    bl_table_row last = BL_LAST(table->tracks.at[self->last_track].rows);
    for (size_t t = self->first_track; t < table->tracks.count; t++) {
        bl_track *track = &table->tracks.at[t];
        size_t kept = 0;
        BL_EACH(const bl_table_row, row, track->rows)
            if (last.step == BL_NONE || row->step != last.step || row->epoch != last.epoch)
                track->rows.at[kept++] = *row;
        track->rows.count = kept;
        track->cut_short = true;
    }
    bl_error cause = *self->error;
    if (last.step == BL_NONE)
        return bl_warn(table->reading, "%s; the rows before are used", cause.message);
    return bl_warn(table->reading, "%s; the rows before are used, less those of step %d",
                   cause.message, last.step);
}

/* A log's "time" may say when a line was written. Durations do not rise row after row. */
static bl_status check_time_column(const file_reader *self)
{
    const bl_span_table *table = self->table;
    int column = self->header.column[BL_FIELD_DURATION];
    if (column < 0 || strncasecmp(self->columns[column].label, "time", 4) != 0)
        return BL_OK;
    size_t rises = 0;
    for (size_t t = self->first_track; t < table->tracks.count; t++) {
        const bl_table_row *rows = table->tracks.at[t].rows.at;
        for (size_t i = 1; i < table->tracks.at[t].rows.count; i++) {
            bl_ns change = (rows[i].end - rows[i].begin) - (rows[i - 1].end - rows[i - 1].begin);
            if (change < 0)
                return BL_OK;
            rises += change > 0 && i >= 4;
        }
    }
    if (rises < 4)
        return BL_OK;
    return BL_FAIL(self->error, BL_BAD_INPUT,
                   "%s: %s only rises, like a clock; a row needs a duration, or a start and an end",
                   self->file->path, self->columns[column].label);
}

static bl_status report_faults(const file_reader *self)
{
    bl_reading *reading = self->table->reading;
    const char *path = self->file->path;
    if (self->untimed > 0)
        BL_TRY(bl_warn(reading, "%s:%" PRIu64 ": a row lacks a time and is left out (%zu in all)",
                       path, self->first_untimed, self->untimed));
    else if (self->tracks.count == 0)
        BL_TRY(bl_warn(reading, "%s: the table has no rows", path));
    for (const extra_column *extra = self->columns; extra < self->columns + self->header.width;
         extra++)
        if (extra->counter >= 0 && extra->misfit)
            BL_TRY(bl_warn(reading, "%s:%" PRIu64 ": %s is no plain number and is left out there",
                           path, extra->misfit, extra->label));
    return BL_OK;
}

static bl_status read_rows(file_reader *self)
{
    bl_status status = bl_csv_read(self->file->path, take_row, self, self->error);
    if (status == BL_DAMAGED && self->tracks.count == 0) {
        bl_error cause = *self->error;
        return bl_warn(self->table->reading, "%s", cause.message);
    }
    BL_TRY(status == BL_DAMAGED ? drop_last_step(self) : status);
    if (!self->has_header)
        return BL_FAIL(self->error, BL_BAD_INPUT,
                       "%s: the header and the rows have different separators", self->file->path);
    BL_TRY(check_time_column(self));
    return report_faults(self);
}

bl_status bl_table_read_file(bl_span_table *table, const bl_file *file)
{
    file_reader self = {.table = table,
                        .file = file,
                        .error = table->reading->error,
                        .first_track = table->tracks.count};
    bl_status status = read_rows(&self);
    bl_index_free(&self.tracks);
    bl_index_free(&self.kinds);
    free(self.meanings.at);
    return status;
}
