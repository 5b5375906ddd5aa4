/* The three ways between your memory and a tensor: copy, map and wrap. */
#include "utils/harness/pipeline.h"

#include <stdlib.h>
#include <string.h>

/* Mapping lends you a tensor's own memory. Its rows are a stride apart, and not a width. */
static ac_status blacken_top(ac_tensor *tensor)
{
    const ac_tensor_info *info = ac_tensor_get_info(tensor);
    size_t row_bytes = (size_t)info->shape[1] * ac_tensor_info_element_size(info);
    void *first_row;
    AC_TRY(ac_tensor_map(tensor, AC_ACCESS_WRITE, &first_row));
    for (size_t y = 0; y < (size_t)info->shape[0] / 8; y++)
        memset((uint8_t *)first_row + y * info->strides[0], 0, row_bytes);
    return ac_tensor_unmap(tensor);
}

static ac_status pass_through(pipeline *steps, ac_tensor *photo, uint8_t *pixels, size_t bytes)
{
    const ac_tensor_info *dense = ac_tensor_get_info(photo);
    ac_tensor_info with_padding = *dense;
    ac_tensor_info_extend_padding(&with_padding, (ac_padding){2, 4, 2, 12});
    ac_print_tensor_dump(ac_to_stream(stdout), &with_padding);

    /* Reading and writing copy dense pixels, whatever the tensor's padding. */
    ac_tensor *padded;
    AC_TRY(pipeline_create(steps, &with_padding, &padded));
    AC_TRY(ac_tensor_read(photo, pixels, bytes));
    AC_TRY(ac_tensor_write(padded, pixels, bytes));
    AC_TRY(blacken_top(padded));

    /* Wrapping lends a tensor your memory, so the function's result is simply there. */
    ac_tensor *wrapped;
    AC_TRY(ac_tensor_wrap(ac_tensor_context(photo), dense, pixels, bytes, &wrapped));
    pipeline_keep(steps, wrapped);
    AC_TRY(ac_bitwise_not_configure(padded, wrapped, pipeline_step(steps)));
    uint8_t before = pixels[bytes - 1];
    AC_TRY(pipeline_run(steps));
    printf("\nThe last byte of our memory went from %d to %d.\n", before, pixels[bytes - 1]);
    return pipeline_save(steps, wrapped);
}

static ac_status copy(pipeline *steps, ac_tensor *photo)
{
    size_t bytes = ac_tensor_info_dense_size(ac_tensor_get_info(photo));
    uint8_t *pixels = malloc(bytes);
    if (!pixels)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "cannot allocate %zu bytes", bytes);
    ac_status status = pass_through(steps, photo, pixels, bytes);
    free(pixels);
    return status;
}

int main(int argc, char **argv)
{
    pipeline_example program = {"Makes a negative with a white band, in the caller's memory.",
                                .work = copy};
    return pipeline_main(argc, argv, &program);
}
