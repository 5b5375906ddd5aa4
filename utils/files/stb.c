/* JPEG and PNG pixels, through the system's stb. Its symbols stay in this file. */
#include "codecs.h"

#include <limits.h>
#include <stdlib.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MAX_DIMENSIONS AC_MAX_IMAGE_SIDE
#define STBI_ASSERT(condition) ((void)0)
#define STBI_MALLOC(size) calloc(size, 1) /* a damaged file must not show old memory */
#define STBI_REALLOC realloc
#define STBI_FREE free
#ifdef __ARM_NEON
#define STBI_NEON
#endif
#include <stb/stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

ac_status ac_stb_decode(const ac_input *input, const ac_image_header *header, uint8_t **pixels)
{
    if (input->size > INT_MAX)
        return ac_fail(AC_ERROR_UNSUPPORTED, "the file is too large: the limit is 2 GiB");
    int size = (int)input->size, channels = header->channels, width, height, stored_channels;
    uint16_t *wide = NULL;
    if (header->maxval > 255) {
        wide = stbi_load_16_from_memory(input->data, size, &width, &height, &stored_channels,
                                        channels);
        *pixels = (uint8_t *)wide;
    } else {
        *pixels =
            stbi_load_from_memory(input->data, size, &width, &height, &stored_channels, channels);
    }
    if (!*pixels) {
        const char *reason = stbi_failure_reason() ? stbi_failure_reason() : "no reason given";
        if (strcmp(reason, "outofmem") == 0)
            return ac_fail(AC_ERROR_OUT_OF_MEMORY, "not enough memory to decode the image");
        return ac_fail(AC_ERROR_INVALID, "the image is damaged (%s)", reason);
    }
    if (width != header->width || height != header->height)
        return ac_fail(AC_ERROR_INVALID, "the image is damaged (it states two sizes)");
    for (size_t i = 0; wide && i < (size_t)width * height * channels; i++)
        (*pixels)[i] = ac_sample_to_byte(wide[i], UINT16_MAX);
    return AC_OK;
}

static void append(void *stream, void *bytes, int size)
{
    fwrite(bytes, 1, (size_t)size, stream);
}

ac_status ac_stb_encode(FILE *stream, const ac_pixels *pixels, ac_file_type type, int quality)
{
    int width = (int)pixels->width, height = (int)pixels->height, channels = pixels->channels;
    if (type == AC_FILE_JPEG && (width > UINT16_MAX || height > UINT16_MAX))
        return ac_fail(AC_ERROR_UNSUPPORTED, "%d x %d is too large for JPEG", width, height);
    int written = type == AC_FILE_JPEG ? stbi_write_jpg_to_func(append, stream, width, height,
                                                                channels, pixels->first, quality)
                                       : stbi_write_png_to_func(append, stream, width, height,
                                                                channels, pixels->first, 0);
    return written ? AC_OK
                   : ac_fail(AC_ERROR_OUT_OF_MEMORY, "not enough memory to encode the image");
}
