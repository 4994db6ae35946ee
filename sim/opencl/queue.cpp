#include "sim/opencl/queue.hpp"

#include <CL/cl_ext.h>

#include <map>

#include "sim/opencl/device.hpp"
#include "sim/opencl/device_queue.hpp"
#include "sim/opencl/entry.hpp"
#include "sim/opencl/submission.hpp"

namespace triveni::opencl {

Queue::Queue(Context& context, cl_device_id device, cl_command_queue_properties properties, aql::Priority priority)
    : context_(context.shared()), device_(context.devices().find(device)), properties_(properties) {
  static std::uint32_t queues_made = 0;
  require((properties & ~Device::queue_properties) == 0, CL_INVALID_VALUE);
  origin_ = {++queues_made, !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), priority};
  origin_.device = device_.traits().kind;
  context.note_queue_on(device_);
}

CommandId Queue::enqueue(cl_command_type type, driver::Command command, Commands::Watcher watcher) {
  constexpr std::size_t widest_frontier = 256;
  command.origin = origin_;
  command.origin.sole_follower &= command.after.empty();
  const bool follows_all =
      origin_.in_order || (command.after.empty() && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER));
  if (follows_all) {
    command.after.insert(command.after.end(), frontier_.begin(), frontier_.end());
    frontier_.clear();
  } else if (barrier_ != 0) {
    command.after.push_back(barrier_);
  }
  const CommandId id = Commands::get().next_id();
  frontier_.push_back(id);
  if (type == CL_COMMAND_BARRIER) barrier_ = id;
  origin_.sole_follower = origin_.in_order && !watcher;
  Commands::get().submit(std::move(command), std::move(watcher));
  if (frontier_.size() >= widest_frontier) gather();
  return id;
}

// Lets one marker stand for the whole frontier.
void Queue::gather() { enqueue(CL_COMMAND_MARKER, {driver::Marker{}}, {}); }

void Queue::finish() {
  origin_.sole_follower = false;
  // A copy, since other threads may enqueue meanwhile. One marker would not do: it can be cancelled early.
  for (const CommandId command : std::vector(frontier_)) session::wait(command);
}

namespace {

cl_command_queue create_queue(Context& context, cl_device_id device, cl_command_queue_properties properties) {
  return Queue::create(context, device, properties);
}

aql::Priority priority_of(cl_queue_properties hint) {
  switch (hint) {
    case CL_QUEUE_PRIORITY_HIGH_KHR: return aql::Priority::high;
    case CL_QUEUE_PRIORITY_MED_KHR: return aql::Priority::normal;
    case CL_QUEUE_PRIORITY_LOW_KHR: return aql::Priority::low;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

cl_command_queue create_queue_with_properties(Context& context, cl_device_id device, const cl_queue_properties* list) {
  const bool on_gpu = context.devices().find(device).traits().kind == DeviceKind::gpu;
  std::map<cl_queue_properties, cl_queue_properties> given;
  for (; list && list[0] != 0; list += 2) {
    const bool known = list[0] == CL_QUEUE_PROPERTIES || list[0] == CL_QUEUE_SIZE || list[0] == CL_QUEUE_PRIORITY_KHR;
    require(known && given.emplace(list[0], list[1]).second, CL_INVALID_VALUE);
  }
  const cl_command_queue_properties properties = given[CL_QUEUE_PROPERTIES];
  aql::Priority priority = aql::Priority::normal;
  if (given.contains(CL_QUEUE_PRIORITY_KHR)) {
    priority = priority_of(given[CL_QUEUE_PRIORITY_KHR]);
    require(on_gpu && !(properties & CL_QUEUE_ON_DEVICE), CL_INVALID_QUEUE_PROPERTIES);
  }
  if (properties & CL_QUEUE_ON_DEVICE) {
    return DeviceQueue::open(context, context.devices().find(device), properties, given[CL_QUEUE_SIZE]);
  }
  require(!given.contains(CL_QUEUE_SIZE), CL_INVALID_VALUE);
  return Queue::create(context, device, properties, priority);
}

std::shared_ptr<Object> any_queue(cl_command_queue handle) {
  if (DeviceQueue* on_device = DeviceQueue::named(handle)) return on_device->shared();
  return Queue::find(handle);
}

void retain_queue(cl_command_queue handle) { any_queue(handle)->retain(); }
void release_queue(cl_command_queue handle) { require(any_queue(handle)->release(), Queue::invalid); }

Info queue_info(cl_command_queue handle, cl_command_queue_info name) {
  if (const DeviceQueue* on_device = DeviceQueue::named(handle)) return on_device->info(name);
  const Queue& queue = *Queue::find(handle);
  switch (name) {
    case CL_QUEUE_CONTEXT: return queue.context().handle();
    case CL_QUEUE_DEVICE: return queue.device().handle();
    case CL_QUEUE_REFERENCE_COUNT: return queue.references();
    case CL_QUEUE_PROPERTIES: return queue.properties();
    case CL_QUEUE_SIZE: throw Failure{CL_INVALID_COMMAND_QUEUE};  // only a queue on the device has one
    default: throw Failure{CL_INVALID_VALUE};
  }
}

// Commands go to the driver as they are enqueued.
void flush_queue(Queue&) {}

void finish_queue(Queue& queue) { queue.finish(); }

template <cl_command_type type>
void enqueue_point(Queue& queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission(queue, type, wait_count, waits, event).submit(driver::Marker{});
}

// The next three are OpenCL 1.1's.
void enqueue_marker(Queue& queue, cl_event* event) {
  require(event != nullptr, CL_INVALID_VALUE);
  enqueue_point<CL_COMMAND_MARKER>(queue, 0, nullptr, event);
}

void enqueue_barrier(Queue& queue) { enqueue_point<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr); }

void enqueue_wait_for_events(Queue& queue, cl_uint wait_count, const cl_event* waits) {
  for (cl_event event : required_list(wait_count, waits)) Event::find(event);
  enqueue_point<CL_COMMAND_BARRIER>(queue, wait_count, waits, nullptr);
}

}  // namespace

void add_queue_entries(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<create_queue>;
  table.clCreateCommandQueueWithProperties = entry<create_queue_with_properties>;
  table.clRetainCommandQueue = entry<retain_queue>;
  table.clReleaseCommandQueue = entry<release_queue>;
  table.clGetCommandQueueInfo = entry<queue_info>;
  table.clFlush = entry<flush_queue>;
  table.clFinish = entry<finish_queue>;
  table.clEnqueueMarkerWithWaitList = entry<enqueue_point<CL_COMMAND_MARKER>>;
  table.clEnqueueBarrierWithWaitList = entry<enqueue_point<CL_COMMAND_BARRIER>>;
  table.clEnqueueMarker = entry<enqueue_marker>;
  table.clEnqueueBarrier = entry<enqueue_barrier>;
  table.clEnqueueWaitForEvents = entry<enqueue_wait_for_events>;
}

}  // namespace triveni::opencl
