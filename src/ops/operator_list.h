/* Every operator, one a line, for the registry: OPERATOR(name) stands for `ac_op_<name>`. */
