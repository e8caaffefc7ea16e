/* Where the elements of arrays lie. These take any valid descriptor, counted or not. */
#ifndef CORE_LAYOUT_H
#define CORE_LAYOUT_H

#include <stencilc/host.h>

/* In bytes, or 0 if it is no stc_type. */
int64_t stc_type_size(int64_t type);

/* As the language spells it: "Float64". */
const char *stc_type_name(int64_t type);

/* No array spans more bytes, or has more elements, so sums of a few offsets cannot overflow. The
 * compiler relies on it too, in ir/interval.h. */
#define STC_LARGEST_SPAN (INT64_C(1) << 56)

/* Whether extents that are not negative, with zeros taken as ones, stay within that limit. */
bool stc_extents_fit(const int64_t *extents, int64_t rank, int64_t element_size);

/* Copies `count` elements, from number `first` on, to packed bytes or back from them. */
void stc_gather(const stc_array *array, int64_t first, int64_t count, void *packed);
void stc_scatter(const stc_array *array, int64_t first, int64_t count, const void *packed);

/* The tests for shared memory are exact, unless strides are so tangled that the search is cut
 * short. Then they answer that memory is shared. */

/* Whether two arrays have a byte in common. Empty arrays have none. */
bool stc_shares_memory(const stc_array *a, const stc_array *b);

/* Whether they share memory other than as the same element at the same subscripts. */
bool stc_shares_memory_at_offset(const stc_array *a, const stc_array *b);

/* Whether different subscripts reach one element, as with a stride of 0. */
bool stc_repeats_elements(const stc_array *array);

#endif
