// Runs a table of launches in order, with one worker (a work-item) for each core. A launch's work-items are cut
// into tasks. Each worker first does its own share of them, so that data stays in its core's cache, and then steals
// from the others. It only ever waits for a task that is running, so the runtime may start the workers in any order.

#define COUNTER(k) (counters + counters_offset + (k) * COUNTER_SPACING)
#define READ(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
#define ADD(counter, value) __atomic_fetch_add(counter, value, __ATOMIC_ACQ_REL)
#define FIELD(type, at) (*(global const type *)((global const uchar *)launch + at))
#define SPINS 1000  // How long to spin before stealing, since a task's owner is usually about to start it.

typedef struct { int kind, bytes, items_per_task, work[3]; } Header;

ONE_ITEM_GROUPS kernel void merged(
    global const uchar *table, long table_offset, global int *counters, long counters_offset, PARAMETERS
    long launches)
{
  ARRAYS
  const int me = get_global_id(0), workers = get_global_size(0);
  global int *finished = COUNTER(workers), *exited = COUNTER(workers + 1);
  int earlier = 0, due = 0;  // Task numbers continue across launches, so the counters need no reset between them.
  for (table += table_offset; launches > 0; launches--) {
    global const Header *launch = (global const Header *)table;
    const int items = launch->work[0] * launch->work[1] * launch->work[2];
    const int tasks = (items + launch->items_per_task - 1) / launch->items_per_task;
    const int share = (tasks + workers - 1) / workers;
    due += tasks;
    for (int turn = 0; turn < workers && READ(finished) < due; turn++) {
      const int owner = (me + turn) % workers, first = (owner * tasks + workers - 1) / workers;
      const int end = earlier + ((owner + 1) * tasks + workers - 1) / workers - first;
      int taken = 0, seen;
      while (max(seen = READ(COUNTER(owner)), earlier) < end) {
        const int task = max(seen, earlier);
        if (atomic_cmpxchg(COUNTER(owner), seen, task + 1) != seen) continue;
        const int start = (first + task - earlier) * launch->items_per_task;
        for (int k = start; k < min(start + launch->items_per_task, items); k++) {
          const size_t item[] = {
              k % launch->work[0], k / launch->work[0] % launch->work[1], k / launch->work[0] / launch->work[1]};
          switch (launch->kind) { CASES }
        }
        taken++;
      }
      if (taken) ADD(finished, taken);
      for (int spin = 0; turn == 0 && spin < SPINS && READ(finished) < due; spin++) {}
    }
    while (READ(finished) < due) {}
    earlier += share;
    table += launch->bytes;
  }
  if (ADD(exited, 1) == workers - 1)
    for (int k = 0; k < workers + 2; k++) *COUNTER(k) = 0;
}
