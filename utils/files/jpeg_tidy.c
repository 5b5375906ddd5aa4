/* Writes a JPEG again in the plain form that every version of stb_image decodes alike.
 *
 * Cameras leave out Huffman tables and put spare bytes before markers. stb_image then refuses the
 * file or stops early and reports success, by its version, and it makes up the pixels of data that
 * is missing. Only the codes tell where an interval's data ends, so they are followed here: what
 * comes after them is dropped, and data that ends before them is an error. */
#include "jpeg.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_SENT = -1 };

typedef struct component {
    int id, across, down; /* blocks in a unit */
    int quantization_slot;
    int lowest_bit[JPEG_COEFFICIENTS]; /* that the scans so far have sent, or NOT_SENT */
    uint64_t *nonzero;
} component;

typedef struct tidier {
    const ac_input *input;
    size_t at;
    uint8_t *out;
    uint8_t *interval; /* the data up to the next marker, without stuffed bytes */

    bool is_progressive;
    int width, height, most_across, most_down, count;
    component components[JPEG_MOST_COMPONENTS];
    uint8_t new_ids[JPEG_MOST_COMPONENTS];
    size_t restart_interval;
    bool has_quantization[JPEG_TABLE_SLOTS];
    ac_jpeg_huffman huffman[2][JPEG_TABLE_SLOTS];
} tidier;

static ac_status damaged(const char *part)
{
    return ac_fail(AC_ERROR_INVALID, "the JPEG's %s is damaged", part);
}

static size_t divide_up(int dividend, int divisor)
{
    return (size_t)((dividend + divisor - 1) / divisor);
}

static void write_marker(tidier *jpeg, int marker)
{
    *jpeg->out++ = 0xff;
    *jpeg->out++ = (uint8_t)marker;
}

/* Gives the copy of the body. */
static uint8_t *write_segment(tidier *jpeg, const ac_jpeg_segment *segment)
{
    write_marker(jpeg, segment->marker);
    *jpeg->out++ = (uint8_t)((segment->size + 2) >> 8);
    *jpeg->out++ = (uint8_t)(segment->size + 2);
    uint8_t *body = memcpy(jpeg->out, segment->body, segment->size);
    jpeg->out += segment->size;
    return body;
}

static ac_status copy_frame(tidier *jpeg, const ac_jpeg_segment *segment)
{
    const uint8_t *body = segment->body;
    int count = segment->size < 6 ? 0 : body[5];
    if (jpeg->count || (count != 1 && count != 3 && count != 4) ||
        segment->size != 6 + 3 * (size_t)count)
        return damaged("frame header");
    jpeg->is_progressive = segment->marker == JPEG_PROGRESSIVE;
    jpeg->height = body[1] << 8 | body[2];
    jpeg->width = body[3] << 8 | body[4];
    jpeg->count = count;
    uint8_t *copy = write_segment(jpeg, segment) + 6;
    /* Some cameras give all components one id. Ids mean nothing, unless they spell RGB. */
    bool is_rgb = count == 3 && copy[0] == 'R' && copy[3] == 'G' && copy[6] == 'B';
    for (int i = 0; i < count; i++, copy += 3) {
        component *each = &jpeg->components[i];
        *each = (component){.id = copy[0],
                            .across = copy[1] >> 4,
                            .down = copy[1] & 15,
                            .quantization_slot = copy[2]};
        if (each->across < 1 || each->across > 4 || each->down < 1 || each->down > 4 ||
            each->quantization_slot >= JPEG_TABLE_SLOTS)
            return damaged("frame header");
        for (int k = 0; k < JPEG_COEFFICIENTS; k++)
            each->lowest_bit[k] = NOT_SENT;
        jpeg->most_across = each->across > jpeg->most_across ? each->across : jpeg->most_across;
        jpeg->most_down = each->down > jpeg->most_down ? each->down : jpeg->most_down;
        jpeg->new_ids[i] = copy[0] = is_rgb ? copy[0] : (uint8_t)(i + 1);
    }
    return AC_OK;
}

static ac_status note_quantization(tidier *jpeg, const ac_jpeg_segment *segment)
{
    for (size_t at = 0; at < segment->size;) {
        int is_wide = segment->body[at] >> 4, slot = segment->body[at] & 15;
        at += 1 + (size_t)JPEG_COEFFICIENTS * (is_wide ? 2 : 1);
        if (is_wide > 1 || slot >= JPEG_TABLE_SLOTS || at > segment->size)
            return damaged("quantisation table");
        jpeg->has_quantization[slot] = true;
    }
    return AC_OK;
}

/* Takes the data up to the next marker, and gives that. In data, 0xff is followed by a stuffed 0;
 * any number of 0xff may come before that or a marker. */
static int read_interval(tidier *jpeg, size_t *size)
{
    const uint8_t *data = jpeg->input->data, *end = data + jpeg->input->size;
    int marker = JPEG_NO_MARKER;
    for (*size = 0; marker == JPEG_NO_MARKER && data + jpeg->at < end;) {
        const uint8_t *at = data + jpeg->at, *escape = memchr(at, 0xff, (size_t)(end - at));
        size_t plain = (size_t)((escape ? escape : end) - at);
        memcpy(jpeg->interval + *size, at, plain);
        *size += plain;
        for (at += plain; at < end && *at == 0xff;)
            at++;
        marker = at < end ? *at : JPEG_NO_MARKER;
        if (at < end && marker == JPEG_NO_MARKER) {
            jpeg->interval[(*size)++] = 0xff;
            at++;
        }
        jpeg->at = (size_t)(at - data) - (marker != JPEG_NO_MARKER);
    }
    memset(jpeg->interval + *size, 0, JPEG_READ_AHEAD);
    return marker;
}

static void write_interval(tidier *jpeg, size_t size)
{
    for (const uint8_t *at = jpeg->interval, *end = at + size; at < end;) {
        const uint8_t *escape = memchr(at, 0xff, (size_t)(end - at));
        size_t length = (size_t)((escape ? escape + 1 : end) - at);
        jpeg->out = (uint8_t *)memcpy(jpeg->out, at, length) + length;
        at += length;
        if (escape)
            *jpeg->out++ = 0;
    }
}

/* Tells spare bytes from data that damaged codes have failed to use. An encoder fills its last byte
 * with ones, or goes straight on to spare zeros. And zeros in the place of a file's lost end are
 * valid codes, which no picture is likely to end with. */
static bool ends_as_encoded(const uint8_t *data, uint64_t bits, bool is_last)
{
    size_t size = (size_t)((bits + 7) / 8);
    unsigned mask = (1U << (size * 8 - bits)) - 1, filling = size ? data[size - 1] & mask : 0;
    bool is_blank = size >= 4 && memcmp(data + size - 4, "\0\0\0", 4) == 0;
    return (filling == mask || (filling == 0 && data[size] == 0)) && !(is_last && is_blank);
}

/* Spare bytes may look like the markers that T.81 reserves. */
static bool passes_restart(tidier *jpeg, int marker, int wanted)
{
    for (size_t spare; marker != JPEG_NO_MARKER && marker < JPEG_BASELINE;) {
        jpeg->at += 2;
        marker = read_interval(jpeg, &spare);
    }
    jpeg->at += marker == wanted ? 2 : 0;
    return marker == wanted;
}

static ac_status copy_intervals(tidier *jpeg, const ac_jpeg_coding *coding, size_t units)
{
    size_t step = jpeg->restart_interval ? jpeg->restart_interval : units;
    for (size_t first = 0; first < units; first += step) {
        bool is_last = units - first <= step;
        size_t start = jpeg->at, size;
        int marker = read_interval(jpeg, &size);
        int restart = JPEG_FIRST_RESTART + (int)(first / step % 8);
        uint64_t bits;
        bool is_sound = ac_jpeg_measure(coding, first, is_last ? units - first : step,
                                        (ac_bytes){jpeg->interval, size}, &bits);
        size_t used = (size_t)((bits + 7) / 8);
        if (is_sound && used < size)
            is_sound = ends_as_encoded(jpeg->interval, bits, is_last);
        if (is_sound) {
            write_interval(jpeg, used);
            is_sound = is_last || passes_restart(jpeg, marker, restart);
        }
        if (!is_sound && marker == JPEG_NO_MARKER)
            return ac_cut_short(jpeg->input);
        if (!is_sound)
            return ac_fail(AC_ERROR_INVALID,
                           "the JPEG is damaged or cut short: the pixels in bytes %zu to %zu are "
                           "wrongly coded, or some are missing",
                           start, jpeg->at);
        if (!is_last)
            write_marker(jpeg, restart);
    }
    return AC_OK;
}

/* Each scan must go on where the one before it left these coefficients. */
static bool advance(component *scanned, const ac_jpeg_coding *coding, int high_bit, int low_bit)
{
    if (coding->first > 0 && scanned->lowest_bit[0] == NOT_SENT)
        return false;
    for (int k = coding->first; k <= coding->last; k++) {
        if (scanned->lowest_bit[k] != (coding->refines ? high_bit : NOT_SENT))
            return false;
        scanned->lowest_bit[k] = low_bit;
    }
    return true;
}

static ac_status find_tables(tidier *jpeg, const component *scanned, int slots,
                             ac_jpeg_coding *coding, int index)
{
    if (slots >> 4 >= JPEG_TABLE_SLOTS || (slots & 15) >= JPEG_TABLE_SLOTS)
        return damaged("scan header");
    const ac_jpeg_huffman *dc = &jpeg->huffman[0][slots >> 4], *ac = &jpeg->huffman[1][slots & 15];
    if ((coding->first == 0 && !coding->refines && !dc->symbols) ||
        (coding->last > 0 && !ac->symbols))
        return ac_fail(AC_ERROR_INVALID, "the JPEG lacks a Huffman table that is no standard one");
    if (!jpeg->has_quantization[scanned->quantization_slot])
        return ac_fail(AC_ERROR_INVALID, "the JPEG lacks a quantisation table");
    coding->components[index].dc = dc;
    coding->components[index].ac = ac;
    coding->components[index].blocks = coding->count > 1 ? scanned->across * scanned->down : 1;
    return AC_OK;
}

/* Gives the first component of that id which the scan has not taken yet, or -1. */
static int take_component(const tidier *jpeg, int id, bool *is_taken)
{
    for (int i = 0; i < jpeg->count; i++) {
        if (jpeg->components[i].id == id && !is_taken[i]) {
            is_taken[i] = true;
            return i;
        }
    }
    return -1;
}

static ac_status copy_scan(tidier *jpeg, const ac_jpeg_segment *segment)
{
    int count = segment->size ? segment->body[0] : 0;
    if (count < 1 || count > jpeg->count || segment->size != 4 + 2 * (size_t)count)
        return damaged("scan header");
    uint8_t *entry = write_segment(jpeg, segment) + 1, *band = entry + 2 * (size_t)count;
    if (!jpeg->is_progressive) /* where some cameras write zeros, or anything */
        memcpy(band, (uint8_t[]){0, JPEG_COEFFICIENTS - 1, 0}, 3);
    int high_bit = band[2] >> 4, low_bit = band[2] & 15;
    ac_jpeg_coding coding = {.is_progressive = jpeg->is_progressive,
                             .refines = high_bit > 0,
                             .first = band[0],
                             .last = band[1],
                             .count = count};
    if (coding.first > coding.last || coding.last >= JPEG_COEFFICIENTS ||
        (coding.refines && low_bit != high_bit - 1) ||
        (coding.is_progressive && coding.last > 0 && (coding.first == 0 || count > 1)))
        return damaged("scan header");

    component *scanned = NULL;
    bool is_taken[JPEG_MOST_COMPONENTS] = {0};
    for (int i = 0; i < count; i++, entry += 2) {
        int index = take_component(jpeg, entry[0], is_taken);
        if (index < 0)
            return damaged("scan header");
        entry[0] = jpeg->new_ids[index];
        scanned = &jpeg->components[index];
        AC_TRY(find_tables(jpeg, scanned, entry[1], &coding, i));
        if (!advance(scanned, &coding, high_bit, low_bit))
            return damaged("order of scans");
    }

    /* A component on its own has units of one block. */
    size_t units =
        divide_up(jpeg->width * (count > 1 ? 1 : scanned->across), 8 * jpeg->most_across) *
        divide_up(jpeg->height * (count > 1 ? 1 : scanned->down), 8 * jpeg->most_down);
    if (coding.first > 0 && !scanned->nonzero &&
        !(scanned->nonzero = calloc(units + 1, sizeof *scanned->nonzero)))
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "not enough memory to decode the image");
    coding.nonzero = scanned->nonzero;
    return copy_intervals(jpeg, &coding, units);
}

static ac_status copy_segment(tidier *jpeg, const ac_jpeg_segment *segment)
{
    switch (segment->marker) {
    case JPEG_SCAN: return copy_scan(jpeg, segment);
    case JPEG_HUFFMAN_TABLES: AC_TRY(ac_jpeg_read_huffman(segment, jpeg->huffman)); break;
    case JPEG_QUANTIZATION_TABLES: AC_TRY(note_quantization(jpeg, segment)); break;
    case JPEG_RESTART_INTERVAL:
        if (segment->size != 2)
            return damaged("restart interval");
        jpeg->restart_interval = (size_t)(segment->body[0] << 8 | segment->body[1]);
        break;
    case JPEG_JFIF:
    case JPEG_ADOBE: break; /* They say what the components mean. */
    default: return ac_jpeg_is_frame(segment->marker) ? copy_frame(jpeg, segment) : AC_OK;
    }
    write_segment(jpeg, segment);
    return AC_OK;
}

/* A progressive file need not hold every bit, so only its end marker shows that none was lost. */
static ac_status check_complete(const tidier *jpeg, bool has_end_marker)
{
    for (int i = 0; i < jpeg->count; i++) {
        for (int k = 0; !has_end_marker && k < JPEG_COEFFICIENTS; k++)
            if (jpeg->components[i].lowest_bit[k] != 0)
                return ac_cut_short(jpeg->input);
        if (jpeg->components[i].lowest_bit[0] == NOT_SENT)
            return ac_fail(AC_ERROR_INVALID, "the JPEG is cut short: component %d has no pixels",
                           i + 1);
    }
    return AC_OK;
}

static ac_status copy_file(tidier *jpeg)
{
    write_marker(jpeg, JPEG_START);
    AC_TRY(copy_segment(jpeg, &ac_jpeg_standard_huffman)); /* The file's own replace them. */
    for (ac_jpeg_segment segment;;) {
        AC_TRY(ac_jpeg_next_segment(jpeg->input, &jpeg->at, &segment));
        bool is_next_frame = segment.marker == JPEG_START && jpeg->count;
        if (segment.marker == JPEG_END || segment.marker == JPEG_NO_MARKER || is_next_frame) {
            write_marker(jpeg, JPEG_END);
            return check_complete(jpeg, segment.marker == JPEG_END);
        }
        AC_TRY(copy_segment(jpeg, &segment));
    }
}

ac_status ac_jpeg_tidy(const ac_input *input, uint8_t **file, size_t *size)
{
    enum { ADDED_MARKER_BYTES = 8 };
    size_t room = input->size + ac_jpeg_standard_huffman.size + ADDED_MARKER_BYTES;
    if (room > INT_MAX) /* which is stb_image's size */
        return ac_fail(AC_ERROR_UNSUPPORTED, "a JPEG of %zu bytes is too large", input->size);
    *file = malloc(room);
    tidier jpeg = {.input = input, .out = *file, .interval = malloc(input->size + JPEG_READ_AHEAD)};
    ac_status status = AC_ERROR_OUT_OF_MEMORY;
    if (*file && jpeg.interval)
        status = copy_file(&jpeg);
    else
        ac_fail(status, "not enough memory to decode the image");
    *size = status == AC_OK ? (size_t)(jpeg.out - *file) : 0;
    free(jpeg.interval);
    for (int i = 0; i < JPEG_MOST_COMPONENTS; i++)
        free(jpeg.components[i].nonzero);
    return status;
}
