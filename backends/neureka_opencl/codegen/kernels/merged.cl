// Runs a table of launches in order, with one work-item for each core. Each worker has a share of every
// launch's tickets, so that data stays in its core's cache, and then helps with the shares of the others.
// It only ever waits for a ticket that a running worker holds, so the runtime may start them in any order.

#define COUNTER(k) (counters + counters_offset + (k) * COUNTER_SPACING)
#define READ(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
#define ADD(counter, value) __atomic_fetch_add(counter, value, __ATOMIC_ACQ_REL)
#define FIELD(type, at) (*(global const type *)((global const uchar *)launch + at))
#define PATIENCE 1000  // Looks at the others' progress before helping: a share's owner is about to take it.

typedef struct { int kind, bytes, items_of_ticket, work[3]; } Header;

ONE_ITEM_GROUPS kernel void merged(
    global const uchar *table, long table_offset, global int *counters, long counters_offset, PARAMETERS
    long launches)
{
  ARRAYS
  const int me = get_global_id(0), workers = get_global_size(0);
  global int *finished = COUNTER(workers), *gone = COUNTER(workers + 1);
  int earlier = 0, due = 0;  // Tickets are numbered on from launch to launch, so that no counter is reset between.
  for (table += table_offset; launches > 0; launches--) {
    global const Header *launch = (global const Header *)table;
    const int items = launch->work[0] * launch->work[1] * launch->work[2];
    const int tickets = (items + launch->items_of_ticket - 1) / launch->items_of_ticket;
    const int share = (tickets + workers - 1) / workers;
    due += tickets;
    for (int turn = 0; turn < workers && READ(finished) < due; turn++) {
      const int owner = (me + turn) % workers, first = (owner * tickets + workers - 1) / workers;
      const int end = earlier + ((owner + 1) * tickets + workers - 1) / workers - first;
      int taken = 0, seen;
      while (max(seen = READ(COUNTER(owner)), earlier) < end) {
        const int ticket = max(seen, earlier);
        if (atomic_cmpxchg(COUNTER(owner), seen, ticket + 1) != seen) continue;
        const int start = (first + ticket - earlier) * launch->items_of_ticket;
        for (int k = start; k < min(start + launch->items_of_ticket, items); k++) {
          const size_t item[] = {
              k % launch->work[0], k / launch->work[0] % launch->work[1], k / launch->work[0] / launch->work[1]};
          switch (launch->kind) { CASES }
        }
        taken++;
      }
      if (taken) ADD(finished, taken);
      for (int look = 0; turn == 0 && look < PATIENCE && READ(finished) < due; look++) {}
    }
    while (READ(finished) < due) {}
    earlier += share;
    table += launch->bytes;
  }
  if (ADD(gone, 1) == workers - 1)
    for (int k = 0; k < workers + 2; k++) *COUNTER(k) = 0;
}
