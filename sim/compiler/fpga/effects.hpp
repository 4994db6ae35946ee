// Makes the nodes of what has an effect or depends on the launch: accesses, fences, channels and work-item functions.
#pragma once

#include "sim/compiler/fpga/memories.hpp"
#include "sim/compiler/fpga/values.hpp"

namespace triveni::fpga {

class Effects {
public:
  Effects(Draft& draft, Values& values, Memories& memories)
      : draft_(draft), values_(values), builder_(values.builder()), memories_(memories) {}

  // Nothing if the instruction is not of these kinds.
  std::optional<Parts> perform(const llvm::Instruction& instruction, Value predicate);

private:
  struct Request {
    Kind kind = Kind::load;
    Value predicate = no_value;
    const llvm::Value* pointer = nullptr;
    Access access;
    std::vector<std::uint32_t> memories;
  };

  Request request(Kind kind, Value predicate, const llvm::Value& pointer, bool is_volatile);
  Value access(const Request& request, std::uint64_t offset, unsigned bits, Value value = no_value,
               Value expected = no_value);
  Parts load(const llvm::LoadInst& load, Value predicate);
  Parts store(const llvm::StoreInst& store, Value predicate);
  Parts update(const llvm::Instruction& atomic, Value predicate);
  Parts move_element(const llvm::CallInst& call, Value predicate);
  std::optional<Parts> call(const llvm::CallInst& call, Value predicate);

  Draft& draft_;
  Values& values_;
  Builder& builder_;
  Memories& memories_;
};

}  // namespace triveni::fpga
