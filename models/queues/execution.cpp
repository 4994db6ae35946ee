#include "models/queues/execution.hpp"

#include "sim/isa/kernel_descriptor.hpp"

namespace triveni {

void Execution::acquire(KernelLaunch& launch, bool code_is_stale, Callback<void()> done) {
  launch_ = &launch;
  done_ = done;
  if (has_kernel() && context_.make_guide) guide_ = context_.make_guide(launch);
  launch.guide = guide_.get();
  reach_ = {launch.packet.header.acquire, code_is_stale};
  level_ = context_.fences.levels();
  context_.system_acquires += reach_.scope == aql::Scope::system ? 1 : 0;
  acquire_level();
}

// From the bottom up, or an upper cache could refill from a stale line below it.
void Execution::acquire_level() {
  for (bool sent = false; level_ > 0 && !sent;) sent = fence(Request::acquire, --level_);
  sequence_.then(level_ > 0 ? method<&Execution::acquire_level>(this) : done_);
}

void Execution::preload_arguments() {
  constexpr std::size_t descriptor_bytes = gcn::KernelDescriptor::size;
  constexpr std::uint64_t most_bytes = 4 * line_bytes;
  if (wanted_mode() == Mode::functional) return;
  const aql::DispatchPacket& packet = launch_->packet;
  const std::byte* bytes = sequence_.mapping_of(packet.kernel_object, descriptor_bytes).backing(packet.kernel_object);
  const auto kernel =
      gcn::KernelDescriptor::parse(std::span<const std::byte, descriptor_bytes>(bytes, descriptor_bytes));
  const Address end = packet.kernarg + std::min<std::uint64_t>(kernel.kernarg_bytes, most_bytes);
  const auto preload = [this](Address line) {
    const FanOut& caches = context_.argument_caches;
    for (std::size_t index = 0; index < caches.size(); ++index) sequence_.preload(caches[index], line);
    context_.preloads += caches.size();
  };
  if (kernel.wants_packet_address) preload(launch_->packet_address);
  if (!kernel.wants_kernarg_address) return;
  for (Address line = line_of(packet.kernarg); line < end; line += line_bytes) preload(line);
}

Mode Execution::wanted_mode() const { return guide_ ? guide_->mode() : context_.model->simulation().mode(); }

void Execution::run(Callback<void()> done) {
  done_ = done;
  reach_ = {launch_->packet.header.release};
  context_.system_releases += reach_.scope == aql::Scope::system ? 1 : 0;
  if (!has_kernel()) return sequence_.then(method<&Execution::release_level>(this));
  launch_->record = {.number = context_.model->simulation().observers().kernels_started++,
                     .start = context_.model->now()};
  has_begun_ = false;
  begin_pass();
}

void Execution::begin_pass() {
  level_ = 0;
  if (wanted_mode() == Mode::functional && context_.mode.needs_only_a_flush()) {
    flush_ = context_.mode.begin_flush();
    reach_ = {aql::Scope::system};
    return flush_level();
  }
  context_.mode.enter(wanted_mode());
  launch_->mode = context_.mode.now();
  Message& message = sequence_.request(Request::launch);
  message.attachment = launch_;
  context_.launch.send(message);
  runs_kernel_ = true;
  if (!std::exchange(has_begun_, true)) {
    for (Observer* observer : context_.model->simulation().observers().of_kernels) {
      observer->kernel_started(launch_->record);
    }
  }
  reach_ = {launch_->packet.header.release};
  sequence_.then(method<&Execution::release_level>(this));
}

// Nothing runs that could refill a cache, so each can be written back and emptied in one step.
void Execution::flush_level() {
  if (level_ == context_.fences.levels()) {
    context_.mode.end_flush(flush_);
    return begin_pass();
  }
  fence(Request::release, level_);
  fence(Request::acquire, level_++);
  sequence_.then(method<&Execution::flush_level>(this));
}

// From the top down, so that what one level writes back is pushed on by the next.
void Execution::release_level() {
  runs_kernel_ = false;
  while (level_ < context_.fences.levels()) {
    if (fence(Request::release, level_++)) return sequence_.then(method<&Execution::release_level>(this));
  }
  has_kernel() ? end_pass() : done_();
}

void Execution::end_pass() {
  context_.mode.leave();
  const std::optional<Time> end_at = guide_ ? guide_->end_pass() : Time{0};
  if (!end_at) return begin_pass();
  const Time now = context_.model->now();
  if (*end_at <= now) return end();
  sequence_.then(method<&Execution::end>(this), context_.model->clock().cycle_at(*end_at - now));
}

void Execution::end() {
  KernelRecord& record = launch_->record;
  record.end = context_.model->now();
  record.cycles = context_.launch.target()->owner().clock().cycle_at(record.end - record.start);
  for (Observer* observer : context_.model->simulation().observers().of_kernels) observer->kernel_finished(record);
  guide_.reset();
  done_();
}

bool Execution::fence(Request kind, std::size_t level) {
  bool reached = false;
  context_.fences.for_each_cache(level, reach_, [&](Out& cache) {
    reached = true;
    cache.send(sequence_.request(kind));
  });
  return reached;
}

}  // namespace triveni
