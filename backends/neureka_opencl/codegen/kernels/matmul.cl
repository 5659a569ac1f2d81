// What the matrix product kernels share. An operand's element lies at the sum of three offsets: those of its
// batch, its row or column, and its place in the sum. Each is a stride times a position, or is looked up in
// `tables`, which lets a convolution read its windows in place. The result is contiguous.

#define UNROLLED _Pragma("unroll")
#define PROBLEM \
    global const T *a, long a_offset, global const T *b, long b_offset, \
    global const index *tables, long tables_offset, global T *c, long c_offset, FINISH_PARAMETERS \
    index batches, index m, index n, index depth, index share, \
    index a_batch, index a_row, index a_depth, index b_batch, index b_depth, index b_column

// A long sum is cut into pieces of `share` terms, and each piece has a result of its own in `c`.
kernel void ENTRY(add_pieces)(
    global const T *parts, long parts_offset, global T *c, long c_offset, FINISH_PARAMETERS
    long pieces, long n, long size, long share)
{
  const long first = get_global_id(0) * share, last = min(first + share, size);
  for (long at = first; at < last; at++) {
    T sum = 0;
    for (long piece = 0; piece < pieces; piece++) sum += parts[parts_offset + piece * size + at];
    FINISH(sum, at / n, at % n);
  }
}
