// Reading and writing slices of a contiguous tensor of shape (outer, length, inner) along its middle axis.
// An index out of range touches no memory: it sets `fault`, which a scatter checks before it writes anything.
// `picks` is the number of indices.

#define from_front PRIVATE(from_front)
#define copy_run PRIVATE(copy_run)
#define combine_run PRIVATE(combine_run)

static inline long from_front(long index, long length) { return index < 0 ? index + length : index; }

// CPU runtimes leave these loops scalar unless they are told otherwise. VECTORS is set for types that have them.
static inline void copy_run(global T *target, global const T *source, long run) {
  long j = 0;
#if VECTORS
  for (; j + 16 <= run; j += 16) vstore16(vload16(0, source + j), 0, target + j);
#endif
  for (; j < run; j++) target[j] = source[j];
}

static inline void combine_run(global T *target, global const T *source, long run) {
  long j = 0;
#if VECTORS
  for (; j + 16 <= run; j += 16) vstore16(COMBINE(vload16(0, target + j), vload16(0, source + j)), 0, target + j);
#endif
  for (; j < run; j++) target[j] = COMBINE(target[j], source[j]);
}

kernel void ENTRY(gather)(
    global const T *x, long x_offset, global const long *indices, long indices_offset,
    global T *result, long result_offset, global int *fault, long fault_offset,
    long length, long inner, long picks, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  if (inner == 1 && picks == count) {  // Single elements of a vector, for which the bookkeeping below is most of the work.
    for (long k = first; k < last; k++) {
      const long position = from_front(indices[indices_offset + k], length);
      if ((ulong)position < (ulong)length) result[result_offset + k] = x[x_offset + position];
      else fault[fault_offset] = 1;
    }
    return;
  }
  long column = first % inner, pick = first / inner % picks, outer = first / inner / picks;
  for (long k = first; k < last; column = 0) {
    const long position = from_front(indices[indices_offset + pick], length);
    const long run = min(inner - column, last - k);
    if ((ulong)position >= (ulong)length) {
      fault[fault_offset] = 1;
    } else {
      global const T *source = x + x_offset + (outer * length + position) * inner + column;
      if (run == 1) result[result_offset + k] = *source;
      else copy_run(result + result_offset + k, source, run);
    }
    k += run;
    if (++pick == picks) { pick = 0; outer++; }
  }
}

kernel void ENTRY(check)(
    global const long *indices, long indices_offset, global int *fault, long fault_offset,
    long length, long count, long share)
{
  for (long k = get_global_id(0) * share, last = min(k + share, count); k < last; k++)
    if ((ulong)from_front(indices[indices_offset + k], length) >= (ulong)length) fault[fault_offset] = 1;
}

// A work-item owns some columns and takes the indices in order, so repeated ones give the same result every time.
kernel void ENTRY(scatter)(
    global T *result, long result_offset, global const long *indices, long indices_offset,
    global const T *values, long values_offset, global int *fault, long fault_offset,
    long length, long inner, long picks, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  if (fault[fault_offset]) return;
  if (count == 1) {  // Single elements of a vector, as in `gather`.
    for (long pick = 0; first == 0 && pick < picks; pick++) {
      global T *target = result + result_offset + from_front(indices[indices_offset + pick], length);
      *target = COMBINE(*target, values[values_offset + pick]);
    }
    return;
  }
  for (long k = first; k < last;) {
    const long outer = k / inner, column = k % inner, run = min(inner - column, last - k);
    for (long pick = 0; pick < picks; pick++) {
      const long position = from_front(indices[indices_offset + pick], length);
      global T *target = result + result_offset + (outer * length + position) * inner + column;
      global const T *source = values + values_offset + (outer * picks + pick) * inner + column;
      if (run == 1) *target = COMBINE(*target, *source);
      else combine_run(target, source, run);
    }
    k += run;
  }
}

// The same, for positions that have been sorted stably: the first task of each run of equal positions does the whole run.
kernel void ENTRY(scatter_sorted)(
    global T *result, long result_offset, global const long *indices, long indices_offset,
    global const T *values, long values_offset, global int *fault, long fault_offset,
    global const long *order, long order_offset, long length, long inner, long picks, long count, long share)
{
#define POSITION(rank) from_front(indices[indices_offset + order[order_offset + (rank)]], length)
  const long first = get_global_id(0) * share, last = min(first + share, count);
  if (fault[fault_offset]) return;
  for (long k = first; k < last; k++) {
    const long column = k % inner, outer = k / inner / picks;
    long rank = k / inner % picks;
    const long position = POSITION(rank);
    if (rank == 0 || POSITION(rank - 1) != position) {
      global T *target = result + result_offset + (outer * length + position) * inner + column;
      T total = *target, lost = 0;
      for (; rank < picks && POSITION(rank) == position; rank++) {
        const T value = values[values_offset + (outer * picks + order[order_offset + rank]) * inner + column];
#if COMPENSATES
        const T term = value - lost, sum = total + term;
        lost = isfinite(sum) ? (sum - total) - term : (T)0;
        total = sum;
#else
        total = COMBINE(total, value);
#endif
      }
      *target = total;
    }
  }
}

// Each row has indices of its own, of type INDEX. An unsigned one does not count from the end.
#ifdef INDEX
kernel void ENTRY(gather_rows)(
    global const T *x, long x_offset, global const INDEX *indices, long indices_offset,
    global T *result, long result_offset, global int *fault, long fault_offset,
    long length, long picks, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  for (long k = first, row = first / picks; k < last; row++) {
    global const T *source = x + x_offset + row * length;
    for (const long end = min((row + 1) * picks, last); k < end; k++) {
      const INDEX given = indices[indices_offset + k];
      const ulong position = given < 0 ? given + length : given;
      if (position < length) result[result_offset + k] = source[position];
      else fault[fault_offset] = 1;
    }
  }
}
#endif
