#include "base/pages.h"

#include "base/common.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, FEWEST_PAGES = 4, MOST_RESERVED = 256 << 20 };

static size_t rounded_up(size_t bytes, size_t unit)
{
    return ac_size_add(bytes, -bytes % unit);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void unmap(ac_page_range *range)
{
    if (range->bytes)
        munmap(range->start, range->bytes);
    *range = (ac_page_range){0};
}

static ac_page_range reserve(size_t bytes)
{
    bytes = rounded_up(bytes, HUGE_PAGE);
    char *start = mmap(NULL, ac_size_add(bytes, HUGE_PAGE), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return (ac_page_range){0};
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    unmap(&(ac_page_range){start, skipped});
    unmap(&(ac_page_range){start + skipped + bytes, HUGE_PAGE - skipped});
    madvise(start + skipped, bytes, MADV_HUGEPAGE);
    return (ac_page_range){start + skipped, bytes};
}

/* From the end of the tightest range. Weights come back last first, and so join what is left. */
static void *take_used(ac_pages *pages, size_t bytes)
{
    ac_page_range *best = NULL;
    for (ac_page_range *range = pages->used; range < pages->used + AC_COUNT(pages->used); range++)
        if (range->bytes >= bytes && (!best || range->bytes < best->bytes))
            best = range;
    return best ? best->start + (best->bytes -= bytes) : NULL;
}

static void unmap_used(ac_pages *pages)
{
    for (int i = 0; i < AC_COUNT(pages->used); i++)
        unmap(&pages->used[i]);
}

static void *take_fresh(ac_pages *pages, size_t bytes)
{
    if (bytes >= HUGE_PAGE) /* what was too small for it would add to the peak */
        unmap_used(pages);
    if (bytes > pages->fresh.bytes) {
        size_t ample = pages->expected < MOST_RESERVED ? pages->expected : MOST_RESERVED;
        unmap(&pages->fresh);
        pages->fresh = reserve(bytes > ample ? bytes : ample);
    }
    char *piece = pages->fresh.start;
    if (piece)
        pages->fresh = (ac_page_range){piece + bytes, pages->fresh.bytes - bytes};
    return piece;
}

void *ac_pages_take(ac_pages *pages, size_t bytes)
{
    if (bytes < FEWEST_PAGES * page_size() || pages->expected < HUGE_PAGE / 2)
        return NULL;
    bytes = rounded_up(bytes, page_size());
    void *piece = take_used(pages, bytes);
    return piece ? piece : take_fresh(pages, bytes);
}

void ac_pages_give_back(ac_pages *pages, void *piece, size_t bytes)
{
    ac_page_range given = {piece, rounded_up(bytes, page_size())}, *smallest = NULL;
    for (ac_page_range *range = pages->used; range < pages->used + AC_COUNT(pages->used); range++) {
        bool is_before = range->bytes && range->start + range->bytes == given.start;
        if (is_before || range->start == given.start + given.bytes) {
            given.start = is_before ? range->start : given.start;
            given.bytes += range->bytes;
            *range = (ac_page_range){0};
        }
        smallest = !smallest || range->bytes < smallest->bytes ? range : smallest;
    }
    unmap(smallest);
    *smallest = given;
}

void ac_pages_finish(ac_pages *pages)
{
    unmap(&pages->fresh);
    unmap_used(pages);
}
