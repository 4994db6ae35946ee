// The x86 cores as the rest of the machine sees them.
#include <deque>

#include "models/cpu/core.hpp"
#include "sim/x86/processor.hpp"

namespace triveni::cpu {
namespace {

class Cpu final : public Model, public x86::Processor {
public:
  explicit Cpu(const Setup& setup) : Model(setup) {
    check_shape(design_.l1i_size, line_bytes * design_.l1i_ways, "l1i_size", "l1i_ways");
    check_shape(design_.l1d_size, line_bytes * design_.l1d_ways, "l1d_size", "l1d_ways");
    check_shape(design_.coalescing_size, line_bytes * design_.coalescing_ways, "coalescing_size", "coalescing_ways");
    check_shape(design_.l2_itlb_entries, design_.l2_itlb_ways, "l2_itlb_entries", "l2_itlb_ways");
    check_shape(design_.l2_dtlb_entries, design_.l2_dtlb_ways, "l2_dtlb_entries", "l2_dtlb_ways");
    for (std::size_t core = 0; core < core_count_; ++core) sites_.emplace_back(*this);
  }

  Properties properties() const override {
    using enum x86::HostCode;
    const x86::HostCode host_code = *host_code_ == "all" ? all : *host_code_ == "none" ? none : concurrent;
    return {core_count_, Design::cores_per_module, clock().hertz(), host_code};
  }

  void run(std::size_t core, x86::Stream& stream, Time start, Callback<void(std::size_t)> done) override {
    sites_.at(core).run(stream, start, done);
  }

private:
  // The place of one core. The core itself is built when it is first needed at cycle level.
  class Site {
  public:
    explicit Site(Cpu& cpu) : cpu_(cpu) {}

    void run(x86::Stream& stream, Time start, Callback<void(std::size_t)> done) {
      done_ = done;
      if (cpu_.simulation().mode() == Mode::functional) {
        functional_stream_ = &stream;
        return cpu_.schedule(functional_step_, start);
      }
      if (!core_) {
        core_ = std::make_unique<Core>(cpu_.design_, cpu_.statistics_, cpu_.module_of(memory_.index()), memory_,
                                       method<&Site::finish>(this));
      }
      core_->run(stream, start);
    }

  private:
    static constexpr std::uint32_t functional_slice = 10'000;

    // One instruction a cycle, and no memory system.
    void step_functionally() {
      if (functional_stream_ == nullptr) return finish();
      const Time now = cpu_.now();
      // Fast-forwarding has ended.
      if (cpu_.simulation().mode() == Mode::cycle) return run(*std::exchange(functional_stream_, nullptr), now, done_);
      const x86::Slice slice = functional_stream_->next({now, cpu_.clock().cycle_at(now), functional_slice});
      if (slice.is_last()) functional_stream_ = nullptr;
      cpu_.statistics_.instructions += slice.instructions;
      cpu_.statistics_.cycles += slice.instructions;
      cpu_.schedule(functional_step_, now + cpu_.clock().time(slice.instructions));
    }

    void finish() { done_(memory_.index()); }
    void on_response(Message& message) { core_->caches().on_response(message); }
    void on_revoke(Out& /*socket*/, Address line, Permission left, Revocation cause) {
      if (core_) core_->caches().revoke(line, left, cause);
    }

    Cpu& cpu_;
    Out memory_{&cpu_, "memory", {method<&Site::on_response>(this), {}, method<&Site::on_revoke>(this)}};
    std::unique_ptr<Core> core_;
    Callback<void(std::size_t)> done_;
    x86::Stream* functional_stream_ = nullptr;
    Event functional_step_{method<&Site::step_functionally>(this)};
  };

  void check_shape(std::uint64_t size, std::uint64_t set, std::string_view size_name, std::string_view ways) const {
    if (size % set != 0) refuse(fmt::format("{} must be a whole number of sets", size_name), {size_name, ways});
  }

  Module& module_of(std::size_t core) {
    std::unique_ptr<Module>& module = modules_[core / Design::cores_per_module];
    if (!module) module = std::make_unique<Module>(design_);
    return *module;
  }

  Param core_count_{this, "cores", {Unit::count, 4, 1, 64, "Cores, two to a module"}};
  TextParam host_code_{
      this, "host_code", {"concurrent", {"concurrent", "all", "none"}, "When the program's own threads are timed"}};
  Design design_{this};
  Statistics statistics_{this};
  EnergyModel energy_{this, core_count_, design_, statistics_};
  std::vector<std::unique_ptr<Module>> modules_{ceil_div(core_count_, Design::cores_per_module)};
  std::deque<Site> sites_;
};

const Registered<Model, Cpu> cpu_type{"x86_cpu", "Out-of-order x86-64 cores, in modules of two"};

}  // namespace
}  // namespace triveni::cpu
