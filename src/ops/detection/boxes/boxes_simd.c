/* Every vector holds whole boxes: x1, y1, x2 and y2, or dx, dy, dw and dh. */
#include "ops/detection/boxes/boxes.h"
#include "simd/maths.h"

#if SIMD_BYTES == 16
#define EACH_BOX(a, b, c, d) a, b, c, d
#elif SIMD_BYTES == 32
#define EACH_BOX(a, b, c, d) a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4
#else
#define EACH_BOX(a, b, c, d)                                                                       \
    a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4, (a) + 8, (b) + 8, (c) + 8, (d) + 8, (a) + 12,  \
        (b) + 12, (c) + 12, (d) + 12
#endif

/* The first or the second pair of each box, twice. */
#define FIRSTS(boxes) F32_SHUFFLE(boxes, boxes, EACH_BOX(0, 1, 0, 1))
#define SECONDS(boxes) F32_SHUFFLE(boxes, boxes, EACH_BOX(2, 3, 2, 3))

SIMD_INLINE vf32 repeated(float a, float b, float c, float d)
{
    vf32 result = {0};
    AC_UNROLL
    for (int i = 0; i < F32_LANES; i += 4)
        result[i] = a, result[i + 1] = b, result[i + 2] = c, result[i + 3] = d;
    return result;
}

SIMD_INLINE vf32 pairs(const float *pair)
{
    return repeated(pair[0], pair[1], pair[0], pair[1]);
}

static void place(float *dst, const float *boxes, const ac_box_grid *grid, int row)
{
    size_t values = (size_t)grid->boxes * 4, plane = values * grid->width * grid->height;
    const float *given = grid->variances;
    vf32 variances = repeated(given[0], given[1], given[2], given[3]), scale = pairs(grid->scale);
    dst += values * grid->width * row;
    for (int column = 0; column < grid->width; column++, dst += values) {
        vf32 shift = pairs((float[]){(float)column * grid->step[0], (float)row * grid->step[1]});
        for (size_t i = 0; i < values; i += F32_LANES) {
            vf32 moved = f32_multiply(f32_add(f32_load_first(boxes + i, values - i), shift), scale);
            f32_store_first(dst + i, f32_clamp(moved, f32_splat(grid->low), f32_splat(grid->high)),
                            values - i);
            if (grid->has_variances)
                f32_store_first(dst + plane + i, variances, values - i);
        }
    }
}

static void transform(float *dst, const float *boxes, size_t columns, const float *deltas,
                      size_t count, size_t classes, const ac_box_transform *by)
{
    vf32 factors = repeated(by->factors[0], by->factors[1], by->factors[2], by->factors[3]);
    vf32 low = pairs(by->low), high = pairs(by->high), halves = repeated(-0.5f, -0.5f, 0.5f, 0.5f);
    vf32 correction = repeated(0, 0, by->correction, by->correction);
    size_t values = count * classes * 4, used = 0;
    for (size_t i = 0; i < values; i += F32_LANES) {
        float lanes[F32_LANES] = {0};
        for (size_t lane = 0; lane < F32_LANES && i + lane < values; lane += 4, used++) {
            if (used == classes)
                used = 0, boxes += columns;
            memcpy(lanes + lane, boxes, sizeof(float[4]));
        }
        vf32 box = f32_multiply(f32_load(lanes), f32_splat(by->before));
        vf32 delta = f32_multiply(f32_load_first(deltas + i, values - i), factors);
        vf32 size = f32_add(f32_subtract(SECONDS(box), FIRSTS(box)), f32_splat(by->margin));
        vf32 growth = f32_exp(f32_min(f32_splat(by->max_growth), SECONDS(delta)));
        vf32 reach = f32_fma(f32_add(FIRSTS(delta), f32_splat(0.5f)), halves, growth);
        vf32 corners = f32_subtract(f32_fma(FIRSTS(box), reach, size), correction);
        f32_store_first(dst + i, f32_multiply(f32_clamp(corners, low, high), f32_splat(by->after)),
                        values - i);
    }
}

const ac_box_kernels AC_SIMD(ac_box_table) = {place, transform};
