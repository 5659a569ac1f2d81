// Binary search of a sorted vector, without branches on the values.

#define NEAR 8

static inline bool is_before(T bits, T key) { return RIGHT ? key_of(bits) <= key : key_of(bits) < key; }

kernel void search(
    global const T *ordered, long ordered_offset, global const T *values, long values_offset,
    global long *result, long result_offset, long length, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  ordered += ordered_offset;
  long low = 0;
  for (long k = first; k < last; k++) {
    const T key = key_of(values[values_offset + k]);
    // Ascending values are mostly found just after the one before.
    long size = NEAR - 1;
    if (low == 0 || low + size >= length || !(is_before(ordered[low - 1], key) & !is_before(ordered[low + size], key))) {
      low = 0;
      size = length;
    }
    for (; size > 1; size -= size / 2) low += is_before(ordered[low + size / 2 - 1], key) * (size / 2);
    if (size) low += is_before(ordered[low], key);
    result[result_offset + k] = low;
  }
}
