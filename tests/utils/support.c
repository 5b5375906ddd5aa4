#include "support.h"

#include <sys/stat.h>

ac_bytes files_read(const char *path)
{
    struct stat file;
    CHECK(stat(path, &file) == 0);
    void *data = test_allocate((size_t)file.st_size);
    FILE *stream = fopen(path, "rb");
    CHECK(stream);
    size_t size = fread(data, 1, (size_t)file.st_size, stream);
    fclose(stream);
    return (ac_bytes){data, size};
}

const char *files_write(const char *name, const void *data, size_t size)
{
    const char *path = test_temporary_path(name);
    FILE *stream = fopen(path, "wb");
    CHECK(stream);
    CHECK(fwrite(data, 1, size, stream) == size && fclose(stream) == 0);
    return path;
}
