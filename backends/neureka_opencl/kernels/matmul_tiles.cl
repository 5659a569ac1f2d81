// Matrix product for GPUs. A group of SIDE by SIDE work-items owns a square of the result, and passes
// slabs of both operands through local memory. Each work-item keeps EACH by EACH sums in registers.

#define TILE (SIDE * EACH)
#define UNROLLED _Pragma("unroll")

// Neighbouring work-items read neighbouring memory, whichever way the operand lies.
static inline void load_slab(
    local T slab[DEPTH][TILE + 1], global const T *source, long lines, long count, long line_stride, long depth_stride)
{
  for (int at = get_local_id(1) * SIDE + get_local_id(0); at < DEPTH * TILE; at += SIDE * SIDE) {
    const int line = depth_stride == 1 ? at / DEPTH : at % TILE, k = depth_stride == 1 ? at % DEPTH : at / TILE;
    slab[k][line] = line < lines && k < count ? source[line * line_stride + k * depth_stride] : 0;
  }
}

kernel void matmul(
    global const T *a, long a_offset, global const T *b, long b_offset, global T *c, long c_offset,
    long m, long n, long depth, long a_batch, long a_row, long a_column, long b_batch, long b_row, long b_column)
{
  local T a_slab[DEPTH][TILE + 1], b_slab[DEPTH][TILE + 1];
  const long first_column = get_group_id(0) * TILE, first_row = get_group_id(1) * TILE;
  const int x = get_local_id(0), y = get_local_id(1);
  a += a_offset + get_global_id(2) * a_batch + first_row * a_row;
  b += b_offset + get_global_id(2) * b_batch + first_column * b_column;
  c += c_offset + get_global_id(2) * m * n;

  // Short partial sums keep a long product accurate.
  T sums[EACH][EACH], partial[EACH][EACH];
  UNROLLED for (int i = 0; i < EACH; i++) UNROLLED for (int j = 0; j < EACH; j++) sums[i][j] = partial[i][j] = 0;
  for (long start = 0; start < depth; start += DEPTH) {
    load_slab(a_slab, a + start * a_column, m - first_row, depth - start, a_row, a_column);
    load_slab(b_slab, b + start * b_row, n - first_column, depth - start, b_column, b_row);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < DEPTH; k++)
      UNROLLED for (int i = 0; i < EACH; i++)
        UNROLLED for (int j = 0; j < EACH; j++) partial[i][j] += a_slab[k][y + i * SIDE] * b_slab[k][x + j * SIDE];
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((start + DEPTH) % 1024 == 0)
      UNROLLED for (int i = 0; i < EACH; i++)
        UNROLLED for (int j = 0; j < EACH; j++) {
          sums[i][j] += partial[i][j];
          partial[i][j] = 0;
        }
  }

  UNROLLED for (int i = 0; i < EACH; i++)
    UNROLLED for (int j = 0; j < EACH; j++) {
      const long row = first_row + y + i * SIDE, column = first_column + x + j * SIDE;
      if (row < m && column < n) c[row * n + column] = sums[i][j] + partial[i][j];
    }
}
