#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

union bl_arena_block {
    union bl_arena_block *older;
    max_align_t alignment;
};

void *bl_arena_take(bl_arena *arena, size_t count, size_t size)
{
    union bl_arena_block *block = NULL;
    if (count <= (SIZE_MAX - sizeof *block) / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->older = arena->newest;
    arena->newest = block;
    return block + 1;
}

void bl_arena_free(bl_arena *arena)
{
    while (arena->newest) {
        union bl_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    arena->failed = false;
}
