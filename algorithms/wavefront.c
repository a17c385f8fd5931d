#include "algorithms/wavefront.h"

/* The furthest that a path with d edits gets on one diagonal: x in the row, y in the model. It
 * ends with a run of matches. */
typedef struct {
    uint32_t x, y, run, previous;
} path;

typedef struct {
    bl_symbols row, model;
    BL_VECTOR(path) paths; /* wave after wave, each by rising x - y */
} search;

static int64_t diagonal(const path *own)
{
    return (int64_t)own->x - own->y;
}

static size_t progress(const path *own)
{
    return (size_t)own->x + own->y;
}

/* Two paths of one wave that reach the same diagonal come one after the other. */
static void offer(search *self, size_t wave, path next)
{
    if (next.x > self->row.length || next.y > self->model.length)
        return;
    if (self->paths.count == wave || diagonal(&BL_LAST(self->paths)) != diagonal(&next))
        self->paths.at[self->paths.count++] = next;
    else if (next.x > BL_LAST(self->paths).x)
        BL_LAST(self->paths) = next;
}

static const path *extend(search *self, size_t wave)
{
    const path *furthest = &self->paths.at[wave];
    for (path *own = &self->paths.at[wave]; own <= &BL_LAST(self->paths); own++) {
        const uint32_t *a = self->row.symbols + own->x, *b = self->model.symbols + own->y;
        size_t run = 0, most = BL_MIN(self->row.length - own->x, self->model.length - own->y);
        while (run < most && a[run] == b[run])
            run++;
        *own = (path){own->x + (uint32_t)run, own->y + (uint32_t)run, (uint32_t)run, own->previous};
        furthest = progress(own) > progress(furthest) ? own : furthest;
    }
    return furthest;
}

static const path *find_path(search *self, size_t lag, size_t effort)
{
    if (!BL_PUSH(self->paths, (path){.previous = BL_UNMATCHED}))
        return NULL;
    for (size_t wave = 0, end = 1; end <= BL_MIN(effort, INT32_MAX);
         wave = end, end = self->paths.count) {
        const path *furthest = extend(self, wave);
        size_t best = progress(furthest);
        if (best == self->row.length + self->model.length)
            return furthest;
        if (!BL_RESERVE(self->paths, end + 2 * (end - wave)))
            return NULL;
        for (uint32_t i = (uint32_t)wave; i < end; i++) {
            path own = self->paths.at[i];
            if (best - progress(&own) > lag)
                continue;
            offer(self, end, (path){own.x, own.y + 1, 0, i});
            offer(self, end, (path){own.x + 1, own.y, 0, i});
        }
    }
    return NULL;
}

bool bl_wavefront(bl_symbols row, bl_symbols model, size_t lag, size_t effort, uint32_t *places)
{
    search self = {.row = row, .model = model};
    const path *own = find_path(&self, lag, effort);
    bool found = own != NULL;
    for (size_t i = 0; i < row.length; i++)
        places[i] = BL_UNMATCHED;
    for (; own; own = own->previous == BL_UNMATCHED ? NULL : &self.paths.at[own->previous])
        for (uint32_t back = 1; back <= own->run; back++)
            places[own->x - back] = own->y - back;
    free(self.paths.at);
    return found;
}
