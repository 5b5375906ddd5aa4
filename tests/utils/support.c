#include "support.h"

#include <sys/stat.h>

static void destroy_context(void *context)
{
    ac_context_destroy(context);
}

static void destroy_tensor(void *tensor)
{
    ac_tensor_destroy(tensor);
}

ac_context *files_context(void)
{
    ac_context *context;
    CHECK_OK(ac_context_create_cpu(&(ac_context_options){.threads = 1}, &context));
    test_defer(destroy_context, context);
    return context;
}

ac_tensor *files_keep(ac_tensor *tensor)
{
    test_defer(destroy_tensor, tensor);
    return tensor;
}

ac_tensor *files_tensor(ac_tensor_info info, const void *values)
{
    ac_tensor *tensor;
    CHECK_OK(ac_tensor_create(files_context(), &info, &tensor));
    files_keep(tensor);
    if (values)
        CHECK_OK(ac_tensor_write(tensor, values, ac_tensor_info_dense_size(&info)));
    return tensor;
}

void *files_values(ac_tensor *tensor)
{
    size_t size = ac_tensor_info_dense_size(ac_tensor_get_info(tensor));
    void *values = test_allocate(size);
    CHECK_OK(ac_tensor_read(tensor, values, size));
    return values;
}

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
