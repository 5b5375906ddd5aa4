#include "base/pages.h"

#include "base/common.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, FEWEST_PAGES = 4, MOST_RESERVED = 256 << 20 };

static size_t rounded_up(size_t bytes, size_t unit)
{
    return ac_size_add(bytes, -bytes % unit);
}

static void reserve(ac_pages *pages, size_t bytes)
{
    bytes = rounded_up(bytes, HUGE_PAGE);
    char *start = mmap(NULL, ac_size_add(bytes, HUGE_PAGE), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return;
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    pages->next = start + skipped;
    pages->end = pages->next + bytes;
    ac_pages_give_back(start, skipped);
    ac_pages_give_back(pages->end, HUGE_PAGE - skipped);
    madvise(pages->next, bytes, MADV_HUGEPAGE);
}

void *ac_pages_take(ac_pages *pages, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (bytes < FEWEST_PAGES * page || pages->expected < HUGE_PAGE / 2)
        return NULL;
    bytes = rounded_up(bytes, page);
    if (bytes > (uintptr_t)pages->end - (uintptr_t)pages->next) {
        size_t ample = pages->expected < MOST_RESERVED ? pages->expected : MOST_RESERVED;
        ac_pages_finish(pages);
        reserve(pages, bytes > ample ? bytes : ample);
    }
    char *piece = pages->next;
    if (piece)
        pages->next += bytes;
    return piece;
}

void ac_pages_give_back(void *piece, size_t bytes)
{
    if (bytes)
        munmap(piece, bytes);
}

void ac_pages_finish(ac_pages *pages)
{
    ac_pages_give_back(pages->next, (uintptr_t)pages->end - (uintptr_t)pages->next);
    pages->next = pages->end = NULL;
}
