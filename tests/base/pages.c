#include "base/pages.h"

#include "harness/random.h"
#include "harness/test.h"

#include <errno.h>
#include <unistd.h>

enum { PIECES = 40, UNIT = 256 << 10 }; /* four pages of any size */

/* Not msync, for which all of a 32-bit program's addresses are mapped under qemu. */
static bool is_mapped(const char *piece)
{
    return access(piece, F_OK) == 0 || errno != EFAULT;
}

TEST(neighbours_that_come_back_serve_a_larger_piece)
{
    ac_pages pages = {.expected = 8 * (size_t)UNIT};
    char *first = ac_pages_take(&pages, UNIT), *second = ac_pages_take(&pages, UNIT - 1);
    CHECK(first && second == first + UNIT && !ac_pages_take(&pages, 100));
    ac_pages_give_back(&pages, second, UNIT - 1);
    ac_pages_give_back(&pages, first, UNIT);
    CHECK(ac_pages_take(&pages, 2 * (size_t)UNIT) == first);
    ac_pages_finish(&pages);
    CHECK(is_mapped(second) && !is_mapped(second + UNIT));
    ac_pages_give_back(&pages, first, 2 * (size_t)UNIT);
    ac_pages_finish(&pages);
    CHECK(!is_mapped(first) && !is_mapped(second));
}

TEST(pieces_never_meet)
{
    ac_pages pages = {.expected = 16 * (size_t)UNIT};
    ac_page_range held[PIECES] = {0};
    random_state random = 1;
    for (int round = 0; round < 1000; round++) {
        ac_page_range *piece = &held[random_int(&random, 0, PIECES - 1)];
        if (piece->start) {
            CHECK_EQUAL(piece->start[0] + piece->start[piece->bytes - 1], 2 * (piece - held));
            ac_pages_give_back(&pages, piece->start, piece->bytes);
            *piece = (ac_page_range){0};
            continue;
        }
        size_t bytes = (size_t)random_int(&random, UNIT, 3 * UNIT);
        char *start = ac_pages_take(&pages, bytes);
        for (const ac_page_range *other = held; other < held + PIECES; other++)
            CHECK(!other->start || start >= other->start + other->bytes ||
                  start + bytes <= other->start);
        start[0] = start[bytes - 1] = (char)(piece - held);
        *piece = (ac_page_range){start, bytes};
    }
    for (int i = 0; i < PIECES; i++)
        if (held[i].start)
            ac_pages_give_back(&pages, held[i].start, held[i].bytes);
    ac_pages_finish(&pages);
}
