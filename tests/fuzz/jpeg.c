/* Tidies a JPEG, which follows all its codes. The result would go to stb_image, which is not ours.
 */
#include "utils/files/jpeg.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* Tidying again adds the standard tables once more, and changes nothing else. */
static void expect_tidy(const uint8_t *file, size_t size)
{
    uint8_t *again = NULL;
    size_t new_size, added = 4 + ac_jpeg_standard_huffman.size;
    FUZZ_EXPECT(ac_jpeg_tidy(&(ac_input){.data = file, .size = size}, &again, &new_size) == AC_OK);
    FUZZ_EXPECT(new_size == size + added && memcmp(again + 2 + added, file + 2, size - 2) == 0);
    free(again);
}

bool fuzz_jpeg(ac_context *context, ac_span input)
{
    (void)context;
    ac_image_params params = {.memory = {input.data, input.size}};
    ac_image_header header;
    if (ac_image_read_header(NULL, &params, &header) != AC_OK || header.type != AC_FILE_JPEG)
        return false;
    uint8_t *file = NULL;
    size_t size;
    bool is_accepted =
        ac_jpeg_tidy(&(ac_input){.data = input.data, .size = input.size}, &file, &size) == AC_OK;
    if (is_accepted)
        expect_tidy(file, size);
    free(file);
    return is_accepted;
}
