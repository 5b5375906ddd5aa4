/* Files as real tools write them, and as downloads damage them. */
#include "harness/table.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

static const char *format_path(const char *name)
{
    return test_data_path(test_format("formats/%s", name));
}

static ac_status load(ac_context *context, const char *path, ac_bytes memory, ac_tensor **tensor)
{
    if (strstr(path, ".npy"))
        return ac_npy_load(context, path, &(ac_npy_params){.memory = memory}, tensor);
    return ac_image_load(context, path, &(ac_image_params){.memory = memory}, tensor);
}

/* The answers are dense, so their values are the file's last bytes: no reader is trusted here. */
static void check_answer(ac_tensor *tensor, const char *answer_path, int tolerance)
{
    const ac_tensor_info *info = ac_tensor_get_info(tensor);
    ac_bytes answer = files_read(answer_path);
    const uint8_t *start = answer.data, *expected = start + 10 + start[8];
    const uint8_t *actual = test_values(tensor);
    size_t size = ac_tensor_info_dense_size(info);
    CHECK_EQUAL(size, start + answer.size - expected);
    for (size_t i = 0; i < size; i++)
        if (abs(actual[i] - expected[i]) > tolerance)
            FAIL("byte %zu is %d, not %d", i, actual[i], expected[i]);

    /* Saved again, it has the header that NumPy wrote: the same type and shape. */
    const char *copy = test_temporary_path("copy.npy");
    CHECK_OK(ac_npy_save(copy, tensor));
    ac_bytes saved = files_read(copy);
    CHECK_EQUAL(saved.size, answer.size);
    CHECK(memcmp(saved.data, start, answer.size - size) == 0);
    CHECK(memcmp((const uint8_t *)saved.data + answer.size - size, actual, size) == 0);
}

static void check_refusal(ac_context *context, const char *path, ac_bytes memory)
{
    static const struct {
        const char *name, *cause;
        ac_status status;
    } causes[] = {
        {"truncated", "cut short", AC_ERROR_INVALID},
        {"one_byte_short", "cut short: it has 4454 of 4455", AC_ERROR_INVALID},
        {"header_only", "cut short", AC_ERROR_INVALID},
        {"empty", "file is empty", AC_ERROR_INVALID},
        {"lfs_pointer", "Git LFS pointer", AC_ERROR_INVALID},
        {"html", "HTML page", AC_ERROR_INVALID},
        {"strings", "holds strings", AC_ERROR_UNSUPPORTED},
        {"structured", "holds records", AC_ERROR_UNSUPPORTED},
        {"complex", "holds complex numbers", AC_ERROR_UNSUPPORTED},
        {"huge.ppm", "100000 x 100000 is too large", AC_ERROR_UNSUPPORTED},
        {"large.ppm", "20000 x 20000 is too large", AC_ERROR_UNSUPPORTED},
        {"huge.jpg", "65000 x 65000 is too large", AC_ERROR_UNSUPPORTED},
        {"huge.npy", "needs 40000000000000 bytes", AC_ERROR_INVALID},
        {"zero_width", "0 x 33 has no pixels", AC_ERROR_INVALID},
        {"negative_dim", "negative size", AC_ERROR_INVALID},
        {"text_mode", "line endings", AC_ERROR_INVALID},
        {"really_webp", "WebP", AC_ERROR_INVALID},
        {"really_npz", "unzip it", AC_ERROR_INVALID},
        {"arithmetic", "arithmetic coding", AC_ERROR_UNSUPPORTED},
    };
    int i = 0;
    while (!strstr(path, causes[i].name))
        CHECK(++i < COUNT(causes));
    ac_tensor *tensor = NULL;
    CHECK_ERROR(load(context, path, memory, &tensor), causes[i].status, causes[i].cause);
    CHECK(strstr(ac_error_message(), path) == ac_error_message());
    CHECK(tensor == NULL);
}

TEST(every_case_from_its_path_and_from_memory)
{
    ac_context *context = test_context();
    int cases = 0;
    for (table rows = table_open("formats/cases.tsv"); table_next(&rows); cases++) {
        const char *path = format_path(table_text(&rows, "file"));
        const char *answer = table_text(&rows, "expected");
        ac_bytes sources[] = {{0}, files_read(path)};
        for (int i = 0; i < COUNT(sources); i++) {
            if (strcmp(answer, "error") == 0) {
                check_refusal(context, path, sources[i]);
                continue;
            }
            ac_tensor *tensor;
            CHECK_OK(load(context, path, sources[i], &tensor));
            check_answer(test_keep(tensor), format_path(answer),
                         (int)table_integer(&rows, "tolerance"));
        }
    }
    CHECK(cases > 120);
}

static const char *const samples[] = {
    "pnm/comments_everywhere.ppm",
    "pnm/maxval_65535.pgm",
    "jpeg/exif_6.jpg",
    "jpeg/restart_progressive.jpg",
    "png/interlaced_3x2.png",
    "npy/big_endian_fortran_f8.npy",
    "npy/version_2.npy",
};

TEST(a_file_cut_anywhere_is_refused)
{
    ac_context *context = test_context();
    for (int i = 0; i < COUNT(samples); i++) {
        ac_bytes whole = files_read(format_path(samples[i]));
        for (size_t size = 0; size < whole.size; size += size < 200 ? 1 : 37) {
            test_note("%s, %zu bytes", samples[i], size);
            ac_bytes part = {memcpy(test_allocate(size), whole.data, size), size};
            ac_tensor *tensor;
            CHECK_ERROR(load(context, samples[i], part, &tensor), AC_ERROR_INVALID,
                        size >= 8 ? "cut short" : "");
        }
    }
}

TEST(a_changed_byte_gives_a_tensor_or_a_message)
{
    ac_context *context = test_context();
    unsigned seed = 1;
    for (int i = 0; i < COUNT(samples); i++) {
        ac_bytes file = files_read(format_path(samples[i]));
        for (int round = 0; round < 100; round++) {
            size_t reach = round % 2 && file.size > 100 ? 100 : file.size;
            uint8_t *byte = (uint8_t *)file.data + (size_t)rand_r(&seed) % reach, old = *byte;
            *byte ^= (uint8_t)(1 << rand_r(&seed) % 8);
            test_note("%s, round %d", samples[i], round);
            ac_tensor *tensor = NULL;
            ac_status status = load(context, samples[i], file, &tensor);
            CHECK(status == AC_OK ? tensor != NULL
                                  : strstr(ac_error_message(), samples[i]) != NULL);
            ac_tensor_destroy(tensor);
            *byte = old;
        }
    }
}

TEST(a_png_with_a_wrong_checksum_is_refused)
{
    ac_bytes file = files_read(format_path("png/rgb.png"));
    uint8_t *pixels = memmem(file.data, file.size, "IDAT", 4);
    pixels[500] ^= 1;
    ac_tensor *tensor;
    CHECK_ERROR(load(test_context(), "photo", file, &tensor), AC_ERROR_INVALID, "checksum");
}

TEST(types_come_from_the_content)
{
    static const struct {
        const char *name;
        ac_file_type type;
    } files[] = {
        {"pnm/really_ppm.jpg", AC_FILE_PNM}, {"jpeg/really_jpeg.png", AC_FILE_JPEG},
        {"png/rgb.png", AC_FILE_PNG},        {"npy/bool.npy", AC_FILE_NPY},
        {"bad/empty.onnx", AC_FILE_FOREIGN}, {"cases.tsv", AC_FILE_UNKNOWN},
    };
    ac_file_identity identity;
    for (int i = 0; i < COUNT(files); i++) {
        CHECK_OK(ac_file_identify_path(format_path(files[i].name), &identity));
        CHECK_EQUAL(identity.type, files[i].type);
    }
    CHECK_EQUAL(ac_file_identify("\x1c\0\0\0TFL3", 8).type, AC_FILE_TFLITE);
    CHECK_TEXT(ac_file_identify("\x80\4\x95", 3).description, "a pickled Python object");
    CHECK_ERROR(ac_file_identify_path(format_path("none"), &identity), AC_ERROR_FILE,
                "No such file");
    CHECK_ERROR(ac_file_identify_path(format_path("png"), &identity), AC_ERROR_FILE,
                "png: this is a folder");
}
