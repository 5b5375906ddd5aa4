/* One step of Stockham's transform, in any radix. A work-item has one output of a butterfly. */

INLINE float2 turned(float2 value, float2 root)
{
    return value.x * root + value.y * (float2)(-root.y, root.x);
}

/* `sizes` is the radix, the products of the radices before and after it, and the bytes of a line.
 * The inverse is the forward step with the two parts swapped before and after. */
kernel void fft_step(GRID, LOOP(loop), BUFFER(dst), BUFFER(src), BUFFER(roots), int4 sizes,
                     int is_real, int inverse)
{
    GUARD_GRID();
    OPEN_BUFFER(uchar, dst);
    OPEN_BUFFER(const uchar, src);
    OPEN_BUFFER(const float2, roots);
    int4 at = loop_offsets(&loop, get_global_id(0), get_global_id(1));
    int radix = sizes.x, done = sizes.y, butterflies = done * sizes.z;
    int output = at.z / done % radix, turn = at.z / done / radix * done;
    int step = sizes.w / radix;
    src += at.y + (turn + at.z % done) * (step / butterflies);

    float2 sum = 0;
    for (int j = 0, power = 0; j < radix; j++) {
        float2 value =
            is_real ? (float2)(LOAD(float, src + j * step), 0) : LOAD_N(float, 2, src + j * step);
        sum += turned(inverse ? value.yx : value, roots[power * butterflies]);
        power += power + output < radix ? output : output - radix;
    }
    sum = turned(sum, roots[turn * output]);
    STORE_N(float, 2, inverse ? sum.yx / radix : sum, dst + at.x);
}
