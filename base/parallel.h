// Runs independent jobs on several threads.
#pragma once

#include <stddef.h>

// `worker` is below `jobs`, and no two calls with the same one overlap.
typedef void ParallelTask(void *context, size_t index, unsigned worker);

// Calls the task once for each index below `count`, starting them in order, and waits for all.
// The calling thread is worker 0; with one job or one piece no thread is started.
void parallel_for(unsigned jobs, size_t count, ParallelTask *task, void *context);
