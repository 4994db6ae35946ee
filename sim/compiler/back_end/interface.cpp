#include "sim/compiler/back_end/interface.hpp"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>

#include <array>
#include <bit>

#include "sim/isa/cpu_kernel.hpp"

namespace triveni::compiler {
namespace {

using nlohmann::json;

// Clang lists these for each kernel, with one entry for each argument.
std::string text_about(const llvm::Argument& argument, const char* list) {
  const llvm::MDNode* node = argument.getParent()->getMetadata(list);
  return llvm::cast<llvm::MDString>(node->getOperand(argument.getArgNo()))->getString().str();
}

std::uint64_t number_in(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

std::string space_of(const llvm::Argument& argument) {
  constexpr std::array spaces{"private", "global", "constant", "local", "generic"};
  return spaces.at(number_in(*argument.getParent()->getMetadata("kernel_arg_addr_space"), argument.getArgNo()));
}

std::string kind_of(const llvm::Argument& argument) {
  const std::string type = text_about(argument, "kernel_arg_base_type");
  if (text_about(argument, "kernel_arg_type_qual") == "pipe") return "pipe";
  if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) return "by_value";
  if (type == "sampler_t") return "sampler";
  if (type == "queue_t") return "queue";
  if (text_about(argument, "kernel_arg_access_qual") != "none") return "image";
  return space_of(argument) == "local" ? "dynamic_shared_pointer" : "global_buffer";
}

std::string vector_hint(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const unsigned size = std::countr_zero(type->getScalarSizeInBits() / 8);
  std::string name = type->isFPOrFPVectorTy() ? std::array{"", "half", "float", "double"}.at(size)
                                              : std::array{"char", "short", "int", "long"}.at(size);
  if (type->isIntOrIntVectorTy() && number_in(hint, 1) == 0) name.insert(0, "u");
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    name += std::to_string(vector->getNumElements());
  return name;
}

// Each argument goes to the next multiple of its alignment, as on the GPU.
class Segment {
public:
  std::uint32_t add(json entry, std::uint64_t size, llvm::Align alignment) {
    const std::uint32_t offset = llvm::alignTo(bytes_, alignment);
    entry.update({{".offset", offset}, {".size", size}});
    entries_.push_back(std::move(entry));
    bytes_ = offset + size;
    alignment_ = std::max(alignment_, alignment);
    return offset;
  }

  std::uint32_t add_hidden(const char* kind) { return add({{".value_kind", kind}}, 8, llvm::Align(8)); }

  std::uint32_t add(const llvm::Argument& argument) {
    const std::string kind = kind_of(argument);
    json entry{{".name", text_about(argument, "kernel_arg_name")},
               {".type_name", text_about(argument, "kernel_arg_type")},
               {".value_kind", kind}};
    if (kind == "global_buffer" || kind == "dynamic_shared_pointer") entry[".address_space"] = space_of(argument);
    if (const std::string access = text_about(argument, "kernel_arg_access_qual"); access != "none")
      entry[".access"] = access;
    for (const std::string word : {"const", "restrict", "volatile", "pipe"}) {
      if (text_about(argument, "kernel_arg_type_qual").find(word) != std::string::npos) entry[".is_" + word] = true;
    }
    if (kind == "dynamic_shared_pointer") {
      entry[".pointee_align"] = argument.getParamAlign().valueOrOne().value();
      return add(entry, 4, llvm::Align(4));
    }
    const llvm::DataLayout& layout = argument.getParent()->getDataLayout();
    if (argument.hasByValAttr()) {
      return add(entry, layout.getTypeAllocSize(argument.getParamByValType()), argument.getParamAlign().valueOrOne());
    }
    return add(entry, layout.getTypeAllocSize(argument.getType()), layout.getABITypeAlign(argument.getType()));
  }

  json description() const {
    return {{".args", entries_}, {".kernarg_segment_size", bytes_}, {".kernarg_segment_align", alignment_.value()}};
  }

private:
  json entries_ = json::array();
  std::uint64_t bytes_ = 0;
  llvm::Align alignment_{8};
};

Kernel describe(llvm::Function& function, bool prints) {
  Kernel kernel{&function};
  Segment segment;
  for (const llvm::Argument& argument : function.args()) {
    using enum Kernel::Argument::Kind;
    const auto kind = argument.hasByValAttr() ? structure : space_of(argument) == "local" ? local_pointer : value;
    kernel.arguments.push_back({kind, argument.getType(), segment.add(argument)});
  }
  kernel.global_offset_at = segment.add_hidden("hidden_global_offset_x");
  segment.add_hidden("hidden_global_offset_y");
  segment.add_hidden("hidden_global_offset_z");
  if (prints) kernel.printf_buffer_at = segment.add_hidden("hidden_printf_buffer");

  json& description = kernel.description = segment.description();
  const llvm::MDNode& version = *function.getParent()->getNamedMetadata("opencl.ocl.version")->getOperand(0);
  description[".language_version"] = {number_in(version, 0), number_in(version, 1)};
  description.update({{".name", function.getName().str()},
                      {".symbol", function.getName().str() + ".group"},
                      {".sgpr_count", 0},
                      {".vgpr_count", 0},
                      {".max_flat_workgroup_size", x86::largest_group}});
  for (const auto& [attribute, key] :
       {std::pair{"reqd_work_group_size", ".reqd_workgroup_size"}, {"work_group_size_hint", ".workgroup_size_hint"}}) {
    if (const llvm::MDNode* sizes = function.getMetadata(attribute)) {
      description[key] = {number_in(*sizes, 0), number_in(*sizes, 1), number_in(*sizes, 2)};
    }
  }
  if (const llvm::MDNode* hint = function.getMetadata("vec_type_hint"))
    description[".vec_type_hint"] = vector_hint(*hint);
  return kernel;
}

// The record is the call's number, and then each argument as it is passed.
std::string lower_call(llvm::CallInst& call, std::uint32_t number) {
  llvm::IRBuilder<> builder(&call);
  std::vector<llvm::Value*> values{builder.getInt32(number)};
  std::vector<llvm::Type*> types{builder.getInt32Ty()};
  std::string format = fmt::format("{}:{}:", number, call.arg_size());
  std::uint64_t bytes = sizeof number;
  for (llvm::Use& argument : call.args()) {
    llvm::Type* in_memory = call.getParamByValType(argument.getOperandNo());
    values.push_back(in_memory == nullptr ? argument.get() : builder.CreateLoad(in_memory, argument));
    types.push_back(values.back()->getType());
    const std::uint64_t size = call.getDataLayout().getTypeAllocSize(types.back());
    format += fmt::format("{}:", size);
    bytes += size;
  }
  auto* type = llvm::StructType::get(call.getContext(), types, true);
  llvm::Value* record = llvm::IRBuilder<>(&call.getFunction()->front().front()).CreateAlloca(type);
  for (unsigned index = 0; index < values.size(); ++index) {
    builder.CreateAlignedStore(values[index], builder.CreateStructGEP(type, record, index), llvm::Align(1));
  }
  const llvm::FunctionCallee append =
      call.getModule()->getOrInsertFunction("__printf", builder.getInt32Ty(), record->getType(), builder.getInt32Ty());
  call.replaceAllUsesWith(builder.CreateCall(append, {record, builder.getInt32(bytes)}));
  call.eraseFromParent();
  return format;
}

}  // namespace

std::vector<std::string> lower_printf(llvm::Module& program) {
  std::vector<std::string> formats;
  llvm::Function* print = program.getFunction("printf");
  if (print == nullptr || !print->isDeclaration()) return formats;
  for (llvm::User* user : llvm::make_early_inc_range(print->users())) {
    formats.push_back(lower_call(*llvm::cast<llvm::CallInst>(user), formats.size() + 1));
  }
  return formats;
}

std::vector<Kernel> describe_kernels(llvm::Module& program, bool prints) {
  std::vector<Kernel> kernels;
  for (llvm::Function& function : program) {
    if (!function.isDeclaration() && function.hasMetadata("kernel_arg_name"))
      kernels.push_back(describe(function, prints));
  }
  return kernels;
}

std::string metadata_of(const std::vector<Kernel>& kernels, const std::vector<std::string>& formats) {
  json document{{"amdhsa.kernels", json::array()}, {"amdhsa.printf", formats}};
  for (const Kernel& kernel : kernels) document["amdhsa.kernels"].push_back(kernel.description);
  std::string content;
  json::to_msgpack(document, content);
  return content;
}

}  // namespace triveni::compiler
