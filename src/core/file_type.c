#include <arm_compute/core/file_type.h>

#include <string.h>
#include <strings.h>

#define BYTES(text) text, sizeof(text) - 1

static const struct signature {
    size_t offset;
    const char *bytes;
    size_t length;
    ac_file_identity identity;
} signatures[] = {
    {0, BYTES("\xff\xd8\xff"), {AC_FILE_JPEG, "a JPEG image"}},
    {0, BYTES("\x89PNG"), {AC_FILE_PNG, "a PNG image"}},
    {0, BYTES("\x93NUMPY"), {AC_FILE_NPY, "a NumPy array"}},
    {4, BYTES("TFL3"), {AC_FILE_TFLITE, "a TFLite model"}},
    {0, BYTES("PK\3\4"), {AC_FILE_FOREIGN, "a zip archive, such as .npz or .pt; unzip it first"}},
    {0, BYTES("\x1f\x8b"), {AC_FILE_FOREIGN, "compressed with gzip; unpack it first"}},
    {8, BYTES("WEBPVP8"), {AC_FILE_FOREIGN, "a WebP image; convert it to PNG or JPEG"}},
    {4, BYTES("ftyphei"), {AC_FILE_FOREIGN, "a HEIC image; convert it to PNG or JPEG"}},
    {4, BYTES("ftypavif"), {AC_FILE_FOREIGN, "an AVIF image; convert it to PNG or JPEG"}},
    {0, BYTES("GIF8"), {AC_FILE_FOREIGN, "a GIF image; convert it to PNG"}},
    {0, BYTES("II*\0"), {AC_FILE_FOREIGN, "a TIFF image; convert it to PNG"}},
    {0, BYTES("MM\0*"), {AC_FILE_FOREIGN, "a TIFF image; convert it to PNG"}},
    {0, BYTES("\x89HDF"), {AC_FILE_FOREIGN, "an HDF5 archive"}},
    {0, BYTES("ID3\3"), {AC_FILE_FOREIGN, "MP3 audio; convert it to WAV"}},
    {0, BYTES("ID3\4"), {AC_FILE_FOREIGN, "MP3 audio; convert it to WAV"}},
    {0, BYTES("\xff\xfb"), {AC_FILE_FOREIGN, "MP3 audio; convert it to WAV"}},
    {0, BYTES("fLaC"), {AC_FILE_FOREIGN, "FLAC audio; convert it to WAV"}},
    {0, BYTES("OggS\0"), {AC_FILE_FOREIGN, "Ogg audio; convert it to WAV"}},
    {4, BYTES("ftypM4A"), {AC_FILE_FOREIGN, "M4A audio; convert it to WAV"}},
    {0,
     BYTES("version https://git-lfs"),
     {AC_FILE_FOREIGN, "a Git LFS pointer; `git lfs pull` fetches the real file"}},
};

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool starts_with(const char *text, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static ac_file_identity identify_text(const char *text, size_t size)
{
    if (starts_with(text, size, "\xef\xbb\xbf"))
        text += 3, size -= 3;
    if (size >= 3 && text[0] == 'P' && (is_space(text[2]) || text[2] == '#')) {
        if (text[1] == '2' || text[1] == '5')
            return (ac_file_identity){AC_FILE_PNM, "a PGM image"};
        if (text[1] == '3' || text[1] == '6')
            return (ac_file_identity){AC_FILE_PNM, "a PPM image"};
        if (text[1] == '1' || text[1] == '4' || text[1] == '7')
            return (ac_file_identity){AC_FILE_FOREIGN, "a PBM or PAM image; convert it to PNG"};
    }
    while (size > 0 && is_space(*text))
        text++, size--;
    if (starts_with(text, size, "<!doctype html") || starts_with(text, size, "<html"))
        return (ac_file_identity){AC_FILE_FOREIGN, "an HTML page; the download probably failed"};
    return (ac_file_identity){AC_FILE_UNKNOWN, "of no known type"};
}

ac_file_identity ac_file_identify(const void *data, size_t size)
{
    const char *bytes = data;
    if (!data || size == 0)
        return (ac_file_identity){AC_FILE_FOREIGN, "empty"};
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        const struct signature *known = &signatures[i];
        if (size >= known->offset + known->length &&
            memcmp(bytes + known->offset, known->bytes, known->length) == 0)
            return known->identity;
    }
    if (size >= 14 && memcmp(bytes, "BM", 2) == 0 && memcmp(bytes + 6, "\0\0\0\0", 4) == 0)
        return (ac_file_identity){AC_FILE_FOREIGN, "a BMP image; convert it to PNG"};
    if (size >= 3 && memcmp(bytes, "\x80\2", 2) >= 0 && memcmp(bytes, "\x80\5", 2) <= 0)
        return (ac_file_identity){AC_FILE_FOREIGN, "a pickled Python object"};
    return identify_text(bytes, size);
}
