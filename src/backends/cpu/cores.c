#include "backends/cpu/cores.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

/* Blocks were tuned for the larger sizes. Below the smaller ones, their overheads would outweigh
 * what the next level of cache costs. */
static const ac_caches smallest_caches = {16 << 10, 128 << 10},
                       tuned_caches = {32 << 10, 512 << 10};

static bool take_core(const char **text, long *core)
{
    if (**text < '0' || **text > '9')
        return false;
    char *end;
    *core = strtol(*text, &end, 10);
    *text = end;
    return *core < CPU_SETSIZE;
}

bool ac_cores_parse(const char *text, cpu_set_t *cores)
{
    CPU_ZERO(cores);
    for (long first, last; take_core(&text, &first); text++) {
        last = first;
        if (*text == '-' && (text++, !take_core(&text, &last) || last < first))
            return false;
        for (int core = (int)first; core <= last; core++)
            CPU_SET(core, cores);
        if (*text != ',')
            return *text == '\0';
    }
    return false;
}

void ac_cores_list(const cpu_set_t *cores, char list[AC_CORE_LIST_BYTES])
{
    ac_text text = ac_text_in(list, AC_CORE_LIST_BYTES);
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, cores))
            continue;
        int first = core;
        while (core + 1 < CPU_SETSIZE && CPU_ISSET(core + 1, cores))
            core++;
        ac_text_append(&text, "%s%d", text.length ? "," : "", first);
        if (core > first)
            ac_text_append(&text, "-%d", core);
    }
}

static ac_status choose_listed(const char *list, const cpu_set_t *allowed, cpu_set_t *chosen)
{
    if (!ac_cores_parse(list, chosen))
        return AC_INVALID("'%.200s' is not fast, little, all or a list such as 0,4-7", list);
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, chosen) && !CPU_ISSET(core, allowed)) {
            char allowed_list[AC_CORE_LIST_BYTES];
            ac_cores_list(allowed, allowed_list);
            return AC_INVALID("core %d is not among those allowed: %s", core, allowed_list);
        }
    }
    return AC_OK;
}

static ac_status narrow(const char *wanted, int threads, const ac_topology *topology,
                        const cpu_set_t *allowed, cpu_set_t *chosen)
{
    *chosen = *allowed;
    if (wanted && strcasecmp(wanted, "all") == 0)
        return AC_OK;
    bool wants_little = wanted && strcasecmp(wanted, "little") == 0, has_online = false;
    if (wanted && !wants_little && strcasecmp(wanted, "fast") != 0)
        return choose_listed(wanted, allowed, chosen);

    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (ac_core_at(topology, core)->is_little != wants_little)
            CPU_CLR(core, chosen);
        has_online |= CPU_ISSET(core, chosen) && CPU_ISSET(core, &topology->online);
    }
    /* An app in the background may be allowed little cores only, and many boards have none. */
    if (!has_online || (!wanted && CPU_COUNT(chosen) < threads))
        *chosen = *allowed;
    return AC_OK;
}

/* The threads of one core share its L1 too, so the sharers of that count as one. */
static void fit_caches(const ac_core *core, ac_caches *caches)
{
    struct ac_cache l1 = core->caches[0], l2 = core->caches[1];
    int64_t share = (int64_t)l2.kibibytes * 1024 * ac_max(l1.sharers, 1) / ac_max(l2.sharers, 1);
    if (l1.kibibytes > 0)
        caches->l1 = ac_clamp((int64_t)l1.kibibytes * 1024, smallest_caches.l1, caches->l1);
    if (l2.kibibytes > 0)
        caches->l2 = ac_clamp(share, smallest_caches.l2, caches->l2);
}

ac_status ac_cores_choose(const char *wanted, int threads, const ac_topology *topology,
                          cpu_set_t allowed, ac_core_choice *choice)
{
    /* An affinity mask leaves out offline cores, even if nothing has restricted it. */
    if (topology->wakes_cores && CPU_EQUAL(&allowed, &topology->online))
        allowed = topology->present;
    AC_TRY(narrow(wanted, threads, topology, &allowed, &choice->cores));
    int count = CPU_COUNT(&choice->cores);
    choice->is_confined = count < CPU_COUNT(&allowed);
    choice->threads = threads           ? threads
                      : topology->quota ? (int)ac_min(count, topology->quota)
                                        : count;
    choice->caches = tuned_caches;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &choice->cores))
            fit_caches(ac_core_at(topology, core), &choice->caches);
    return AC_OK;
}
