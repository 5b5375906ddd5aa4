/* From gradients to normalised blocks of histograms. */

enum { NORM_L2_HYS, NORM_L2, NORM_L1 }; /* ac_hog_norm */

/* One cell of one block. The angles are in bins. */
kernel void sum_cells(GRID, IMAGE(magnitude), IMAGE(angle), TENSOR(blocks), BUFFER(weights),
                      int cell_size, int cells, int stride, CONSTANT(BINS))
{
    GUARD_GRID();
    OPEN_IMAGE(magnitude);
    OPEN_IMAGE(angle);
    OPEN_TENSOR(blocks);
    OPEN_BUFFER(const float, weights);
    int number = get_global_id(2), block_size = cells * cell_size;
    int2 block = (int2)(get_global_id(0), get_global_id(1)), corner = block * stride;
    int2 cell = (int2)(quotient(number, cells), number);
    cell.y -= cell.x * cells;
    int2 first = max(cell * cell_size - cell_size / 2, (int2)0);
    int2 end = min((cell + 1) * cell_size + cell_size / 2, (int2)block_size);

    global float *result = (global float *)tensor_at(blocks, 0, block.y, block.x, number * BINS);

    /* Sixteen bins at a time are the lanes of a vector, since an array would lie in memory. A vote
     * falls to nothing at the distance of one bin, measured around the circle. */
    for (int done = 0; done < BINS; done += 16) {
        float16 centres =
                    done + 0.5f + (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                sums = 0;
        for (int y = first.y; y < end.y; y++) {
            const global float *magnitudes = ROW(float, magnitude, corner.y + y) + corner.x;
            const global float *angles = ROW(float, angle, corner.y + y) + corner.x;
            float row_weight = weights[cell.y * block_size + y];
            for (uint x = first.x; x < end.x; x++) {
                float vote = magnitudes[x] * weights[cell.x * block_size + x] * row_weight;
                float16 distances = fabs(centres - angles[x]);
                sums = mad(max(1 - min(distances, BINS - distances), 0), vote, sums);
            }
        }
        SCATTER(float, 16, sums, result + done, sizeof(float), BINS - done);
    }
}

INLINE void divide_by_norm(global float *values, int count, bool squares, float epsilon, float clip)
{
    float norm = 0;
    for (int i = 0; i < count; i++)
        norm += squares ? values[i] * values[i] : values[i];
    float factor = 1 / ((squares ? sqrt(norm) : norm) + epsilon);
    for (int i = 0; i < count; i++)
        values[i] = fmin(values[i] * factor, clip);
}

kernel void normalize_blocks(GRID, TENSOR(blocks), int norm, float clip, CONSTANT(BINS))
{
    GUARD_GRID();
    OPEN_TENSOR(blocks);
    global float *values =
        (global float *)tensor_at(blocks, 0, get_global_id(1), get_global_id(0), 0);
    int count = blocks.shape.x;
    divide_by_norm(values, count, norm != NORM_L1, count * 0.1f, norm == NORM_L2_HYS ? clip : 1);
    if (norm == NORM_L2_HYS)
        divide_by_norm(values, count, true, 0.001f, 1);
}
