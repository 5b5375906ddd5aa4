package com.example.camera;

import android.content.res.AssetManager;
import android.media.Image;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Names what the camera sees, with an ONNX or TFLite model. Failures are RuntimeExceptions. */
public final class Classifier implements AutoCloseable {
    static {
        System.loadLibrary("classifier");
    }

    private long handle;

    public Classifier(AssetManager assets, String model, boolean useGpu) {
        handle = create(Objects.requireNonNull(assets), Objects.requireNonNull(model), useGpu);
    }

    /** The best class for a YUV_420_888 frame, which is upright once turned clockwise by degrees. */
    public synchronized int classify(Image frame, int degrees) {
        if (handle == 0) {
            throw new IllegalStateException("the classifier is closed");
        }
        Image.Plane[] planes = frame.getPlanes();
        return classify(handle, planes[0].getBuffer(), planes[1].getBuffer(), planes[2].getBuffer(),
                frame.getHeight(), frame.getWidth(), planes[0].getRowStride(),
                planes[1].getRowStride(), planes[1].getPixelStride(), degrees);
    }

    @Override
    public synchronized void close() {
        destroy(handle);
        handle = 0;
    }

    private static native long create(AssetManager assets, String name, boolean useGpu);

    private static native int classify(long handle, ByteBuffer y, ByteBuffer u, ByteBuffer v,
            int height, int width, int lumaRowStride, int chromaRowStride, int chromaPixelStride,
            int degrees);

    private static native void destroy(long handle);
}
