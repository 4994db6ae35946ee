// What the dialect needs done to declarations, between the parser and the making of code.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>

namespace triveni::compiler {
namespace {

// Writes each annotation's numbers into its text: annotate("fpga.numbanks", 2 * 2) becomes annotate("fpga.numbanks 4").
// For the GPU's target, clang 19 makes invalid code of a private variable whose annotation has arguments.
void spell_out_numbers(clang::Decl& declaration) {
  clang::ASTContext& context = declaration.getASTContext();
  for (clang::Attr*& attribute :
       declaration.hasAttrs() ? llvm::MutableArrayRef(declaration.getAttrs()) : std::nullopt) {
    const auto* annotation = llvm::dyn_cast<clang::AnnotateAttr>(attribute);
    if (annotation == nullptr) continue;
    std::string text = annotation->getAnnotation().str();
    for (const clang::Expr* argument : annotation->args()) {
      if (const auto number = argument->getIntegerConstantExpr(context)) {
        text += ' ' + std::to_string(number->getLimitedValue(UINT32_MAX));
      }
    }
    attribute = clang::AnnotateAttr::CreateImplicit(context, text, nullptr, 0, annotation->getRange());
  }
  if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (clang::Decl* inner : scope->decls()) spell_out_numbers(*inner);
  }
}

// aoc lets any function have `local` variables. Clang wants a kernel, so the function passes for one while its body is
// parsed. A real kernel's attribute is never implicit.
class KernelDisguise final : public clang::PragmaHandler {
public:
  explicit KernelDisguise(clang::ASTContext& context) : PragmaHandler("triveni_local_variables"), context_(context) {}

  void HandlePragma(clang::Preprocessor& /*preprocessor*/, clang::PragmaIntroducer /*introducer*/,
                    clang::Token& /*name*/) override {
    for (clang::Decl* declaration : context_.getTranslationUnitDecl()->decls()) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function == nullptr || !function->willHaveBody() || function->hasAttr<clang::OpenCLKernelAttr>()) continue;
      function->addAttr(clang::OpenCLKernelAttr::CreateImplicit(context_));
    }
  }

private:
  clang::ASTContext& context_;
};

void drop_disguise(clang::Decl& declaration) {
  const auto* kernel = declaration.getAttr<clang::OpenCLKernelAttr>();
  if (kernel != nullptr && kernel->isImplicit()) declaration.dropAttr<clang::OpenCLKernelAttr>();
}

class Adjuster final : public clang::ASTConsumer {
public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      drop_disguise(*declaration);
      spell_out_numbers(*declaration);
    }
    return true;
  }
};

class AdjustingAction final : public clang::PluginASTAction {
public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getPreprocessor().AddPragmaHandler(new KernelDisguise(compiler.getASTContext()));
    return std::make_unique<Adjuster>();
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const std::vector<std::string>& /*words*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<AdjustingAction> adjusting_action("triveni_declarations",
                                                                           "Intel's FPGA dialect");

}  // namespace
}  // namespace triveni::compiler
