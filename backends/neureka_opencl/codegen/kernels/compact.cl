// The positions at which a mask is true. `tally` counts them in each chunk, and the running sum of those
// counts tells `compact` where to write each chunk's positions.

kernel void ENTRY(tally)(
    global const uchar *mask, long mask_offset, global long *counts, long counts_offset,
    long length, long chunk, long count, long share)
{
  for (long k = get_global_id(0) * share, last = min(k + share, count); k < last; k++) {
    int found = 0;
    for (long j = k * chunk, stop = min(j + chunk, length); j < stop; j++) found += mask[mask_offset + j] != 0;
    counts[counts_offset + k] = found;
  }
}

kernel void ENTRY(compact)(
    global const uchar *mask, long mask_offset, global const long *ends, long ends_offset,
    global long *result, long result_offset, long wanted, long chunk, long count, long share)
{
  for (long k = get_global_id(0) * share, last = min(k + share, count); k < last; k++) {
    const long end = min(ends[ends_offset + k], wanted);
    long place = k ? ends[ends_offset + k - 1] : 0;
    // Every position is written, and the next overwrites it unless the mask is true. So no branch can be mispredicted.
    for (long j = k * chunk; place < end; j++) {
      result[result_offset + place] = j;
      place += mask[mask_offset + j] != 0;
    }
    if (k == count - 1) for (place = end; place < wanted; place++) result[result_offset + place] = 0;
  }
}
