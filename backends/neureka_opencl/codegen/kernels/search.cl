// Binary search of a sorted vector, without branches on the values. A CPU goes through LANES searches side by side,
// so that their loads overlap.

#define is_before PRIVATE(is_before)
#define NEAR (8 * LANES)

static inline bool is_before(T bits, T key) { return RIGHT ? key_of(bits) <= key : key_of(bits) < key; }

kernel void ENTRY(search)(
    global const T *ordered, long ordered_offset, global const T *values, long values_offset,
    global long *result, long result_offset, long length, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  ordered += ordered_offset;
  long low = 0;
  for (long k = first; k < last; k += LANES) {
    T keys[LANES];
    long lows[LANES], size = NEAR - 1;
    for (int l = 0; l < LANES; l++) keys[l] = key_of(values[values_offset + min(k + l, last - 1)]);
    // If the values ascend, each is usually found just after the one before, so look there first.
    bool are_near = low > 0 && low + size < length;
    for (int l = 0; l < LANES && are_near; l++)
      are_near = is_before(ordered[low - 1], keys[l]) & !is_before(ordered[low + size], keys[l]);
    if (!are_near) low = 0, size = length;
    for (int l = 0; l < LANES; l++) lows[l] = low;
    for (; size > 1; size -= size / 2) {
      long goes_up[LANES];
      for (int l = 0; l < LANES; l++) goes_up[l] = is_before(ordered[lows[l] + size / 2 - 1], keys[l]);
#if LANES == 16  // As a loop, Intel's compiler would make branches of it.
      vstore16(vload16(0, lows) + vload16(0, goes_up) * (size / 2), 0, lows);
#else
      lows[0] += goes_up[0] * (size / 2);
#endif
    }
    for (int l = 0; l < LANES && k + l < last; l++)
      result[result_offset + k + l] = low = lows[l] + (size && is_before(ordered[lows[l]], keys[l]));
  }
}
