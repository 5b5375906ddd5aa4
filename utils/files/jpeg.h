/* The parts of a JPEG file, as ITU-T T.81 defines them. A file is a series of markers, most of
 * which start a segment. A scan's segment is followed by Huffman-coded blocks of 8x8 coefficients,
 * which restart markers may divide into intervals. */
#pragma once

#include "codecs.h"

enum {
    JPEG_NO_MARKER = 0,
    JPEG_BASELINE = 0xc0,
    JPEG_PROGRESSIVE = 0xc2,
    JPEG_HUFFMAN_TABLES = 0xc4,
    JPEG_FIRST_ARITHMETIC = 0xc9,
    JPEG_LAST_FRAME = 0xcf,
    JPEG_FIRST_RESTART = 0xd0,
    JPEG_START = 0xd8,
    JPEG_END = 0xd9,
    JPEG_SCAN = 0xda,
    JPEG_QUANTIZATION_TABLES = 0xdb,
    JPEG_RESTART_INTERVAL = 0xdd,
    JPEG_JFIF = 0xe0,
    JPEG_EXIF = 0xe1,
    JPEG_ADOBE = 0xee,
};

enum { JPEG_MOST_COMPONENTS = 4, JPEG_TABLE_SLOTS = 4, JPEG_COEFFICIENTS = 64 };

typedef struct ac_jpeg_segment {
    int marker;
    const uint8_t *body; /* after the length */
    size_t size;
} ac_jpeg_segment;

/* Moves `at` past the next marker and its segment, over any spare bytes and restart markers before
 * it. At the end of the file, gives JPEG_NO_MARKER. */
ac_status ac_jpeg_next_segment(const ac_input *input, size_t *at, ac_jpeg_segment *segment);

static inline bool ac_jpeg_is_frame(int marker)
{
    return marker >= JPEG_BASELINE && marker <= JPEG_LAST_FRAME && marker != JPEG_HUFFMAN_TABLES;
}

enum { JPEG_LONGEST_CODE = 16, JPEG_SHORT_CODE = 9 };

typedef struct ac_jpeg_huffman {
    const uint8_t *symbols; /* NULL until the table is defined */
    /* By length: one more than the largest code, and what turns a code into a symbol's index. */
    int32_t code_limit[JPEG_LONGEST_CODE + 1], index_offset[JPEG_LONGEST_CODE + 1];
    /* By the next bits: a short code's length x 256 + its symbol, or 0. */
    uint16_t short_codes[1 << JPEG_SHORT_CODE];
} ac_jpeg_huffman;

/* Defines the tables that a segment holds: [0] for DC and [1] for AC. They point into it. */
ac_status ac_jpeg_read_huffman(const ac_jpeg_segment *segment,
                               ac_jpeg_huffman tables[2][JPEG_TABLE_SLOTS]);

/* The tables of T.81's annex K, which Motion JPEG frames use without holding them. */
extern const ac_jpeg_segment ac_jpeg_standard_huffman;

/* What a scan holds of each block, and in what order the blocks come. */
typedef struct ac_jpeg_coding {
    bool is_progressive;
    bool refines;    /* one more bit of coefficients that an earlier scan began */
    int first, last; /* coefficients, in zigzag order */
    int count;
    struct {
        const ac_jpeg_huffman *dc, *ac;
        int blocks; /* in each unit, which T.81 calls an MCU */
    } components[JPEG_MOST_COMPONENTS];
    /* For a progressive scan of AC: a bit for each coefficient of each block that is not 0. */
    uint64_t *nonzero;
} ac_jpeg_coding;

/* More than the codes of any one block take. */
enum { JPEG_READ_AHEAD = 512 };

/* Follows the codes of `units` units from unit `first` on, without computing pixels, and gives the
 * bits that they take. Fails if a code is wrong or `data` ends early. `data` has no stuffed bytes,
 * and JPEG_READ_AHEAD more can be read. */
bool ac_jpeg_measure(const ac_jpeg_coding *coding, size_t first, size_t units, ac_bytes data,
                     uint64_t *bits);
