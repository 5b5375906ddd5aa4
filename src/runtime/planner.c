#include "runtime/planner.h"

#include "base/common.h"
#include "base/memory.h"

#include <stdlib.h>

static int larger_first(const void *first, const void *second)
{
    const ac_arena_block *a = first, *b = second;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a->first_use != b->first_use ? a->first_use - b->first_use : a->last_use - b->last_use;
}

/* The lowest gap that is free all through the block's life. `placed` is sorted by offset. */
static size_t lowest_gap(const ac_arena_block *placed, int count, const ac_arena_block *block)
{
    size_t offset = 0;
    for (const ac_arena_block *other = placed; other < placed + count; other++) {
        if (other->last_use < block->first_use || other->first_use > block->last_use)
            continue;
        if (ac_size_add(offset, block->bytes) <= other->offset)
            break;
        size_t end = ac_size_add(other->offset, other->bytes);
        if (end > offset)
            offset = ac_reserve(&end, 0);
    }
    return offset;
}

size_t ac_plan_blocks(ac_arena_block *blocks, int count)
{
    size_t total = 0;
    if (count > 1)
        qsort(blocks, (size_t)count, sizeof *blocks, larger_first);
    for (int placed = 0; placed < count; placed++) {
        ac_arena_block block = blocks[placed];
        block.offset = lowest_gap(blocks, placed, &block);
        size_t end = ac_size_add(block.offset, block.bytes);
        total = end > total ? end : total;

        int place = placed;
        for (; place > 0 && blocks[place - 1].offset > block.offset; place--)
            blocks[place] = blocks[place - 1];
        blocks[place] = block;
    }
    return total;
}
