#include "harness/sweep.h"
#include "ops/activations.h"

#include <float.h>
#include <math.h>

/* Replaces `count` values that share a scale by what they count as. */
static void round_values(double *values, int64_t count, ac_row_quantization kind)
{
    float low = 0, high = 0;
    for (int64_t i = 0; i < count; i++) {
        low = fminf(low, (float)values[i]);
        high = isnan(values[i]) || isnan(high) ? NAN : fmaxf(high, (float)values[i]);
    }
    bool is_symmetric = kind == AC_ROWS_SYMMETRIC || kind == AC_ROWS_BY_BLOCK;
    float most = fmaxf(-low, high), scale = is_symmetric ? most / 127 : (high - low) / 255;
    for (int64_t i = 0; i < count; i++) {
        float x = (float)values[i];
        if (!isfinite(high - low)) {
            values[i] = NAN;
        } else if (scale < FLT_MIN) {
            values[i] = 0;
        } else if (is_symmetric) {
            values[i] = (double)scale * rintf(x * (127 / most));
        } else {
            float zero = rintf(-low / scale);
            float steps = rintf(kind == AC_ROWS_BY_TENSOR ? x / scale : x * (1 / scale));
            values[i] = (double)scale * (fminf(fmaxf(steps + zero, 0), 255) - zero);
        }
    }
}

static double *rounded_rows(const array *src, int depth, int block, ac_row_quantization kind)
{
    double *values = test_allocate((size_t)(src->count + 1) * sizeof *values);
    for (int64_t i = 0; i < src->count; i++)
        values[i] = array_get(src, i);
    if (kind == AC_ROWS_BY_TENSOR)
        round_values(values, src->count, kind);
    int step = kind == AC_ROWS_BY_BLOCK ? block : depth;
    for (int64_t row = 0; kind > AC_ROWS_BY_TENSOR && row < src->count; row += depth)
        for (int k = 0; k < depth; k += step)
            round_values(values + row + k, depth - k < step ? depth - k : step, kind);
    return values;
}

/* Value `index` of a row of weights or zero points. */
static int integer_at(const array *table, int bits, int64_t row, int index)
{
    int64_t start = row * (table->info.rank == 2 ? table->info.shape[1] : 1);
    if (bits == 8)
        return (int)array_get(table, start + index);
    int half = ((const uint8_t *)table->values)[start + index / 2] >> index % 2 * 4 & 15;
    return table->info.type == AC_TYPE_S8 && half > 7 ? half - 16 : half;
}

static array *sweep_table(sweep *s, ac_data_type type, int columns, int count)
{
    if (sweep_one_in(s, 5))
        return sweep_input(s, ac_array_info(type, sweep_one_in(s, 2) ? AC_LIST(1) : (ac_list){0}));
    bool is_vector = count == 1 && sweep_one_in(s, 2);
    return sweep_input(s,
                       ac_array_info(type, is_vector ? AC_LIST(columns) : AC_LIST(columns, count)));
}

/* Now and then the values are lopsided, or as large as the integers can be, or zeros. */
static void vary_values(sweep *s, array *src, array *weights, int depth)
{
    if (sweep_one_in(s, 3))
        sweep_fill(s, src, sweep_one_in(s, 2) ? 0.5 : -0.2, 6);
    if (sweep_one_in(s, 8)) {
        sweep_fill(s, src, -1, -0.999);
        int extreme = weights->info.type == AC_TYPE_U8 ? 255 : 127;
        sweep_fill(s, weights, extreme, extreme);
    }
    for (int i = sweep_one_in(s, 4) && src->count > depth ? depth : 0; i-- > 0;)
        array_set(src, i, 0);
}

typedef struct matrix {
    const array *weights, *scales, *zeros;
    int bits, block, blocks;
} matrix;

static double weight_at(const matrix *w, int64_t column, int j)
{
    int zero = !w->zeros ? (w->weights->info.type == AC_TYPE_U8) << (w->bits - 1)
               : w->zeros->count == 1 && w->zeros->info.rank < 2
                   ? integer_at(w->zeros, w->bits, 0, 0)
                   : integer_at(w->zeros, w->bits, column, j / w->block);
    return array_get(w->scales, w->scales->count == 1 ? 0 : column * w->blocks + j / w->block) *
           (integer_at(w->weights, w->bits, column, j) - zero);
}

/* `params` has the bits, the block size and the kind of rows. */
static void hybrid_case(sweep *s, ac_hybrid_fully_connected_params *params, int rows, int n, int k)
{

    int bits = params->bits ? params->bits : 8, in_byte = 8 / bits;
    int block = params->block_size ? params->block_size : k + !k;
    int blocks = (k + !k + block - 1) / block;
    int bytes = ((sweep_one_in(s, 2) ? k : blocks * block) + in_byte - 1) / in_byte;
    ac_data_type type = sweep_one_in(s, 2) ? AC_TYPE_U8 : AC_TYPE_S8;
    int batch = rows % 2 ? 1 : 2;
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(batch, rows / batch, n));

    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(batch, rows / batch, k)));
    array *weights = sweep_input(s, ac_array_info(type, AC_LIST(n, bytes)));
    array *scales = sweep_table(s, sweep_one_in(s, 4) ? AC_TYPE_F16 : AC_TYPE_F32, n, blocks);
    array *zeros = sweep_one_in(s, 2) ? sweep_no_input(s)
                                      : sweep_table(s, type, n, (blocks + in_byte - 1) / in_byte);
    array *bias = sweep_one_in(s, 3) ? sweep_no_input(s)
                                     : sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(n)));
    array *residual = sweep_one_in(s, 2) ? sweep_no_input(s) : sweep_input(s, info);
    array *dst = sweep_output(s, info);
    double size = 1 / sqrt(k + !k) / (1 << bits);
    sweep_fill(s, scales, -size, size);
    vary_values(s, src, weights, k);
    if (params->rows != AC_ROWS_F32 && src->count && sweep_one_in(s, 10))
        array_set(src, src->count / 2,
                  (const float[]){NAN, -NAN, INFINITY, -INFINITY}[s->number % 4]);
    else
        params->activation = sweep_activation(s);

    const double *x = rounded_rows(src, k, block, params->rows);
    double *w = test_allocate((size_t)(k + 1) * sizeof *w);
    for (int column = 0; column < n; column++) {
        for (int j = 0; j < k; j++)
            w[j] = weight_at(&(matrix){weights, scales, zeros, bits, block, blocks}, column, j);
        for (int64_t i = column; i < dst->count; i += n) {
            double sum =
                (bias ? array_get(bias, column) : 0) + (residual ? array_get(residual, i) : 0);
            for (int j = 0; j < k; j++)
                sum += x[i / n * k + j] * w[j];
            array_set(dst, i, activate(params->activation, sum));
        }
    }
    s->tolerance = 2e-5;
    s->implementation = "gemm";
}

#define HYBRID                                                                                     \
    ac_hybrid_fully_connected_configure(in[0], in[1], in[2], in[3], in[4], in[5], out[0], params,  \
                                        function)

static int sweep_rows(sweep *s)
{
    return sweep_one_in(s, 3) ? 1 : sweep_int(s, 2, 15);
}

SWEEP(hybrid_int8_by_channel, 131, HYBRID)
{
    ac_hybrid_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->rows = (ac_row_quantization)sweep_int(s, AC_ROWS_F32, AC_ROWS_BY_BLOCK);
    int rows = sweep_rows(s);
    hybrid_case(s, params, rows, sweep_length(s), sweep_int(s, 1, 100));
}

static ac_hybrid_fully_connected_params *sweep_blocks(sweep *s)
{
    static const int sizes[] = {0, 16, 32, 32, 48, 64, 128};
    ac_hybrid_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->bits = sweep_one_in(s, 4) ? 8 : 4;
    params->block_size = sizes[sweep_int(s, 0, 6)];
    params->rows = (ac_row_quantization)sweep_int(s, AC_ROWS_F32, AC_ROWS_BY_BLOCK);
    if (sweep_one_in(s, 2))
        params->rows = sweep_one_in(s, 2) ? AC_ROWS_F32 : AC_ROWS_BY_BLOCK;
    return params;
}

SWEEP(hybrid_int8_and_int4_by_block, 262, HYBRID)
{
    ac_hybrid_fully_connected_params *params = sweep_blocks(s);
    int rows = sweep_rows(s);
    int k = sweep_one_in(s, 2) ? 32 * sweep_int(s, 1, 5) : sweep_int(s, 1, 160);
    hybrid_case(s, params, rows, sweep_length(s), k);
}

/* Several blocks of rows, or several runs of the depth. */
SWEEP(hybrid_int8_and_int4_at_length, 24, HYBRID)
{
    ac_hybrid_fully_connected_params *params = sweep_blocks(s);
    if (s->number % 3 == 0)
        *params = (ac_hybrid_fully_connected_params){.rows = params->rows};
    int rows = s->number % 2 ? sweep_int(s, 310, 330) : sweep_rows(s);
    int k = s->number % 2 ? sweep_int(s, 30, 70) : sweep_int(s, 700, 1400);
    hybrid_case(s, params, rows, sweep_int(s, 17, 80), k);
}

/* Sums that would not fit in S32, and blocks that are too long for one work-item. */
SWEEP(hybrid_int8_and_int4_at_great_depth, 20, HYBRID)
{
    ac_hybrid_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->bits = sweep_one_in(s, 3) ? 4 : 8;
    params->block_size = (int[]){0, 512, 0, 33008}[s->number % 4];
    params->rows = (ac_row_quantization)(s->number % (AC_ROWS_BY_BLOCK + 1));
    int rows = sweep_int(s, 1, 2);
    hybrid_case(s, params, rows, 3, params->block_size == 512 ? 1100 : 70001);
    s->tolerance = 1e-4;
}

SWEEP(hybrid_tables_give_dequantized_rows, 131,
      ac_gather_dequantized_configure(in[0], in[1], in[2], in[3], out[0], params, function))
{
    ac_gather_dequantized_params *params = sweep_params(s, sizeof *params);
    int bits = params->bits = sweep_one_in(s, 3) ? 8 : 4, in_byte = 8 / bits;
    params->block_size = 16 * sweep_int(s, 0, 5);
    int k = sweep_length(s), n = sweep_int(s, 1, 9);
    params->depth = k % in_byte || sweep_one_in(s, 2) ? k : 0;
    int block = params->block_size ? params->block_size : k, blocks = (k + block - 1) / block;
    ac_data_type type = sweep_one_in(s, 2) ? AC_TYPE_U8 : AC_TYPE_S8;
    ac_list shape = {sweep_int(s, 0, 2), {2, 3}};

    array *indices =
        sweep_input(s, ac_array_info(sweep_one_in(s, 2) ? AC_TYPE_S32 : AC_TYPE_S64, shape));
    sweep_fill(s, indices, -n, n - 1);
    matrix w = {.bits = bits, .block = block, .blocks = blocks};
    w.weights = sweep_input(s, ac_array_info(type, AC_LIST(n, (k + in_byte - 1) / in_byte)));
    w.scales = sweep_table(s, sweep_one_in(s, 3) ? AC_TYPE_F16 : AC_TYPE_F32, n, blocks);
    w.zeros = sweep_one_in(s, 3) ? sweep_no_input(s)
                                 : sweep_table(s, type, n, (blocks + in_byte - 1) / in_byte);
    shape.values[shape.count++] = k;
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F32, shape));
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i, weight_at(&w, ((int)array_get(indices, i / k) + n) % n, (int)(i % k)));
}

SWEEP(hybrid_int8_and_int4_without_depth, 10, HYBRID)
{
    ac_hybrid_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->bits = s->number % 2 ? 4 : 8;
    params->rows = (ac_row_quantization)(s->number / 2);
    hybrid_case(s, params, sweep_int(s, 1, 3), 5, 0);
}

/* Every product is 255 x 255, on both sides of the depth at which their sum leaves 32 bits. */
SWEEP(hybrid_int8_sums_do_not_overflow, 2, HYBRID)
{
    ac_hybrid_fully_connected_params *params = sweep_params(s, sizeof *params);
    params->rows = AC_ROWS_BY_TENSOR;
    int depth = s->number ? 33100 : 32768;
    sweep_fill(s, sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(depth))), 255, 255);
    sweep_fill(s, sweep_input(s, ac_array_info(AC_TYPE_U8, AC_LIST(1, depth))), 255, 255);
    sweep_fill(s, sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(1))), 1, 1);
    sweep_fill(s, sweep_input(s, ac_array_info(AC_TYPE_U8, AC_LIST(1))), 0, 0);
    sweep_no_input(s);
    sweep_no_input(s);
    array_set(sweep_output(s, ac_array_info(AC_TYPE_F32, AC_LIST(1))), 0, 255.0 * 255 * depth);
    s->tolerance = 2e-5;
    s->implementation = "gemm";
}

TEST(hybrid_names_what_does_not_fit)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(3, 64)), NULL);
    ac_tensor *weights = test_tensor(context, ac_array_info(AC_TYPE_U8, AC_LIST(5, 32)), NULL);
    ac_tensor *scales = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(5, 2)), NULL);
    const struct {
        ac_hybrid_fully_connected_params params;
        const char *message;
    } cases[] = {
        {{.bits = 3}, "bits is 3, but must be 4 or 8"},
        {{.bits = 4, .block_size = 24}, "block_size is 24, but must be a multiple of 16"},
        {{.block_size = 32}, "needs 64 bytes in each of their rows at 8 bits"},
        {{.bits = 4, .block_size = 16}, "scales is [5,2], but must be [5,4]"},
        {{.bits = 4, .block_size = 32}, "zero_points is [5,32], but must be [5,1]"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_ERROR(ac_hybrid_fully_connected_configure(src, weights, scales, weights, NULL, NULL,
                                                        test_empty_tensor(context),
                                                        &cases[i].params, NULL),
                    AC_ERROR_INVALID, cases[i].message);
}
