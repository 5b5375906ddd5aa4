#include "support.h"

#include <math.h>
#include <string.h>

static ac_bytes npy(const char *descr, const char *shape, const void *values, size_t size)
{
    const char *header =
        test_format("{'descr':'%s','fortran_order':False,'shape':%s}\n", descr, shape);
    size_t length = strlen(header);
    uint8_t *file = test_allocate(10 + length + size);
    memcpy(file, "\x93NUMPY\1", 8);
    file[8] = (uint8_t)length;
    memcpy(mempcpy(file + 10, header, length), values, size);
    return (ac_bytes){file, 10 + length + size};
}

static ac_status load_into(ac_bytes file, ac_tensor *tensor)
{
    return ac_npy_load_into("w.npy", &(ac_npy_params){.memory = file}, tensor);
}

static ac_tensor *pair(ac_data_type type)
{
    return test_tensor(test_context(), ac_array_info(type, AC_LIST(2)), NULL);
}

TEST(header)
{
    ac_npy_header header;
    const char *path = test_data_path("formats/npy/big_endian_fortran_f8.npy");
    CHECK_OK(ac_npy_read_header(path, NULL, &header));
    CHECK(header.type == AC_TYPE_F64 && header.fortran_order && header.big_endian);
    CHECK(header.shape.count == 4 && header.shape.values[0] == 2 && header.shape.values[3] == 5);
}

TEST(float64_converts_when_f32_is_asked_for)
{
    const char *path = test_data_path("formats/npy/big_endian_fortran_f8.npy");
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(1, 2, 3, 4, 5));
    ac_tensor_info_auto_padding(&info);
    ac_tensor *wide, *narrow, *padded = test_tensor(test_context(), info, NULL);
    CHECK_OK(ac_npy_load(test_context(), path, NULL, &wide));
    CHECK_OK(ac_npy_load(test_context(), path, &(ac_npy_params){.type = AC_TYPE_F32}, &narrow));
    CHECK_OK(ac_npy_load_into(path, NULL, padded));
    const double *expected = test_values(test_keep(wide));
    const float *created = test_values(test_keep(narrow)), *filled = test_values(padded);
    for (int i = 0; i < 120; i++)
        CHECK(created[i] == (float)expected[i] && filled[i] == created[i]);
}

TEST(integers_convert_exactly_or_not_at_all)
{
    ac_tensor *tensor = pair(AC_TYPE_S16);
    CHECK_OK(load_into(npy("<i8", "(2,)", (int64_t[]){-32768, 32767}, 16), tensor));
    CHECK_ERROR(load_into(npy("<i8", "(2,)", (int64_t[]){1, 32768}, 16), tensor), AC_ERROR_INVALID,
                "value 32768 at [1] does not fit");
    CHECK_ERROR(load_into(npy("<f4", "(2,)", (float[]){1, 0.5f}, 8), tensor), AC_ERROR_INVALID,
                "0.5");
    CHECK_ERROR(load_into(npy("<f4", "(2,)", (float[]){1, NAN}, 8), tensor), AC_ERROR_INVALID,
                "nan");
    CHECK(!memcmp(test_values(tensor), (int16_t[]){-32768, 32767}, 4));
    CHECK_OK(load_into(npy(">i2", "(2,)", "\1\2\xff\xfe", 4), tensor));
    CHECK(!memcmp(test_values(tensor), (int16_t[]){258, -2}, 4));

    tensor = pair(AC_TYPE_U64);
    CHECK_OK(load_into(npy("<i8", "(2,)", (int64_t[]){0, INT64_MAX - 1}, 16), tensor));
    CHECK_EQUAL(((uint64_t *)test_values(tensor))[1], INT64_MAX - 1);
    CHECK_ERROR(load_into(npy("<i8", "(2,)", (int64_t[]){0, -1}, 16), tensor), AC_ERROR_INVALID,
                "-1");
}

TEST(floats_do_not_overflow_or_enter_quantised_tensors)
{
    ac_bytes file = npy("<f8", "(2,)", (double[]){INFINITY, 1e5}, 16);
    CHECK_OK(load_into(file, pair(AC_TYPE_F32)));
    CHECK_ERROR(load_into(file, pair(AC_TYPE_F16)), AC_ERROR_INVALID, "100000 at [1]");
    ac_tensor *quantized = pair(AC_TYPE_QASYMM8);
    CHECK_ERROR(load_into(file, quantized), AC_ERROR_INVALID, "quantise it first");
    CHECK_OK(load_into(npy("|u1", "(2,)", "ab", 2), quantized));
    CHECK(!memcmp(test_values(quantized), "ab", 2));
}

TEST(shapes_must_match)
{
    ac_bytes file = npy("|u1", "(1,2,3)", "abcdef", 6);
    CHECK_OK(
        load_into(file, test_tensor(test_context(), ac_image_info(AC_FORMAT_RGB888, 1, 2), NULL)));
    CHECK_OK(load_into(file, test_tensor(test_context(), ac_image_info(AC_FORMAT_U8, 2, 3), NULL)));
    CHECK_ERROR(
        load_into(file, test_tensor(test_context(), ac_image_info(AC_FORMAT_U8, 3, 2), NULL)),
        AC_ERROR_INVALID, "w.npy: the array has shape [1,2,3], but the tensor has [3,2]");
}

TEST(what_is_no_tensor_is_named)
{
    ac_tensor *tensor = pair(AC_TYPE_U8);
    CHECK_ERROR(load_into(npy("|O", "(2,)", "", 0), tensor), AC_ERROR_UNSUPPORTED,
                "pickled objects");
    CHECK_ERROR(load_into(npy("<f16", "(2,)", "", 0), tensor), AC_ERROR_UNSUPPORTED, "'<f16'");
    CHECK_ERROR(load_into(npy("|u1", "(1,1,1,1,1,1,1,1,2)", "ab", 2), tensor), AC_ERROR_UNSUPPORTED,
                "more than 8 axes");
    CHECK_ERROR(load_into(npy("|u1", "(4294967296,4294967296)", "", 0), tensor), AC_ERROR_INVALID,
                "needs 18446744073709551616 bytes");
    CHECK_ERROR(load_into(npy("|u1", "(2 2)", "", 0), tensor), AC_ERROR_INVALID, "damaged");
    CHECK_ERROR(load_into(TEXT_BYTES("P5 2 1 255 ab"), tensor), AC_ERROR_INVALID, "is a PGM image");
    ac_tensor *planar = test_tensor(test_context(), ac_image_info(AC_FORMAT_NV12, 2, 2), NULL);
    CHECK_ERROR(ac_npy_save(test_temporary_path("a.npy"), planar), AC_ERROR_UNSUPPORTED, "planes");
}
