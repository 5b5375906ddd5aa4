#include "import/weight_file.h"

#include <arm_compute/core/limits.h>

#include "backends/cpu/cpu.h"
#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A block is summed while it is still in the cache. */
enum { BLOCK_BYTES = 128 << 10, LANES = 8, CUT_SHORT = -1 };

ac_status ac_weight_file_open(ac_context *context, const char *path, ac_weight_file **file)
{
    ac_weight_file *created = ac_context_new(context, sizeof *created + strlen(path) + 1);
    if (!created)
        return AC_ERROR_OUT_OF_MEMORY;
    struct stat facts;
    ac_status status = ac_file_open(path, AC_MAX_FILE_BYTES, &created->descriptor, &facts);
    if (status != AC_OK) {
        ac_context_delete(context, created);
        return status;
    }
    created->context = ac_context_retain(context);
    created->size = (size_t)facts.st_size;
    created->modified = facts.st_mtim;
    memcpy(created->path, path, strlen(path) + 1);
    *file = created;
    return AC_OK;
}

ac_weight_file *ac_weight_file_retain(ac_weight_file *file)
{
    if (file)
        ac_reference_add(&file->references);
    return file;
}

void ac_weight_file_release(ac_weight_file *file)
{
    if (!file || !ac_reference_drop(&file->references))
        return;
    close(file->descriptor);
    ac_context_delete_holder(file->context, file, 0);
}

bool ac_weight_file_has_changed(const ac_weight_file *file)
{
    struct stat now;
    return fstat(file->descriptor, &now) != 0 || (uint64_t)now.st_size != file->size ||
           now.st_mtim.tv_sec != file->modified.tv_sec ||
           now.st_mtim.tv_nsec != file->modified.tv_nsec;
}

/* One to one in each argument, so that no change of a single word goes unseen. */
static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum << 29 | sum >> 35;
}

static inline void mix_words(uint64_t *sums, const char *bytes)
{
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t word;
        memcpy(&word, bytes + lane * sizeof word, sizeof word);
        sums[lane] = mix(sums[lane], word);
    }
}

static uint64_t checksum_of(const char *bytes, size_t size, uint64_t seed)
{
    uint64_t sums[LANES] = {0};
    char tail[sizeof sums] = {0};
    for (; size >= sizeof tail; size -= sizeof tail, bytes += sizeof tail)
        mix_words(sums, bytes);
    mix_words(sums, memcpy(tail, bytes, size));
    uint64_t sum = mix(seed, 1);
    for (int lane = 0; lane < LANES; lane++)
        sum = mix(sum, sums[lane]);
    return sum;
}

typedef struct reading {
    int descriptor;
    size_t offset, size;
    char *values;
    _Atomic uint64_t checksum;
    atomic_int error;
} reading;

static int read_whole(int descriptor, char *values, size_t size, size_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, values + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return got ? errno : CUT_SHORT;
        done += got > 0 ? (size_t)got : 0;
    }
    return 0;
}

static void read_blocks(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    reading *work = (reading *)argument;
    for (int64_t block = begin; block < end && !work->error; block++) {
        size_t at = (size_t)block * BLOCK_BYTES;
        size_t size = (size_t)ac_min(BLOCK_BYTES, (int64_t)(work->size - at));
        int error = read_whole(work->descriptor, work->values + at, size, work->offset + at);
        if (error)
            work->error = error;
        else
            work->checksum += checksum_of(work->values + at, size, (uint64_t)block);
    }
}

ac_status ac_weight_file_read(const ac_weight_file *file, size_t offset, void *values, size_t size,
                              uint64_t *checksum)
{
    reading work = {file->descriptor, offset, size, .values = values};
    ac_parallel_for(&(ac_call){.context = file->context}, ac_divide_up((int64_t)size, BLOCK_BYTES),
                    BLOCK_BYTES, read_blocks, &work);
    *checksum = work.checksum;
    if (work.error == CUT_SHORT)
        return ac_fail(AC_ERROR_FILE, "it has been cut short");
    return work.error ? ac_fail(AC_ERROR_FILE, "it cannot be read: %s", strerror(work.error))
                      : AC_OK;
}
