/* The segments of JPEG and the chunks of PNG. stb_image decodes the pixels, but it ignores EXIF and
 * checksums, and fills in a picture that is cut short. */
#include "jpeg.h"

#include <string.h>

static uint32_t read_unsigned(const uint8_t *at, int bytes, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++)
        value = value << 8 | at[big_endian ? i : bytes - 1 - i];
    return value;
}

ac_status ac_cut_short(const ac_input *input)
{
    return ac_fail(AC_ERROR_INVALID, "the file is cut short: no end marker in its %zu bytes",
                   input->size);
}

/* Damaged EXIF data leaves the picture as stored, as it does in viewers. */
static int exif_orientation(const uint8_t *tiff, size_t size)
{
    enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, ORIENTATION_TAG = 0x112 };
    if (size < HEADER_SIZE)
        return 1;
    bool big_endian = tiff[0] == 'M';
    size_t at = read_unsigned(tiff + 4, 4, big_endian);
    if (at > size - 2)
        return 1;
    uint32_t entries = read_unsigned(tiff + at, 2, big_endian);
    for (at += 2; entries > 0 && size - at >= ENTRY_SIZE; entries--, at += ENTRY_SIZE) {
        if (read_unsigned(tiff + at, 2, big_endian) != ORIENTATION_TAG)
            continue;
        bool is_long = read_unsigned(tiff + at + 2, 2, big_endian) == 4;
        uint32_t orientation = read_unsigned(tiff + at + 8, is_long ? 4 : 2, big_endian);
        return orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
    }
    return 1;
}

static ac_status read_jpeg_frame(int marker, const uint8_t *body, size_t size,
                                 ac_image_header *header)
{
    if (marker > JPEG_PROGRESSIVE)
        return ac_fail(AC_ERROR_UNSUPPORTED, "JPEG with %s coding is not supported; save it again",
                       marker >= JPEG_FIRST_ARITHMETIC ? "arithmetic" : "lossless or hierarchical");
    if (size < 6 || header->channels != 0)
        return ac_fail(AC_ERROR_INVALID, "the JPEG frame header is damaged");
    if (body[0] != 8)
        return ac_fail(AC_ERROR_UNSUPPORTED, "%d-bit JPEG is not supported", body[0]);
    header->height = read_unsigned(body + 1, 2, true);
    header->width = read_unsigned(body + 3, 2, true);
    header->channels = body[5] == 1 ? 1 : 3;
    header->maxval = 255;
    return AC_OK;
}

ac_status ac_jpeg_next_segment(const ac_input *input, size_t *at, ac_jpeg_segment *segment)
{
    const uint8_t *next = input->data + *at, *end = input->data + input->size;
    *segment = (ac_jpeg_segment){.marker = JPEG_NO_MARKER};
    while (!segment->marker && (next = memchr(next, 0xff, (size_t)(end - next))) && ++next < end) {
        bool is_restart = *next >= JPEG_FIRST_RESTART && *next < JPEG_START;
        if (*next >= JPEG_BASELINE && *next != 0xff && !is_restart)
            segment->marker = *next++;
    }
    *at = segment->marker ? (size_t)(next - input->data) : input->size;
    if (!segment->marker || segment->marker == JPEG_START || segment->marker == JPEG_END)
        return AC_OK;
    size_t left = input->size - *at, length = left < 2 ? 2 : read_unsigned(next, 2, true);
    if (length > left)
        return ac_cut_short(input);
    if (length < 2)
        return ac_fail(AC_ERROR_INVALID, "a JPEG segment is damaged");
    segment->body = next + 2;
    segment->size = length - 2;
    *at += length;
    return AC_OK;
}

ac_status ac_jpeg_scan(const ac_input *input, ac_image_scan *scan)
{
    for (size_t at = 0;;) {
        ac_jpeg_segment segment;
        AC_TRY(ac_jpeg_next_segment(input, &at, &segment));
        if (segment.marker == JPEG_NO_MARKER)
            return ac_cut_short(input);
        if (segment.marker == JPEG_SCAN && scan->header.channels != 0)
            return AC_OK;
        if (segment.marker == JPEG_END)
            return ac_fail(AC_ERROR_INVALID, "the JPEG has no pixels");
        if (ac_jpeg_is_frame(segment.marker))
            AC_TRY(read_jpeg_frame(segment.marker, segment.body, segment.size, &scan->header));
        if (segment.marker == JPEG_EXIF && !scan->orientation && segment.size >= 6 &&
            memcmp(segment.body, "Exif\0", 6) == 0)
            scan->orientation = exif_orientation(segment.body + 6, segment.size - 6);
    }
}

static uint32_t checksum(const uint8_t *bytes, size_t size)
{
    uint32_t table[256] = {0};
    for (uint32_t bit = 128, entry = 1; bit > 0; bit /= 2) {
        entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
        for (uint32_t known = 0; known < 256; known += 2 * bit)
            table[known + bit] = table[known] ^ entry;
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        crc = table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
    return ~crc;
}

static ac_status read_png_header(const uint8_t *name, size_t size, ac_image_header *header)
{
    enum { PALETTE = 1, COLOUR = 2, ALPHA = 4 };
    const uint8_t *body = name + 4;
    if (memcmp(name, "IHDR", 4) != 0 || size != 13 || body[8] < 1 || body[8] > 16)
        return ac_fail(AC_ERROR_INVALID, "the PNG header is damaged");
    header->width = read_unsigned(body, 4, true);
    header->height = read_unsigned(body + 4, 4, true);
    header->maxval = body[9] & PALETTE ? 255 : (1 << body[8]) - 1;
    header->channels = body[9] & ALPHA ? 4 : body[9] & COLOUR ? 3 : 1;
    return AC_OK;
}

ac_status ac_png_scan(const ac_input *input, bool header_only, ac_image_scan *scan)
{
    enum { SIGNATURE_SIZE = 8, CHUNK_OVERHEAD = 12 };
    if (input->size < SIGNATURE_SIZE)
        return ac_cut_short(input);
    if (memcmp(input->data + 4, "\r\n\x1a\n", 4) != 0)
        return ac_fail(AC_ERROR_INVALID, "the PNG was damaged by converting line endings");
    for (size_t at = SIGNATURE_SIZE; input->size - at >= CHUNK_OVERHEAD;) {
        size_t size = read_unsigned(input->data + at, 4, true);
        const uint8_t *name = input->data + at + 4, *body = name + 4;
        if (size > input->size - at - CHUNK_OVERHEAD)
            break;
        bool is_critical = !(name[0] & 0x20);
        if (is_critical && !header_only &&
            checksum(name, size + 4) != read_unsigned(body + size, 4, true))
            return ac_fail(AC_ERROR_INVALID,
                           "the PNG is damaged: the chunk at byte %zu fails its checksum", at);
        if (at == SIGNATURE_SIZE)
            AC_TRY(read_png_header(name, size, &scan->header));
        else if (memcmp(name, "tRNS", 4) == 0)
            scan->header.channels = 4;
        else if (memcmp(name, "eXIf", 4) == 0) /* which may follow the pixels */
            scan->orientation = exif_orientation(body, size);
        else if (memcmp(name, "IEND", 4) == 0)
            return AC_OK;
        at += size + CHUNK_OVERHEAD;
    }
    return ac_cut_short(input);
}
