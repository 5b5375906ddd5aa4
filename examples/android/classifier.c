/* The native half of Classifier.java: a model from the app's assets, run on camera frames. */
#include <arm_compute/arm_compute.h>

#include <android/asset_manager_jni.h>
#include <jni.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_com_example_camera_Classifier_##name

NATIVE(jlong, create)(JNIEnv *env, jclass owner, jobject assets, jstring name, jboolean use_gpu);
NATIVE(jint, classify)(JNIEnv *env, jclass owner, jlong handle, jobject y, jobject u, jobject v,
                       jint height, jint width, jint luma_row_stride, jint chroma_row_stride,
                       jint chroma_pixel_stride, jint degrees);
NATIVE(void, destroy)(JNIEnv *env, jclass owner, jlong handle);

/* What preprocess is configured for. Only the planes' addresses may change without that. */
typedef struct frame_layout {
    int height, width, luma_row_stride, chroma_row_stride, chroma_pixel_stride, degrees;
} frame_layout;

typedef struct classifier {
    ac_context *context;
    ac_graph *graph;
    ac_tensor *frame, *input;
    ac_function *preprocess;
    frame_layout layout;
} classifier;

static void throw_error(JNIEnv *env)
{
    char message[1024]; /* escaped, as names from a model need not be the UTF-8 that Java demands */
    ac_print_text(ac_to_buffer(message, sizeof message), ac_error_message());
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/RuntimeException"), message);
}

static ac_status import_asset(ac_graph *graph, AAssetManager *assets, const char *name)
{
    AAsset *asset = AAssetManager_open(assets, name, AASSET_MODE_BUFFER);
    if (!asset)
        return ac_fail(AC_ERROR_FILE, "there is no asset '%s'", name);
    ac_import_params model = {.memory = {AAsset_getBuffer(asset), AAsset_getLength(asset)}};
    ac_status status = model.memory.data
                           ? ac_graph_import(graph, name, &model)
                           : ac_fail(AC_ERROR_FILE, "cannot read the asset '%s'", name);
    AAsset_close(asset);
    return status;
}

static ac_status set_up(classifier *self, AAssetManager *assets, const char *name, bool use_gpu)
{
    AC_TRY(use_gpu ? ac_context_create_opencl(NULL, NULL, &self->context)
                   : ac_context_create_cpu(NULL, &self->context));
    AC_TRY(ac_graph_create(self->context, &self->graph));
    AC_TRY(import_asset(self->graph, assets, name));
    if (ac_graph_input_count(self->graph) != 1)
        return ac_fail(AC_ERROR_INVALID, "'%s' must have one input, the image", name);
    ac_tensor *input = ac_graph_input(self->graph, 0);
    AC_TRY(ac_tensor_create(self->context, ac_tensor_get_info(input), &self->input));
    AC_TRY(ac_graph_bind(self->graph, input, self->input));
    return ac_graph_prepare(self->graph);
}

static void forget_frame(classifier *self)
{
    ac_function_destroy(self->preprocess);
    ac_tensor_destroy(self->frame);
    self->preprocess = NULL;
    self->frame = NULL;
}

static ac_status take_frame(classifier *self, const ac_plane *planes, frame_layout layout)
{
    if (self->preprocess && memcmp(&layout, &self->layout, sizeof layout) == 0)
        return ac_tensor_rebind_planes(self->frame, planes);
    forget_frame(self);
    self->layout = layout;
    ac_tensor_info info = ac_image_info(AC_FORMAT_IYUV, layout.height, layout.width);
    AC_TRY(ac_tensor_wrap_planes(self->context, &info, planes, &self->frame));
    const ac_preprocess_params params = {
        .fit = AC_FIT_CENTER_CROP,
        .quarter_turns = layout.degrees / 90,
        .mean = {0.485f, 0.456f, 0.406f}, /* as for torchvision's models */
        .deviation = {0.229f, 0.224f, 0.225f},
    };
    return ac_preprocess_configure(self->frame, NULL, self->input, &params, &self->preprocess);
}

static ac_status find_best(classifier *self, jint *best)
{
    AC_TRY(ac_function_run(self->preprocess));
    AC_TRY(ac_graph_run(self->graph));
    ac_tensor *output = ac_graph_output(self->graph, 0);
    const ac_tensor_info *info = ac_tensor_get_info(output);
    if (info->type != AC_TYPE_F32)
        return ac_fail(AC_ERROR_INVALID, "the model's scores must be F32");
    void *values;
    AC_TRY(ac_tensor_map(output, AC_ACCESS_READ, &values));
    const float *scores = values;
    for (jint i = 0; i < ac_tensor_info_elements(info); i++)
        *best = scores[i] > scores[*best] ? i : *best;
    return ac_tensor_unmap(output);
}

static ac_plane plane_of(JNIEnv *env, jobject buffer, int row_stride, int pixel_stride)
{
    return (ac_plane){(*env)->GetDirectBufferAddress(env, buffer),
                      (*env)->GetDirectBufferCapacity(env, buffer), row_stride, pixel_stride};
}

NATIVE(jlong, create)(JNIEnv *env, jclass owner, jobject assets, jstring name, jboolean use_gpu)
{
    const char *text = (*env)->GetStringUTFChars(env, name, NULL);
    if (!text)
        return 0; /* Java has thrown */
    classifier *self = calloc(1, sizeof *self);
    ac_status status = self ? set_up(self, AAssetManager_fromJava(env, assets), text, use_gpu)
                            : ac_fail(AC_ERROR_OUT_OF_MEMORY, "out of memory");
    (*env)->ReleaseStringUTFChars(env, name, text);
    if (status == AC_OK)
        return (intptr_t)self;
    throw_error(env);
    Java_com_example_camera_Classifier_destroy(env, owner, (intptr_t)self);
    return 0;
}

NATIVE(jint, classify)(JNIEnv *env, jclass owner, jlong handle, jobject y, jobject u, jobject v,
                       jint height, jint width, jint luma_row_stride, jint chroma_row_stride,
                       jint chroma_pixel_stride, jint degrees)
{
    (void)owner;
    classifier *self = (classifier *)(intptr_t)handle;
    const ac_plane planes[] = {
        plane_of(env, y, luma_row_stride, 1),
        plane_of(env, u, chroma_row_stride, chroma_pixel_stride),
        plane_of(env, v, chroma_row_stride, chroma_pixel_stride),
    };
    frame_layout layout = {height, width, luma_row_stride, chroma_row_stride, chroma_pixel_stride,
                           degrees};
    jint best = 0;
    if (take_frame(self, planes, layout) != AC_OK || find_best(self, &best) != AC_OK)
        throw_error(env);
    return best;
}

NATIVE(void, destroy)(JNIEnv *env, jclass owner, jlong handle)
{
    (void)env, (void)owner;
    classifier *self = (classifier *)(intptr_t)handle;
    if (!self)
        return;
    forget_frame(self);
    ac_tensor_destroy(self->input);
    ac_graph_destroy(self->graph);
    ac_context_destroy(self->context);
    free(self);
}
