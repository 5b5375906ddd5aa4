/* normalization.h describes the problem, and the scratch memory. */
#include "activation.cl"
#include "moments.cl"

#define T MEASURED /* of every operand; scratch memory has floats */

#define PROBLEM                                                                                    \
    BUFFER(src), BUFFER(scale), BUFFER(bias), BUFFER(dst), int length, int spread, float epsilon,  \
        ACTIVATION
#define COLUMNS BUFFER(moments), BUFFER(factors), int inner, int width, int chunks

GROUP_KERNEL void normalize_rows(PROBLEM, BUFFER(means), BUFFER(inverses), int period, int repeat)
{
    GUARD_WANTED(normalize_rows);
    OPEN_BUFFER(const T, src);
    OPEN_BUFFER(const T, scale);
    OPEN_BUFFER(const T, bias);
    OPEN_BUFFER(T, dst);
    OPEN_BUFFER(T, means);
    OPEN_BUFFER(T, inverses);
    local float parts[GROUP_SIZE];
    int row = get_group_id(0), item = get_local_id(0),
        before = (row - quotient(row, period) * period) * length;
    src += row * length;
    dst += row * length;
    float2 moments = measure_row(parts, src, length, spread, epsilon);
    barrier(CLK_GLOBAL_MEM_FENCE); /* dst may be src */
    for (uint i = item; i < length; i += GROUP_SIZE) {
        uint weight = repeat == 1 ? before + i : quotient(before + i, repeat);
        float value =
            mad(LOAD(T, src + i) - moments.x, moments.y * (scale ? LOAD(T, scale + weight) : 1),
                bias ? LOAD(T, bias + weight) : 0);
        STORE(T, activate(value, activation).x, dst + i);
    }
    if (item == 0 && means)
        STORE(T, moments.x, means + row);
    if (item == 0 && inverses)
        STORE(T, moments.y, inverses + row);
}

kernel void measure_columns(GRID, PROBLEM, COLUMNS)
{
    GUARD_WANTED(measure_columns);
    GUARD_GRID();
    OPEN_BUFFER(const T, src);
    OPEN_BUFFER(float, moments);
    int column = get_global_id(0), chunk = get_global_id(1), outer = get_global_id(2);
    int rows = min(CHUNK, length - chunk * CHUNK);
    src += (outer * length + chunk * CHUNK) * inner + column;
    moments += (outer * chunks + chunk) * 2 * inner + column;
    float mean = 0;
    if (spread == VARIANCE)
        mean =
            LOAD(T, src) + sum_distances(src, 0, rows * inner, inner, LOAD(T, src), false) / rows;
    moments[0] = mean;
    moments[inner] = sum_distances(src, 0, rows * inner, inner, mean, true);
}

/* As sum_distances(), of all the values behind a group's moments. */
INLINE float sum_parts(const global float *moments, int length, int inner, int width, float centre,
                       bool squared)
{
    float2 sum = 0;
    for (int left = length; left > 0; left -= CHUNK, moments += 2 * inner) {
        for (int i = 0; i < width; i++) {
            float distance = moments[i] - centre, weighted = min(left, CHUNK) * distance;
            sum = add_carefully(sum, squared ? moments[inner + i] + weighted * distance : weighted);
        }
    }
    return sum.x;
}

kernel void merge_columns(GRID, PROBLEM, COLUMNS)
{
    GUARD_WANTED(merge_columns);
    GUARD_GRID();
    OPEN_BUFFER(const T, scale);
    OPEN_BUFFER(const float, moments);
    OPEN_BUFFER(float, factors);
    int column = get_global_id(0) * width, outer = get_global_id(1);
    moments += outer * chunks * 2 * inner + column;
    factors += outer * 2 * inner;
    float count = length * width;
    float mean = moments[0] + sum_parts(moments, length, inner, width, moments[0], false) / count;
    float factor =
        factor_of(sum_parts(moments, length, inner, width, mean, true), count, spread, epsilon);
    for (int i = column; i < column + width; i++) {
        factors[i] = mean;
        factors[inner + i] = factor * (scale ? LOAD(T, scale + i) : 1);
    }
}

kernel void apply_columns(GRID, PROBLEM, COLUMNS)
{
    GUARD_WANTED(apply_columns);
    GUARD_GRID();
    OPEN_BUFFER(const T, src);
    OPEN_BUFFER(const T, bias);
    OPEN_BUFFER(const float, factors);
    OPEN_BUFFER(T, dst);
    int column = get_global_id(0) * 4, outer = get_global_id(2), count = inner - column;
    int first = (outer * length + get_global_id(1)) * inner + column;
    factors += outer * 2 * inner + column;
    float4 value, mean, factor, shift = 0;
    GATHER(T, 4, value, src + first, SIZE_OF(T), count);
    GATHER(float, 4, mean, factors, 4, count);
    GATHER(float, 4, factor, factors + inner, 4, count);
    if (bias)
        GATHER(T, 4, shift, bias + column, SIZE_OF(T), count);
    SCATTER(T, 4, activate(mad(value - mean, factor, shift), activation), dst + first, SIZE_OF(T),
            count);
}
