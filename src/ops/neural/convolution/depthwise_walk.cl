/* The sums of a depthwise convolution, for some channels of four pixels side by side. The grid is
 * those channels, those pixels, and the lines of all images. The host passes
 * ac_cl_pass_depthwise().
 *
 * What lies under a tap for one pixel lies under the tap PERIOD further on for the pixel before.
 * So the taps of a line are taken in that many phases, in each of which the input slides through
 * four registers, and every value is loaded once. An optimiser that unrolled the phases would
 * keep all their columns in registers. */
#include "window.cl"

#define PIXELS 4

#define PANEL_BYTES 64

/* `sizes` is the input's channels, a line's bytes and its height, and the output's height.
 * `strides` is the input's pixel, line and image, and a panel of weights. Packed memory has what
 * lies around the input, and from `panels` on the weights as [panel][tap][PANEL_BYTES]. */
#define DEPTHWISE                                                                                  \
    BUFFER(src), BUFFER(padding), uint panels, uint4 sizes, uint4 strides, WINDOW,                 \
        CONSTANT(WIDTH), CONSTANT(PERIOD), CONSTANT(IS_BATCH)

/* The first pixel's x, y and image. */
INLINE int3 own_pixel(uint output_height, bool is_batch)
{
    uint line = get_global_id(2), image = is_batch ? quotient(line, output_height) : 0;
    return (int3)((int)get_global_id(1) * PIXELS, line - image * output_height, image);
}

/* Declares sums0 to sums3, of type `vector`. The work-item's channels begin `src_bytes` into a
 * pixel and `weight_bytes` into a tap's weights. LOAD_PIXEL and LOAD_WEIGHTS take an address, which
 * is an integer for the reason in tile_walk.cl. */
#define SUM_TAPS(vector, pixel, src_bytes, weight_bytes)                                           \
    vector sums0 = 0, sums1 = 0, sums2 = 0, sums3 = 0;                                             \
    uintptr_t padding = (uintptr_t)padding_buffer + padding_offset;                                \
    uint taps = panels + (uint)(weight_bytes) / PANEL_BYTES * strides.w +                          \
                (uint)(weight_bytes) % PANEL_BYTES;                                                \
    uintptr_t image = (uintptr_t)src_buffer + src_offset + (pixel.z * strides.z + (src_bytes));    \
    uint step = window.stride.x * strides.x, left = pixel.x * step - window.before.x * strides.x;  \
    uint y = pixel.y * window.stride.y - window.before.y;                                          \
    for (int i = 0; i < window.size.y; i++, y += window.dilation.y, taps += WIDTH * PANEL_BYTES) { \
        uintptr_t line = image + y * strides.y;                                                    \
        uint line_bytes = y < sizes.z ? sizes.y : 0;                                               \
        KEEP_ROLLED                                                                                \
        for (int phase = 0; phase < PERIOD; phase++) {                                             \
            uint x = left + phase * window.dilation.x * strides.x; /* in bytes */                  \
            vector v0, v1, v2, v3;                                                                 \
            LOAD_NEXT_(v0), LOAD_NEXT_(v1), LOAD_NEXT_(v2);                                        \
            UNROLL                                                                                 \
            for (int first = 0; first < WIDTH; first += PERIOD) {                                  \
                int tap = first + phase;                                                           \
                if (first + PERIOD > WIDTH && tap >= WIDTH)                                        \
                    continue;                                                                      \
                LOAD_NEXT_(v3);                                                                    \
                vector w = LOAD_WEIGHTS(padding + (taps + tap * PANEL_BYTES));                     \
                sums0 = mad(v0, w, sums0), sums1 = mad(v1, w, sums1);                              \
                sums2 = mad(v2, w, sums2), sums3 = mad(v3, w, sums3);                              \
                v0 = v1, v1 = v2, v2 = v3;                                                         \
            }                                                                                      \
        }                                                                                          \
    }

#define LOAD_NEXT_(v) (v = LOAD_PIXEL(x < line_bytes ? line + x : padding), x += step)
