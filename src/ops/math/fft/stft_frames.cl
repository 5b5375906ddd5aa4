/* Cuts dense signals into dense frames of complex values. `sizes` is the samples of a signal, the
 * step, and the channels of src. */
kernel void stft_frames(GRID, BUFFER(dst), BUFFER(src), BUFFER(window), int4 sizes)
{
    GUARD_GRID();
    OPEN_BUFFER(float, dst);
    OPEN_BUFFER(const float, src);
    OPEN_BUFFER(const float, window);
    int x = get_global_id(0), frame = get_global_id(1), signal = get_global_id(2);
    src += (signal * sizes.x + frame * sizes.y + x) * sizes.z;
    float2 value = (float2)(src[0], sizes.z == 2 ? src[sizes.z - 1] : 0);
    if (window)
        value *= window[x];
    STORE_N(float, 2, value, dst + 2 * ((signal * grid.y + frame) * grid.x + x));
}
