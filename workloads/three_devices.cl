#define TASK_WORDS 256
#define ROUNDS 32

// Every device runs this at once. A group takes the next task until none is left, signs it and scrambles its words.
__attribute__((reqd_work_group_size(TASK_WORDS, 1, 1))) kernel void take_tasks(global atomic_uint* next_task,
                                                                               uint tasks, uint device,
                                                                               global uint* takers,
                                                                               global uint* words) {
  local uint taken;
  for (;;) {
    if (get_local_id(0) == 0) {
      taken = atomic_fetch_add_explicit(next_task, 1, memory_order_relaxed, memory_scope_all_svm_devices);
      if (taken < tasks) takers[taken] = device;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint task = taken;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (task >= tasks) return;

    uint word = words[task * TASK_WORDS + get_local_id(0)];
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) word = (word ^ word >> 15) * 69069;
    words[task * TASK_WORDS + get_local_id(0)] = word;
  }
}
