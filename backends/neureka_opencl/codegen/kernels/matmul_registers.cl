// Matrix product for CPU runtimes. A work-item owns `rows` rows of one panel of the result. It packs that
// panel of b, DEPTH rows at a time, and keeps a tile of ROWS by VECTORS vectors in registers.

#define PANEL (VECTORS * WIDTH)
#define MULTIPLY(right) \
  for (int k = 0; k < count; k++) { \
    const long at = A_DEPTH((long)start + k); \
    VECTOR line[VECTORS]; \
    UNROLLED for (int v = 0; v < VECTORS; v++) line[v] = right; \
    UNROLLED for (int i = 0; i < ROWS; i++) { \
      const VECTOR factor = lines[i][at]; \
      UNROLLED for (int v = 0; v < VECTORS; v++) tile[i][v] += factor * line[v]; \
    } \
  }

ONE_ITEM_GROUPS kernel void ENTRY(NAME)(PROBLEM, index rows, int b_runs)
{
  const index first_column = get_global_id(0) * PANEL, first_row = get_global_id(1) * rows;
  const index batch = get_global_id(2) % batches, first = get_global_id(2) / batches * share;
  const index last_row = min(first_row + rows, m), last = min(first + share, depth);
  const int columns = min((index)PANEL, n - first_column);
  a += a_offset + A_BATCH(batch);
  b += b_offset + B_BATCH(batch);
  c += c_offset + get_global_id(2) * m * n + first_column;

  const bool reads_in_place = b_runs == ALONG_COLUMNS && columns == PANEL && m <= 48;  // Too few rows to be worth packing.
  VECTOR packed[DEPTH * VECTORS];
  for (index start = first; start < last; start += DEPTH) {
    const int count = min((index)DEPTH, last - start);
    int done = 0;
    if (reads_in_place) {
      done = count;
    } else if (b_runs == ALONG_COLUMNS && columns == PANEL) {
      for (; done < count; done++) {
        global const T *line = b + B_DEPTH(start + done) + first_column;
        UNROLLED for (int v = 0; v < VECTORS; v++) packed[done * VECTORS + v] = LOAD(v, line);
      }
    } else if (b_runs == ALONG_DEPTH) {
      done = count / WIDTH * WIDTH;
      for (int v = 0; v < VECTORS; v++)
        for (int k = 0; k < done; k += WIDTH) {
          VECTOR block[WIDTH], shuffled[WIDTH];
          UNROLLED for (int j = 0; j < WIDTH; j++)
            block[j] = LOAD(0, b + B_COLUMN(min(first_column + v * WIDTH + j, n - 1)) + start + k);
          // Separating the even lanes from the odd ones, log2(WIDTH) times, transposes the block.
          UNROLLED for (int round = 1; round < WIDTH; round *= 2) {
            UNROLLED for (int j = 0; j < WIDTH / 2; j++) {
              shuffled[j] = (VECTOR)(block[2 * j].even, block[2 * j + 1].even);
              shuffled[j + WIDTH / 2] = (VECTOR)(block[2 * j].odd, block[2 * j + 1].odd);
            }
            UNROLLED for (int j = 0; j < WIDTH; j++) block[j] = shuffled[j];
          }
          UNROLLED for (int j = 0; j < WIDTH; j++) packed[(k + j) * VECTORS + v] = block[j];
        }
    }
    for (int k = done; k < count; k++) {
      global const T *line = b + B_DEPTH(start + k);
      UNROLLED for (int v = 0; v < VECTORS; v++) packed[k * VECTORS + v] = 0;
      for (int j = 0; j < columns; j++) ((T *)packed)[k * PANEL + j] = line[B_COLUMN(first_column + j)];
    }

    for (index row = first_row; row < last_row; row += ROWS) {
      global const T *lines[ROWS];
      VECTOR tile[ROWS][VECTORS];
      UNROLLED for (int i = 0; i < ROWS; i++) {
        lines[i] = a + A_ROW(min(row + i, m - 1));
        UNROLLED for (int v = 0; v < VECTORS; v++) tile[i][v] = 0;
      }
      if (reads_in_place) MULTIPLY(LOAD(v, b + B_DEPTH((long)start + k) + first_column))
      else MULTIPLY(packed[k * VECTORS + v])

      if (columns == PANEL && row + ROWS <= last_row) {
        UNROLLED for (int i = 0; i < ROWS; i++) {
          global T *target = c + (long)(row + i) * n;
          UNROLLED for (int v = 0; v < VECTORS; v++)
            STORE(start > first ? tile[i][v] + LOAD(v, target) : tile[i][v], v, target);
        }
      } else {
        T lanes[ROWS * PANEL];
        UNROLLED for (int i = 0; i < ROWS; i++)
          UNROLLED for (int v = 0; v < VECTORS; v++) STORE(tile[i][v], i * VECTORS + v, lanes);
        for (int i = 0; i < min((index)ROWS, last_row - row); i++) {
          global T *target = c + (long)(row + i) * n;
          if (start > first) for (int j = 0; j < columns; j++) target[j] += lanes[i * PANEL + j];
          else for (int j = 0; j < columns; j++) target[j] = lanes[i * PANEL + j];
        }
      }
    }
  }
}

#undef PANEL
#undef MULTIPLY
