/* Where the values of A and B lie, for the kernels that split the depth as a whole. */
#include "gemm_output.cl"
#include "real.cl"

typedef struct {
    matrix a;
    const global T *panels, *zeros;
    int channels, taps_across, depth;
    int begin, end; /* this split's part of the depth */
    int2 input, output, stride, dilation, before;
} factors;

#define FACTORS                                                                                    \
    MATRIX(a), BUFFER(zeros), BUFFER(panels), int4 depths, int4 images, int4 steps, int4 before
#define OPEN_FACTORS(name, batch, split)                                                           \
    OPEN_BUFFER(const T, zeros);                                                                   \
    OPEN_BUFFER(const T, panels);                                                                  \
    int batch_values = ((size.x + PANEL - 1) & -PANEL) * depths.z;                                 \
    const factors name = {MATRIX_OF(a, batch),                                                     \
                          panels + (batch) * batch_values,                                         \
                          zeros,                                                                   \
                          depths.x,                                                                \
                          depths.y,                                                                \
                          depths.z,                                                                \
                          (split) * depths.w,                                                      \
                          min(((split) + 1) * depths.w, depths.z),                                 \
                          images.xy,                                                               \
                          images.zw,                                                               \
                          steps.xy,                                                                \
                          steps.zw,                                                                \
                          before.xy}

/* The x and y of a row's first tap, and the first pixel of its image. */
INLINE int3 patch_of(factors in, int row)
{
    int line = (uint)row / in.output.x, image = (uint)line / in.output.y;
    int2 position = (int2)(row - line * in.output.x, line - image * in.output.y);
    return (int3)(position * in.stride - in.before, image * in.input.y * in.input.x);
}

INLINE int2 tap_offset(factors in, int tap)
{
    int y = (uint)tap / in.taps_across;
    return (int2)(tap - y * in.taps_across, y) * in.dilation;
}

/* The channels under a tap, which are zeros in the padding. */
INLINE const global T *channels_at(factors in, int3 patch, int2 offset)
{
    int2 at = patch.xy + offset;
    bool is_inside = (uint)at.x < (uint)in.input.x && (uint)at.y < (uint)in.input.y;
    return is_inside ? (const global T *)matrix_at(in.a, patch.z + at.y * in.input.x + at.x, 0)
                     : in.zeros;
}

INLINE const global T *weights_at(factors in, int k, int column)
{
    return in.panels + ((column & -PANEL) * in.depth + k * PANEL + (column & (PANEL - 1)));
}
