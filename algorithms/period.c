/* Each short pattern that recurs is tried as the mark of a repetition. The best leaves stretches
 * that resemble their neighbours and hold much of the time; of nearly equal ones, the finest. */
#include "algorithms/period.h"

#include <math.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/index.h"

#define LEAST_LIKENESS 0.6
#define LEAST_QUALITY 0.25
#define NEARLY_AS_GOOD 0.8
#define WIDEST_SPREAD 4 /* between a repetition's time and the mean */

enum {
    LONGEST_MARK = 3,
    MARKS_TRIED = 12, /* for each length and alphabet */
    MOST_TRIALS = 2 * LONGEST_MARK * MARKS_TRIED
};

typedef struct {
    size_t length;
    bool by_place;
    uint32_t number;
    size_t count, first;
    double quality;
} mark;

typedef struct {
    const bl_rhythm *rhythm;
    double *before;       /* the time before each beat, and the total */
    uint32_t *number;     /* by beat: of the pattern that begins there */
    double *time, *beats; /* by label; zero between uses */
    mark *marks;
    mark trials[MOST_TRIALS];
    size_t trial_count;
} search;

typedef struct {
    size_t first, end;
} stretch;

static bool alike(const bl_rhythm *rhythm, size_t i, size_t j)
{
    const bl_beat *a = &rhythm->beats[i], *b = &rhythm->beats[j];
    if (a->label != 0 && a->label == b->label)
        return a->place == b->place;
    double tolerance = a->label && b->label ? rhythm->tolerance : 1;
    return a->place == b->place && fabs(a->time - b->time) <= tolerance * fmin(a->time, b->time);
}

static double time_of(const search *self, stretch part)
{
    return self->before[part.end] - self->before[part.first];
}

/* The mean of the shares of time and of beats that two stretches have in common. */
static double share(const search *self, stretch a, stretch b, double time, double beats)
{
    double all_time = time_of(self, a) + time_of(self, b) - time;
    double all_beats = (double)(a.end - a.first + b.end - b.first) - beats;
    return ((all_time > 0 ? time / all_time : 1) + beats / all_beats) / 2;
}

static double likeness(const search *self, stretch a, stretch b)
{
    const bl_beat *beats = self->rhythm->beats;
    double time = 0, count = 0;
    for (size_t i = a.first, j = b.first; i < a.end && j < b.end; i++, j++) {
        if (alike(self->rhythm, i, j)) {
            time += fmin(beats[i].time, beats[j].time);
            count++;
        }
    }
    double in_order = share(self, a, b, time, count);
    if (a.end - a.first == b.end - b.first)
        return in_order;
    for (size_t i = a.first; i < a.end; i++) {
        self->time[beats[i].label] += beats[i].time;
        self->beats[beats[i].label]++;
    }
    time = count = 0;
    for (size_t j = b.first; j < b.end; j++) {
        double taken = fmax(fmin(self->time[beats[j].label], beats[j].time), 0);
        self->time[beats[j].label] -= taken;
        time += beats[j].label ? taken : 0;
        count += self->beats[beats[j].label]-- > 0;
    }
    for (size_t i = a.first; i < a.end; i++)
        self->time[beats[i].label] = self->beats[beats[i].label] = 0;
    for (size_t j = b.first; j < b.end; j++)
        self->time[beats[j].label] = self->beats[beats[j].label] = 0;
    return fmax(in_order, share(self, a, b, time, count));
}

static stretch nth(const bl_borders *borders, size_t i)
{
    return (stretch){borders->at[i], borders->at[i + 1]};
}

/* Set-up and tear-down may hold the mark too. */
static void trim(const search *self, bl_borders *borders)
{
    size_t first = 0;
    while (borders->count - first > 2 &&
           likeness(self, nth(borders, first), nth(borders, first + 1)) < LEAST_LIKENESS)
        first++;
    while (borders->count - first > 2 &&
           likeness(self, nth(borders, borders->count - 3), nth(borders, borders->count - 2)) <
               LEAST_LIKENESS)
        borders->count--;
    borders->count -= first;
    for (size_t i = 0; i < borders->count; i++)
        borders->at[i] = borders->at[i + first];
}

/* The mark may stand anywhere in the loop: go back to where the repetition begins, and add the
 * whole repetitions that lack a mark at either end. The vector has room. */
static void extend(const search *self, bl_borders *borders)
{
    size_t *at = borders->at, back = 0, shortest = SIZE_MAX;
    for (size_t i = 0; i + 1 < borders->count; i++)
        shortest = BL_MIN(shortest, at[i + 1] - at[i]);
    while (back < at[0] && back + 1 < shortest &&
           alike(self->rhythm, at[0] - 1 - back, at[1] - 1 - back))
        back++;
    for (size_t i = 0; i < borders->count; i++)
        at[i] -= back;
    for (;;) {
        stretch last = nth(borders, borders->count - 2);
        stretch next = {last.end, BL_MIN(2 * last.end - last.first, self->rhythm->count)};
        if (next.end == next.first ||
            time_of(self, next) < 0.9 * time_of(self, last) * LEAST_LIKENESS ||
            10 * (next.end - next.first) < 9 * (last.end - last.first) ||
            likeness(self, last, next) < LEAST_LIKENESS)
            break;
        at[borders->count++] = next.end;
    }
    for (size_t length = at[1] - at[0]; at[0] >= length;) {
        if (likeness(self, (stretch){at[0] - length, at[0]}, nth(borders, 0)) < NEARLY_AS_GOOD)
            break;
        for (size_t i = borders->count++; i > 0; i--)
            at[i] = at[i - 1];
        at[0] -= length;
    }
}

/* The last turn of a loop may leave out its closing beats. The vector has room. */
static void add_last_turn(const search *self, bl_borders *borders)
{
    stretch last = nth(borders, borders->count - 2);
    size_t length = 0;
    while (last.first + length < last.end && last.end + length < self->rhythm->count &&
           alike(self->rhythm, last.first + length, last.end + length))
        length++;
    if (time_of(self, (stretch){last.first, last.first + length}) >=
        NEARLY_AS_GOOD * time_of(self, last))
        borders->at[borders->count++] = last.end + length;
}

/* The share of repetitions whose time is of the order of the mean. */
static double regularity(const search *self, const bl_borders *borders)
{
    size_t count = borders->count - 1, regular = 0;
    double mean = time_of(self, (stretch){borders->at[0], BL_LAST(*borders)}) / (double)count;
    for (size_t i = 0; i < count; i++) {
        double time = time_of(self, nth(borders, i));
        regular += time <= WIDEST_SPREAD * mean && WIDEST_SPREAD * time >= mean;
    }
    return (double)regular / (double)count;
}

/* In a series of different inner loops, each short turn is like the next but not like far ones. */
static bool is_one_loop(const search *self, const bl_borders *borders)
{
    size_t count = borders->count - 1, half = count / 2;
    if (BL_LAST(*borders) - borders->at[0] >= LONGEST_MARK * count)
        return true;
    double sum = 0;
    for (size_t i = 0; i < half; i++)
        sum += likeness(self, nth(borders, i), nth(borders, i + half));
    return sum >= NEARLY_AS_GOOD * (double)half;
}

/* Cuts at the mark and returns the quality. self->number is for the mark's length and alphabet. */
static double cut(const search *self, const mark *own, bl_borders *borders)
{
    borders->count = 0;
    for (size_t i = own->first; i + own->length <= self->rhythm->count; i++)
        if (self->number[i] == own->number)
            borders->at[borders->count++] = i;
    trim(self, borders);
    if (borders->count < 3)
        return 0;
    extend(self, borders);
    double alike_time = 0, time = 0;
    for (size_t i = 0; i + 2 < borders->count; i++) {
        double weight = time_of(self, (stretch){borders->at[i], borders->at[i + 2]});
        alike_time += weight * likeness(self, nth(borders, i), nth(borders, i + 1));
        time += weight;
    }
    if (borders->count < 4 || !(alike_time >= LEAST_LIKENESS * time) || time == 0 ||
        regularity(self, borders) < NEARLY_AS_GOOD || !is_one_loop(self, borders))
        return 0;
    add_last_turn(self, borders);
    stretch all = {borders->at[0], BL_LAST(*borders)};
    return alike_time / time * time_of(self, all) / self->before[self->rhythm->count];
}

/* Numbers the patterns of one length, and counts them in self->marks. */
static bool number_patterns(search *self, size_t length, bool by_place, size_t *count)
{
    bl_index index = {0};
    bool fits = true;
    for (size_t i = 0; i + length <= self->rhythm->count && fits; i++) {
        uint64_t key = 0;
        for (const bl_beat *beat = self->rhythm->beats + i; beat < self->rhythm->beats + i + length;
             beat++)
            key = bl_hash_add(bl_hash_add(key, beat->place), by_place ? 0 : beat->label);
        uint32_t known = index.count;
        fits = bl_index_add(&index, key, &self->number[i]);
        if (fits && self->number[i] == known)
            self->marks[known] = (mark){length, by_place, known, 0, i, 0};
        self->marks[self->number[i]].count += fits;
    }
    *count = index.count;
    bl_index_free(&index);
    return fits;
}

static int commonest_first(const void *left, const void *right)
{
    const mark *a = left, *b = right;
    return a->count != b->count ? BL_COMPARE(b->count, a->count) : BL_COMPARE(a->first, b->first);
}

/* Patterns that recur equally often mostly mark the same loop, so the counts that most patterns
 * share come first, with two patterns each. */
static void try_marks(search *self, size_t count, bl_borders *borders)
{
    mark *marks = self->marks;
    bl_sort(marks, count, sizeof *marks, commonest_first);
    for (size_t tried = 0; tried < MARKS_TRIED;) {
        stretch best = {0, 0};
        size_t most = 0;
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && marks[end].count == marks[first].count)
                end++;
            if (marks[first].length > 0 && marks[first].count >= 3 &&
                marks[first].count * (end - first) > most) {
                most = marks[first].count * (end - first);
                best = (stretch){first, end};
            }
        }
        if (most == 0)
            return;
        for (size_t i = best.first; i < BL_MIN(best.end, best.first + 2) && tried < MARKS_TRIED;
             i++) {
            mark *trial = &self->trials[self->trial_count++];
            *trial = marks[i];
            trial->quality = cut(self, trial, borders);
            trial->count = borders->count;
            tried++;
        }
        marks[best.first].length = 0;
    }
}

static const mark *choose(const search *self)
{
    double best = LEAST_QUALITY;
    for (size_t i = 0; i < self->trial_count; i++)
        best = fmax(best, self->trials[i].quality);
    size_t finest = 0;
    for (size_t i = 0; i < self->trial_count; i++)
        if (self->trials[i].quality >= fmax(NEARLY_AS_GOOD * best, LEAST_QUALITY))
            finest = BL_MAX(finest, self->trials[i].count);
    const mark *chosen = NULL;
    for (const mark *trial = self->trials; trial < self->trials + self->trial_count; trial++)
        if (finest > 0 && 4 * trial->count >= 3 * finest &&
            (!chosen || trial->quality > chosen->quality))
            chosen = trial;
    return chosen;
}

static bool find(search *self, bl_borders *borders)
{
    const bl_rhythm *rhythm = self->rhythm;
    for (size_t i = 0; i < rhythm->count; i++)
        self->before[i + 1] = self->before[i] + rhythm->beats[i].time;
    size_t count = 0;
    for (size_t i = 0; i < 2 * (size_t)LONGEST_MARK; i++) {
        if (!number_patterns(self, i / 2 + 1, i % 2, &count))
            return false;
        try_marks(self, count, borders);
    }
    const mark *chosen = choose(self);
    borders->count = 0;
    if (!chosen)
        return true;
    if (!number_patterns(self, chosen->length, chosen->by_place, &count))
        return false;
    cut(self, chosen, borders);
    return true;
}

bool bl_find_period(const bl_rhythm *rhythm, bl_borders *borders)
{
    bl_arena arena = {0};
    search self = {.rhythm = rhythm,
                   .before = BL_NEW(&arena, double, rhythm->count + 1),
                   .number = BL_NEW(&arena, uint32_t, rhythm->count),
                   .time = BL_NEW(&arena, double, rhythm->labels),
                   .beats = BL_NEW(&arena, double, rhythm->labels),
                   .marks = BL_NEW(&arena, mark, rhythm->count)};
    bool fits = !arena.failed && BL_RESERVE(*borders, rhythm->count + 2) && find(&self, borders);
    bl_arena_free(&arena);
    return fits;
}
