/* JPEG's Huffman codes, followed only far enough to know where each block ends. */
#include "jpeg.h"

/* Each table is its class and slot, the number of codes of each length, and then its symbols. */
static const uint8_t standard_tables[] =
    /* Luma DC */
    "\x00\x00\x01\x05\x01\x01\x01\x01\x01\x01\x00\x00\x00\x00\x00\x00\x00"
    "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b"
    /* Luma AC */
    "\x10\x00\x02\x01\x03\x03\x02\x04\x03\x05\x05\x04\x04\x00\x00\x01\x7d"
    "\x01\x02\x03\x00\x04\x11\x05\x12\x21\x31\x41\x06\x13\x51\x61\x07\x22\x71\x14\x32\x81\x91\xa1"
    "\x08\x23\x42\xb1\xc1\x15\x52\xd1\xf0\x24\x33\x62\x72\x82\x09\x0a\x16\x17\x18\x19\x1a\x25\x26"
    "\x27\x28\x29\x2a\x34\x35\x36\x37\x38\x39\x3a\x43\x44\x45\x46\x47\x48\x49\x4a\x53\x54\x55\x56"
    "\x57\x58\x59\x5a\x63\x64\x65\x66\x67\x68\x69\x6a\x73\x74\x75\x76\x77\x78\x79\x7a\x83\x84\x85"
    "\x86\x87\x88\x89\x8a\x92\x93\x94\x95\x96\x97\x98\x99\x9a\xa2\xa3\xa4\xa5\xa6\xa7\xa8\xa9\xaa"
    "\xb2\xb3\xb4\xb5\xb6\xb7\xb8\xb9\xba\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xca\xd2\xd3\xd4\xd5\xd6"
    "\xd7\xd8\xd9\xda\xe1\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9"
    "\xfa"
    /* Chroma DC */
    "\x01\x00\x03\x01\x01\x01\x01\x01\x01\x01\x01\x01\x00\x00\x00\x00\x00"
    "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b"
    /* Chroma AC */
    "\x11\x00\x02\x01\x02\x04\x04\x03\x04\x07\x05\x04\x04\x00\x01\x02\x77"
    "\x00\x01\x02\x03\x11\x04\x05\x21\x31\x06\x12\x41\x51\x07\x61\x71\x13\x22\x32\x81\x08\x14\x42"
    "\x91\xa1\xb1\xc1\x09\x23\x33\x52\xf0\x15\x62\x72\xd1\x0a\x16\x24\x34\xe1\x25\xf1\x17\x18\x19"
    "\x1a\x26\x27\x28\x29\x2a\x35\x36\x37\x38\x39\x3a\x43\x44\x45\x46\x47\x48\x49\x4a\x53\x54\x55"
    "\x56\x57\x58\x59\x5a\x63\x64\x65\x66\x67\x68\x69\x6a\x73\x74\x75\x76\x77\x78\x79\x7a\x82\x83"
    "\x84\x85\x86\x87\x88\x89\x8a\x92\x93\x94\x95\x96\x97\x98\x99\x9a\xa2\xa3\xa4\xa5\xa6\xa7\xa8"
    "\xa9\xaa\xb2\xb3\xb4\xb5\xb6\xb7\xb8\xb9\xba\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xca\xd2\xd3\xd4"
    "\xd5\xd6\xd7\xd8\xd9\xda\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9"
    "\xfa";

const ac_jpeg_segment ac_jpeg_standard_huffman = {JPEG_HUFFMAN_TABLES, standard_tables,
                                                  sizeof standard_tables - 1};

/* Codes count up, and gain a 0 at their end with each step in length. */
static bool define_table(const uint8_t *counts, const uint8_t *symbols, ac_jpeg_huffman *table)
{
    *table = (ac_jpeg_huffman){.symbols = symbols};
    int code = 0, index = 0;
    for (int length = 1; length <= JPEG_LONGEST_CODE; length++, code *= 2) {
        table->index_offset[length] = index - code;
        table->code_limit[length] = code + counts[length - 1];
        if (table->code_limit[length] > 1 << length)
            return false;
        int free_bits = JPEG_SHORT_CODE - length;
        for (; code < table->code_limit[length]; code++, index++)
            for (int rest = 0; free_bits >= 0 && rest < 1 << free_bits; rest++)
                table->short_codes[code << free_bits | rest] =
                    (uint16_t)(length << 8 | symbols[index]);
    }
    return true;
}

ac_status ac_jpeg_read_huffman(const ac_jpeg_segment *segment,
                               ac_jpeg_huffman tables[2][JPEG_TABLE_SLOTS])
{
    enum { HEAD_SIZE = 1 + JPEG_LONGEST_CODE };
    for (size_t at = 0; at < segment->size;) {
        const uint8_t *head = segment->body + at;
        size_t codes = 0;
        for (size_t i = 1; i < HEAD_SIZE && at + i < segment->size; i++)
            codes += head[i];
        at += HEAD_SIZE + codes;
        int kind = head[0] >> 4, slot = head[0] & 15;
        /* stb_image 2.27 writes past its tables when one has more than 256 codes. */
        if (codes > 256 || at > segment->size || kind > 1 || slot >= JPEG_TABLE_SLOTS ||
            !define_table(head + 1, head + HEAD_SIZE, &tables[kind][slot]))
            return ac_fail(AC_ERROR_INVALID, "a JPEG Huffman table is damaged");
    }
    return AC_OK;
}

typedef struct bit_reader {
    const uint8_t *data;
    uint64_t position;
    uint32_t empty_blocks; /* that a progressive scan has announced, and that are still to come */
} bit_reader;

static inline uint32_t peek(const bit_reader *reader, int bits)
{
    const uint8_t *at = reader->data + reader->position / 8;
    uint32_t word = (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    return word << reader->position % 8 >> 16 >> (16 - bits);
}

/* Gives -1 for bits that are no code. */
static inline int read_symbol(bit_reader *reader, const ac_jpeg_huffman *table)
{
    int entry = table->short_codes[peek(reader, JPEG_SHORT_CODE)];
    if (entry) {
        reader->position += (unsigned)entry >> 8;
        return entry & 255;
    }
    for (int length = JPEG_SHORT_CODE + 1; length <= JPEG_LONGEST_CODE; length++) {
        int32_t code = (int32_t)peek(reader, length);
        if (code < table->code_limit[length]) {
            reader->position += (unsigned)length;
            return table->symbols[code + table->index_offset[length]];
        }
    }
    return -1;
}

/* A DC symbol is the number of bits of the value that follows. */
static inline bool skip_dc(bit_reader *reader, const ac_jpeg_huffman *table)
{
    int size = read_symbol(reader, table);
    reader->position += size & 15;
    return size >= 0 && size <= 15;
}

/* An AC symbol is a run of zeros x 16 + the bits of the value after them. Without a value, a run of
 * 15 stands for 16 zeros, and any other ends the block. */
static inline bool ends_block(int symbol)
{
    return symbol % 16 == 0 && symbol != 0xf0;
}

static inline bool skip_sequential_ac(bit_reader *reader, const ac_jpeg_huffman *table)
{
    int next = 1;
    while (next < JPEG_COEFFICIENTS) {
        int symbol = read_symbol(reader, table);
        if (symbol < 0 || ends_block(symbol))
            return symbol == 0;
        next += (symbol >> 4) + 1;
        reader->position += symbol & 15;
    }
    return next == JPEG_COEFFICIENTS;
}

/* In a progressive scan, the symbol that ends a block also counts the empty ones after it. */
static inline void read_empty_blocks(bit_reader *reader, int symbol)
{
    int bits = symbol >> 4;
    reader->empty_blocks = (1U << bits) + peek(reader, bits);
    reader->position += (unsigned)bits;
}

/* When refining, a coefficient that is not 0 has one more bit wherever the scan passes it, and does
 * not count in a run. */
static inline bool skip_progressive_ac(bit_reader *reader, const ac_jpeg_coding *coding,
                                       uint64_t *nonzero)
{
    uint64_t band = UINT64_MAX << coding->first & UINT64_MAX >> (63 - coding->last);
    uint64_t refined = coding->refines ? *nonzero & band : 0, zeros = band & ~refined;
    while (reader->empty_blocks == 0 && (zeros | refined)) {
        int symbol = read_symbol(reader, coding->components[0].ac);
        if (symbol < 0 || (coding->refines && (symbol & 15) > 1))
            return false;
        if (ends_block(symbol)) {
            read_empty_blocks(reader, symbol);
            break;
        }
        for (int run = symbol >> 4; run > 0; run--)
            zeros &= zeros - 1;
        if (!zeros)
            return false;
        uint64_t place = zeros & -zeros;
        zeros ^= place;
        *nonzero |= symbol & 15 ? place : 0;
        reader->position += symbol & 15;
        for (; refined & (place - 1); refined &= refined - 1)
            reader->position++;
    }
    for (; refined; refined &= refined - 1)
        reader->position++;
    reader->empty_blocks -= reader->empty_blocks > 0;
    return true;
}

static inline bool skip_block(bit_reader *reader, const ac_jpeg_coding *coding, int component,
                              size_t unit)
{
    if (coding->first > 0)
        return skip_progressive_ac(reader, coding, &coding->nonzero[unit]);
    if (coding->refines) {
        reader->position++;
        return true;
    }
    return skip_dc(reader, coding->components[component].dc) &&
           (coding->is_progressive || skip_sequential_ac(reader, coding->components[component].ac));
}

bool ac_jpeg_measure(const ac_jpeg_coding *coding, size_t first, size_t units, ac_bytes data,
                     uint64_t *bits)
{
    bit_reader reader = {.data = data.data};
    bool is_sound = true;
    for (size_t unit = first; is_sound && unit < first + units; unit++)
        for (int component = 0; component < coding->count; component++)
            for (int block = 0; is_sound && block < coding->components[component].blocks; block++)
                is_sound = skip_block(&reader, coding, component, unit) &&
                           reader.position <= (uint64_t)data.size * 8;
    *bits = reader.position;
    return is_sound;
}
