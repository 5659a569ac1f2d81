// Matrix product for GPUs. A group owns ROWS by COLUMNS of the result, and passes slabs of both operands,
// DEPTH deep, through local memory. Each work-item keeps EACH_ROW by EACH_COLUMN sums in registers, in
// blocks of four so that it reads local memory in vectors, and fetches the next slab while it computes.

#define DOWN (ROWS / EACH_ROW)
#define ACROSS (COLUMNS / EACH_COLUMN)
#define ITEMS (DOWN * ACROSS)
#define A_LOADS (ROWS * DEPTH / ITEMS)
#define B_LOADS (COLUMNS * DEPTH / ITEMS)
// Neighbouring work-items read neighbouring memory, whichever axis of an operand is contiguous.
#define LINE(runs, load, lines) (runs == ALONG_DEPTH ? (id + load * ITEMS) / DEPTH : (id + load * ITEMS) % lines)
#define PLACE(runs, load, lines) (runs == ALONG_DEPTH ? (id + load * ITEMS) % DEPTH : (id + load * ITEMS) / lines)
#define FETCH(from) \
  UNROLLED for (int load = 0; load < A_LOADS; load++) { \
    const index k = from + PLACE(a_runs, load, ROWS); \
    a_next[load] = k < last ? a[a_lines[load] + A_DEPTH(k)] : 0; \
  } \
  UNROLLED for (int load = 0; load < B_LOADS; load++) { \
    const index k = from + PLACE(b_runs, load, COLUMNS); \
    b_next[load] = k < last ? b[b_lines[load] + B_DEPTH(k)] : 0; \
  }

kernel void ENTRY(NAME)(PROBLEM, int a_runs, int b_runs, long first_group)
{
  // The extra vector in each row spreads a column of the slab over the banks of local memory.
  local T4 a_slab[DEPTH][ROWS / 4 + 1], b_slab[DEPTH][COLUMNS / 4 + 1];
  const index across = (n + COLUMNS - 1) / COLUMNS, down = (m + ROWS - 1) / ROWS;
  const index group = first_group + get_group_id(0);
  const index first_column = group % across * COLUMNS, first_row = group / across % down * ROWS;
  const index layer = group / across / down, batch = layer % batches;
  const index first = layer / batches * share, last = min(first + share, depth);
  const int id = get_local_id(0), x = id % ACROSS, y = id / ACROSS;
  a += a_offset + A_BATCH(batch);
  b += b_offset + B_BATCH(batch);

  index a_lines[A_LOADS], b_lines[B_LOADS];
  T a_next[A_LOADS], b_next[B_LOADS], sums[EACH_ROW][EACH_COLUMN];
  UNROLLED for (int load = 0; load < A_LOADS; load++)
    a_lines[load] = A_ROW(min(first_row + LINE(a_runs, load, ROWS), m - 1));
  UNROLLED for (int load = 0; load < B_LOADS; load++)
    b_lines[load] = B_COLUMN(min(first_column + LINE(b_runs, load, COLUMNS), n - 1));
  UNROLLED for (int i = 0; i < EACH_ROW; i++) UNROLLED for (int j = 0; j < EACH_COLUMN; j++) sums[i][j] = 0;

  FETCH(first)
  for (index start = first; start < last; start += DEPTH) {
    UNROLLED for (int load = 0; load < A_LOADS; load++)
      ((local T *)a_slab[PLACE(a_runs, load, ROWS)])[LINE(a_runs, load, ROWS)] = a_next[load];
    UNROLLED for (int load = 0; load < B_LOADS; load++)
      ((local T *)b_slab[PLACE(b_runs, load, COLUMNS)])[LINE(b_runs, load, COLUMNS)] = b_next[load];
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH(start + DEPTH)
    for (int k = 0; k < DEPTH; k++) {
      T left[EACH_ROW], right[EACH_COLUMN];
      UNROLLED for (int i = 0; i < EACH_ROW / 4; i++) vstore4(a_slab[k][y + i * DOWN], i, left);
      UNROLLED for (int j = 0; j < EACH_COLUMN / 4; j++) vstore4(b_slab[k][x + j * ACROSS], j, right);
      UNROLLED for (int i = 0; i < EACH_ROW; i++)
        UNROLLED for (int j = 0; j < EACH_COLUMN; j++) sums[i][j] += left[i] * right[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLLED for (int i = 0; i < EACH_ROW; i++)
    UNROLLED for (int j = 0; j < EACH_COLUMN; j++) {
      const index row = first_row + (y + i / 4 * DOWN) * 4 + i % 4;
      const index column = first_column + (x + j / 4 * ACROSS) * 4 + j % 4;
      if (row < m && column < n) {
        if (share < depth) c[c_offset + (layer * m + row) * n + column] = sums[i][j];
        else FINISH(sums[i][j], layer * m + row, column);
      }
    }
}

#undef DOWN
#undef ACROSS
#undef ITEMS
#undef A_LOADS
#undef B_LOADS
#undef LINE
#undef PLACE
#undef FETCH
