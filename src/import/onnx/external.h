#pragma once

#include "import/protobuf.h"
#include "import/source.h"

/* A constant whose bytes are in another file, which must lie within the model's folder. */
ac_status ac_onnx_load_external(ac_import_source *source, ac_span proto, const ac_tensor_info *info,
                                ac_tensor **tensor);
