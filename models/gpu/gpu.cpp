// A GCN GPU: takes launches, and deals their work-groups out to its compute units as they have room.
#include <list>

#include "models/gpu/watchdog.hpp"

namespace triveni::gpu {
namespace {

class Gpu final : public Model, public ComputeDevice {
public:
  explicit Gpu(const Setup& setup) : Model(setup), is_candidate_(context_.parameters.compute_units) {
    if (!std::has_single_bit<std::uint64_t>(context_.parameters.lds_banks)) {
      refuse("the number of banks must be a power of two", {"lds.banks"});
    }
    for (std::uint32_t index = 0; index < context_.parameters.compute_units; ++index) {
      units_.emplace_back(context_, index,
                          ComputeUnit::Handlers{method<&Gpu::consider>(this), method<&Gpu::end_group>(this)});
    }
  }

  Properties properties() const override {
    const Parameters& parameters = context_.parameters;
    return {.compute_units = units_.size(),
            .clock_hertz = clock().hertz(),
            .wavefront_slots = units_.size() * simd_count * parameters.wavefronts,
            .local_memory_bytes = parameters.lds_size,
            .global_memory_bytes = parameters.memory_size};
  }

  void when_only_spinning(std::function<void(Time since)> interrupt) override {
    watchdog_.add_alarm([this, interrupt = std::move(interrupt)](Time since) {
      if (!dispatch_.pending()) interrupt(since);
    });
  }

  std::string describe_wavefronts() const override {
    std::string text = watchdog_.report();
    for (const Kernel& kernel : kernels_) {
      if (kernel.fully_dispatched()) continue;
      text += fmt::format("  kernel '{}' has {} work-groups waiting for room on a compute unit\n",
                          kernel.launch.record.name, kernel.launch.record.groups - kernel.groups_started);
    }
    return text;
  }

private:
  static constexpr std::uint32_t lds_granule = 512;

  Accepted accept(Message& message) {
    if (message.request != Request::launch) throw Error("{} takes only launches", key_of("launch"));
    auto& launch = static_cast<KernelLaunch&>(*message.attachment);
    const aql::DispatchPacket& packet = launch.packet;
    const Mapping* code = context_.address_space.find(packet.kernel_object);
    if (code == nullptr || !code->holds(packet.kernel_object, gcn::KernelDescriptor::size)) {
      throw Error("a dispatch packet's kernel object, {:#x}, is not mapped", packet.kernel_object);
    }
    const std::span<const std::byte, gcn::KernelDescriptor::size> descriptor(code->backing(packet.kernel_object),
                                                                             gcn::KernelDescriptor::size);
    Kernel& kernel =
        *kernels_.emplace(behind_equals(launch.priority),
                          Kernel{.request = message,
                                 .launch = launch,
                                 .descriptor = gcn::KernelDescriptor::parse(descriptor),
                                 .code = decoded(*code),
                                 .code_mapping = *code,
                                 .stall_sampler = stall_sampler_for(packet.kernel_object),
                                 .mode = launch.mode,
                                 .lds_bytes = static_cast<std::uint32_t>(round_up(packet.local_bytes, lds_granule))});
    describe(kernel);
    work_out_occupancy(context_.parameters, kernel);
    if (kernel.mode == Mode::cycle) leave_functional_mode();
    context_.haste = launch.guide != nullptr ? launch.guide->haste() : 1;
    consider_all();
    watchdog_.start();
    kernel.pass_over_groups();
    end_if_done(kernel);
    return Accepted::now;
  }

  // Kernels may talk to each other, so none can stay behind the caches once another works through them.
  void leave_functional_mode() {
    if (std::ranges::count(kernels_, Mode::functional, &Kernel::mode) == 0) return;
    for (ComputeUnit& unit : units_) unit.leave_functional_mode();
    for (Kernel& kernel : kernels_) kernel.mode = Mode::cycle;
  }

  void describe(Kernel& kernel) const {
    const aql::DispatchPacket& packet = kernel.launch.packet;
    KernelRecord& record = kernel.launch.record;
    record.name = simulation().locate(packet.kernel_object).kernel;
    record.device = "gpu";
    record.process = process_of(packet.kernel_object);
    record.parent = kernel.launch.parent;
    record.grid = packet.grid;
    record.groups = 1;
    record.groups_done = 0;
    for (std::size_t axis = 0; axis < packet.grid.size(); ++axis) {
      if (packet.grid[axis] == 0 || packet.group[axis] == 0) throw Error("kernel '{}' has an empty grid", record.name);
      record.group[axis] = packet.group[axis];
      kernel.group_counts[axis] = ceil_div(packet.grid[axis], packet.group[axis]);
      record.groups *= kernel.group_counts[axis];
    }
    record.vector_registers = kernel.descriptor.vector_registers;
    record.scalar_registers = kernel.descriptor.scalar_registers;
    record.local_bytes = packet.local_bytes;
    record.private_bytes = packet.private_bytes;
  }

  StallSampler& stall_sampler_for(Address kernel_object) {
    const std::string name = simulation().locate(kernel_object).kernel;
    return stall_samplers_.try_emplace(name, simulation().observers().of_stalls).first->second;
  }

  // Code is decoded once, and forgotten when it is no longer mapped.
  std::shared_ptr<gcn::DecodedCode> decoded(const Mapping& mapping) {
    if (const auto known = decoded_.find(mapping.serial); known != decoded_.end()) return known->second;
    std::erase_if(decoded_, [&](const auto& entry) {
      const Mapping* current = context_.address_space.find(entry.second->base());
      return current == nullptr || current->serial != entry.first;
    });
    return decoded_[mapping.serial] =
               std::make_shared<gcn::DecodedCode>(mapping.start, std::span(mapping.backing_start, mapping.bytes));
  }

  // Only compute units that may have room are asked, in turn, so the cost does not grow with their number.
  void consider(ComputeUnit& unit) {
    if (is_candidate_[unit.index()]) return;
    is_candidate_[unit.index()] = true;
    candidates_.push_back(&unit);
    schedule(dispatch_, dispatcher_free_at_);
  }

  // From where the last kernel left off, or small ones would all land on the first compute unit.
  void consider_all() {
    for (std::size_t step = 1; step <= units_.size(); ++step) {
      consider(units_[(last_used_unit_ + step) % units_.size()]);
    }
  }

  void dispatch() {
    while (!candidates_.empty()) {
      ComputeUnit& unit = *candidates_.front();
      candidates_.pop_front();
      is_candidate_[unit.index()] = false;
      if (const std::uint32_t wavefronts = start_group_on(unit); wavefronts > 0) {
        dispatcher_free_at_ = now() + clock().time(wavefronts * context_.parameters.launch_cycles);
        last_used_unit_ = unit.index();
        consider(unit);
        if (std::exchange(lower_priority_may_start_, false)) consider_all();
        return;
      }
    }
  }

  std::list<Kernel>::iterator behind_equals(aql::Priority priority) {
    auto place = kernels_.end();
    while (place != kernels_.begin() && std::prev(place)->launch.priority < priority) --place;
    return place;
  }

  // Kernels of one priority take turns. A lower one gets no room while they wait for any, or its small work-groups
  // could keep their large ones out.
  std::uint32_t start_group_on(ComputeUnit& unit) {
    aql::Priority waiting = aql::Priority::low;
    for (auto kernel = kernels_.begin(); kernel != kernels_.end() && kernel->launch.priority >= waiting; ++kernel) {
      if (kernel->fully_dispatched()) continue;
      waiting = kernel->launch.priority;
      const std::uint32_t wavefronts = unit.try_start_group(*kernel);
      if (wavefronts == 0) continue;
      ++kernel->groups_started;
      for (std::size_t axis = 0; axis < 3 && ++kernel->next_group[axis] == kernel->group_counts[axis]; ++axis) {
        kernel->next_group[axis] = 0;
      }
      kernel->pass_over_groups();
      lower_priority_may_start_ = kernel->fully_dispatched() && kernels_.back().launch.priority < waiting;
      kernels_.splice(behind_equals(waiting), kernels_, kernel);
      return wavefronts;
    }
    return 0;
  }

  void end_group(Kernel& kernel) {
    ++kernel.launch.record.groups_done;
    end_if_done(kernel);
  }

  void end_if_done(Kernel& kernel) {
    if (kernel.launch.record.groups_done < kernel.launch.record.groups) return;
    Message& request = kernel.request;
    kernels_.remove_if([&](const Kernel& other) { return &other == &kernel; });
    if (kernels_.empty()) watchdog_.stop();
    respond(request, now());
  }

  Context context_{*this};
  In launch_{this, "launch", method<&Gpu::accept>(this)};
  std::deque<ComputeUnit> units_;
  Watchdog watchdog_{context_, units_};
  std::list<Kernel> kernels_;  // from the highest priority down
  bool lower_priority_may_start_ = false;
  std::map<std::uint64_t, std::shared_ptr<gcn::DecodedCode>> decoded_;  // by the mapping's serial number
  std::map<std::string, StallSampler> stall_samplers_;                  // by the kernel's name
  std::deque<ComputeUnit*> candidates_;
  std::vector<bool> is_candidate_;
  std::size_t last_used_unit_ = context_.parameters.compute_units - 1;
  Time dispatcher_free_at_ = 0;
  Event dispatch_{method<&Gpu::dispatch>(this)};
};

const Registered<Model, Gpu> gpu_type{"gcn_gpu", "A dispatcher and GCN compute units that run gfx700 code"};

}  // namespace
}  // namespace triveni::gpu
