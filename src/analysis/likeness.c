#include "analysis/likeness.h"

#include "base/arena.h"
#include "base/hash.h"

/* Bounds the cost where no two ranks are alike. */
enum {
    MOST_LEADERS_TRIED = 256
};

bl_status bl_signature_add(bl_signature *signature, uint64_t operation)
{
    uint64_t pair = bl_hash_add(signature->last, operation);
    signature->last = operation;
    if (signature->length++ == 0)
        return BL_OK;
    uint32_t number = 0;
    BL_NEED(bl_index_add(&signature->index, pair, &number));
    if (number >= signature->pairs.count)
        BL_NEED(BL_PUSH(signature->pairs, (bl_pair_count){pair, 0}));
    signature->pairs.at[number].count++;
    return BL_OK;
}

void bl_signature_free(bl_signature *signature)
{
    bl_index_free(&signature->index);
    BL_RELEASE(signature->pairs);
}

static bool holds(const bl_signature *longer, const bl_signature *shorter)
{
    if (shorter->length < 2)
        return (shorter->length == 0) == (longer->length == 0) &&
               (longer->length > 1 || longer->last == shorter->last);
    size_t shared = 0;
    BL_EACH(const bl_pair_count, pair, shorter->pairs) {
        uint32_t number = bl_index_find(&longer->index, pair->pair);
        if (number != BL_ABSENT)
            shared += BL_MIN(pair->count, longer->pairs.at[number].count);
    }
    return shared * 10 >= (shorter->length - 1) * 9;
}

static int longest_first(const void *left, const void *right)
{
    const bl_signature *a = *(const bl_signature *const *)left;
    const bl_signature *b = *(const bl_signature *const *)right;
    if (a->key != b->key)
        return BL_COMPARE(a->key, b->key);
    return a->length != b->length ? BL_COMPARE(b->length, a->length) : BL_COMPARE(a, b);
}

static bl_status group(const bl_signature *signatures, size_t count, uint32_t *group_of,
                       size_t *group_count, bl_arena *arena)
{
    const bl_signature **order = BL_NEW(arena, const bl_signature *, count);
    const bl_signature **leaders = BL_NEW(arena, const bl_signature *, count);
    uint32_t *number = BL_NEW(arena, uint32_t, count);
    BL_NEED(order && leaders && number);
    for (size_t i = 0; i < count; i++)
        order[i] = &signatures[i];
    bl_sort(order, count, sizeof *order, longest_first);
    size_t leader_count = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        if (i > 0 && order[i]->key != order[i - 1]->key)
            first = leader_count;
        size_t found = leader_count - BL_MIN(leader_count - first, MOST_LEADERS_TRIED);
        while (found < leader_count && !holds(leaders[found], order[i]))
            found++;
        if (found == leader_count)
            leaders[leader_count++] = order[i];
        group_of[order[i] - signatures] = (uint32_t)found;
    }
    *group_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!number[group_of[i]])
            number[group_of[i]] = (uint32_t)++ * group_count;
        group_of[i] = number[group_of[i]] - 1;
    }
    return BL_OK;
}

bl_status bl_group_alike(const bl_signature *signatures, size_t count, uint32_t *group_of,
                         size_t *group_count)
{
    bl_arena arena = {0};
    bl_status status = group(signatures, count, group_of, group_count, &arena);
    bl_arena_free(&arena);
    return status;
}
