#include "sim/compiler/fpga/channels.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

#include "sim/compiler/fpga/ir.hpp"
#include "sim/fpga/validation.hpp"

namespace triveni::fpga {
namespace {

struct ChannelArray {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint64_t stride = 0;
  std::vector<Leaf> words;
};

// A union's type shows only one of its members.
bool holds_union(llvm::Type* type) {
  const auto* structure = llvm::dyn_cast<llvm::StructType>(type);
  if (structure != nullptr && structure->hasName() && structure->getName().starts_with("union.")) return true;
  return llvm::any_of(type->subtypes(), holds_union);
}

std::vector<Leaf> words_of(llvm::Type* element, const llvm::DataLayout& layout) {
  if (!holds_union(element)) return leaves_of(element, layout);
  const std::uint64_t bytes = layout.getTypeAllocSize(element);
  const std::uint64_t width = llvm::MinAlign(bytes, 4);
  return leaves_of(llvm::ArrayType::get(llvm::Type::getIntNTy(element->getContext(), 8 * width), bytes / width),
                   layout);
}

ChannelArray declare_channels(const llvm::GlobalVariable& variable, Declarations& declarations, Program& program) {
  const Declaration declaration = declarations.of(variable);
  const auto require = [&](bool holds, std::string_view fault, std::uint64_t limit) {
    if (!holds) throw SourceError(declaration.place, fmt::format(fmt::runtime(fault), declaration.name, limit));
  };
  std::vector names{declaration.name};
  llvm::Type* element = variable.getValueType();
  for (; element->isArrayTy(); element = element->getArrayElementType()) {
    require(program.channels.size() + names.size() * element->getArrayNumElements() <= limits::channels,
            "with {}, the program has more than {} channels", limits::channels);
    for (const std::string& row : std::exchange(names, {})) {
      for (std::uint64_t at = 0; at < element->getArrayNumElements(); ++at)
        names.push_back(fmt::format("{}[{}]", row, at));
    }
  }
  const llvm::DataLayout& layout = variable.getDataLayout();
  ChannelArray array{.first = static_cast<std::uint32_t>(program.channels.size()),
                     .count = static_cast<std::uint32_t>(names.size()),
                     .stride = layout.getTypeAllocSize(element)};
  if (array.stride <= 8 * limits::channel_words) array.words = words_of(element, layout);
  require(!array.words.empty() && array.words.size() <= limits::channel_words,
          "an element of channel {} must have from 1 to {} scalars", limits::channel_words);

  Channel channel{.place = declarations.index_of(declaration.place),
                  .words = static_cast<std::uint32_t>(array.words.size()),
                  .depth = declaration.number("depth", 0, 0, limits::channel_depth)};
  for (const Leaf& word : array.words) channel.bits += word.bits;
  for (const std::string& name : names) program.channels.emplace_back(channel).name = name;
  return array;
}

void pass_words(llvm::CallInst& call, const ChannelArray& array, llvm::Value* offset) {
  llvm::IRBuilder<> builder(&call);
  const bool reads = constant_argument(call, 2, "the direction") != 0;
  const bool waits = constant_argument(call, 3, "the waiting") != 0;
  const auto kinds = reads ? std::pair(Kind::read, Kind::try_read) : std::pair(Kind::write, Kind::try_write);
  const auto address_of = [&](const Leaf& word) {
    return builder.CreateConstGEP1_32(builder.getInt8Ty(), call.getArgOperand(1), word.offset);
  };
  std::vector<llvm::Value*> arguments{builder.getInt32(static_cast<unsigned>(waits ? kinds.first : kinds.second)),
                                      builder.getInt32(array.first), builder.getInt32(array.count),
                                      builder.CreateExactSDiv(offset, builder.getInt64(array.stride))};
  std::vector<llvm::Type*> results{builder.getInt1Ty()};
  for (const Leaf& word : array.words) {
    if (reads) results.push_back(word.type);
    if (!reads) arguments.push_back(builder.CreateAlignedLoad(word.type, address_of(word), llvm::Align(1)));
  }
  auto* type = llvm::FunctionType::get(llvm::StructType::get(call.getContext(), results), true);
  llvm::CallInst* move = builder.CreateCall(
      llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, channel_call, call.getModule()), arguments);
  move->setOnlyAccessesInaccessibleMemory();
  move->setConvergent();  // so that it is not copied
  move->setDoesNotThrow();
  for (unsigned at = 1; at < results.size(); ++at) {
    builder.CreateAlignedStore(builder.CreateExtractValue(move, at), address_of(array.words[at - 1]), llvm::Align(1));
  }
  replace(call, builder.CreateExtractValue(move, 0));
}

}  // namespace

void read_channels(llvm::Module& module, Declarations& declarations, Program& program) {
  llvm::DenseMap<const llvm::Value*, ChannelArray> arrays;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (declarations.of(variable).has("channel")) arrays[&variable] = declare_channels(variable, declarations, program);
  }
  for (llvm::Function& function : module) {
    for (llvm::CallInst* call : calls_of(function, "__fpga_channel")) {
      llvm::IRBuilder<> builder(call);
      llvm::Value* offset = builder.getInt64(0);
      llvm::Value* end = call->getArgOperand(0);
      for (; llvm::isa<llvm::GEPOperator>(end); end = llvm::cast<llvm::User>(end)->getOperand(0)) {
        offset =
            builder.CreateNSWAdd(offset, emitGEPOffset(&builder, module.getDataLayout(), llvm::cast<llvm::User>(end)));
      }
      if (!arrays.contains(end)) throw SourceError(place_of(*call), "the first argument is not a channel");
      if (const Declaration declaration = declarations.of(*end); declaration.has("io")) {
        throw SourceError(place_of(*call), declaration.name + " is an I/O channel, but the fabric has no pins");
      }
      pass_words(*call, arrays[end], offset);
    }
  }
}

void check_channel_ends(const Program& program) {
  struct End {
    const Kernel* kernel;
    std::uint32_t place;
  };
  std::map<std::pair<std::uint64_t, bool>, End> ends;
  for (const Kernel& kernel : program.kernels) {
    for (const Node& node : kernel.nodes) {
      const bool reads = node.kind == Kind::read || node.kind == Kind::try_read;
      if (!reads && node.kind != Kind::write && node.kind != Kind::try_write) continue;
      const End& first = ends.try_emplace({node.immediate, reads}, &kernel, node.place).first->second;
      if (first.kernel == &kernel) continue;
      throw SourceError(
          program.places[node.place],
          fmt::format(
              "kernel {0} {1} channel {2}, which {3} {4} also {1} at {5}. A channel has one writer and one reader",
              kernel.name, reads ? "reads" : "writes", program.channels[node.immediate].name,
              first.kernel->name == kernel.name ? "another compute unit of" : "kernel", first.kernel->name,
              program.source_of(first.place)));
    }
  }
}

}  // namespace triveni::fpga
