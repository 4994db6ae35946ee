#include "sim/opencl/shared_memory.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "sim/opencl/device.hpp"
#include "sim/opencl/entry.hpp"
#include "sim/opencl/submission.hpp"

namespace triveni::opencl {
namespace {

// By start.
std::map<Address, std::shared_ptr<SharedMemory>>& shared_allocations() {
  static auto& allocations = *new std::map<Address, std::shared_ptr<SharedMemory>>;
  return allocations;
}

driver::Sharing sharing_of(cl_svm_mem_flags flags) {
  constexpr cl_svm_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  require(std::popcount(flags & access) <= 1, CL_INVALID_VALUE);
  switch (flags & ~access) {
    case 0: return driver::Sharing::coarse;
    case CL_MEM_SVM_FINE_GRAIN_BUFFER: return driver::Sharing::fine;
    case CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS: return driver::Sharing::atomics;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

SharedMemory::SharedMemory(Context& context, cl_svm_mem_flags flags, std::size_t bytes, std::size_t alignment)
    : context_(context.shared()),
      sharing_(sharing_of(flags)),
      memory_(session::driver().allocate(bytes + alignment - page_bytes, sharing_), CL_OUT_OF_RESOURCES),
      start_(round_up(memory_.address(), alignment)),
      bytes_(bytes) {
  require(address_of(session::driver().view(start_, bytes).data()) == start_, CL_OUT_OF_HOST_MEMORY);
}

std::shared_ptr<SharedMemory> SharedMemory::holding(const void* pointer, std::size_t bytes, cl_int code) {
  const Address address = address_of(pointer);
  require(address != 0 && address + bytes >= address, code);
  const auto next = shared_allocations().upper_bound(address);
  if (next == shared_allocations().begin()) return nullptr;
  const std::shared_ptr<SharedMemory>& memory = std::prev(next)->second;
  const Address end = memory->start_ + memory->bytes_;
  if (address >= end) return nullptr;
  require(address + bytes <= end, code);
  return memory;
}

void SharedMemory::free(const Context& context, const void* pointer) {
  const auto found = shared_allocations().find(address_of(pointer));
  if (found != shared_allocations().end() && found->second->context_.get() == &context)
    shared_allocations().erase(found);
}

namespace {

void* allocate_shared(Context& context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
  require(bytes > 0 && bytes <= context.devices().largest_buffer() && std::popcount(alignment) <= 1, CL_INVALID_VALUE);
  const auto is_coherent = [](const Device* device) { return device->properties().coherent; };
  require(!(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) || std::ranges::any_of(context.devices(), is_coherent),
          CL_INVALID_VALUE);
  auto memory = std::make_shared<SharedMemory>(context, flags, bytes, std::max<std::size_t>(alignment, page_bytes));
  const Address start = memory->start();
  shared_allocations().emplace(start, std::move(memory));
  return reinterpret_cast<void*>(start);
}

void free_shared(Context& context, void* pointer) { SharedMemory::free(context, pointer); }

using FreeFunction = void (*)(cl_command_queue, cl_uint, void**, void*);

void enqueue_free(Queue& queue, cl_uint count, void** list, FreeFunction function, void* user_data, cl_uint wait_count,
                  const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_SVM_FREE, wait_count, waits, event);
  const std::span pointers = optional_list(count, list);
  if (!function) {
    submission.submit(driver::Marker{});
    // The driver keeps the memory until that command has finished.
    for (void* pointer : pointers) SharedMemory::free(queue.context(), pointer);
    return;
  }
  const auto completed = std::make_shared<bool>(false);  // and not cancelled
  const CommandId command = submission.submit(driver::Marker{}, false, [completed] { *completed = true; });
  const auto held = std::make_shared<std::pair<std::shared_ptr<Queue>, std::vector<void*>>>(
      queue.shared(), std::vector(pointers.begin(), pointers.end()));
  const Callback callback = [function, handle = queue.handle(), count, first = held->second.data(), user_data] {
    std::vector<void*> copy(count);  // in the program's heap
    in_turn([&] { std::copy_n(first, count, copy.data()); });
    function(handle, count, copy.data(), user_data);
  };
  when_finished(command, [=] {
    if (*completed) call_on_return(callback, held);
  });
}

}  // namespace

void add_shared_memory_entries(cl_icd_dispatch& table) {
  // These two have no way to return an error code.
  table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
    return entry<allocate_shared>(context, flags, bytes, alignment, nullptr);
  };
  table.clSVMFree = [](cl_context context, void* pointer) { entry<free_shared>(context, pointer); };
  table.clEnqueueSVMFree = entry<enqueue_free>;
}

}  // namespace triveni::opencl
