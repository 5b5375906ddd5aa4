/* What becomes of the sums of a matrix product. The third axis of each kernel's grid is the batch,
 * and within it the part of the depth. */
#include "activation.cl"

#define PANEL 16

typedef struct {
    global uchar *data;
    int4 strides; /* of the column, the row and the batch */
} matrix;

#define MATRIX(name) BUFFER(name), int4 name##_strides
#define MATRIX_OF(name, batch)                                                                     \
    {name##_buffer + name##_offset + (uint)((batch) * name##_strides.z), name##_strides}

INLINE global uchar *matrix_at(matrix m, int row, int column)
{
    return m.data + (uint)(row * m.strides.y + column * m.strides.x);
}

INLINE global uchar *dense_at(matrix m, int row, int column)
{
    return m.data + (uint)(row * m.strides.y + column * SIZE_OF(T));
}

/* What is done with the sums of a launch. */
enum { TO_ANY_DST, TO_ALIGNED_DST, TO_PARTIALS };

typedef struct {
    int columns, rows;
    matrix dst, bias, addend;
    int has_bias, has_addend;
    global float *partials; /* this split's */
    float alpha, beta;
    activation_params activation;
    int ending;
} output;

/* `size` is the columns, rows, batches and splits. */
#define OUTPUT                                                                                     \
    int4 size, MATRIX(dst), MATRIX(bias), MATRIX(addend), BUFFER(partials), float alpha,           \
        float beta, ACTIVATION, CONSTANT(ENDING)
#define OPEN_OUTPUT(name, batch, split)                                                            \
    OPEN_BUFFER(float, partials);                                                                  \
    const output name = {size.x,                                                                   \
                         size.y,                                                                   \
                         MATRIX_OF(dst, batch),                                                    \
                         MATRIX_OF(bias, batch),                                                   \
                         MATRIX_OF(addend, batch),                                                 \
                         bias_buffer != 0,                                                         \
                         addend_buffer != 0,                                                       \
                         partials + ((batch) * size.w + (split)) * partial_count(size.xy),         \
                         alpha,                                                                    \
                         beta,                                                                     \
                         activation,                                                               \
                         ENDING}

/* A split's sums are a matrix whose rows are whole quads. */
INLINE uint partial_count(int2 size)
{
    return size.y * ((size.x + 3) & -4);
}

INLINE global float4 *partial_at(output out, int row, int column)
{
    return (global float4 *)(out.partials + (uint)(row * ((out.columns + 3) & -4) + column));
}

INLINE float4 load_quad(output out, matrix m, int row, int column)
{
    if (out.ending == TO_ALIGNED_DST)
        return LOAD_ALIGNED(T, 4, dense_at(m, row, column));
    float4 values;
    GATHER(T, 4, values, matrix_at(m, row, column), m.strides.x, out.columns - column);
    return values;
}

/* Adding -0 changes no value. */
INLINE float4 biases_at(output out, int column)
{
    return out.has_bias && out.ending != TO_PARTIALS ? load_quad(out, out.bias, 0, column) : -0.0f;
}

INLINE void store_row(output out, int row, int column, float4 sums, float4 biases)
{
    if (out.ending == TO_PARTIALS) {
        *partial_at(out, row, column) = sums;
        return;
    }
    sums = mad(sums, out.alpha, biases);
    if (out.has_addend)
        sums = mad(load_quad(out, out.addend, row, column), out.beta, sums);
    sums = activate(sums, out.activation);
    if (out.ending == TO_ALIGNED_DST)
        STORE_ALIGNED(T, 4, sums, dense_at(out.dst, row, column));
    else
        SCATTER(T, 4, sums, matrix_at(out.dst, row, column), out.dst.strides.x,
                out.columns - column);
}

INLINE void store_sums(output out, int row, int column, float4 sums)
{
    if (row < out.rows && column < out.columns)
        store_row(out, row, column, sums, biases_at(out, column));
}
