#include "runtime/planner.h"

#include "harness/random.h"
#include "harness/test.h"

TEST(blocks_that_live_together_never_meet)
{
    random_state random = 0;
    for (int round = 0; round < 100; round++) {
        ac_arena_block blocks[30];
        for (int i = 0; i < COUNT(blocks); i++) {
            blocks[i].bytes = (size_t)random_int(&random, 1, 5000);
            blocks[i].first_use = random_int(&random, 0, 20);
            blocks[i].last_use = blocks[i].first_use + random_int(&random, 0, 4);
        }
        size_t total = ac_plan_blocks(blocks, COUNT(blocks));
        for (const ac_arena_block *a = blocks; a < blocks + COUNT(blocks); a++) {
            CHECK(a->offset % 64 == 0 && a->offset + a->bytes <= total);
            for (const ac_arena_block *b = blocks; b < a; b++)
                CHECK(a->last_use < b->first_use || b->last_use < a->first_use ||
                      a->offset + a->bytes <= b->offset || b->offset + b->bytes <= a->offset);
        }
    }
}
