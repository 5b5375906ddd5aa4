#pragma once

#include "import/protobuf.h"

/* Maps the file that holds a tensor's `size` bytes. It must lie within the model's folder. */
ac_status ac_onnx_map_external(ac_span tensor, const char *model_path, size_t size, ac_span *file,
                               ac_span *bytes);
