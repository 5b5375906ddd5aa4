#include "backends/cpu/f16.h"

#include "backends/cpu/halves.h"

enum { PIECE = 512 };

const char *ac_f16_declines(ac_call *call)
{
    call->extensions |= AC_FP16;
    return ac_may_use(call, AC_FP16) ? NULL : "it needs the half arithmetic of Armv8.2";
}

static void activate_in_f32(const ac_call *call, ac_activation activation, uint16_t *values,
                            int64_t count)
{
    float piece[PIECE];
    for (int64_t done = 0; done < count; done += PIECE) {
        size_t length = (size_t)ac_min(PIECE, count - done);
        AC_KERNEL(call, ac_convert_half_row)(piece, values + done, length, true);
        ac_activate(call, activation, piece, length);
        AC_KERNEL(call, ac_convert_half_row)(values + done, piece, length, false);
    }
}

void ac_activate_f16(const ac_call *call, ac_activation activation, uint16_t *values,
                     size_t row_stride, int64_t rows, int64_t columns)
{
    ac_elementwise_kernel *kernel =
        AC_KERNEL(call, ac_f16_elementwise)->activations[activation.kind];
    if (row_stride == (size_t)columns * sizeof *values) {
        columns *= rows;
        rows = 1;
    }
    ac_activation resolved = ac_activation_resolved(activation);
    for (int64_t row = 0; row < rows; row++) {
        uint16_t *line = ac_advance(values, row * row_stride);
        if (kernel)
            kernel(line, (const void *[]){line}, (size_t)columns, &resolved);
        else
            activate_in_f32(call, activation, line, columns);
    }
}
