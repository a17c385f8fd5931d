/* Infers what each event of a run waited for. */
#include "analysis/whatif/replay.h"
#include "base/hash.h"
#include "base/index.h"

#define LONGEST_OVERLAP 1e6 /* nanoseconds */

enum {
    MOST_CALLS_AWAITED = 6
};

typedef struct {
    double end;
    uint32_t call;
} call_end;

/* A call that cannot end before some event of another rank. */
typedef struct {
    uint32_t task, event;
} dependency;

typedef struct {
    bl_replay *replay;
    const bl_matching *matching;
    double *times; /* by event, on the common clock */
    bl_ns origin;
    BL_VECTOR(dependency) dependencies;
    size_t next_dependency;
    /* Of the rank at hand: */
    size_t index;
    const bl_rank *rank;
    const bl_row *row;
    BL_VECTOR(call_end) ends; /* ascending */
    size_t ended;             /* the last place found in those */
    bl_index lanes;
    BL_VECTOR(uint32_t) last_in_lane;
    bool sends_block;
} builder;

static double common_time(const builder *self, size_t rank, bl_ns stamp)
{
    return (double)(stamp - self->origin) - (double)self->matching->offsets[rank];
}

static void set_times(const builder *self, size_t index)
{
    const bl_rank *rank = self->replay->run->ranks.at[index];
    const bl_row *row = bl_main_row(self->replay->peers, index);
    double *times = self->times + 2 * self->replay->first_tasks[index];
    for (size_t i = 0; i < row->count; i++) {
        *times++ = common_time(self, index, rank->bursts.at[row->bursts[i]].begin);
        *times++ = common_time(self, index, rank->bursts.at[row->bursts[i]].end);
    }
    BL_EACH(const bl_call, call, rank->calls) {
        *times++ = common_time(self, index, call->begin);
        *times++ = common_time(self, index, call->end);
    }
}

/* The task of the rank's last call that begins by `stamp`, if it lasts until then; or BL_ABSENT. */
static uint32_t call_at(const builder *self, size_t index, bl_ns stamp)
{
    const bl_rank *rank = self->replay->run->ranks.at[index];
    size_t low = 0, high = rank->calls.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rank->calls.at[middle].begin <= stamp)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && rank->calls.at[low - 1].end >= stamp
               ? (uint32_t)bl_call_task(self->replay, index, low - 1)
               : BL_ABSENT;
}

static bl_status add_message(builder *self, size_t sender, const bl_message *message)
{
    size_t receiver = bl_find_rank(self->replay->run, message->receiver);
    if (receiver == self->replay->run->ranks.count)
        return BL_OK;
    uint32_t send = call_at(self, sender, message->sent);
    uint32_t receive = call_at(self, receiver, message->received - 1);
    if (send == BL_ABSENT || receive == BL_ABSENT)
        return BL_OK;
    BL_NEED(BL_PUSH(self->dependencies, (dependency){receive, 2 * send}));
    const double *sending = self->times + 2 * (size_t)send;
    double posted = self->times[2 * (size_t)receive];
    if (sending[0] < posted && posted < sending[1]) /* the sender waited for its receiver */
        BL_NEED(BL_PUSH(self->dependencies, (dependency){send, 2 * receive}));
    return BL_OK;
}

static int by_task(const void *left, const void *right)
{
    const dependency *a = left, *b = right;
    return a->task != b->task ? BL_COMPARE(a->task, b->task) : BL_COMPARE(a->event, b->event);
}

static bl_status add_cause(builder *self, size_t event)
{
    BL_NEED(BL_PUSH(self->replay->causes, (bl_cause){(uint32_t)event, 0}));
    return BL_OK;
}

/* Closes an event's list of causes, and returns the time of the latest. */
static double close_event(builder *self, size_t event)
{
    bl_replay *replay = self->replay;
    double latest = -INFINITY;
    for (size_t i = replay->cause_starts[event]; i < replay->causes.count; i++)
        latest = BL_MAX(latest, self->times[replay->causes.at[i].event]);
    for (size_t i = replay->cause_starts[event]; i < replay->causes.count; i++)
        replay->causes.at[i].slack = (float)(latest - self->times[replay->causes.at[i].event]);
    replay->cause_starts[event + 1] = (uint32_t)replay->causes.count;
    return latest;
}

static int earliest_first(const void *left, const void *right)
{
    const call_end *a = left, *b = right;
    return a->end != b->end ? BL_COMPARE(a->end, b->end) : BL_COMPARE(a->call, b->call);
}

/* How many calls have ended by `time`. The search starts from a guess, which is mostly near. */
static size_t ended_by(const builder *self, double time, size_t guess)
{
    while (guess < self->ends.count && self->ends.at[guess].end <= time)
        guess++;
    while (guess > 0 && self->ends.at[guess - 1].end > time)
        guess--;
    return guess;
}

/* The begin of a task, and a little more: timers of different streams overlap by a few ticks. */
static double just_after_begin(const builder *self, size_t task)
{
    const double *times = self->times + 2 * task;
    return times[0] + fmin((times[1] - times[0]) / 100, LONGEST_OVERLAP);
}

/* Makes a task await the last calls that ended before it, back to those that ended at `since`. */
static bl_status await_calls(builder *self, size_t waiting, double since)
{
    size_t ended = self->ended = ended_by(self, just_after_begin(self, waiting), self->ended);
    for (size_t i = ended; i > 0 && ended - i < MOST_CALLS_AWAITED; i--) {
        const call_end *own = &self->ends.at[i - 1];
        size_t task = bl_call_task(self->replay, self->index, own->call);
        if (own->end < since)
            break;
        bool is_send = self->rank->calls.at[own->call].kind == BL_CALL_SEND;
        if (self->times[2 * task] < self->times[2 * waiting] && (!is_send || self->sends_block))
            BL_TRY(add_cause(self, 2 * task + 1));
    }
    return BL_OK;
}

static bl_status link_bursts(builder *self)
{
    size_t first = self->replay->first_tasks[self->index];
    for (size_t i = 0; i < self->row->count; i++) {
        const bl_burst *burst = &self->rank->bursts.at[self->row->bursts[i]];
        size_t event = 2 * (first + i);
        double *times = self->times + event;
        /* A burst that is mostly gaps waited within itself, for the last call that ends there. */
        size_t ended = ended_by(self, times[1] - (double)burst->busy / 2, self->ended);
        if (2 * burst->busy < burst->end - burst->begin && ended > 0)
            times[0] = fmax(times[0], self->ends.at[ended - 1].end);
        if (i > 0)
            BL_TRY(add_cause(self, event - 1));
        BL_TRY(await_calls(self, first + i, i > 0 ? times[-2] : -INFINITY));
        close_event(self, event);
        BL_TRY(add_cause(self, event));
        close_event(self, event + 1);
        self->replay->transfers[first + i] = NAN;
    }
    return BL_OK;
}

/* Calls of one kind, group, peer and thread run one after another. */
static bl_status follow_lane(builder *self, const bl_call *call, size_t task)
{
    uint64_t key = bl_hash_add(bl_name_hash(call->group), (uint32_t)call->peer);
    uint32_t lane = 0;
    BL_NEED(bl_index_add(&self->lanes, bl_hash_add(key, (uint64_t)call->thread << 8 | call->kind),
                         &lane));
    if (lane >= self->last_in_lane.count) {
        BL_NEED(BL_PUSH(self->last_in_lane, (uint32_t)task));
        return BL_OK;
    }
    size_t end = 2 * (size_t)self->last_in_lane.at[lane] + 1;
    self->last_in_lane.at[lane] = (uint32_t)task;
    return self->times[end] <= self->times[2 * task] ? add_cause(self, end) : BL_OK;
}

static bl_status link_call_end(builder *self, const bl_call *call, size_t task)
{
    bl_replay *replay = self->replay;
    size_t first_meeting = replay->event_count - self->matching->count;
    BL_TRY(add_cause(self, 2 * task));
    /* A send or a rooted collective waited if it ended as the last partner came, or later. */
    size_t meeting = first_meeting + (size_t)call->match;
    double leeway = (double)(call->end - call->begin) / 10;
    if (call->match != BL_NONE &&
        (call->kind == BL_CALL_RECEIVE ||
         self->times[meeting] <= self->times[2 * task + 1] + leeway || bl_is_synchronising(call)))
        BL_TRY(add_cause(self, meeting));
    for (; self->next_dependency < self->dependencies.count &&
           self->dependencies.at[self->next_dependency].task == task;
         self->next_dependency++)
        BL_TRY(add_cause(self, self->dependencies.at[self->next_dependency].event));
    double latest = close_event(self, 2 * task + 1);
    bool has_partner = replay->causes.count - replay->cause_starts[2 * task + 1] > 1;
    replay->transfers[task] = has_partner ? (float)(self->times[2 * task + 1] - latest) : NAN;
    return BL_OK;
}

/* A call that queues behind others begins long after the burst that issued it. */
static bool precedes(const builder *self, size_t place, const bl_call *call)
{
    const bl_burst *burst = &self->rank->bursts.at[self->row->bursts[place]];
    return burst->order < bl_call_order(call) && burst->begin < call->begin;
}

static bl_status link_calls(builder *self)
{
    const double *bursts = self->times + 2 * self->replay->first_tasks[self->index];
    size_t begun = 0;
    for (size_t i = 0; i < self->rank->calls.count; i++) {
        const bl_call *call = &self->rank->calls.at[i];
        size_t task = bl_call_task(self->replay, self->index, i);
        double begin = self->times[2 * task], since = -INFINITY;
        while (begun < self->row->count && precedes(self, begun, call))
            begun++;
        while (begun > 0 && !precedes(self, begun - 1, call))
            begun--;
        if (begun > 0) {
            /* A call that begins under a burst was started by the burst before, or by its begin. */
            size_t event = 2 * begun - 1;
            if (bursts[event] > begin) {
                bool at_start = begun > 1 && begin - bursts[event - 1] < bursts[event] - begin;
                event -= at_start ? 2 : 0;
            }
            since = bursts[event];
            BL_TRY(add_cause(self, (size_t)(bursts - self->times) + event));
        }
        BL_TRY(await_calls(self, task, since));
        BL_TRY(follow_lane(self, call, task));
        double gap = begin - close_event(self, 2 * task);
        bool after_nothing = !call->on_device && call->issue == BL_UNKNOWN && begun > 0 &&
                             bursts[2 * begun - 1] <= begin;
        for (size_t k = self->replay->cause_starts[2 * task];
             k < self->replay->causes.count && after_nothing; k++)
            self->replay->causes.at[k].slack += (float)gap;
        BL_TRY(link_call_end(self, call, task));
    }
    return BL_OK;
}

/* Sends block unless the rank is seen to compute during more than a few. */
static bool sends_block(const builder *self)
{
    const bl_burst *bursts = self->rank->bursts.at;
    size_t sends = 0, overlapped = 0, next = 0;
    BL_EACH(const bl_call, call, self->rank->calls) {
        if (call->kind != BL_CALL_SEND)
            continue;
        while (next < self->row->count && bursts[self->row->bursts[next]].end <= call->begin)
            next++;
        sends++;
        overlapped += next < self->row->count &&
                      just_after_begin(self, self->replay->first_tasks[self->index] + next) <
                          common_time(self, self->index, call->end);
    }
    return 50 * overlapped <= sends;
}

static bl_status link_rank(builder *self, size_t index)
{
    self->index = index;
    self->rank = self->replay->run->ranks.at[index];
    self->row = bl_main_row(self->replay->peers, index);
    self->sends_block = sends_block(self);
    self->ends.count = self->last_in_lane.count = self->ended = 0;
    bl_index_free(&self->lanes);
    for (uint32_t i = 0; i < self->rank->calls.count; i++)
        BL_NEED(BL_PUSH(self->ends,
                        (call_end){self->times[2 * bl_call_task(self->replay, index, i) + 1], i}));
    BL_SORT(self->ends, earliest_first);
    BL_TRY(link_bursts(self));
    return link_calls(self);
}

static size_t arrival_of(const builder *self, const bl_partner *partner)
{
    const bl_call *calls = self->replay->run->ranks.at[partner->rank]->calls.at;
    return 2 * bl_call_task(self->replay, partner->rank, (size_t)(partner->call - calls));
}

static bl_status build(builder *self)
{
    const bl_run *run = self->replay->run;
    const bl_matching *matching = self->matching;
    size_t first_meeting = self->replay->event_count - matching->count;
    for (size_t r = 0; r < run->ranks.count; r++)
        set_times(self, r);
    for (size_t m = 0; m < matching->count; m++) {
        double *time = &self->times[first_meeting + m];
        *time = -INFINITY;
        for (size_t i = matching->starts[m]; i < matching->starts[m + 1]; i++)
            *time = BL_MAX(*time, self->times[arrival_of(self, &matching->partners[i])]);
    }
    for (size_t r = 0; r < run->ranks.count; r++)
        BL_EACH(const bl_message, message, run->ranks.at[r]->messages)
            BL_TRY(add_message(self, r, message));
    BL_SORT(self->dependencies, by_task);
    for (size_t r = 0; r < run->ranks.count; r++)
        BL_TRY(link_rank(self, r));
    for (size_t m = 0; m < matching->count; m++) {
        for (size_t i = matching->starts[m]; i < matching->starts[m + 1]; i++)
            BL_TRY(add_cause(self, arrival_of(self, &matching->partners[i])));
        close_event(self, first_meeting + m);
    }
    return BL_OK;
}

bl_status bl_build_replay(const bl_run *run, const bl_peers *peers, const bl_matching *matching,
                          bl_arena *arena, bl_replay *replay)
{
    *replay = (bl_replay){.run = run, .peers = peers};
    BL_NEED(replay->first_tasks = BL_NEW(arena, size_t, run->ranks.count + 1));
    for (size_t r = 0; r < run->ranks.count; r++)
        replay->first_tasks[r + 1] =
            replay->first_tasks[r] + bl_main_row(peers, r)->count + run->ranks.at[r]->calls.count;
    size_t tasks = replay->first_tasks[run->ranks.count];
    replay->event_count = 2 * tasks + matching->count;
    BL_NEED(replay->event_count < UINT32_MAX / (MOST_CALLS_AWAITED + 2));
    replay->cause_starts = BL_NEW(arena, uint32_t, replay->event_count + 1);
    replay->transfers = BL_NEW(arena, float, tasks);
    replay->changes = BL_NEW(arena, float, replay->event_count);
    replay->shifts = BL_NEW(arena, double, replay->event_count);
    BL_NEED(!arena->failed);
    builder self = {.replay = replay, .matching = matching, .times = replay->shifts};
    bl_ns end = 0;
    if (!bl_rank_extent(run->ranks.at[0], &self.origin, &end))
        self.origin = 0;
    bl_status status = build(&self);
    free(self.dependencies.at);
    free(self.ends.at);
    free(self.last_in_lane.at);
    bl_index_free(&self.lanes);
    return status == BL_OK ? bl_order_events(replay, arena) : status;
}
