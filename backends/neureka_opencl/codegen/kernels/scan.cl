// Running sums or products of a contiguous tensor of shape (outer, length, inner) along its middle axis.
// That axis is cut into chunks. `total` sums each chunk, and `scan` starts from the totals before its own.

#define advance PRIVATE(advance)
#define result_of PRIVATE(result_of)

#pragma OPENCL FP_CONTRACT OFF

// Two variables, since a compiler packs a struct of both into one vector, and makes each wait for the other.
static inline void advance(T *value, T *lost, T term) {
#if COMPENSATED  // Knuth's two-sum keeps the rounding error of each addition.
  const T sum = *value + term, taken = sum - *value;
  *lost += (*value - (sum - taken)) + (term - taken);
  *value = sum;
#else
  *value = COMBINE((*value), term);
#endif
}

static inline T result_of(T value, T lost) {
#if COMPENSATED
  return lost - lost == 0 ? value + lost : value;  // As isfinite(lost), which on PoCL is fifty times as slow.
#else
  return value;
#endif
}

// Task k covers one chunk of one line. Neighbouring tasks read neighbouring columns.
#define LOCATE(k) \
  const long piece = k / inner % chunks, terms = min(chunk, length - piece * chunk); \
  const long start = (k / inner / chunks * length + piece * chunk) * inner + k % inner

// `totals` holds each task's sum, and after all of those each sum's rounding error.
kernel void ENTRY(total)(
    global const T *x, long x_offset, global T *totals, long totals_offset,
    long length, long inner, long chunk, long chunks, long count, long share)
{
  for (long k = get_global_id(0) * share, last = min(k + share, count); k < last; k++) {
    LOCATE(k);
    T value = 0, lost = 0;
    for (long j = 0; j < terms; j++) advance(&value, &lost, x[x_offset + start + j * inner]);
    totals[totals_offset + k] = value;
    totals[totals_offset + count + k] = lost;
  }
}

kernel void ENTRY(scan)(
    global const T *x, long x_offset, global const T *totals, long totals_offset,
    global T *result, long result_offset,
    long length, long inner, long chunk, long chunks, long count, long share)
{
  for (long k = get_global_id(0) * share, last = min(k + share, count); k < last; k++) {
    LOCATE(k);
    T value = x[x_offset + start], lost = 0;
    for (long earlier = k - piece * inner; earlier < k; earlier += inner) {
      advance(&value, &lost, totals[totals_offset + earlier]);
      lost += totals[totals_offset + count + earlier];
    }
    result[result_offset + start] = result_of(value, lost);
    for (long j = 1; j < terms; j++) {
      advance(&value, &lost, x[x_offset + start + j * inner]);
      result[result_offset + start + j * inner] = result_of(value, lost);
    }
  }
}
