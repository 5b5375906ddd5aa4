kernel void complex_product(GRID, LOOP(loop), BUFFER(dst), BUFFER(a), BUFFER(b))
{
    GUARD_GRID();
    OPEN_BUFFER(uchar, dst);
    OPEN_BUFFER(uchar, a);
    OPEN_BUFFER(uchar, b);
    int4 at = loop_offsets(&loop, get_global_id(0), get_global_id(1));
    float2 x = LOAD_N(float, 2, a + at.s1), y = LOAD_N(float, 2, b + at.s2);
    STORE_N(float, 2, x.s0 *y + x.s1 * (float2)(-y.s1, y.s0), dst + at.s0);
}
