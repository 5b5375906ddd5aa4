/* A window that slides over an NHWC tensor, from ac_cl_pass_window(). Pairs are x, then y. */

typedef struct {
    int2 size, stride, dilation;
    int2 before, after; /* the padding */
} sliding_window;

#define WINDOW sliding_window window

/* Where the window starts for an output position, and its taps that fall within the input. */
typedef struct {
    int2 origin, first, end;
} window_taps;

/* How many taps lie before a distance from the origin. */
INLINE int2 taps_within(WINDOW, int2 distance)
{
    if (any(window.dilation > 1))
        distance = (distance + window.dilation - 1) / window.dilation;
    return clamp(distance, (int2)0, window.size);
}

INLINE window_taps taps_at(WINDOW, int2 position, int2 input_size)
{
    int2 origin = position * window.stride - window.before, first = taps_within(window, -origin);
    return (window_taps){origin, first, max(taps_within(window, input_size - origin), first)};
}
