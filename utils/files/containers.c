/* The segments of JPEG and the chunks of PNG. stb_image decodes the pixels, but it ignores EXIF and
 * checksums, and fills in a picture that is cut short. */
#include "codecs.h"

#include <string.h>

static uint32_t read_unsigned(const uint8_t *at, int bytes, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++)
        value = value << 8 | at[big_endian ? i : bytes - 1 - i];
    return value;
}

static ac_status cut_short(const ac_input *input)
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

enum {
    JPEG_BASELINE = 0xc0,
    JPEG_PROGRESSIVE = 0xc2,
    JPEG_HUFFMAN_TABLES = 0xc4,
    JPEG_FIRST_ARITHMETIC = 0xc9,
    JPEG_LAST_FRAME = 0xcf,
    JPEG_FIRST_RESTART = 0xd0,
    JPEG_START = 0xd8,
    JPEG_END = 0xd9,
    JPEG_SCAN = 0xda,
    JPEG_EXIF = 0xe1,
};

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

/* stb_image 2.27 writes past its tables when one has more than 256 codes. */
static ac_status check_huffman_tables(const uint8_t *body, size_t size)
{
    enum { COUNTS_END = 17 };
    for (size_t at = 0; at < size;) {
        size_t codes = 0;
        for (size_t i = 1; i < COUNTS_END && at + i < size; i++)
            codes += body[at + i];
        at += COUNTS_END + codes;
        if (codes > 256 || at > size)
            return ac_fail(AC_ERROR_INVALID, "a JPEG Huffman table is damaged");
    }
    return AC_OK;
}

static ac_status read_jpeg_segment(int marker, const uint8_t *body, size_t size,
                                   ac_image_scan *scan)
{
    if (marker == JPEG_HUFFMAN_TABLES)
        return check_huffman_tables(body, size);
    if (marker >= JPEG_BASELINE && marker <= JPEG_LAST_FRAME)
        return read_jpeg_frame(marker, body, size, &scan->header);
    if (marker == JPEG_EXIF && !scan->orientation && size >= 6 && memcmp(body, "Exif\0", 6) == 0)
        scan->orientation = exif_orientation(body + 6, size - 6);
    return AC_OK;
}

ac_status ac_jpeg_scan(const ac_input *input, bool header_only, ac_image_scan *scan)
{
    const uint8_t *at = input->data, *end = at + input->size;
    bool has_pixels = false;
    while ((at = memchr(at, 0xff, (size_t)(end - at))) && ++at < end) {
        int marker = *at;
        /* Stuffing, fill bytes and restarts lie among the pixels, and have no length. */
        if (marker == 0 || marker == 0xff || (marker >= JPEG_FIRST_RESTART && marker <= JPEG_START))
            continue;
        if (marker == JPEG_END)
            return has_pixels ? AC_OK : ac_fail(AC_ERROR_INVALID, "the JPEG has no pixels");
        size_t left = (size_t)(end - ++at), length = left < 2 ? 2 : read_unsigned(at, 2, true);
        if (length > left)
            break;
        if (length < 2)
            return ac_fail(AC_ERROR_INVALID, "a JPEG segment is damaged");
        AC_TRY(read_jpeg_segment(marker, at + 2, length - 2, scan));
        has_pixels |= marker == JPEG_SCAN && scan->header.channels != 0;
        if (has_pixels && header_only)
            return AC_OK;
        at += length;
    }
    return cut_short(input);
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
        return cut_short(input);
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
    return cut_short(input);
}
