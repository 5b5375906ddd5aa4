/* What the kernels of the matrix product share: where A's values lie, and what becomes of a sum.
 * The third axis of the grid is the batch, and within it the part of the depth. */
#include "activation.cl"
#include "real.cl"

#define PANEL 16

typedef struct {
    global uchar *data;
    int4 strides; /* of the column, the row and the batch */
} matrix;

#define MATRIX(name) BUFFER(name), int4 name##_strides
#define MATRIX_OF(name, batch)                                                                     \
    {name##_buffer + name##_offset + (batch) * name##_strides.z, name##_strides}

INLINE global uchar *matrix_at(matrix m, int row, int column)
{
    return m.data + (row * m.strides.y + column * m.strides.x);
}

typedef struct {
    int columns, rows;
    matrix dst, bias, addend;
    global float *partials; /* where sums go instead, if the depth is split */
    float alpha, beta;
    activation_params activation;
} output;

/* `size` is the columns, rows, batches and splits. */
#define OUTPUT                                                                                     \
    int4 size, MATRIX(dst), MATRIX(bias), MATRIX(addend), BUFFER(partials), float alpha,           \
        float beta, ACTIVATION
#define OPEN_OUTPUT(name, batch, split)                                                            \
    OPEN_BUFFER(float, partials);                                                                  \
    const output name = {                                                                          \
        size.x,                                                                                    \
        size.y,                                                                                    \
        MATRIX_OF(dst, batch),                                                                     \
        MATRIX_OF(bias, batch),                                                                    \
        MATRIX_OF(addend, batch),                                                                  \
        partials + (partials ? ((batch) * size.w + (split)) * size.y * ((size.x + 3) & ~3) : 0),   \
        alpha,                                                                                     \
        beta,                                                                                      \
        activation}

INLINE global float4 *partial_at(output out, int row, int column)
{
    return (global float4 *)(out.partials + (row * ((out.columns + 3) & ~3) + column));
}

INLINE float4 load_quad(matrix m, int row, int column, int count)
{
    float4 values;
    GATHER(T, 4, values, matrix_at(m, row, column), m.strides.x, count);
    return values;
}

INLINE void finish(output out, int row, int column, float4 sums)
{
    int count = out.columns - column;
    sums *= out.alpha;
    if (out.bias.data)
        sums += load_quad(out.bias, row, column, count);
    if (out.addend.data)
        sums += out.beta * load_quad(out.addend, row, column, count);
    SCATTER(T, 4, activate(sums, out.activation), matrix_at(out.dst, row, column),
            out.dst.strides.x, count);
}

INLINE void store_sums(output out, int row, int column, float4 sums)
{
    if (row >= out.rows || column >= out.columns)
        return;
    if (out.partials)
        *partial_at(out, row, column) = sums;
    else
        finish(out, row, column, sums);
}

kernel void add_partials(GRID, OUTPUT)
{
    GUARD_GRID();
    int column = get_global_id(0) * 4, row = get_global_id(1), batch = get_global_id(2);
    OPEN_OUTPUT(out, batch, 0);
    float4 sums = 0;
    for (int split = 0; split < size.w; split++)
        sums += *partial_at(out, split * out.rows + row, column);
    finish(out, row, column, sums);
}

typedef struct {
    matrix a;
    const global T *panels, *zeros;
    int channels, taps_across, depth;
    int begin, end; /* this split's part of the depth */
    int2 input, output, stride, dilation, before;
} factors;

#define FACTORS MATRIX(a), BUFFER(panels), int4 depths, int4 images, int4 steps, int4 before
#define OPEN_FACTORS(name, batch, split)                                                           \
    OPEN_BUFFER(const T, panels);                                                                  \
    int batch_values = ((size.x + PANEL - 1) & -PANEL) * depths.z;                                 \
    const factors name = {MATRIX_OF(a, batch),                                                     \
                          panels + (batch) * batch_values,                                         \
                          panels + size.z * batch_values,                                          \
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
