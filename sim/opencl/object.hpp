// What all OpenCL objects share: a handle that can be checked, and a reference count.
#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <span>
#include <utility>

namespace triveni::opencl {

// Ends an API call with an error code.
struct Failure {
  cl_int code;
  void* result = nullptr;  // clLinkProgram returns an object even when it fails
};

inline void require(bool condition, cl_int code) {
  if (!condition) throw Failure{code};
}

// A count and a pointer, which must both be given or both be left out.
template <typename Element>
std::span<Element> optional_list(cl_uint count, Element* elements, cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (elements == nullptr), code);
  return {elements, count};
}

template <typename Element>
std::span<Element> required_list(cl_uint count, Element* elements) {
  require(count > 0, CL_INVALID_VALUE);
  return optional_list(count, elements);
}

const cl_icd_dispatch& dispatch_table();

// An object lives while the program holds a reference to it, or another object holds a shared_ptr.
class Object : public std::enable_shared_from_this<Object> {
public:
  Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  // Null unless `handle` names a live object. Any value is safe to ask about.
  static Object* named_by(const void* handle);

  cl_uint references() const { return references_; }
  void retain();
  // False if the program held no reference.
  bool release();

protected:
  struct Slot;
  Slot* slot() const { return slot_; }

private:
  struct Slots;
  static Slots& slots();

  Slot* slot_;
  cl_uint references_ = 0;
  std::shared_ptr<Object> self_;  // set while there are references
};

// The base of each kind of object. `invalid_code` answers a handle that is not of this kind.
template <typename Self, typename HandleType, cl_int invalid_code>
class Kind : public Object {
public:
  using Handle = HandleType;
  static constexpr cl_int invalid = invalid_code;

  static std::shared_ptr<Self> find(Handle handle, cl_int code = invalid) {
    auto* object = dynamic_cast<Self*>(named_by(handle));
    require(object != nullptr, code);
    return object->shared();
  }

  template <typename... Arguments>
  static Handle create(Arguments&&... arguments) {
    return std::make_shared<Self>(std::forward<Arguments>(arguments)...)->hand_out();
  }

  Handle handle() const { return reinterpret_cast<Handle>(slot()); }
  std::shared_ptr<Self> shared() { return std::static_pointer_cast<Self>(shared_from_this()); }

  // Gives the program a reference.
  Handle hand_out() {
    retain();
    return handle();
  }

private:
  friend Self;
  Kind() = default;
};

template <typename Type>
void retain_object(Type& object) {
  object.retain();
}

template <typename Type>
void release_object(Type& object) {
  require(object.release(), Type::invalid);
}

}  // namespace triveni::opencl
