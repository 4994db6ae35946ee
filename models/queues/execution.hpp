// Carries out one packet: its acquire fence, its kernel if it has one, and its release fence.
#pragma once

#include "models/queues/processor_context.hpp"

namespace triveni {

class Execution {
public:
  explicit Execution(ProcessorContext& context) : context_(context), sequence_(*context.model, context.memory) {}

  Sequence& sequence() { return sequence_; }
  bool is_busy() const { return sequence_.busy() && !runs_kernel_; }

  // `launch` must live until run() is done.
  void acquire(KernelLaunch& launch, bool code_is_stale, Callback<void()> done);
  // Starts the scalar caches on the lines that a kernel reads first: its packet and its arguments.
  void preload_arguments();
  void run(Callback<void()> done);

private:
  void acquire_level();
  Mode wanted_mode() const;
  void begin_pass();
  void flush_level();
  void release_level();
  void end_pass();
  void end();
  bool has_kernel() const { return launch_->packet.header.type == aql::PacketType::kernel_dispatch; }
  // Returns whether it reached any cache.
  bool fence(Request kind, std::size_t level);

  ProcessorContext& context_;
  Sequence sequence_;
  KernelLaunch* launch_ = nullptr;
  Fences::Reach reach_;
  std::size_t level_ = 0;  // of caches, where the current fence has got to
  bool runs_kernel_ = false;
  bool has_begun_ = false;  // its first pass
  std::uint64_t flush_ = 0;
  std::unique_ptr<LaunchGuide> guide_;
  Callback<void()> done_;
};

}  // namespace triveni
