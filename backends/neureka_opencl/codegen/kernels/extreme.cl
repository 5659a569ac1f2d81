// The position of each row's first largest key. `chunk_maxima` finds each chunk's largest, in a loop that
// a CPU runtime vectorises, and `locate` then has only one chunk to search.

#define rank_of PRIVATE(rank_of)

// NaN wins in either direction.
static inline T rank_of(T bits) { return KIND == 'f' && (T)(bits & (T)~SIGN) > INFINITE_BITS ? (T)-1 : key_of(bits); }

kernel void ENTRY(chunk_maxima)(
    global const T *x, long x_offset, global T *maxima, long maxima_offset,
    long length, long chunk, long chunks, long count, long share)
{
  for (long k = get_global_id(0) * share, last = min(k + share, count); k < last; k++) {
    global const T *source = x + x_offset + k / chunks * length + k % chunks * chunk;
    const int terms = min(chunk, length - k % chunks * chunk);
    T best = 0;
    for (int j = 0; j < terms; j++) best = rank_of(source[j]) > best ? rank_of(source[j]) : best;
    maxima[maxima_offset + k] = best;
  }
}

kernel void ENTRY(locate)(
    global const T *x, long x_offset, global const T *maxima, long maxima_offset,
    global long *result, long result_offset, long length, long chunk, long chunks, long count, long share)
{
  for (long row = get_global_id(0) * share, last = min(row + share, count); row < last; row++) {
    global const T *own = maxima + maxima_offset + row * chunks;
    long best = 0;
    for (long k = 1; k < chunks; k++) if (own[k] > own[best]) best = k;
    long position = best * chunk;
    while (position < length - 1 && rank_of(x[x_offset + row * length + position]) != own[best]) position++;
    result[result_offset + row] = position;
  }
}
