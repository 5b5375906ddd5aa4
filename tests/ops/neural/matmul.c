#include "ops/activations.h"

/* The axes before a matrix, as an array that only serves to broadcast. */
static array batch_of(ac_list shape, int matrix_rank)
{
    shape.count = shape.count > matrix_rank ? shape.count - matrix_rank : 0;
    return array_of(ac_array_info(AC_TYPE_U8, shape));
}

static ac_list with_batch(sweep *s, ac_list batch, int rank, int rows, int columns)
{
    ac_list shape = {.count = rank};
    for (int axis = 0; axis < rank - 2; axis++)
        shape.values[axis] = sweep_one_in(s, 3) ? 1 : batch.values[batch.count - rank + 2 + axis];
    shape.values[rank - 2] = rows;
    shape.values[rank - 1] = columns;
    return shape;
}

static ac_list product_batch(const array *a, const array *b)
{
    ac_list shape = ac_tensor_info_shape(a->info.rank > b->info.rank ? &a->info : &b->info);
    const ac_tensor_info *other = a->info.rank > b->info.rank ? &b->info : &a->info;
    for (int place = 1; place <= other->rank; place++)
        if (other->shape[other->rank - place] > 1)
            shape.values[shape.count - place] = other->shape[other->rank - place];
    return shape;
}

SWEEP(matmul, 131, ac_matmul_configure(in[0], in[1], out[0], params, function))
{
    ac_matmul_params *params = sweep_params(s, sizeof *params);
    params->alpha = sweep_one_in(s, 2) ? 0 : sweep_real(s, -2, 2);
    params->activation = sweep_activation(s);
    int a_rank = sweep_int(s, 1, 5), b_rank = sweep_int(s, 1, 4);
    int m = a_rank == 1 || sweep_one_in(s, 6) ? 1 : sweep_int(s, 2, b_rank == 1 ? 70 : 14);
    int n = b_rank == 1 || sweep_one_in(s, 8) ? 1 : sweep_length(s) * (m == 1 ? 5 : 1);
    int k = sweep_int(s, 0, s->small ? 20 : 50);
    ac_list batch = AC_LIST(2, s->small ? 1 : 3, 2);
    ac_list a_shape = a_rank > 1 ? with_batch(s, batch, a_rank, m, k) : AC_LIST(k);
    ac_list b_shape = b_rank > 1 ? with_batch(s, batch, b_rank, k, n) : AC_LIST(k);
    const float *a = sweep_input(s, ac_array_info(AC_TYPE_F32, a_shape))->values;
    const float *b = sweep_input(s, ac_array_info(AC_TYPE_F32, b_shape))->values;

    array a_batch = batch_of(a_shape, 2), b_batch = batch_of(b_shape, 2);
    ac_list shape = product_batch(&a_batch, &b_batch);
    array batches = batch_of(shape, 0);
    if (a_rank > 1)
        shape.values[shape.count++] = m;
    if (b_rank > 1)
        shape.values[shape.count++] = n;
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F32, shape));
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t row = array_broadcast(&a_batch, &batches, i / n / m) * m + i / n % m;
        int64_t column = array_broadcast(&b_batch, &batches, i / n / m) * k * n + i % n;
        double sum = 0;
        for (int j = 0; j < k; j++)
            sum += (double)a[row * k + j] * b[column + j * n];
        array_set(dst, i, activate(params->activation, sum * (params->alpha ? params->alpha : 1)));
    }
    s->tolerance = 2e-5;
}

/* Attention multiplies views of [tokens,heads,width] with the axes in another order. */
static void check_permuted(ac_context *context, int tokens, bool transposes_a)
{
    enum { HEADS = 3, WIDTH = 21, KEYS = 37 };
    size_t size = sizeof(float);
    ac_tensor_info a_info = ac_array_info(AC_TYPE_F32, AC_LIST(HEADS, tokens, WIDTH));
    ac_tensor_info b_info = ac_array_info(AC_TYPE_F32, AC_LIST(HEADS, WIDTH, KEYS));
    a_info.strides[0] = WIDTH * size * (transposes_a ? tokens : 1);
    a_info.strides[1] = transposes_a ? size : HEADS * WIDTH * size;
    a_info.strides[2] = transposes_a ? tokens * size : size;
    b_info.strides[0] = WIDTH * size;
    b_info.strides[1] = size;
    b_info.strides[2] = HEADS * WIDTH * size;
    array a = array_of(ac_array_info(AC_TYPE_F32, ac_tensor_info_shape(&a_info)));
    array b = array_of(ac_array_info(AC_TYPE_F32, ac_tensor_info_shape(&b_info)));
    array expected = array_of(ac_array_info(AC_TYPE_F32, AC_LIST(HEADS, tokens, KEYS)));
    sweep s = {0};
    sweep_fill(&s, &a, -1, 1);
    sweep_fill(&s, &b, -1, 1);
    for (int i = 0; i < expected.count; i++)
        for (int j = 0; j < WIDTH; j++)
            ((float *)expected.values)[i] +=
                (float)(array_get(&a, i / KEYS * WIDTH + j) *
                        array_get(&b, (i / KEYS / tokens * WIDTH + j) * KEYS + i % KEYS));

    ac_tensor *dst = test_empty_tensor(context);
    ac_function **function = test_function();
    CHECK_OK(ac_matmul_configure(test_tensor(context, a_info, a.values),
                                 test_tensor(context, b_info, b.values), dst, NULL, function));
    CHECK_OK(ac_function_run(*function));
    array actual = array_from_tensor(dst);
    array_check(&actual, &expected, 1e-5);
}

TEST(matmul_takes_permuted_views)
{
    FOR_EACH_CONTEXT (context) {
        check_permuted(context, 1, false);
        check_permuted(context, 9, false);
        check_permuted(context, 9, true);
    }
}

TEST(matmul_says_what_does_not_fit)
{
    ac_context *context = test_context();
    ac_tensor *a = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2, 3, 4)), NULL);
    ac_tensor *b = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(5, 4, 3)), NULL);
    CHECK_ERROR(ac_matmul_configure(a, a, test_empty_tensor(context), NULL, NULL), AC_ERROR_INVALID,
                "[2,3,4] cannot be multiplied by [2,3,4]");
    CHECK_ERROR(ac_matmul_configure(a, b, test_empty_tensor(context), NULL, NULL), AC_ERROR_INVALID,
                "the batches of [2,3,4] and [5,4,3] do not broadcast");
}
