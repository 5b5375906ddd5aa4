/* Ends a matrix product whose depth was split. */
#include "gemm_output.cl"

kernel void add_partials(GRID, OUTPUT)
{
    GUARD_GRID();
    int column = get_global_id(0) * 4, row = get_global_id(1), batch = get_global_id(2);
    OPEN_OUTPUT(out, batch, 0);
    const global float4 *partial = partial_at(out, row, column);
    float4 sums = 0;
    for (int split = 0; split < size.w; split++, partial += partial_count(size.xy) / 4)
        sums += *partial;
    store_row(out, row, column, sums, biases_at(out, column));
}
