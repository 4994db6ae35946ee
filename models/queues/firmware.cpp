#include "models/queues/firmware.hpp"

#include <bit>

namespace triveni {

Firmware::Pause Firmware::work(Cycle cycles) {
  owner_.schedule(resume_, owner_.now() + owner_.clock().time(cycles));
  return pause();
}

Firmware::Pause Firmware::sleep(Time until) {
  asleep_ = true;
  if (until != never) owner_.schedule(resume_, until);
  return pause();
}

void Firmware::wake() {
  if (asleep_) owner_.schedule(resume_, owner_.now());
}

void Firmware::resume() {
  asleep_ = false;
  stopped_.resume();
}

void Firmware::send(Request request, Address address, std::uint64_t bytes) {
  const AddressSpace& space = owner_.simulation().address_space();
  const Mapping* mapping = space.find(address);
  if (mapping == nullptr) mapping = space.find_system_page(address);
  offset_ = address % line_bytes;
  if (mapping == nullptr || !mapping->protection.writable || offset_ + bytes > line_bytes) {
    throw Error("{}: a kernel gave it the address {:#x}, which is not mapped, writable and aligned", owner_.key(),
                address);
  }
  ++accesses_;
  Message& message = owner_.messages().make(request, line_of(mapping->physical(address)), owner_.now());
  message.memory_type = mapping->protection.type;
  message.mask = byte_range(offset_, bytes);
  message.attachment = this;
  if (runner_ == nullptr) runner_ = owner_.simulation().find<KernelRunner>();
  if (runner_->mode() == Mode::cycle) return memory_.send(message);
  // In functional mode kernels work behind the caches.
  access_backing_store(space, message);
  on_response(message);
}

void Firmware::on_response(Message& message) {
  if (message.request == Request::read) line_ = message.data;
  owner_.schedule(resume_, message.time);
  owner_.messages().recycle(message);
}

AtomicUpdate::Effect Firmware::apply(const Message& request, std::byte* line) {
  const std::size_t bytes = std::popcount(request.mask);
  std::memcpy(&line_[offset_], line + offset_, bytes);
  change_(line + offset_);
  return {std::memcmp(&line_[offset_], line + offset_, bytes) == 0 ? 0 : request.mask};
}

}  // namespace triveni
