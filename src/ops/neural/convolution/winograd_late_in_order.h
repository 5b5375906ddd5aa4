/* AArch64's part of winograd_late_simd.c, in an order that never makes an in-order core wait.
 *
 * Along each axis, the taps a, b, c are kept as near = a + c / 2, b and far = c + a / 2. Each point
 * of the transform is then one instruction away, though some come out 3/4 of their size. */
#pragma once

enum { CAN_CROP = true };

static void mix_outer_taps(float *taps)
{
    for (int i = 0; i < 6; i++) {
        float *first = taps + (i < 3 ? i : 3 * (i - 3)) * F32_LANES;
        float *last = first + (i < 3 ? 6 : 2) * F32_LANES;
        vf32 a = f32_load(first), c = f32_load(last);
        f32_store(first, plus(a, 0.5f, c));
        f32_store(last, plus(c, 0.5f, a));
    }
}

/* Makes up for the filters of the first and last row, and of the first column. */
SIMD_INLINE void scale_input_point(float *inputs, size_t point)
{
    int short_axes = (point < LARGEST || point >= AC_LATE_POINTS - LARGEST) + !(point % LARGEST);
    vf32 factor = f32_splat(short_axes == 2 ? 16 / 9.0f : 4 / 3.0f);
    for (int i = 0; short_axes && i < AC_LATE_POINT_STEP; i += 4 * F32_LANES) {
        vf32 values[4];
        EACH (v, 4)
            values[v] = f32_multiply(f32_load(inputs + i + v * F32_LANES), factor);
        EACH (v, 4)
            f32_store(inputs + i + v * F32_LANES, values[v]);
    }
}

SIMD_INLINE vf32 load_now(const float *values)
{
    vf32 vector;
    SIMD_EMIT("ldr %q0, %1", "=w"(vector), "m"(*(const vf32 *)values));
    return vector;
}

/* a less a half of b, or two thirds. */
SIMD_INLINE vf32 subtract_share_now(vf32 a, vf32 b, bool is_half)
{
    const vf32 shares = {0.5f, 2 / 3.0f};
    if (is_half)
        SIMD_EMIT("fmls %0.4s, %1.4s, %2.s[0]", "+w"(a), "w"(b), "w"(shares));
    else
        SIMD_EMIT("fmls %0.4s, %1.4s, %2.s[1]", "+w"(a), "w"(b), "w"(shares));
    return a;
}

SIMD_INLINE vf32 add_now(vf32 a, vf32 b, bool subtracts)
{
    if (subtracts)
        SIMD_EMIT("fsub %0.4s, %1.4s, %2.4s", "=w"(a), "w"(a), "w"(b));
    else
        SIMD_EMIT("fadd %0.4s, %1.4s, %2.4s", "=w"(a), "w"(a), "w"(b));
    return a;
}

SIMD_INLINE vf32 combine_rows_now(vf32 own, vf32 other, int y)
{
    return y == 0 || y == LARGEST - 1 ? subtract_share_now(own, other, true)
                                      : add_now(own, other, y % 2 == 0);
}

/* `tiles` has a bit for each that is wanted. */
SIMD_INLINE void add_point_now(vf32 *sums, vf32 filter, vf32 inputs, unsigned tiles)
{
#define ADD_TILE(t)                                                                                \
    if (tiles >> (t) & 1)                                                                          \
    SIMD_EMIT("fmla %0.4s, %1.4s, %2.s[" #t "]", "+w"(sums[t]), "w"(filter), "w"(inputs))
    ADD_TILE(0);
    ADD_TILE(1);
    ADD_TILE(2);
    ADD_TILE(3);
}

/* Needs only the eight registers that the sums leave. The last point of a side serves only its last
 * pixel. */
SIMD_INLINE void add_channel(row_sums sums, const float *taps, const float *inputs, int y,
                             int first, bool is_cropped)
{
    (void)first;
    enum { ROW = 3 * F32_LANES, TOP_TILES = 3, LEFT_TILES = 5 };
    const unsigned tiles = is_cropped && y == LARGEST - 1 ? TOP_TILES : 15;
    const float *own = taps + (y < 3 ? 0 : 2 * ROW);
    const float *other = taps + (y == 0 ? 2 * ROW : y == LARGEST - 1 ? 0 : ROW);
    vf32 d[LARGEST], filters[LARGEST];
#define INPUT(x) d[x] = load_now(inputs + (x) * AC_LATE_POINT_STEP)
    vf32 near = load_now(own), near_other = load_now(other);
    vf32 b = load_now(own + F32_LANES), b_other = load_now(other + F32_LANES);
    near = combine_rows_now(near, near_other, y);
    vf32 far = load_now(own + 2 * F32_LANES), far_other = load_now(other + 2 * F32_LANES);
    b = combine_rows_now(b, b_other, y);
    INPUT(1);
    far = combine_rows_now(far, far_other, y);
    filters[1] = add_now(near, b, false);
    filters[2] = add_now(near, b, true);
    INPUT(2);
    filters[0] = subtract_share_now(near, far, true);
    add_point_now(sums[1], filters[1], d[1], tiles);
    filters[3] = add_now(far, b, false);
    filters[4] = add_now(far, b, true);
    INPUT(3);
    add_point_now(sums[2], filters[2], d[2], tiles);
    filters[5] = subtract_share_now(far, filters[0], false);
    INPUT(4);
    add_point_now(sums[3], filters[3], d[3], tiles);
    INPUT(0);
    add_point_now(sums[4], filters[4], d[4], tiles);
    INPUT(5);
    add_point_now(sums[0], filters[0], d[0], tiles);
    add_point_now(sums[5], filters[5], d[5], is_cropped ? tiles & LEFT_TILES : tiles);
}
