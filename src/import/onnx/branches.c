/* If. The nodes of both branches join the graph, each behind a predicate: a constant of the plan
 * that says whether its branch is taken. The graph plans again when the condition changes. */
#include "import/compose.h"
#include "import/onnx/node.h"

static ac_tensor *predicate(ac_import_node *node)
{
    if (ac_tensor_info_elements(ac_import_info(node, 0)) != 1)
        return AC_IMPORT_FAIL(node, AC_INVALID("the condition is %s, not one value",
                                               ac_describe(ac_import_info(node, 0)).text));
    bool condition = ac_import_input_scalar(node, 0, 0) != 0;
    return ac_import_scalar(node, AC_TYPE_BOOL, condition == node->row->variant);
}

const ac_import_operator ac_onnx_predicates[] = {{"If", predicate, .variant = true},
                                                 {"If", predicate, .variant = false}};

/* The inputs are the condition, and then the results of one branch and of the other. */
static ac_tensor *choose(ac_import_node *node)
{
    int first = ac_import_input_scalar(node, 0, 0) != 0 ? 1 : 1 + node->output_count;
    for (int i = 0; i < node->output_count; i++)
        node->outputs[i] = ac_import_input(node, first + i);
    return node->outputs[0];
}

const ac_import_operator ac_onnx_branches[] = {{"If", .convert = choose}, {0}};
