#include "sim/driver/mix/process_driver.hpp"

#include "sim/core/error.hpp"

namespace triveni::driver {

CommandId ProcessDriver::submit(Command command) {
  // Native code cannot be moved from its addresses, and the fabric holds one design.
  const auto* launch = std::get_if<Launch>(&command.work);
  const bool beyond_gpu =
      (launch != nullptr && launch->device != DeviceKind::gpu) || command.origin.device == DeviceKind::fpga;
  if (beyond_gpu && process_ != Process::first) {
    throw Error("only the first trace of a mix may have kernels on the CPU device or the FPGA");
  }
  const auto move = [this]<typename Work>(Work& work) {
    if constexpr (requires { work.code; }) work.code = own(work.code);
    if constexpr (requires { work.start; }) work.start = own(work.start);
    if constexpr (requires { own(work.to); }) work.to = own(work.to);
    if constexpr (requires { own(work.to.start); }) work.to.start = own(work.to.start);
    if constexpr (requires { own(work.from.start); }) work.from.start = own(work.from.start);
  };
  std::visit(move, command.work);
  return machine_.submit(std::move(command));
}

CommandId ProcessDriver::execute(const Stretch& stretch) {
  if (process_ == Process::first) return machine_.execute(stretch);
  Thread& thread = threads_.try_emplace(stretch.thread, *this).first->second;
  thread.recorded = stretch.stream;
  Stretch moved = stretch;
  moved.stream = &thread;
  return machine_.execute(moved);
}

void ProcessDriver::listen(std::function<void(const Notice&)> listener) {
  machine_.listen([start = start_, listener = std::move(listener)](Notice notice) {
    notice.time -= start;
    notice.children_end -= std::min(notice.children_end, start);
    listener(notice);
  });
}

const x86::Block& ProcessDriver::own(const x86::Block& block) {
  return blocks_.try_emplace(&block, own(block.address), block.code, block.instructions, block.accesses).first->second;
}

x86::Slice ProcessDriver::Thread::next(const x86::Demand& demand) {
  x86::Slice slice = recorded->next(demand);
  log.assign(slice.log.begin(), slice.log.end());
  for (auto word = log.begin(); word != log.end();) {
    const x86::Block& block = driver.own(*reinterpret_cast<const x86::Block*>(*word));
    *word++ = reinterpret_cast<std::uint64_t>(&block);
    for (std::uint32_t access = 0; access < block.accesses; ++access, ++word) *word = driver.own(*word);
  }
  slice.log = log;
  slice.next_instruction = driver.own(slice.next_instruction);
  slice.address = driver.own(slice.address);
  return slice;
}

}  // namespace triveni::driver
