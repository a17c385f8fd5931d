#include "base/names.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

enum {
    SHARD_BITS = 6, /* separate locks, so that reading threads seldom meet */
    SHARDS = 1 << SHARD_BITS
};

typedef struct {
    uint64_t hash;
    size_t length;
    char text[];
} entry;

typedef struct {
    pthread_mutex_t lock;
    entry **slots;
    size_t count, capacity;
} shard;

struct bl_names {
    shard shards[SHARDS];
    _Atomic bool failed;
};

static bl_name note_failure(bl_names *names)
{
    names->failed = true;
    return NULL;
}

bool bl_names_failed(const bl_names *names)
{
    return names->failed;
}

bl_names *bl_names_new(void)
{
    bl_names *names = calloc(1, sizeof *names);
    for (int i = 0; names && i < SHARDS; i++)
        pthread_mutex_init(&names->shards[i].lock, NULL);
    return names;
}

void bl_names_free(bl_names *names)
{
    for (int i = 0; names && i < SHARDS; i++) {
        shard *part = &names->shards[i];
        for (size_t s = 0; s < part->capacity; s++)
            free(part->slots[s]);
        free(part->slots);
        pthread_mutex_destroy(&part->lock);
    }
    free(names);
}

static entry **slot_of(entry **slots, size_t capacity, uint64_t hash, const char *text,
                       size_t length)
{
    size_t at = hash & (capacity - 1);
    while (slots[at] && (slots[at]->hash != hash || slots[at]->length != length ||
                         memcmp(slots[at]->text, text, length) != 0))
        at = (at + 1) & (capacity - 1);
    return &slots[at];
}

static bool grow(shard *part)
{
    size_t capacity = part->capacity ? part->capacity * 2 : 16;
    entry **slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < part->capacity; i++) {
        entry *old = part->slots[i];
        if (old)
            *slot_of(slots, capacity, old->hash, old->text, old->length) = old;
    }
    free(part->slots);
    part->slots = slots;
    part->capacity = capacity;
    return true;
}

/* Text is validated only when it is new. Invalid text is not added, and sets *invalid. */
static bl_name find_or_add(shard *part, uint64_t hash, const char *text, size_t length,
                           bool *invalid)
{
    if (part->count >= part->capacity / 2 && !grow(part))
        return NULL;
    entry **slot = slot_of(part->slots, part->capacity, hash, text, length);
    if (*slot)
        return (*slot)->text;
    *invalid = bl_utf8_prefix(text, length) < length;
    entry *added = *invalid ? NULL : malloc(sizeof *added + length + 1);
    if (!added)
        return NULL;
    added->hash = hash;
    added->length = length;
    memcpy(added->text, text, length);
    added->text[length] = '\0';
    *slot = added;
    part->count++;
    return added->text;
}

static bl_name intern_mended(bl_names *names, const char *text, size_t length)
{
    char *copy = malloc(length + 1);
    if (!copy)
        return note_failure(names);
    memcpy(copy, text, length);
    for (size_t at = 0; (at += bl_utf8_prefix(copy + at, length - at)) < length;)
        copy[at] = '?';
    bl_name name = bl_intern(names, copy, length);
    free(copy);
    return name;
}

bl_name bl_intern(bl_names *names, const char *text, size_t length)
{
    if (length == 0)
        text = "";
    uint64_t hash = bl_hash_bytes(text, length);
    shard *part = &names->shards[hash >> (64 - SHARD_BITS)];
    bool invalid = false;
    pthread_mutex_lock(&part->lock);
    bl_name name = find_or_add(part, hash, text, length, &invalid);
    pthread_mutex_unlock(&part->lock);
    if (invalid)
        return intern_mended(names, text, length);
    return name ? name : note_failure(names);
}

bl_name bl_intern_text(bl_names *names, const char *text)
{
    return bl_intern(names, text, strlen(text));
}

bl_name bl_intern_format(bl_names *names, const char *format, ...)
{
    bl_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    bl_text_vadd(&text, format, arguments);
    va_end(arguments);
    bl_name name = text.failed ? note_failure(names) : bl_intern(names, text.at, text.count);
    free(text.at);
    return name;
}

uint64_t bl_name_hash(bl_name name)
{
    return name ? ((const entry *)(const void *)(name - offsetof(entry, text)))->hash : 0;
}

int bl_name_compare(bl_name a, bl_name b)
{
    if (a == b)
        return 0;
    if (!a || !b)
        return a ? 1 : -1;
    return strcmp(a, b);
}
