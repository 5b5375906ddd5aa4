/* random.h of the public headers defines the numbers. A work-item has one pair of them. */

INLINE uint2 mixed(uint2 x, uint bits)
{
    x.x += x.y;
    return (uint2)(x.x, rotate(x.y, bits) ^ x.x);
}

INLINE uint2 four_rounds(uint2 x, uint4 bits)
{
    return mixed(mixed(mixed(mixed(x, bits.x), bits.y), bits.z), bits.w);
}

INLINE uint2 threefry(uint2 x, uint2 key)
{
    const uint4 even = (uint4)(13, 15, 26, 6), odd = (uint4)(17, 29, 16, 24);
    uint parity = key.x ^ key.y ^ 0x1bd11bdau;
    x = four_rounds(x + key, even) + (uint2)(key.y, parity + 1);
    x = four_rounds(x, odd) + (uint2)(parity, key.x + 2);
    x = four_rounds(x, even) + (uint2)(key.x, key.y + 3);
    x = four_rounds(x, odd) + (uint2)(key.y, parity + 4);
    return four_rounds(x, even) + (uint2)(parity, key.x + 5);
}

/* `numbers` is the seed, the stream, whether the samples are normal, and how many there are. */
kernel void generate(GRID, BUFFER(dst), BUFFER(counter), int4 numbers, float offset, float scale)
{
    GUARD_GRID();
    OPEN_BUFFER(float, dst);
    OPEN_BUFFER(const uint, counter);
    int pair = get_global_id(0);
    uint2 bits = threefry((uint2)(pair, *counter), as_uint2(numbers.xy));
    float2 samples = convert_float2(bits >> 8) * 0x1p-24f;
    if (numbers.z) {
        float angle = 2 * samples.y;
        samples = sqrt(fabs(2 * log(1 - samples.x))) * (float2)(cospi(angle), sinpi(angle));
    }
    samples = offset + scale * samples;
    dst[2 * pair] = samples.x;
    if (2 * pair + 1 < numbers.w)
        dst[2 * pair + 1] = samples.y;
}

kernel void advance(GRID, BUFFER(next), BUFFER(counter))
{
    GUARD_GRID();
    OPEN_BUFFER(uint, next);
    OPEN_BUFFER(const uint, counter);
    *next = *counter + 1;
}
