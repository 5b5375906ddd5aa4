#include "border.cl"

#define FRACTION_BITS 8
#define ONE (1 << FRACTION_BITS)

/* The pixel of this work-item, from a position in src. */
INLINE void sample(image src, image dst, float2 position, int bilinear, int border,
                   int border_value)
{
    /* fmax() also turns NaN into the lower limit. */
    float2 scaled = fmin(fmax(position * ONE + (bilinear ? 0.5f : 0), -0x1p30f), 0x1p30f);
    int2 fixed = convert_int2(floor(scaled)), whole = fixed >> FRACTION_BITS;
    int2 weight = bilinear ? fixed & (ONE - 1) : (int2)0;
    int2 low = whole, high = whole + 1;
    if ((uint)whole.x >= src.width - 1 || (uint)whole.y >= src.height - 1) {
        low =
            (int2)(border_index(border, low.x, src.width), border_index(border, low.y, src.height));
        high = (int2)(border_index(border, high.x, src.width),
                      border_index(border, high.y, src.height));
    }
    int2 columns = (int2)(low.x, high.x), rows = (int2)(low.y, high.y);
    int4 outside = border == BORDER_CONSTANT ? (columns.xyxy | rows.xxyy) < 0 : (int4)0;
    uint4 offsets = as_uint4(
        select((rows * src.row_stride).xxyy + (columns * src.pixel_stride).xyxy, (int4)0, outside));

    global uchar *pixel = pixel_at(dst, get_global_id(0), get_global_id(1));
    for (int channel = 0; channel < dst.pixel_stride; channel++) {
        const global uchar *plane = src.data + channel;
        int4 corners = plane[offsets.s0];
        if (bilinear)
            corners.s123 = (int3)(plane[offsets.s1], plane[offsets.s2], plane[offsets.s3]);
        corners = select(corners, (int4)border_value, outside);
        int2 sides = corners.s01 * ONE + (corners.s23 - corners.s01) * weight.y;
        int sum = sides.x * ONE + (sides.y - sides.x) * weight.x;
        pixel[channel] = (sum + ONE * ONE / 2) >> (2 * FRACTION_BITS);
    }
}

kernel void remap(GRID, IMAGE(src), IMAGE(map_x), IMAGE(map_y), IMAGE(dst), CONSTANT(BILINEAR),
                  CONSTANT(BORDER), int border_value)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(map_x);
    OPEN_IMAGE(map_y);
    OPEN_IMAGE(dst);
    int x = get_global_id(0), y = get_global_id(1);
    float2 position = (float2)(ROW(float, map_x, y)[x], ROW(float, map_y, y)[x]);
    sample(src, dst, position, BILINEAR, BORDER, border_value);
}

INLINE float project(image matrix, int row)
{
    float3 factors = vload3(0, ROW(float, matrix, row));
    return factors.x * (int)get_global_id(0) + (factors.y * (int)get_global_id(1) + factors.z);
}

/* Affine, or with a third row perspective. */
kernel void warp(GRID, IMAGE(src), IMAGE(matrix), IMAGE(dst), CONSTANT(BILINEAR), CONSTANT(BORDER),
                 int border_value)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(matrix);
    OPEN_IMAGE(dst);
    float2 position = (float2)(project(matrix, 0), project(matrix, 1));
    if (matrix.height == 3)
        position /= project(matrix, 2);
    sample(src, dst, position, BILINEAR, BORDER, border_value);
}
