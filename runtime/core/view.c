/* Arrays that show the elements of another one. */
#include "core/array.h"
#include "core/layout.h"

#include <inttypes.h>

static bool lies_inside(int64_t extent, int64_t first, int64_t step, int64_t count) {
    int64_t last;
    return first >= 1 && first <= extent && !__builtin_mul_overflow(step, count - 1, &last) &&
           !__builtin_add_overflow(first, last, &last) && last >= 1 && last <= extent;
}

static stc_status fail_range(stc_context *ctx, const stc_array *parent, int axis, int64_t first,
                             int64_t step, int64_t count) {
    int64_t last = (int64_t)((uint64_t)first + (uint64_t)step * (uint64_t)(count - 1));
    int64_t range[] = {first, step == 1 ? last : step, last};
    return stc_error(ctx, STC_ERROR_BOUNDS,
                     "index %s is out of bounds for dimension %d of an array of size %s",
                     stc_join_numbers(range, count == 1 ? 1 : 2 + (step != 1), ":").text, axis + 1,
                     stc_size_text(parent).text);
}

stc_status stc_array_view(stc_context *ctx, stc_array **result, stc_array *parent,
                          stc_indices firsts, stc_indices steps, stc_indices counts) {
    if (firsts.count < parent->rank || firsts.count > STC_MAX_RANK || steps.count != firsts.count ||
        counts.count != firsts.count)
        return stc_error(ctx, STC_ERROR_ARGUMENT,
                         "an array of size %s cannot take %" PRId64 " subscripts",
                         stc_size_text(parent).text, firsts.count);
    stc_array view = *parent;
    view.rank = 0;
    int64_t offset = 0;
    for (int d = 0; d < firsts.count; d++) {
        bool is_dropped = counts.items[d] == -1;
        int64_t first = firsts.items[d], step = steps.items[d];
        int64_t count = is_dropped ? 1 : counts.items[d];
        if (count < 0 || (count > 1 && !step))
            return stc_error(ctx, STC_ERROR_ARGUMENT, "a range cannot have %s",
                             count < 0 ? "a negative length" : "a step of zero");
        if (count && !lies_inside(parent->extent[d], first, step, count))
            return fail_range(ctx, parent, d, first, step, count);
        if (count)
            offset += (first - 1) * parent->stride[d];
        if (!is_dropped) {
            view.extent[view.rank] = count;
            view.stride[view.rank++] = parent->stride[d] * (count > 1 ? step : 1);
        }
    }
    if (stc_element_count(&view))
        view.data = (char *)view.data + offset * stc_type_size(view.type);
    return stc_counted_new(ctx, result, &view, parent);
}

/* Each new axis is cut from a run of evenly spaced elements, which takes in the parent's axes as
 * they are needed. Both have the same number of elements, which is not zero. */
static bool find_strides(stc_array *view, const stc_array *parent) {
    int64_t stride = 1, run = 1;
    for (int d = 0, axis = 0; d < view->rank; d++) {
        for (; run % view->extent[d]; axis++) {
            if (run == 1)
                stride = parent->stride[axis];
            else if (parent->extent[axis] > 1 && parent->stride[axis] != stride * run)
                return false;
            run *= parent->extent[axis];
        }
        view->stride[d] = stride;
        stride *= view->extent[d];
        run /= view->extent[d];
    }
    return true;
}

stc_status stc_array_reshape(stc_context *ctx, stc_array **result, stc_array *parent,
                             stc_indices extents) {
    stc_array view = *parent;
    stc_status status = stc_set_extents(ctx, &view, extents);
    if (status)
        return status;
    const char *fault = NULL;
    if (stc_element_count(&view) != stc_element_count(parent))
        fault = "the numbers of elements differ";
    else if (!stc_is_dense(parent) && !find_strides(&view, parent))
        fault = "its elements are not evenly spaced, so copy it first";
    if (fault)
        return stc_error(ctx, STC_ERROR_ARGUMENT, "cannot reshape an array of size %s to %s: %s",
                         stc_size_text(parent).text, stc_size_text(&view).text, fault);
    return stc_counted_new(ctx, result, &view, parent);
}

stc_status stc_array_permute(stc_context *ctx, stc_array **result, stc_array *parent,
                             stc_indices order) {
    stc_array view = *parent;
    unsigned seen = 0;
    for (int d = 0; d < parent->rank && d < order.count; d++) {
        int64_t axis = order.items[d];
        if (axis < 1 || axis > parent->rank)
            break;
        seen |= 1U << (axis - 1);
        view.extent[d] = parent->extent[axis - 1];
        view.stride[d] = parent->stride[axis - 1];
    }
    if (order.count != parent->rank || seen != (1U << parent->rank) - 1)
        return stc_error(ctx, STC_ERROR_ARGUMENT, "(%s) is no permutation of %d dimensions",
                         stc_join_numbers(order.items, order.count, ", ").text, parent->rank);
    return stc_counted_new(ctx, result, &view, parent);
}

stc_status stc_array_stretch(stc_context *ctx, stc_array **result, stc_array *parent,
                             stc_indices extents) {
    stc_array view = *parent;
    stc_status status = stc_set_extents(ctx, &view, extents);
    if (status)
        return status;
    bool fits = view.rank == parent->rank, repeats = false;
    for (int d = 0; d < view.rank; d++) {
        bool differs = view.extent[d] != parent->extent[d];
        fits &= !differs || parent->extent[d] == 1;
        repeats |= differs;
        view.stride[d] = differs ? 0 : parent->stride[d];
    }
    if (!fits)
        return stc_error(ctx, STC_ERROR_ARGUMENT,
                         "sizes do not match: cannot broadcast an array of size %s to size %s",
                         stc_size_text(parent).text, stc_size_text(&view).text);
    if (repeats)
        return stc_counted_new(ctx, result, &view, parent);
    *result = stc_retain(parent);
    return STC_OK;
}
