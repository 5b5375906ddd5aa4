/* Tensors of 4-bit integers, which models store two to a byte, the first in the low half.
 *
 * The library has no such type, so one becomes a U8 or S8 constant whose origin widens the stored
 * halves. Layers that take 4-bit weights get those back, and the wide values are then never made.
 */
#pragma once

#include "import/node.h"

/* The info of the stored bytes, for a valid info of the wide values. */
ac_tensor_info ac_import_nibbles_info(const ac_tensor_info *wide);

/* Replaces a constant of those bytes, of which the caller has the only reference, by the wide one.
 * The caller still releases `*tensor` after a failure. */
ac_status ac_import_widen_nibbles(const ac_tensor_info *wide, ac_tensor **tensor);

/* Whether a tensor is such a constant, or a view of one. It may be NULL. */
bool ac_import_has_nibbles(const ac_tensor *tensor);

/* [rows, ceil(columns / 2)], from a matrix of which that is true. */
ac_tensor *ac_import_pack_nibbles(ac_import_node *node, ac_tensor *matrix);
