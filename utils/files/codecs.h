/* The image formats. Each scans a file's structure first, so that the size is checked, and damage
 * gets a precise message, before any pixel is decoded. */
#pragma once

#include "../pixels.h"
#include "io.h"

#include <arm_compute/utils/image.h>

typedef struct ac_image_scan {
    ac_image_header header; /* as stored, before orientation */
    int orientation;
    size_t raster; /* where a PNM file's samples start */
    bool ascii;
} ac_image_scan;

/* A scan stops where the pixels start, but a PNG's checks them unless `header_only` is set. */
ac_status ac_pnm_scan(const ac_input *input, ac_image_scan *scan);
ac_status ac_jpeg_scan(const ac_input *input, ac_image_scan *scan);
ac_status ac_png_scan(const ac_input *input, bool header_only, ac_image_scan *scan);

/* Fails for a JPEG or a PNG that ends early. */
ac_status ac_cut_short(const ac_input *input);

/* Checks the codes of a scanned JPEG's pixels, and gives the same picture as a file with all its
 * tables and no spare bytes. The caller frees that, after a failure too. */
ac_status ac_jpeg_tidy(const ac_input *input, uint8_t **file, size_t *size);

/* These give dense 8-bit pixels with the header's channels, for free(). */
ac_status ac_pnm_decode(const ac_input *input, const ac_image_scan *scan, uint8_t **pixels);
ac_status ac_stb_decode(const ac_input *input, const ac_image_header *header, uint8_t **pixels);

/* These take dense 8-bit pixels. */
void ac_pnm_encode(FILE *stream, const ac_pixels *pixels);
ac_status ac_stb_encode(FILE *stream, const ac_pixels *pixels, ac_file_type type, int quality);

static inline uint8_t ac_sample_to_byte(uint32_t sample, uint32_t maxval)
{
    return (uint8_t)((sample * 255 + maxval / 2) / maxval);
}
