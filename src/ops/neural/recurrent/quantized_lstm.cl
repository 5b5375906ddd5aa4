/* A unit to a work-item, with its four gates as a vector. quantized_lstm.h explains the arguments.
 */
#include "round_to_range.cl"

INLINE int4 to_s16(float4 centered)
{
    return round_to_range(centered, (int4)(0, SHRT_MIN, SHRT_MAX, 0));
}

INLINE float4 sums_of(const global int *sums, int units)
{
    return convert_float4((int4)(sums[0], sums[units], sums[2 * units], sums[3 * units]));
}

/* `range` is the hidden state's zero point, bounds and flip. */
kernel void update_cell(GRID, BUFFER(src_sums), BUFFER(hidden_sums), BUFFER(logistics),
                        BUFFER(tanhs), BUFFER(old_cell), BUFFER(new_cell), BUFFER(hidden),
                        float src_factor, float hidden_factor, float update_factor,
                        float cell_factor, float output_factor, int4 range)
{
    GUARD_GRID();
    OPEN_BUFFER(int, src_sums);
    OPEN_BUFFER(int, hidden_sums);
    OPEN_BUFFER(short, logistics);
    OPEN_BUFFER(short, tanhs);
    OPEN_BUFFER(short, old_cell);
    OPEN_BUFFER(short, new_cell);
    OPEN_BUFFER(uchar, hidden);
    int unit = get_global_id(0), row = get_global_id(1), units = grid.x, at = row * units + unit;
    int first = 4 * row * units + unit;
    int4 index = USHRT_MAX & to_s16(sums_of(src_sums + first, units) * src_factor +
                                    sums_of(hidden_sums + first, units) * hidden_factor);
    float i = logistics[index.x], o = logistics[index.y], f = logistics[index.z],
          g = tanhs[index.w];
    int cell = to_s16((float4)(f * old_cell[at] * 0x1p-15f + i * g * update_factor)).x;
    float squashed = tanhs[USHRT_MAX & to_s16((float4)(cell * cell_factor)).x];
    new_cell[at] = cell;
    hidden[at] = round_to_range((float4)(o * squashed * output_factor), range).x ^ range.w;
}
