/* Cheap bounds on integers, enough to show that most sums of sizes and indices do not wrap.
 *
 * Two facts give them. No array has more than 2^56 elements, not counting its empty axes. And no
 * run lasts for 2^57 rounds of a loop, so a count that starts small stays far from the limits. */
#ifndef IR_INTERVAL_H
#define IR_INTERVAL_H

#include "ir/flow.h"

/* Says nothing of a U64 or a float, which get the bounds of an I64. */
typedef struct IrInterval {
    int64_t least, most;
    bool may_wrap; /* in the value's own operation */
} IrInterval;

/* Starts as `IrIntervals intervals = {.flow = flow}`. */
typedef struct IrIntervals {
    const IrFlow *flow;
    Map known;
} IrIntervals;

IrInterval ir_interval(IrIntervals *intervals, const IrValue *value);
void ir_assume(IrIntervals *intervals, const IrValue *value, int64_t least, int64_t most);

#endif
