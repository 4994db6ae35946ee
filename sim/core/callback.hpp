#pragma once

#include <utility>

namespace triveni {

// A member function with its object: two words, one indirect call and no allocation.
template <typename Signature>
class Callback;

template <auto Member, typename Object>
struct BoundMethod {
  Object* object;

  template <typename... Arguments>
  auto operator()(Arguments&&... arguments) const {
    return (object->*Member)(std::forward<Arguments>(arguments)...);
  }
};

// Write `method<&Cache::accept>(this)` wherever a Callback is wanted.
template <auto Member, typename Object>
BoundMethod<Member, Object> method(Object* object) {
  return {object};
}

template <typename Result, typename... Arguments>
class Callback<Result(Arguments...)> {
public:
  Callback() = default;

  template <auto Member, typename Object>
  Callback(BoundMethod<Member, Object> bound)
      : object_(bound.object), call_([](void* object, Arguments... arguments) -> Result {
          return (static_cast<Object*>(object)->*Member)(std::forward<Arguments>(arguments)...);
        }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Arguments... arguments) const { return call_(object_, std::forward<Arguments>(arguments)...); }

private:
  void* object_ = nullptr;
  Result (*call_)(void*, Arguments...) = nullptr;
};

}  // namespace triveni
