// Stable sorts of contiguous rows. With ORDER set they also give the position that each element came from.

#define digit_of PRIVATE(digit_of)
#define BUCKETS (1 << DIGIT_BITS)

static inline int digit_of(T bits, int pass) { return (key_of(bits) >> (pass * DIGIT_BITS)) & (BUCKETS - 1); }

// For short rows: an element's place is the number of those that come before it.
kernel void ENTRY(rank)(
    global const T *x, long x_offset, global RESULT *result, long result_offset,
    long length, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  int column = first % length;
  for (long k = first; k < last; k++, column = column + 1 == length ? 0 : column + 1) {
    global const T *row = x + x_offset + k - column;
    const T own = key_of(row[column]);
    int place = 0;
    for (int j = 0; j < (int)length; j++) {
      const T other = key_of(row[j]);
      place += (other < own) | ((other == own) & (j < column));
    }
    result[result_offset + k - column + place] = ORDER ? column : row[column];
  }
}

// A pass of a radix sort cuts each row into chunks. The first kernel counts the digits in each chunk.
// The running sum of those counts, laid out as (row, digit, chunk), tells the second where to move the elements.

kernel void ENTRY(count_digits)(
    global const T *x, long x_offset, global PLACE *counts, long counts_offset,
    long pass, long length, long chunk, long chunks, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  for (long k = first; k < last; k++) {
    const long row = k / chunks, start = k % chunks * chunk, stop = min(start + chunk, length);
    global const T *source = x + x_offset + row * length;
    PLACE seen[BUCKETS];
    for (int d = 0; d < BUCKETS; d++) seen[d] = 0;
    for (long j = start; j < stop; j++) seen[digit_of(source[j], pass)]++;
    for (int d = 0; d < BUCKETS; d++) counts[counts_offset + (row * BUCKETS + d) * chunks + k % chunks] = seen[d];
  }
}

kernel void ENTRY(move_digits)(
    global const T *x, long x_offset, global const long *origins, long origins_offset,
    global const PLACE *ends, long ends_offset,
    global T *moved, long moved_offset, global long *moved_origins, long moved_origins_offset,
    long pass, long length, long chunk, long chunks, long count, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, count);
  for (long k = first; k < last; k++) {
    const long row = k / chunks, start = k % chunks * chunk, stop = min(start + chunk, length);
    PLACE next[BUCKETS];
    for (int d = 0; d < BUCKETS; d++) {
      const long entry = (row * BUCKETS + d) * chunks + k % chunks;
      next[d] = entry ? ends[ends_offset + entry - 1] : 0;
    }
    for (long j = start; j < stop; j++) {
      const T bits = x[x_offset + row * length + j];
      const long place = next[digit_of(bits, pass)]++;
      moved[moved_offset + place] = bits;
      if (ORDER) moved_origins[moved_origins_offset + place] = pass ? origins[origins_offset + row * length + j] : j;
    }
  }
}
