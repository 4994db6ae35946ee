// Writes each annotation's numbers into its text: annotate("fpga.numbanks", 2 * 2) becomes annotate("fpga.numbanks 4").
// For the GPU's target, clang 19 makes invalid code of a private variable whose annotation has arguments.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace triveni::compiler {
namespace {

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

class Speller final : public clang::ASTConsumer {
public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) spell_out_numbers(*declaration);
    return true;
  }
};

class SpellingAction final : public clang::PluginASTAction {
public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<Speller>();
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const std::vector<std::string>& /*words*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<SpellingAction> spelling_action("triveni_annotations",
                                                                         "Numbers in annotations");

}  // namespace
}  // namespace triveni::compiler
