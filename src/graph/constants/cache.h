/* What a function made of constants: folded outputs, or packed weights. A graph remembers these, so
 * that planning again and cloning neither compute nor store them twice. */
#pragma once

#include "base/pages.h"
#include "graph/graph.h"

/* Makes the outputs of a function of constants constant, by folding it or from memory. */
ac_status ac_memos_fold(ac_graph *graph, ac_function *function);

/* Prepares a function, with the packed weights of an earlier one if they serve. */
ac_status ac_memos_prepare(ac_graph *graph, ac_function *function, int stage, ac_pages *pages);

/* A memo is stale from when its stage is dropped until a new one asks for it. */
void ac_memos_mark_stale(ac_graph *graph, int first_stage);
void ac_memos_drop_stale(ac_graph *graph);

ac_status ac_memos_copy(ac_graph *clone, const ac_graph *graph);

typedef ac_status ac_storage_visitor(ac_storage *storage, void *argument);

/* The results of folds that are not stale. */
ac_status ac_memos_visit_folded(const ac_graph *graph, ac_storage_visitor *visit, void *argument);
