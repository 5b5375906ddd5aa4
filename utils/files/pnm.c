/* PPM and PGM, binary and ASCII. */
#include "codecs.h"

#include "../values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static void skip_comment(cursor *text)
{
    if (text->at < text->end && *text->at == '#')
        while (text->at < text->end && *text->at != '\n' && *text->at != '\r')
            text->at++;
}

static ac_status read_number(cursor *text, const char *what, int64_t *number)
{
    for (skip_comment(text); text->at < text->end && is_space(*text->at); skip_comment(text))
        text->at++;
    if (text->at == text->end)
        return ac_fail(AC_ERROR_INVALID, "the file is cut short: %s is missing", what);
    for (*number = 0; text->at < text->end && !is_space(*text->at) && *text->at != '#';
         text->at++) {
        if (*text->at < '0' || *text->at > '9' || *number > INT32_MAX)
            return ac_fail(AC_ERROR_INVALID, "%s is not a whole number in range", what);
        *number = *number * 10 + (*text->at - '0');
    }
    return AC_OK;
}

ac_status ac_pnm_scan(const ac_input *input, ac_image_scan *scan)
{
    const uint8_t *magic = memchr(input->data, 'P', input->size); /* after any byte-order mark */
    cursor text = {magic + 2, input->data + input->size};
    int64_t maxval = 0;
    AC_TRY(read_number(&text, "the width", &scan->header.width));
    AC_TRY(read_number(&text, "the height", &scan->header.height));
    AC_TRY(read_number(&text, "the maxval", &maxval));
    if (maxval < 1 || maxval > 65535)
        return ac_fail(AC_ERROR_INVALID, "maxval %" PRId64 " is outside 1 to 65535", maxval);
    skip_comment(&text);
    scan->header.maxval = (int)maxval;
    scan->header.channels = magic[1] == '3' || magic[1] == '6' ? 3 : 1;
    scan->ascii = magic[1] <= '3';
    scan->raster = (size_t)(text.at - input->data) + (text.at < text.end);
    return AC_OK;
}

/* Writing in text mode puts a CR before every LF, those among the pixels too. */
static bool was_written_as_text(const cursor *raster)
{
    size_t line_feeds = 0;
    for (const uint8_t *at = raster->at; at < raster->end - 1; at++) {
        if (*at == '\n' && at[-1] != '\r')
            return false;
        line_feeds += *at == '\n';
    }
    return line_feeds > 0;
}

static ac_status find_binary_raster(cursor *raster, size_t needed)
{
    size_t size = (size_t)(raster->end - raster->at);
    if (size < needed)
        return ac_fail(AC_ERROR_INVALID, "the file is cut short: it has %zu of %zu bytes of pixels",
                       size, needed);
    /* One byte ends the header. Only the length tells CRLF from CR and a first sample of 10. */
    if (size > needed && raster->at[-1] == '\r' && raster->at[0] == '\n') {
        raster->at++;
        if (size > needed + 1 && was_written_as_text(raster))
            return ac_fail(AC_ERROR_INVALID, "the pixels were damaged by converting line endings");
    }
    return AC_OK;
}

static ac_status read_samples(cursor raster, const ac_image_scan *scan, size_t count,
                              uint8_t *pixels)
{
    int maxval = scan->header.maxval;
    if (!scan->ascii && maxval == 255) {
        memcpy(pixels, raster.at, count);
        return AC_OK;
    }
    for (size_t i = 0; i < count; i++) {
        int64_t sample = 0;
        if (scan->ascii)
            AC_TRY(read_number(&raster, "a sample", &sample));
        else
            sample = maxval > 255 ? raster.at[2 * i] << 8 | raster.at[2 * i + 1] : raster.at[i];
        if (sample > maxval)
            return ac_fail(AC_ERROR_INVALID, "sample %zu is %" PRId64 ", above the maxval of %d", i,
                           sample, maxval);
        pixels[i] = ac_sample_to_byte((uint32_t)sample, (uint32_t)maxval);
    }
    return AC_OK;
}

ac_status ac_pnm_decode(const ac_input *input, const ac_image_scan *scan, uint8_t **pixels)
{
    const ac_image_header *header = &scan->header;
    size_t count = (size_t)(header->width * header->height * header->channels);
    cursor raster = {input->data + scan->raster, input->data + input->size};
    if (!scan->ascii)
        AC_TRY(find_binary_raster(&raster, header->maxval > 255 ? 2 * count : count));
    else if (input->size < count)
        return ac_fail(AC_ERROR_INVALID, "the file is cut short: %zu bytes cannot hold %zu samples",
                       input->size, count);
    AC_TRY(ac_allocate_bytes(count, pixels));
    return read_samples(raster, scan, count, *pixels);
}

void ac_pnm_encode(FILE *stream, const ac_pixels *pixels)
{
    fprintf(stream, "P%d\n%" PRId64 " %" PRId64 "\n255\n", pixels->channels == 1 ? 5 : 6,
            pixels->width, pixels->height);
    fwrite(pixels->first, (size_t)pixels->row_stride, (size_t)pixels->height, stream);
}
