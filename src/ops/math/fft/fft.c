#include "ops/math/fft/fft.h"

#include <math.h>

static const ac_field fields_1d[] = {AC_LIST_FIELD(ac_fft1d_params, axis),
                                     AC_BOOL_FIELD(ac_fft1d_params, inverse),
                                     AC_END_OF_ALL_MEMBERS};
static const ac_field fields_2d[] = {AC_LIST_FIELD(ac_fft2d_params, axes),
                                     AC_BOOL_FIELD(ac_fft2d_params, inverse),
                                     AC_END_OF_ALL_MEMBERS};

ac_fft ac_fft_plan(ac_call *call, int64_t length)
{
    return (ac_fft){length,
                    ac_reserve(&call->packed_bytes, ac_size_multiply(length, sizeof(ac_complex)))};
}

ac_complex ac_fft_root(int64_t k, int64_t length)
{
    if (2 * k == length) /* where the sine of a rounded pi is not quite 0 */
        return (ac_complex){-1, 0};
    double angle = -2 * M_PI * (double)k / (double)length;
    return (ac_complex){(float)cos(angle), (float)sin(angle)};
}

void ac_fft_pack(const ac_call *call, const ac_fft *fft)
{
    ac_complex *roots = ac_advance(call->packed.data, fft->roots_offset);
    for (int64_t k = 0; k < fft->length; k++)
        roots[k] = ac_fft_root(k, fft->length);
}

size_t ac_fft_radix(size_t left)
{
    size_t odd = left >> __builtin_ctzll(left);
    if (odd == 1)
        return left < 4 ? left : 4;
    for (size_t factor = 3; factor * factor <= odd; factor += 2)
        if (odd % factor == 0)
            return factor;
    return odd;
}

static ac_status resolve_axes(const ac_call *call, ac_fft_axes *axes)
{
    const ac_fft1d_params *one = call->params;
    const ac_fft2d_params *two = call->params;
    int count = call->op->variant;
    const ac_list *given = count == 1 ? &one->axis : &two->axes;
    *axes = (ac_fft_axes){count, .inverse = count == 1 ? one->inverse : two->inverse};
    if (given->count != 0 && given->count != count)
        return AC_INVALID("%d axes are given, but it takes %d", given->count, count);
    for (int i = 0; i < count; i++)
        AC_TRY(ac_resolve_axis(&call->inputs[0].info, given->count ? given->values[i] : -1 - i,
                               &axes->of[i]));
    if (count == 2 && axes->of[0] == axes->of[1])
        return AC_INVALID("axis %d is given twice", axes->of[0]);
    return AC_OK;
}

ac_fft_axes ac_fft_axes_of(const ac_call *call)
{
    ac_fft_axes axes;
    resolve_axes(call, &axes); /* which `infer` has seen succeed */
    return axes;
}

ac_status ac_fft_expect_values(const ac_tensor_info *src)
{
    if (!ac_type_in(src->type, AC_FLOAT_TYPES) || src->channels > 2)
        return AC_UNSUPPORTED("src is %s, but must be F16 or F32 with one or two channels",
                              ac_describe(src).text);
    return AC_OK;
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_fft_expect_values(src));
    ac_fft_axes axes;
    AC_TRY(resolve_axes(call, &axes));
    for (int i = 0; i < axes.count; i++)
        call->operations += 5 * (double)ac_tensor_info_elements(src) *
                            log2(fmax((double)src->shape[axes.of[i]], 1));
    ac_tensor_info *dst = &call->outputs[0].info;
    *dst = ac_array_info(src->type, ac_tensor_info_shape(src));
    dst->channels = 2;
    dst->layout = src->layout;
    return AC_OK;
}

static const ac_implementation *const implementations[] = {&ac_fft_cpu, AC_OPENCL(&ac_fft_cl),
                                                           NULL};

const ac_operator ac_op_fft1d = {
    .name = "fft1d",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields_1d,
    .variant = 1,
    .infer = infer,
    .implementations = implementations,
};

const ac_operator ac_op_fft2d = {
    .name = "fft2d",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields_2d,
    .variant = 2,
    .infer = infer,
    .implementations = implementations,
};

ac_status ac_fft1d_configure(ac_tensor *src, ac_tensor *dst, const ac_fft1d_params *params,
                             ac_function **function)
{
    return ac_configure(&ac_op_fft1d, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

ac_status ac_fft2d_configure(ac_tensor *src, ac_tensor *dst, const ac_fft2d_params *params,
                             ac_function **function)
{
    return ac_configure(&ac_op_fft2d, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
