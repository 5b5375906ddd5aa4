#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

ac_status ac_file_check_size(uint64_t size, uint64_t limit)
{
    limit = limit < PTRDIFF_MAX ? limit : PTRDIFF_MAX;
    if (size <= limit)
        return AC_OK;
    return ac_fail(AC_ERROR_UNSUPPORTED, "it is too large: the limit is %" PRIu64 " bytes", limit);
}

ac_status ac_file_open(const char *path, uint64_t limit, int *descriptor, struct stat *facts)
{
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0) {
        ac_fail(AC_ERROR_FILE, "cannot open it: %s", strerror(errno));
        return AC_ERROR_FILE;
    }
    bool is_regular = fstat(*descriptor, facts) == 0 && S_ISREG(facts->st_mode);
    ac_status status = is_regular ? ac_file_check_size((uint64_t)facts->st_size, limit)
                                  : ac_fail(AC_ERROR_FILE, "it is not a regular file");
    if (status != AC_OK)
        close(*descriptor);
    return status;
}

ac_status ac_file_map_open(int descriptor, size_t size, ac_span *contents)
{
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    if (data == MAP_FAILED)
        return ac_fail(AC_ERROR_FILE, "cannot map it: %s", strerror(errno));
    *contents = (ac_span){data, size};
    return AC_OK;
}

ac_status ac_file_map(const char *path, uint64_t limit, ac_span *contents)
{
    int descriptor;
    struct stat facts;
    AC_TRY(ac_file_open(path, limit, &descriptor, &facts));
    ac_status status = ac_file_map_open(descriptor, (size_t)facts.st_size, contents);
    close(descriptor);
    return status;
}

void ac_file_unmap(ac_span contents)
{
    if (contents.size)
        munmap((void *)contents.data, contents.size);
}

static bool write_all(int file, ac_span contents)
{
    for (size_t done = 0; done < contents.size;) {
        ssize_t written = write(file, contents.data + done, contents.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return fsync(file) == 0;
}

ac_status ac_file_replace(const char *path, ac_span contents)
{
    char linked[PATH_MAX], temporary[PATH_MAX + 8];
    const char *target = realpath(path, linked) ? linked : path;
    snprintf(temporary, sizeof temporary, "%.*s.XXXXXX", PATH_MAX, target);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return ac_fail(AC_ERROR_FILE, "cannot write it: %s", strerror(errno));
    struct stat old;
    fchmod(file, stat(target, &old) == 0 ? old.st_mode & 0777 : 0644);
    bool is_written = write_all(file, contents);
    if (close(file) == 0 && is_written && rename(temporary, target) == 0)
        return AC_OK;
    ac_status status = ac_fail(AC_ERROR_FILE, "cannot write it: %s", strerror(errno));
    unlink(temporary);
    return status;
}

int ac_folder_lock(const char *path)
{
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    return lock;
}

void ac_folder_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}
