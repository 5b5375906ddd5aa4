#include "processor.h"

#include <inttypes.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

/* The maker and the part of a MIDR, as 0xMMPPP. */
/* clang-format off */
static const struct {
    uint32_t model;
    const char *name;
} models[] = {
    {0x41c05, "Cortex-A5"}, {0x41c07, "Cortex-A7"}, {0x41c08, "Cortex-A8"}, {0x41c09, "Cortex-A9"},
    {0x41c0d, "Cortex-A12"}, {0x41c0e, "Cortex-A17"}, {0x41c0f, "Cortex-A15"},
    {0x41d01, "Cortex-A32"}, {0x41d02, "Cortex-A34"}, {0x41d03, "Cortex-A53"},
    {0x41d04, "Cortex-A35"}, {0x41d05, "Cortex-A55"}, {0x41d07, "Cortex-A57"},
    {0x41d08, "Cortex-A72"}, {0x41d09, "Cortex-A73"}, {0x41d0a, "Cortex-A75"},
    {0x41d0b, "Cortex-A76"}, {0x41d0d, "Cortex-A77"}, {0x41d41, "Cortex-A78"},
    {0x41d42, "Cortex-A78AE"}, {0x41d4b, "Cortex-A78C"}, {0x41d46, "Cortex-A510"},
    {0x41d47, "Cortex-A710"}, {0x41d4d, "Cortex-A715"}, {0x41d80, "Cortex-A520"},
    {0x41d81, "Cortex-A720"}, {0x41d87, "Cortex-A725"}, {0x41d88, "Cortex-A520AE"},
    {0x41d8f, "Cortex-A320"}, {0x41d44, "Cortex-X1"}, {0x41d48, "Cortex-X2"},
    {0x41d4e, "Cortex-X3"}, {0x41d82, "Cortex-X4"}, {0x41d85, "Cortex-X925"},
    {0x41d0c, "Neoverse N1"}, {0x41d49, "Neoverse N2"}, {0x41d8e, "Neoverse N3"},
    {0x41d40, "Neoverse V1"}, {0x41d4f, "Neoverse V2"}, {0x41d84, "Neoverse V3"},
    {0x42100, "Brahma-B53"}, {0x46001, "A64FX"}, {0x48d01, "TaiShan v110"},
    {0x48d40, "Cortex-A76 (HiSilicon)"}, {0x4e004, "Carmel"},
    {0x51001, "Oryon"}, {0x5104d, "Krait"}, {0x5106f, "Krait"}, {0x51201, "Kryo"},
    {0x51205, "Kryo"}, {0x51211, "Kryo"}, {0x51800, "Kryo 2xx Gold"}, {0x51801, "Kryo 2xx Silver"},
    {0x51802, "Kryo 3xx Gold"}, {0x51803, "Kryo 3xx Silver"}, {0x51804, "Kryo 4xx Gold"},
    {0x51805, "Kryo 4xx Silver"}, {0x53001, "Exynos M1 or M2"}, {0x53002, "Exynos M3"},
    {0x53003, "Exynos M4"}, {0x53004, "Exynos M5"},
};
/* clang-format on */

/* By ac_core_kind: whose tuning of a kernel a core gets. */
static const char *const kinds[] = {"out-of-order", "a53", "a55"};

static void name_without_midr(char name[CLI_NAME_BYTES])
{
    snprintf(name, CLI_NAME_BYTES, "unknown core");
#if defined(__x86_64__)
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(brand);
    while (length > 0 && brand[length - 1] == ' ')
        length--;
    if (length > 0)
        snprintf(name, CLI_NAME_BYTES, "%.*s", length, brand);
#endif
}

void cli_name_core(const ac_core *core, char name[CLI_NAME_BYTES])
{
    unsigned maker = core->midr >> 24, part = core->midr >> 4 & 0xfff;
    if (core->midr)
        snprintf(name, CLI_NAME_BYTES, "part %#x of maker %#x", part, maker);
    else
        name_without_midr(name);
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        if (models[i].model == (maker << 12 | part))
            snprintf(name, CLI_NAME_BYTES, "%s r%up%u", models[i].name,
                     (unsigned)(core->midr >> 20 & 0xf), (unsigned)(core->midr & 0xf));
}

void cli_name_features(unsigned features, const char *separator, char names[CLI_NAME_BYTES])
{
    *names = '\0';
    for (int bit = 0; ac_feature_name(bit); bit++) {
        size_t length = strlen(names);
        if (features >> bit & 1)
            snprintf(names + length, CLI_NAME_BYTES - length, "%s%s", length ? separator : "",
                     ac_feature_name(bit));
    }
}

/* Cores that are alike in every figure. */
typedef struct cluster {
    const ac_core *core;
    int count;
    char list[AC_CORE_LIST_BYTES], name[CLI_NAME_BYTES];
} cluster;

/* Takes the next one out of `rest`, unless that is empty. */
static bool take_cluster(const ac_topology *topology, cpu_set_t *rest, cluster *next)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    next->core = NULL;
    for (int i = 0; i < CPU_SETSIZE; i++) {
        const ac_core *core = ac_core_at(topology, i);
        if (CPU_ISSET(i, rest) && (!next->core || memcmp(core, next->core, sizeof *core) == 0)) {
            next->core = core;
            CPU_SET(i, &cores);
            CPU_CLR(i, rest);
        }
    }
    if (!next->core)
        return false;
    next->count = CPU_COUNT(&cores);
    ac_cores_list(&cores, next->list);
    cli_name_core(next->core, next->name);
    return true;
}

/* The device tree's name for it, or nothing. */
static void name_board(char name[CLI_NAME_BYTES])
{
    FILE *file = fopen("/proc/device-tree/model", "re");
    if (!file || !fgets(name, CLI_NAME_BYTES, file))
        *name = '\0';
    if (file)
        fclose(file);
}

void cli_name_processor(const ac_context *context, char *name, size_t capacity)
{
    const ac_topology *topology = ac_context_topology(context);
    char board[CLI_NAME_BYTES];
    name_board(board);
    snprintf(name, capacity, "%s", board);
    cpu_set_t rest = topology->present;
    for (cluster each; take_cluster(topology, &rest, &each);) {
        size_t length = strlen(name);
        snprintf(name + length, capacity - length, "%s%d x %s", length ? ", " : "", each.count,
                 each.name);
    }
}

/* What is used, what --isa or --without has masked, and what only some of the cores have. */
typedef struct feature_lists {
    char used[CLI_NAME_BYTES], masked[CLI_NAME_BYTES], faulty[CLI_NAME_BYTES];
} feature_lists;

static feature_lists list_features(const ac_context *context, const char *separator)
{
    const ac_topology *topology = ac_context_topology(context);
    unsigned used = ac_registry_context_facts(context).features;
    feature_lists lists;
    cli_name_features(used, separator, lists.used);
    cli_name_features(topology->features & ~topology->false_features & ~used, separator,
                      lists.masked);
    cli_name_features(topology->features & topology->false_features, separator, lists.faulty);
    return lists;
}

static void list_offline(const ac_topology *topology, char list[AC_CORE_LIST_BYTES])
{
    cpu_set_t offline = topology->present;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &topology->online))
            CPU_CLR(core, &offline);
    ac_cores_list(&offline, list);
}

static void print_cluster(const cluster *each)
{
    const ac_core *core = each->core;
    printf("cores %s: ", each->list);
    ac_print_text(ac_to_stream(stdout), each->name);
    if (core->kind)
        printf(", in order (%s)", kinds[core->kind]);
    if (core->is_little)
        fputs(", little", stdout);
    if (core->kilohertz)
        printf(", %d MHz", core->kilohertz / 1000);
    if (core->capacity)
        printf(", capacity %d", core->capacity);
    for (int level = 0; level < AC_CACHE_LEVELS; level++) {
        struct ac_cache cache = core->caches[level];
        if (cache.kibibytes)
            printf(", L%d %d KiB", level + 1, cache.kibibytes);
        if (cache.kibibytes && cache.sharers > 1)
            printf(" shared by %d", cache.sharers);
    }
    putchar('\n');
}

void cli_print_processor(const ac_context *context, const char *indent)
{
    feature_lists features = list_features(context, " ");
    printf("%sfeatures: %s", indent, *features.used ? features.used : "none");
    if (*features.masked)
        printf("; masked: %s", features.masked);
    if (*features.faulty)
        printf("; claimed, but missing from some cores: %s", features.faulty);
    putchar('\n');

    const ac_topology *topology = ac_context_topology(context);
    cpu_set_t rest = topology->present;
    for (cluster each; take_cluster(topology, &rest, &each);) {
        fputs(indent, stdout);
        print_cluster(&each);
    }
    char offline[AC_CORE_LIST_BYTES];
    list_offline(topology, offline);
    if (*offline)
        printf("%soffline: %s\n", indent, offline);
    if (topology->quota)
        printf("%sCPU quota: %d cores\n", indent, topology->quota);
    ac_context_facts facts = ac_registry_context_facts(context);
    printf("%sblocks fit: L1 %" PRId64 " KiB, L2 %" PRId64 " KiB\n", indent, facts.l1 >> 10,
           facts.l2 >> 10);
}

void cli_print_instruction_sets(const char *separator, const char *quote)
{
    for (ac_isa isa = AC_ISA_PORTABLE; *ac_isa_name(isa) != '?'; isa++)
        if (ac_isa_available(isa))
            printf("%s%s%s%s", isa == AC_ISA_PORTABLE ? "" : separator, quote, ac_isa_name(isa),
                   quote);
}

static void print_cluster_json(const cluster *each)
{
    const ac_core *core = each->core;
    cli_print_json("{\"cores\":", each->list);
    cli_print_json(",\"model\":", each->name);
    printf(",\"midr\":\"0x%08" PRIx32 "\",\"kind\":\"%s\",\"is_little\":%s,\"kilohertz\":%d,"
           "\"capacity\":%d,\"caches\":[",
           core->midr, kinds[core->kind], core->is_little ? "true" : "false", core->kilohertz,
           core->capacity);
    for (int level = 0, count = 0; level < AC_CACHE_LEVELS; level++)
        if (core->caches[level].kibibytes)
            printf("%s{\"level\":%d,\"bytes\":%" PRId64 ",\"shared_by\":%d}", count++ ? "," : "",
                   level + 1, (int64_t)core->caches[level].kibibytes * 1024,
                   core->caches[level].sharers);
    fputs("]}", stdout);
}

static void print_names_json(const char *key, const char *names)
{
    printf(*names ? ",\"%s\":[\"%s\"]" : ",\"%s\":[%s]", key, names);
}

void cli_print_processor_json(const ac_context *context)
{
    printf("{\"name\":\"%s\",\"isa\":\"%s\",\"threads\":%d,\"cores\":\"%s\",\"free_bytes\":%" PRIu64
           ",\"instruction_sets\":[",
           ac_context_device_name(context), ac_isa_name(ac_context_isa(context)),
           ac_context_threads(context), ac_context_cores(context), ac_available_memory());
    cli_print_instruction_sets(",", "\"");
    putchar(']');
    feature_lists features = list_features(context, "\",\"");
    print_names_json("features", features.used);
    print_names_json("masked_features", features.masked);
    print_names_json("false_features", features.faulty);

    const ac_topology *topology = ac_context_topology(context);
    cpu_set_t rest = topology->present;
    fputs(",\"clusters\":[", stdout);
    int count = 0;
    for (cluster each; take_cluster(topology, &rest, &each);) {
        fputs(count++ ? "," : "", stdout);
        print_cluster_json(&each);
    }
    char offline[AC_CORE_LIST_BYTES];
    list_offline(topology, offline);
    ac_context_facts facts = ac_registry_context_facts(context);
    printf("],\"offline\":\"%s\",\"quota\":%d,\"block_l1_bytes\":%" PRId64
           ",\"block_l2_bytes\":%" PRId64 "}",
           offline, topology->quota, facts.l1, facts.l2);
}
