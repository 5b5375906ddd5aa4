#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static ac_status map_open_file(int file, ac_span *contents)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return ac_fail(AC_ERROR_FILE, "it is not a regular file");
    if ((uint64_t)status.st_size > PTRDIFF_MAX)
        return ac_fail(AC_ERROR_FILE, "it is too large to map");
    size_t size = (size_t)status.st_size;
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    if (data == MAP_FAILED)
        return ac_fail(AC_ERROR_FILE, "cannot map it: %s", strerror(errno));
    *contents = (ac_span){data, size};
    return AC_OK;
}

ac_status ac_file_map(const char *path, ac_span *contents)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return ac_fail(AC_ERROR_FILE, "cannot open it: %s", strerror(errno));
    ac_status status = map_open_file(file, contents);
    close(file);
    return status;
}

void ac_file_unmap(ac_span contents)
{
    if (contents.size)
        munmap((void *)contents.data, contents.size);
}
