/* Loads a PPM or PGM image. Other images would reach stb_image, which is not ours. */
#include "fuzz/fuzz.h"

bool fuzz_pnm(ac_context *context, ac_span input)
{
    static const ac_format formats[] = {AC_FORMAT_RGB888, AC_FORMAT_U8, AC_FORMAT_F32,
                                        AC_FORMAT_RGBA8888};
    ac_image_params params = {formats[input.size % 4], .memory = {input.data, input.size}};
    ac_image_header header;
    ac_tensor *image;
    if (ac_image_read_header(NULL, &params, &header) != AC_OK || header.type != AC_FILE_PNM ||
        ac_image_load(context, NULL, &params, &image) != AC_OK)
        return false;
    const ac_tensor_info *info = ac_tensor_get_info(image);
    FUZZ_EXPECT(info->shape[0] == header.height && info->shape[1] == header.width);
    FUZZ_EXPECT((size_t)(header.height * header.width * header.channels) < input.size);
    ac_tensor_destroy(image);
    return true;
}
