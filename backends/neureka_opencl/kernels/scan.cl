// Running sums or products of a contiguous tensor of shape (outer, length, inner) along its middle axis.
// That axis is cut into chunks. `total` sums each chunk, and `scan` starts from the totals before its own.

#pragma OPENCL FP_CONTRACT OFF

typedef struct { T value, lost; } Running;

static inline Running advanced(Running running, T term) {
#if COMPENSATED  // Knuth's two-sum keeps what each addition rounds away.
  const T value = running.value + term, taken = value - running.value;
  running.lost += (running.value - (value - taken)) + (term - taken);
  running.value = value;
#else
  running.value = COMBINE(running.value, term);
#endif
  return running;
}

static inline T result_of(Running running) {
#if COMPENSATED
  return isfinite(running.lost) ? running.value + running.lost : running.value;
#else
  return running.value;
#endif
}

// Task k covers one chunk of one line. Neighbouring tasks read neighbouring columns.
#define EACH_CHUNK \
  for (long k = get_global_id(0) * share, last = min(k + share, count); k < last; k++)
#define LOCATE \
  const long piece = k / inner % chunks, terms = min(chunk, length - piece * chunk); \
  const long start = (k / inner / chunks * length + piece * chunk) * inner + k % inner

kernel void total(
    global const T *x, long x_offset, global Running *totals, long totals_offset,
    long length, long inner, long chunk, long chunks, long count, long share)
{
  EACH_CHUNK {
    LOCATE;
    Running running = {(T)0, (T)0};
    for (long j = 0; j < terms; j++) running = advanced(running, x[x_offset + start + j * inner]);
    totals[totals_offset + k] = running;
  }
}

kernel void scan(
    global const T *x, long x_offset, global const Running *totals, long totals_offset,
    global T *result, long result_offset,
    long length, long inner, long chunk, long chunks, long count, long share)
{
  EACH_CHUNK {
    LOCATE;
    Running running = {x[x_offset + start], (T)0};
    for (long earlier = k - piece * inner; earlier < k; earlier += inner) {
      running = advanced(running, totals[totals_offset + earlier].value);
      running.lost += totals[totals_offset + earlier].lost;
    }
    result[result_offset + start] = result_of(running);
    for (long j = 1; j < terms; j++) {
      running = advanced(running, x[x_offset + start + j * inner]);
      result[result_offset + start + j * inner] = result_of(running);
    }
  }
}
