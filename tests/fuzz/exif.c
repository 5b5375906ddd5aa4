/* Our own reading of JPEG segments and PNG chunks, with the EXIF data in them. */
#include "fuzz/fuzz.h"
#include "utils/files/codecs.h"

#include <stdlib.h>
#include <string.h>

static bool scan(ac_span file, bool header_only)
{
    ac_input input = {file.data, file.size, NULL};
    ac_image_scan found = {0};
    bool is_png = ac_file_identify(file.data, file.size).type == AC_FILE_PNG;
    ac_status status =
        is_png ? ac_png_scan(&input, header_only, &found) : ac_jpeg_scan(&input, &found);
    FUZZ_EXPECT(found.orientation >= 0 && found.orientation <= 8);
    return status == AC_OK;
}

/* As the last bytes of a file, so that the sanitizer sees any read beyond the segment. */
static void scan_as_segment(ac_span tiff)
{
    uint8_t head[] = {0xff, 0xd8, 0xff, 0xe1, 0, 0, 'E', 'x', 'i', 'f', 0, 0};
    size_t length = tiff.size + sizeof head - 4;
    head[4] = (uint8_t)(length >> 8);
    head[5] = (uint8_t)length;
    uint8_t *file = malloc(sizeof head + tiff.size);
    memcpy(file, head, sizeof head);
    memcpy(file + sizeof head, tiff.data, tiff.size);
    scan((ac_span){file, sizeof head + tiff.size}, true);
    free(file);
}

bool fuzz_exif(ac_context *context, ac_span input)
{
    (void)context;
    scan_as_segment(input);
    return scan(input, true) && scan(input, false);
}
