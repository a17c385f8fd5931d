#include "read/paraver/header.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define MAGIC "#Paraver"

typedef struct {
    const char *path;
    const bl_line *line;
    const char *at;
    bl_error *error;
} cursor;

bool bl_prv_is_header(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (strncasecmp(text, MAGIC, strlen(MAGIC)) != 0)
        return false;
    text += strlen(MAGIC);
    return text[strspn(text, " \t")] == '(';
}

static bl_status expected(const cursor *self, const char *what)
{
    return BL_FAIL(self->error, BL_BAD_INPUT,
                   "%s:%" PRIu64 ": the Paraver header %s %s at column %td", self->path,
                   self->line->number, *self->at ? "lacks" : "breaks off before", what,
                   self->at - self->line->text + 1);
}

static bool take(cursor *self, char wanted)
{
    self->at += strspn(self->at, " \t");
    bool found = *self->at == wanted;
    self->at += found;
    return found;
}

static bl_status take_number(cursor *self, int64_t limit, const char *what, int64_t *value)
{
    self->at += strspn(self->at, " \t");
    size_t length = strspn(self->at, "0123456789");
    if (length == 0)
        return expected(self, what);
    if (!bl_parse_scaled(self->at, length, 0, value) || *value > limit)
        return BL_FAIL(self->error, BL_BAD_INPUT,
                       "%s:%" PRIu64 ": the Paraver header gives %.*s as %s; the limit is %" PRId64,
                       self->path, self->line->number, (int)BL_MIN(length, 30), self->at, what,
                       limit);
    self->at += length;
    return BL_OK;
}

static bl_status take_end(cursor *self, bl_prv_header *header)
{
    int scale = BL_US;
    BL_TRY(take_number(self, BL_TIME_LIMIT, "the end time", &header->end));
    if (take(self, '_')) {
        char unit[4] = "";
        size_t length = 0;
        for (; length < sizeof unit - 1 && isalpha((unsigned char)self->at[length]); length++)
            unit[length] = self->at[length];
        if (!bl_parse_time_unit(unit, &scale))
            return expected(self, "a time unit (ns, us or ms)");
        self->at += length;
    }
    for (header->tick = 1; scale > 0; scale--)
        header->tick *= 10;
    header->end = BL_MIN(header->end, BL_TIME_LIMIT / header->tick) * header->tick;
    return BL_OK;
}

static bl_status take_nodes(cursor *self, bl_prv_header *header)
{
    int64_t nodes = 0;
    BL_TRY(take_number(self, INT32_MAX, "the number of nodes", &nodes));
    header->nodes = (int32_t)nodes;
    if (!take(self, '('))
        return BL_OK;
    self->at += strspn(self->at, "0123456789, ");
    return take(self, ')') ? BL_OK : expected(self, "')' after the CPU counts");
}

static bl_status take_tasks(cursor *self, bl_prv_header *header, int64_t count)
{
    size_t first = header->tasks.count;
    if (!take(self, '('))
        return expected(self, "the list of tasks");
    while (!take(self, ')')) {
        int64_t threads = 0, node = 0;
        if (header->tasks.count > first && !take(self, ','))
            return expected(self, "')' after the tasks");
        BL_TRY(take_number(self, BL_THREAD_LIMIT, "a task's number of threads", &threads));
        if (take(self, ':'))
            BL_TRY(take_number(self, INT32_MAX, "a task's node", &node));
        BL_NEED(BL_PUSH(header->tasks, (bl_prv_task){(int32_t)threads, (int32_t)node}));
    }
    if (header->tasks.count - first != (size_t)count)
        return BL_FAIL(self->error, BL_BAD_INPUT,
                       "%s:%" PRIu64 ": the Paraver header claims %" PRId64 " tasks but lists %zu",
                       self->path, self->line->number, count, header->tasks.count - first);
    return BL_OK;
}

/* A comma may bring the number of communicators, which is not needed, or the next application. */
static void skip_communicator_count(cursor *self)
{
    const char *start = self->at;
    if (!take(self, ','))
        return;
    self->at += strspn(self->at, "0123456789 ");
    if (*self->at == '(')
        self->at = start;
}

static bl_status take_applications(cursor *self, bl_prv_header *header)
{
    int64_t count = 0;
    BL_TRY(take_number(self, BL_RANK_LIMIT, "the number of applications", &count));
    for (int64_t i = 0; i < count; i++) {
        int32_t first = (int32_t)header->tasks.count;
        int64_t tasks = 0;
        if (!take(self, ':') && !take(self, ','))
            return expected(self, "an application");
        BL_TRY(take_number(self, BL_RANK_LIMIT - first, "the number of tasks", &tasks));
        BL_TRY(take_tasks(self, header, tasks));
        BL_NEED(BL_PUSH(header->applications, (bl_prv_application){first, (int32_t)tasks}));
        skip_communicator_count(self);
    }
    return BL_OK;
}

bl_status bl_prv_parse_header(const char *path, const bl_line *line, bl_prv_header *header,
                              bl_error *error)
{
    cursor self = {path, line, line->text, error};
    if (!bl_prv_is_header(line->text))
        return BL_FAIL(error, BL_BAD_INPUT, "%s: it does not begin with a Paraver header", path);
    if (strchr(line->text, '\r') && strchr(line->text, '\r')[1] > ' ')
        return BL_FAIL(error, BL_BAD_INPUT, "%s: its lines end in CR alone; convert them to LF",
                       path);
    self.at += strcspn(self.at, ")"); /* the date holds a colon */
    if (!take(&self, ')') || !take(&self, ':'))
        return expected(&self, "'):' after the date");
    BL_TRY(take_end(&self, header));
    if (!take(&self, ':'))
        return expected(&self, "the number of nodes");
    BL_TRY(take_nodes(&self, header));
    if (!take(&self, ':'))
        return expected(&self, "the number of applications");
    return take_applications(&self, header);
}

void bl_prv_header_free(bl_prv_header *header)
{
    BL_RELEASE(header->applications);
    BL_RELEASE(header->tasks);
}
