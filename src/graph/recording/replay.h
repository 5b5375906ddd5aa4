/* Holds an expander's second run against the trace of its first; see trace.h.
 *
 * A constant is made anew, and then compared with what it was. Any other value stays as it is until
 * its call is inferred, which only resizes it. */
#pragma once

#include "graph/recording/trace.h"

/* In place of adding a value. */
ac_status ac_replay_value(ac_recording *recording, const ac_tensor_info *info, ac_tensor **tensor);

/* In place of recording a call that is the trace's next. Any other must be folded. */
bool ac_is_next_call(const ac_trace *trace, const ac_request *request);
ac_status ac_replay_call(ac_recording *recording, const ac_request *request);

/* Refuses a replay that has gone another way than the trace. */
ac_status ac_replay_diverge(ac_trace *trace);

/* After the expander: a constant that came out as it was gets its old storage back, and any other
 * is stamped as changed. */
ac_status ac_replay_settle(ac_trace *trace, ac_value *value);

/* Gives a value that is not constant the sizes of `info`, and stamps it. One in an arena keeps its
 * storage, which is resized with its function. */
ac_status ac_replay_resize(const ac_trace *trace, ac_value *value, const ac_tensor_info *info);
