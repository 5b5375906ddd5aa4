/* Stands in for Java and the asset manager around examples/android/classifier.c, whose calls it
 * makes as Classifier.java does: app ASSET [Y,U,V,HEIGHT,WIDTH,PIXEL_STRIDE,DEGREES...]
 *
 * The left half of each frame has the given colour, and the right half is grey. */
#include "examples/android/classifier.c" /* NOLINT(bugprone-suspicious-include) */

#include <stdio.h>

enum { ROW_PADDING = 11 };

struct AAsset {
    char *data;
    size_t size;
};

AAssetManager *AAssetManager_fromJava(JNIEnv *env, jobject assets)
{
    return assets;
}

AAsset *AAssetManager_open(AAssetManager *assets, const char *name, int mode)
{
    static char data[1 << 16];
    static AAsset asset = {data + 1, 0}; /* an APK aligns it no better */
    FILE *file = fopen(name, "rb");
    if (!file)
        return NULL;
    asset.size = fread(asset.data, 1, sizeof data - 1, file);
    fclose(file);
    return &asset;
}

const void *AAsset_getBuffer(AAsset *asset)
{
    return asset->data;
}

off_t AAsset_getLength(AAsset *asset)
{
    return asset->size;
}

void AAsset_close(AAsset *asset)
{
    memset(asset->data, 0xff, asset->size);
}

/* A String is its text, a Class is its name, and a ByteBuffer is an ac_plane. */
static const char *get_text(JNIEnv *env, jstring text, jboolean *is_copy)
{
    return text;
}

static void release_text(JNIEnv *env, jstring text, const char *characters)
{
}

static jclass find_class(JNIEnv *env, const char *name)
{
    return (jclass)name;
}

static jint throw_new(JNIEnv *env, jclass name, const char *message)
{
    return printf("%s: %s\n", (const char *)name, message) < 0;
}

static void *get_address(JNIEnv *env, jobject buffer)
{
    return ((ac_plane *)buffer)->data;
}

static jlong get_capacity(JNIEnv *env, jobject buffer)
{
    return ((ac_plane *)buffer)->bytes;
}

/* As a camera's, it ends at its last pixel. */
static ac_plane paint(uint8_t *data, int height, int width, int pixel_stride, int value)
{
    size_t row_stride = width * pixel_stride + ROW_PADDING;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            data[y * row_stride + x * pixel_stride] = x < width / 2 ? value : 128;
    size_t bytes = (height - 1) * row_stride + (width - 1) * pixel_stride + 1;
    return (ac_plane){data, bytes, row_stride, pixel_stride};
}

static jint show_frame(JNIEnv *env, jlong handle, const char *description)
{
    int y, u, v, height, width, step, degrees;
    sscanf(description, "%d,%d,%d,%d,%d,%d,%d", &y, &u, &v, &height, &width, &step, &degrees);
    size_t size = height * (width + ROW_PADDING);
    uint8_t *memory = malloc(3 * size); /* never freed, so that each frame lies elsewhere */
    ac_plane luma = paint(memory, height, width, 1, y);
    ac_plane red = paint(memory + size, height / 2, width / 2, step, v);
    ac_plane blue = paint(memory + size + (step == 2 ? 1 : size), height / 2, width / 2, step, u);
    return Java_com_example_camera_Classifier_classify(env, NULL, handle, &luma, &blue, &red,
                                                       height, width, luma.row_stride,
                                                       blue.row_stride, step, degrees);
}

int main(int argc, char **argv)
{
    JNIEnv env = &(const struct JNINativeInterface){
        .GetStringUTFChars = get_text,
        .ReleaseStringUTFChars = release_text,
        .FindClass = find_class,
        .ThrowNew = throw_new,
        .GetDirectBufferAddress = get_address,
        .GetDirectBufferCapacity = get_capacity,
    };
    jlong handle = Java_com_example_camera_Classifier_create(&env, NULL, NULL, argv[1], JNI_FALSE);
    for (int i = 2; handle && i < argc; i++)
        printf("%d\n", show_frame(&env, handle, argv[i]));
    Java_com_example_camera_Classifier_destroy(&env, NULL, handle);
    return 0;
}
