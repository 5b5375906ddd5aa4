#include "io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static ac_status system_failure(const char *action)
{
    return ac_fail(AC_ERROR_FILE, "cannot %s the file: %s", action, strerror(errno));
}

static ac_status check_size(uint64_t size, uint64_t limit)
{
    limit = limit < PTRDIFF_MAX ? limit : PTRDIFF_MAX;
    if (size <= limit)
        return AC_OK;
    return ac_fail(AC_ERROR_UNSUPPORTED, "the file is too large: the limit is %" PRIu64 " bytes",
                   limit);
}

/* With `may_cut`, a file that is longer than the limit ends there. */
static ac_status map_file(int descriptor, uint64_t limit, bool may_cut, ac_input *input)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return system_failure("read");
    if (!S_ISREG(file.st_mode))
        return ac_fail(AC_ERROR_FILE, "this is a %s, not a file",
                       S_ISDIR(file.st_mode) ? "folder" : "pipe or a device");
    if (may_cut && (uint64_t)file.st_size > limit)
        file.st_size = (off_t)limit;
    AC_TRY(check_size((uint64_t)file.st_size, limit));
    if (file.st_size == 0)
        return AC_OK;
    void *mapping = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return system_failure("read");
    *input = (ac_input){mapping, (size_t)file.st_size, mapping};
    return AC_OK;
}

static ac_status open_file(const char *path, uint64_t limit, bool may_cut, ac_input *input)
{
    *input = (ac_input){0};
    if (!path)
        return ac_fail(AC_ERROR_INVALID, "there is neither a path nor memory to read");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return system_failure("open");
    ac_status status = map_file(descriptor, limit, may_cut, input);
    close(descriptor);
    return status;
}

ac_status ac_input_open(const char *path, const ac_bytes *memory, uint64_t limit, ac_input *input)
{
    if (!memory || !memory->data)
        return open_file(path, limit, false, input);
    *input = (ac_input){memory->data, memory->size, NULL};
    return check_size(memory->size, limit);
}

void ac_input_close(ac_input *input)
{
    if (input->mapping)
        munmap(input->mapping, input->size);
}

ac_status ac_input_refuse(const ac_input *input, const char *wanted)
{
    return ac_fail(AC_ERROR_INVALID, "expected %s, but the file is %s", wanted,
                   ac_file_identify(input->data, input->size).description);
}

ac_status ac_name_file(const char *path, ac_status status)
{
    return status == AC_OK || !path ? status : ac_fail(status, "%s: %s", path, ac_error_message());
}

ac_status ac_file_identify_path(const char *path, ac_file_identity *identity)
{
    if (!identity)
        return ac_fail(AC_ERROR_INVALID, "ac_file_identify_path: identity is NULL");
    enum { TELLING_BYTES = 4096 };
    ac_input input;
    AC_TRY(ac_name_file(path, open_file(path, TELLING_BYTES, true, &input)));
    *identity = ac_file_identify(input.data, input.size);
    ac_input_close(&input);
    return AC_OK;
}

static ac_status finish(FILE *stream, ac_status status, bool to_disk)
{
    if (status == AC_OK &&
        (fflush(stream) != 0 || ferror(stream) || (to_disk && fsync(fileno(stream)) != 0)))
        status = system_failure("write");
    if (fclose(stream) != 0 && status == AC_OK)
        status = system_failure("write");
    return status;
}

ac_status ac_write_file(const char *path, ac_status (*writer)(FILE *stream, const void *contents),
                        const void *contents)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { /* such as /dev/stdout, which must not be replaced */
        FILE *stream = fopen(path, "wbe");
        return stream ? finish(stream, writer(stream, contents), false) : system_failure("write");
    }
    char linked[PATH_MAX], temporary[PATH_MAX + 32];
    if (exists && (access(path, W_OK) != 0 || !realpath(path, linked)))
        return system_failure("write");
    const char *target = exists ? linked : path;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *slash = strrchr(target, '/');
    snprintf(temporary, sizeof temporary, "%.*s.saving-%x-%lx",
             slash ? (int)(slash + 1 - target) : 0, target, (unsigned)getpid(), now.tv_nsec);
    FILE *stream = fopen(temporary, "wbxe");
    if (!stream)
        return system_failure("create");
    if (exists)
        fchmod(fileno(stream), old.st_mode & 0777); /* some file systems have no modes */
    ac_status status = finish(stream, writer(stream, contents), true);
    if (status == AC_OK && rename(temporary, target) != 0)
        status = system_failure("replace");
    if (status != AC_OK)
        unlink(temporary);
    return status;
}
