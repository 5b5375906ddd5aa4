/* A thread may move to a core of another kind at any time, so all kinds must give the same bits. */
#include "backends/cpu/product/product.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

#include <string.h>

#ifdef __aarch64__
static ac_context *own_context(const char *without)
{
    ac_context *context;
    CHECK_OK(
        ac_context_create_cpu(&(ac_context_options){.threads = 1, .without = without}, &context));
    test_defer(test_destroy_context, context);
    return context;
}

typedef struct product_case {
    ac_context *context;
    ac_data_type type;
    int64_t rows, columns, depth;
    uint64_t random;
} product_case;

static ac_tensor_info matrix_info(ac_data_type type, int64_t rows, int64_t columns, float scale)
{
    ac_tensor_info info = ac_array_info(type, AC_LIST(rows, columns));
    info.quantization.scale = type == AC_TYPE_QASYMM8_SIGNED ? scale : 0;
    return info;
}

/* Random bits, but floats get exponents that keep them below 2. */
static ac_tensor *random_matrix(product_case *c, int64_t rows)
{
    ac_tensor_info info = matrix_info(c->type, rows, c->depth, 1);
    size_t size = ac_data_type_size(c->type), count = ac_tensor_info_dense_size(&info);
    uint8_t *bytes = test_allocate(count);
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)random_bits(&c->random);
        if (size > 1 && i % size == size - 1)
            bytes[i] = (bytes[i] & 0x83) | 0x3c;
    }
    return test_tensor(c->context, info, bytes);
}

static void compare_kinds(void *argument)
{
    product_case *c = argument;
    test_note("%s, %d x %d x %d", ac_data_type_name(c->type), (int)c->rows, (int)c->depth,
              (int)c->columns);
    ac_tensor *a = random_matrix(c, c->rows), *b = random_matrix(c, c->columns);
    CHECK_OK(ac_tensor_mark_constant(b));
    ac_tensor_info info = matrix_info(c->type, c->rows, c->columns, 400);
    const void *first = NULL;
    for (int kind = 0; kind < AC_CORE_KINDS; kind++) {
        test_pretend_core(c->context, kind);
        ac_tensor *dst = test_tensor(c->context, info, NULL);
        ac_function **function = test_function();
        CHECK_OK(ac_fully_connected_configure(a, b, NULL, NULL, dst, NULL, function));
        CHECK_OK(ac_function_run(*function));
        const void *results = test_values(dst);
        first = first ? first : results;
        CHECK(memcmp(results, first, ac_tensor_info_dense_size(&info)) == 0);
    }
}

/* Every height of a tile meets every width, with no turn of its loop, one, and several. */
TEST(every_kind_of_core_gives_the_same_product)
{
    static const ac_data_type types[] = {AC_TYPE_F32, AC_TYPE_F16, AC_TYPE_QASYMM8_SIGNED};
    static const int rows[] = {4, 5, 7, 13, 16, 23}, depths[] = {1, 3, 4, 9, 27};
    product_case c = {.context = own_context("i8mm")};
    for (int type = 0; type < COUNT(types); type++) {
        for (int i = 0; i < COUNT(rows) * COUNT(depths); i++) {
            for (c.columns = 4 - i % 2; c.columns <= 32; c.columns += 4) {
                c.type = types[type];
                c.rows = rows[i / COUNT(depths)];
                c.depth = depths[i % COUNT(depths)];
                test_in_scope(compare_kinds, &c);
            }
        }
    }
}

TEST(in_order_cores_get_tiles_of_their_own)
{
    ac_call call = {.context = own_context("dotprod")};
    for (int i = 0; i < 2; i++) {
        ac_data_type type = i ? AC_TYPE_QASYMM8 : AC_TYPE_F32;
        test_pretend_core(call.context, AC_CORE_A53);
        const ac_product_kernel *kernel = ac_product_kernel_for(&call, type);
        CHECK(!kernel->is_slow_in_order);
        CHECK(ac_tile_code_here(&call, kernel) != kernel->multiply[AC_CORE_OUT_OF_ORDER]);
    }
    test_pretend_core(call.context, AC_CORE_OUT_OF_ORDER);
    CHECK(ac_product_kernel_for(&call, AC_TYPE_QASYMM8)->is_slow_in_order);
}
#endif
