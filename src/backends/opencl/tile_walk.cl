/* How a work-item with a tile of four rows walks the taps of a convolution, from ac_cl_pass_walk().
 * A matrix has one tap, and HAS_TAPS is then false. Pairs are x, then y.
 *
 * Registers are what is scarce. Only the first row's place is kept, the others' follow from it for
 * each tap, and the host works out whatever all work-items share. Addresses are integers, or Mesa
 * would take each pointer apart and add up its parts again for every load. */

typedef struct {
    int2 input, output, stride, dilation;
    int2 first_tap, last_tap; /* the input pixels under them, for an image's first output pixel */
    int2 span;                /* from under the first output pixel to under the last */

    /* In bytes, which wrap in the padding. */
    uint pixel_stride, last_pixel;
    uint to_next_tap, to_next_line_of_taps;
    uint to_next_pixel, to_next_line, to_next_image; /* of the output */
} tile_walk;

#define WALK int16 walk_pixels, uint8 walk_bytes, CONSTANT(HAS_TAPS)
#define OPEN_WALK()                                                                                \
    const tile_walk walk = {walk_pixels.s01, walk_pixels.s23, walk_pixels.s45, walk_pixels.s67,    \
                            walk_pixels.s89, walk_pixels.sab, walk_pixels.scd, walk_bytes.s0,      \
                            walk_bytes.s1,   walk_bytes.s2,   walk_bytes.s3,   walk_bytes.s4,      \
                            walk_bytes.s5,   walk_bytes.s6}

#define EACH_ROW(statement)                                                                        \
    statement(0);                                                                                  \
    statement(1);                                                                                  \
    statement(2);                                                                                  \
    statement(3)

#define AT(type, address) ((const global type *)(address))

typedef struct {
    int2 tap;   /* as first_tap */
    int2 pixel; /* under that tap, for a row */
    uint offset;
} tap_cursor;

INLINE tap_cursor first_tap(tile_walk walk, bool has_taps, uint row)
{
    if (!has_taps)
        return (tap_cursor){walk.first_tap, (int2)0, row * walk.pixel_stride};
    uint line = quotient(row, walk.output.x), image = quotient(line, walk.output.y);
    int2 pixel = (int2)(row - line * walk.output.x, line - image * walk.output.y) * walk.stride +
                 walk.first_tap;
    uint index = (image * walk.input.y + pixel.y) * walk.input.x + pixel.x;
    return (tap_cursor){walk.first_tap, pixel, index * walk.pixel_stride};
}

INLINE tap_cursor next_tap(tile_walk walk, tap_cursor at)
{
    bool ends_line = at.tap.x == walk.last_tap.x;
    int2 step = (int2)(ends_line ? walk.first_tap.x - at.tap.x : walk.dilation.x,
                       ends_line ? walk.dilation.y : 0);
    at.offset += ends_line ? walk.to_next_line_of_taps : walk.to_next_tap;
    return (tap_cursor){at.tap + step, at.pixel + step, at.offset};
}

INLINE bool is_a_tap(tile_walk walk, tap_cursor at)
{
    return at.tap.y <= walk.last_tap.y;
}

/* The same tap for the next output pixel, which may begin a line or an image. */
INLINE tap_cursor next_row(tile_walk walk, bool has_taps, tap_cursor at)
{
    bool ends_line = has_taps && at.pixel.x == at.tap.x + walk.span.x;
    bool ends_image = at.pixel.y == at.tap.y + walk.span.y;
    int y = ends_image ? at.tap.y : at.pixel.y + walk.stride.y;
    uint to_next_line = ends_image ? walk.to_next_image : walk.to_next_line;
    at.offset += ends_line ? to_next_line : walk.to_next_pixel;
    at.pixel =
        (int2)(ends_line ? at.tap.x : at.pixel.x + walk.stride.x, ends_line ? y : at.pixel.y);
    return at;
}

/* Rows beyond the last are never stored, and only have to stay within the input. */
INLINE uintptr_t address_of(tile_walk walk, bool has_taps, tap_cursor at, uintptr_t pixels,
                            uintptr_t padding)
{
    bool is_inside = ((uint)at.pixel.x < walk.input.x) & ((uint)at.pixel.y < walk.input.y);
    is_inside |= !has_taps;
    return (is_inside ? pixels : padding) + min(at.offset, is_inside ? walk.last_pixel : 0);
}

/* Declares a0 to a3, the addresses of the channels under a tap for each row. */
#define FIND_ROWS(at, pixels, padding)                                                             \
    tap_cursor at1 = next_row(walk, HAS_TAPS, at), at2 = next_row(walk, HAS_TAPS, at1);            \
    uintptr_t a0 = address_of(walk, HAS_TAPS, at, pixels, padding);                                \
    uintptr_t a1 = address_of(walk, HAS_TAPS, at1, pixels, padding);                               \
    uintptr_t a2 = address_of(walk, HAS_TAPS, at2, pixels, padding);                               \
    uintptr_t a3 = address_of(walk, HAS_TAPS, next_row(walk, HAS_TAPS, at2), pixels, padding)
