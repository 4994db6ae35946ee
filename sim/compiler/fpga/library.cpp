#include "sim/compiler/fpga/library.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Linker/Linker.h>

#include <map>

#include "sim/compiler/back_end/modules.hpp"
#include "sim/compiler/fpga/ir.hpp"

namespace triveni::fpga {
namespace {

void refuse_what_the_fabric_lacks(const llvm::Module& program) {
  for (const llvm::Function& function : program) {
    const llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || function.user_empty()) continue;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(function.user_back());
    if (call == nullptr) continue;
    if (name.starts_with("__") && name.contains("_pipe")) {
      throw SourceError(place_of(*call), "the FPGA has no pipes; use a channel");
    }
    if (name.starts_with("__enqueue_kernel") || name.starts_with("__get_kernel_") || name.contains("ocl_queue") ||
        name.contains("ocl_clkevent") || callee_of(*call) == "get_default_queue") {
      throw SourceError(place_of(*call), "the FPGA has no device queues");
    }
  }
}

class Libraries {
public:
  Libraries(llvm::Module& program, std::filesystem::path own, std::filesystem::path rocm)
      : program_(program), own_(std::move(own)), rocm_(std::move(rocm)) {}

  // One library's functions call another's, so this goes round until none has more to give.
  void link() {
    for (std::vector<std::filesystem::path> paths; !(paths = wanted()).empty();) {
      for (const std::filesystem::path& path : paths) link(path);
    }
  }

private:
  struct Library {
    llvm::StringSet<> names;
    std::unique_ptr<llvm::Module> unused;  // linking uses a module up
  };

  Library& library_at(const std::filesystem::path& path) {
    const auto [entry, is_new] = libraries_.try_emplace(path);
    Library& library = entry->second;
    if (!is_new || !exists(path)) return library;
    library.unused = compiler::read_bitcode(path, program_.getContext());
    for (const llvm::GlobalValue& value : library.unused->global_values()) {
      if (!value.isDeclaration() && !value.hasLocalLinkage()) library.names.insert(value.getName());
    }
    return library;
  }

  // The first library that has it. See split_built_ins.cmake for the parts.
  std::optional<std::filesystem::path> home_of(llvm::StringRef name) {
    if (name.starts_with("llvm.") || name.starts_with("__fpga_") || operator_for(name)) return {};
    std::filesystem::path gpus = own_ / "built_ins/rest.bc";
    if (name.starts_with("_Z"))
      gpus.replace_filename(name.drop_front(2).ltrim("0123456789").take_front().str() + ".bc");
    if (name.starts_with("__ocml_") || name.starts_with("__ockl_")) gpus = rocm_ / (name.substr(2, 4).str() + ".bc");
    for (const std::filesystem::path& path : {own_ / "fpga_built_ins.bc", own_ / "corrections.bc", gpus}) {
      if (library_at(path).names.contains(name)) return path;
    }
    return {};
  }

  std::vector<std::filesystem::path> wanted() {
    std::vector<std::filesystem::path> paths;
    for (const llvm::GlobalValue& value : program_.global_values()) {
      const auto home = value.isDeclaration() ? home_of(value.getName()) : std::nullopt;
      if (home && !llvm::is_contained(paths, *home)) paths.push_back(*home);
    }
    return paths;
  }

  void link(const std::filesystem::path& path) {
    std::unique_ptr<llvm::Module> library = std::move(library_at(path).unused);
    if (!library) library = compiler::read_bitcode(path, program_.getContext());
    library->setDataLayout(program_.getDataLayout());
    library->setTargetTriple(program_.getTargetTriple());
    const Library& first = library_at(own_ / "fpga_built_ins.bc");
    const Library& second = library_at(own_ / "corrections.bc");
    for (llvm::Function& function : *library) {
      const llvm::StringRef name = function.getName();
      const bool is_replaced = (first.names.contains(name) || second.names.contains(name)) && home_of(name) != path;
      if (is_replaced || operator_for(name)) function.deleteBody();
    }
    if (llvm::Linker::linkModules(program_, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
      throw Error("cannot link with {}", path.string());
    }
  }

  llvm::Module& program_;
  std::filesystem::path own_;
  std::filesystem::path rocm_;
  std::map<std::filesystem::path, Library> libraries_;
};

}  // namespace

std::optional<Operator> operator_for(llvm::StringRef function) {
  if (!function.consume_front("__ocml_") || !(function.consume_back("_f32") || function.consume_back("_f64")))
    return {};
  return find_operator(function);
}

void link_built_ins(llvm::Module& program, const std::filesystem::path& own, const std::filesystem::path& rocm) {
  refuse_what_the_fabric_lacks(program);
  Libraries(program, own, rocm).link();
  // The GPU's library has aliases for functions of the same code, and the inliner does not see through them.
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(program.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::Function& function : program) {
    const llvm::StringRef name = function.getName();
    const bool is_pure = operator_for(name) || name == "__fpga_item";
    if (!is_pure) continue;
    function.setAttributes({});
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
    function.setSpeculatable();
    for (llvm::User* call : function.users()) llvm::cast<llvm::CallInst>(call)->setAttributes({});
  }
}

}  // namespace triveni::fpga
