#include "sim/opencl/object.hpp"

#include <deque>
#include <unordered_set>

namespace triveni::opencl {

// What a handle points to. The loader reads `dispatch` without any check, so a slot outlives its object.
struct Object::Slot {
  const cl_icd_dispatch* dispatch = &dispatch_table();
  Object* object = nullptr;
};

struct Object::Slots {
  // A slot rests for this many releases, so that a stale handle is refused and not taken for a new object.
  static constexpr std::size_t rest = 4096;

  std::deque<Slot> all;
  std::unordered_set<const void*> addresses;
  std::deque<Slot*> free;

  Slot* take() {
    if (free.size() <= rest) {
      addresses.insert(&all.emplace_back());
      return &all.back();
    }
    Slot* slot = free.front();
    free.pop_front();
    return slot;
  }
};

// Like all state of this library it is never destroyed: the program's static destructors may still call the API.
Object::Slots& Object::slots() {
  static auto& slots = *new Slots;
  return slots;
}

Object::Object() : slot_(slots().take()) { slot_->object = this; }

Object::~Object() {
  slot_->object = nullptr;
  slots().free.push_back(slot_);
}

Object* Object::named_by(const void* handle) {
  Object* object = slots().addresses.contains(handle) ? static_cast<const Slot*>(handle)->object : nullptr;
  // A destructor callback may name the very object that is being destroyed.
  return object && !object->weak_from_this().expired() ? object : nullptr;
}

void Object::retain() {
  if (references_++ == 0) self_ = shared_from_this();
}

bool Object::release() {
  if (references_ == 0) return false;
  if (--references_ == 0) self_.reset();
  return true;
}

}  // namespace triveni::opencl
