/* JPEG and PNG pixels, through the system's stb. Its symbols stay in this file. */
#include "codecs.h"

#include <setjmp.h>
#include <stdlib.h>

enum { MOST_BLOCKS = 32 }; /* a progressive JPEG of four components holds 14 */

/* stb has no argument to carry this. */
static _Thread_local struct {
    jmp_buf escape;
    void *blocks[MOST_BLOCKS]; /* what is allocated, for a failed assertion to free */
    uint64_t largest_block;
    bool asks_too_much;
} decoding;

static void **place_of(const void *block)
{
    for (int i = 0; i < MOST_BLOCKS; i++)
        if (decoding.blocks[i] == block)
            return &decoding.blocks[i];
    longjmp(decoding.escape, 1);
}

/* A new block is zeroed, since a damaged file must not show old memory. */
static void *reallocate(void *block, size_t size)
{
    void **place = place_of(block);
    decoding.asks_too_much |= size > decoding.largest_block;
    if (decoding.asks_too_much)
        return NULL;
    block = block ? realloc(block, size) : calloc(size, 1);
    if (block)
        *place = block;
    return block;
}

static void release(void *block)
{
    *place_of(block) = NULL;
    free(block);
}

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MAX_DIMENSIONS AC_MAX_IMAGE_SIDE
#define STBI_ASSERT(condition) ((condition) ? (void)0 : longjmp(decoding.escape, 1))
#define STBI_MALLOC(size) reallocate(NULL, size)
#define STBI_REALLOC reallocate
#define STBI_FREE release
#ifdef __ARM_NEON
#define STBI_NEON
#endif
#include <stb/stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

static ac_status decode(const ac_input *input, const ac_image_header *header, uint8_t **pixels)
{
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
    if (!*pixels && decoding.asks_too_much)
        return ac_fail(AC_ERROR_INVALID, "the image is damaged (it holds far more than it states)");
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

ac_status ac_stb_decode(const ac_input *input, const ac_image_header *header, uint8_t **pixels)
{
    /* A pixel has up to 8 bytes, JPEG rounds sizes up by less than 32, and buffers grow by
     * doubling. */
    uint64_t padded = (uint64_t)(header->width + 32) * (uint64_t)(header->height + 32);
    memset(&decoding, 0, sizeof decoding);
    decoding.largest_block = 2 * (8 * padded + input->size) + (1 << 20);
    if (setjmp(decoding.escape) == 0)
        return decode(input, header, pixels);
    for (int i = 0; i < MOST_BLOCKS; i++)
        free(decoding.blocks[i]);
    return ac_fail(AC_ERROR_INVALID, "the image is damaged (it fails an assertion of stb_image)");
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
