#include "ops/detection/greedy.h"

#include <math.h>

box_list box_list_with_room(int room)
{
    return (box_list){test_allocate((room + 1) * sizeof(scored_box)), 0};
}

void box_list_sort(box_list *list, int limit)
{
    for (int i = 1; i < list->count; i++) {
        scored_box moving = list->items[i];
        int place = i;
        for (; place > 0 && list->items[place - 1].score < moving.score; place--)
            list->items[place] = list->items[place - 1];
        list->items[place] = moving;
    }
    if (limit && limit < list->count)
        list->count = limit;
}

double box_overlap(const scored_box *a, const scored_box *b, double margin)
{
    double common = 1, area_a = 1, area_b = 1;
    for (int i = 0; i < 2; i++) {
        common *= fmax(0, fmin(a->corners[i + 2], b->corners[i + 2]) -
                              fmax(a->corners[i], b->corners[i]) + margin);
        area_a *= a->corners[i + 2] - a->corners[i] + margin;
        area_b *= b->corners[i + 2] - b->corners[i] + margin;
    }
    return common > 0 ? common / (area_a + area_b - common) : 0;
}

void greedy_suppress(box_list candidates, greedy_rules rules, box_list *kept)
{
    int first = kept->count;
    box_list_sort(&candidates, 0);
    for (int i = 0; i < candidates.count; i++) {
        bool survives = !rules.most_kept || kept->count - first < rules.most_kept;
        for (int j = first; survives && j < kept->count; j++)
            survives =
                box_overlap(&candidates.items[i], &kept->items[j], rules.margin) <= rules.threshold;
        if (survives)
            kept->items[kept->count++] = candidates.items[i];
        if (survives && rules.eta > 0 && rules.threshold > 0.5)
            rules.threshold *= rules.eta;
    }
}

int sweep_list(sweep *s, ac_data_type type, int columns, int found)
{
    int capacity = sweep_one_in(s, 4) ? sweep_int(s, 1, found + 1) : found + sweep_int(s, 1, 3);
    int stored = capacity < found ? capacity : found;
    sweep_output(s, ac_array_info(type, AC_LIST(capacity, columns)));
    array *count = sweep_output(s, ac_array_info(AC_TYPE_S32, AC_LIST(2)));
    array_set(count, 0, stored);
    array_set(count, 1, found);
    s->needs_output_infos = s->runs_on_host = true;
    s->implementation = "greedy";
    return stored;
}
