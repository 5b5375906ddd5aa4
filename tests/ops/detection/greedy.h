/* Naive suppression, for the references of the functions that choose among boxes. */
#pragma once

#include "harness/sweep.h"

typedef struct scored_box {
    double corners[4], score;
    int image, label, index;
} scored_box;

typedef struct box_list {
    scored_box *items;
    int count;
} box_list;

typedef struct greedy_rules {
    double threshold, margin, eta;
    int most_kept; /* 0 means all */
} greedy_rules;

box_list box_list_with_room(int room);

/* From the highest score down; equals keep their order. Then cuts it to `limit`, unless that is 0.
 */
void box_list_sort(box_list *list, int limit);

double box_overlap(const scored_box *a, const scored_box *b, double margin);

/* Appends the candidates that survive. */
void greedy_suppress(box_list candidates, greedy_rules rules, box_list *kept);

/* Adds a list's output, with a random capacity, and its count. Returns the rows that it stores. */
int sweep_list(sweep *s, ac_data_type type, int columns, int found);
