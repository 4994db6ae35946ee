// A clang plugin for what macros cannot do of Intel's FPGA dialect: the keyword `channel`, attributes whose names are
// also common words, and the pragmas of loops. It stands between the preprocessor and the parser, and turns each of
// them into a use of a macro of prelude.h. The source's tokens keep their places, and so errors do.
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

#include <array>
#include <map>
#include <vector>

namespace triveni::compiler {
namespace {

namespace tok = clang::tok;
using clang::Token;
using Tokens = std::vector<Token>;

// Clang warns that it ignores the others.
constexpr std::array fpga_attributes{"autorun",
                                     "task",
                                     "max_global_work_dim",
                                     "max_work_group_size",
                                     "num_compute_units",
                                     "num_simd_work_items",
                                     "uses_global_work_offset",
                                     "depth",
                                     "io",
                                     "memory",
                                     "register",
                                     "numbanks",
                                     "bankwidth",
                                     "singlepump",
                                     "doublepump",
                                     "numreadports",
                                     "numwriteports",
                                     "local_mem_size"};

constexpr std::array loop_pragmas{"ivdep",   "ii", "II", "max_concurrency", "loop_coalesce", "disable_loop_pipelining",
                                  "nofusion"};

// Of an identifier or a keyword.
llvm::StringRef word_of(const Token& token) {
  return token.isAnnotation() || token.getIdentifierInfo() == nullptr ? "" : token.getIdentifierInfo()->getName();
}

int nesting_change(const Token& token) {
  if (token.isOneOf(tok::l_paren, tok::l_brace, tok::l_square)) return 1;
  return token.isOneOf(tok::r_paren, tok::r_brace, tok::r_square) ? -1 : 0;
}

class Rewriter {
public:
  explicit Rewriter(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  // Takes all that is left of the source from the preprocessor, and gives it back rewritten.
  void run() {
    do {
      const Token token = next_token();
      source_.push_back(token);
    } while (source_.back().isNot(tok::eof));

    place_pragmas();
    place_channels();
    mark_local_variables();
    for (std::size_t at = 0; at < source_.size(); ++at) {
      if (source_[at].is(tok::kw___attribute)) place_attributes(at);
    }
    for (std::size_t at = 0; at < source_.size(); ++at) {
      if (const auto more = inserted_.find(at); more != inserted_.end()) llvm::append_range(result_, more->second);
      if (!dropped_.contains(at)) result_.push_back(source_[at]);
    }
    preprocessor_.EnterTokenStream(result_, /*DisableMacroExpansion=*/false, /*IsReinject=*/true);
  }

  void take_pragma(Token name) {
    name.setFlag(Token::DisableExpand);
    Tokens& pragma = pragmas_[source_.size()].emplace_back(Tokens{name});
    for (Token token = next_token(); token.isNot(tok::eod); token = next_token()) pragma.push_back(token);
  }

private:
  // What the preprocessor has left alone once, it must leave alone again.
  Token next_token() {
    Token token;
    preprocessor_.Lex(token);
    if (!word_of(token).empty()) token.setFlag(Token::DisableExpand);
    return token;
  }

  // A token that seems to be where the source's token `at` is.
  Token made(tok::TokenKind kind, std::size_t at) const {
    Token token;
    token.startToken();
    token.setKind(kind);
    token.setLocation(source_[at].getLocation());
    return token;
  }

  Token macro(const std::string& name, std::size_t at) const {
    Token token = made(tok::identifier, at);
    token.setIdentifierInfo(preprocessor_.getIdentifierInfo("__fpga_" + name));
    return token;
  }

  // The token that closes the bracket at `open`, or the last.
  std::size_t closing(std::size_t open) const {
    int nesting = 0;
    while (open + 1 < source_.size() && (nesting += nesting_change(source_[open])) > 0) ++open;
    return open;
  }

  // Passes over other pragmas and attributes.
  std::size_t statement_from(std::size_t at) const {
    while (at + 1 < source_.size() && (source_[at].isAnnotation() || source_[at].is(tok::kw___attribute))) {
      at = source_[at].isAnnotation() ? at + 1 : std::min(closing(at + 1) + 1, source_.size() - 1);
    }
    return at;
  }

  bool is_loop(std::size_t at) const { return source_[at].isOneOf(tok::kw_for, tok::kw_while, tok::kw_do); }

  void warn_of_stray(const Token& pragma) const {
    clang::DiagnosticsEngine& engine = preprocessor_.getDiagnostics();
    engine.Report(pragma.getLocation(),
                  engine.getCustomDiagID(clang::DiagnosticsEngine::Warning, "no loop follows this pragma"));
  }

  void place_pragmas() {
    for (const auto& [at, pragmas] : pragmas_) {
      for (const Tokens& pragma : pragmas) place_pragma(pragma, statement_from(at));
    }
    // Clang's own pragma for unrolling is stricter than aoc's.
    for (std::size_t at = 0; at < source_.size(); ++at) {
      if (source_[at].isNot(tok::annot_pragma_loop_hint) || is_loop(statement_from(at))) continue;
      warn_of_stray(source_[at]);
      dropped_.insert(at);
    }
  }

  void place_pragma(const Tokens& pragma, std::size_t loop) {
    if (!is_loop(loop)) return warn_of_stray(pragma.front());
    Tokens& call = inserted_[1 + (source_[loop].is(tok::kw_do) ? loop : closing(loop + 1))];
    call.insert(call.end(), {macro("pragma", loop), made(tok::l_paren, loop), pragma.front(), made(tok::comma, loop)});
    int nesting = 0;
    for (const Token& token : llvm::drop_begin(pragma)) {
      const bool is_clause = nesting == 0 && word_of(pragma.front()) == "ivdep" &&
                             (word_of(token) == "array" || word_of(token) == "safelen");
      call.push_back(is_clause ? macro("clause_" + word_of(token).str(), loop) : token);
      nesting += nesting_change(token);
    }
    call.push_back(made(tok::r_paren, loop));
  }

  // `channel` is a keyword where it starts a declaration at file scope, unless the source has declared that name.
  void place_channels() {
    bool declaring = false;
    for (std::size_t at = 1; at < source_.size(); at = closing(at) + 1) {
      const Token& token = source_[at];
      if (declaring && token.isOneOf(tok::comma, tok::semi)) {
        inserted_[at].push_back(macro("channel_value", at));
        declaring = token.is(tok::comma);
      }
      if (word_of(token) != "channel") continue;
      const Token& before = source_[at - 1];
      const bool starts =
          before.isAnnotation() || before.isOneOf(tok::semi, tok::r_brace, tok::r_paren, tok::kw_static);
      if (!starts || word_of(source_[at + 1]).empty()) return;
      source_[at] = macro("channel_keyword", at);
      declaring = true;
    }
  }

  // Puts a pragma at the start of each function whose body has the word `local`.
  void mark_local_variables() {
    for (std::size_t at = 1; at < source_.size(); at = closing(at) + 1) {
      if (source_[at].isNot(tok::l_brace) || source_[at - 1].isNot(tok::r_paren)) continue;
      const auto is_local = [](const Token& token) { return token.is(tok::kw___local); };
      if (std::any_of(&source_[at], &source_[closing(at)], is_local)) {
        inserted_[at + 1].push_back(macro("local_variables", at));
      }
    }
  }

  // __attribute__((name, name(arguments), ...))
  void place_attributes(std::size_t keyword) {
    const std::size_t end = closing(std::min(keyword + 2, source_.size() - 1));
    for (std::size_t at = keyword + 3; at < end; at = closing(at) + 1) {
      if (!llvm::is_contained(fpga_attributes, word_of(source_[at]))) continue;
      inserted_[at] = {macro("attribute", at), made(tok::l_paren, at)};
      if (source_[at + 1].isNot(tok::l_paren)) {
        inserted_[at + 1] = {made(tok::r_paren, at)};
        continue;
      }
      dropped_.insert(at + 1);
      if (source_[at + 2].isNot(tok::r_paren)) inserted_[at + 1] = {made(tok::comma, at)};
    }
  }

  clang::Preprocessor& preprocessor_;
  Tokens source_;
  // All three are by the place in `source_`. A pragma or an insertion comes before that token.
  std::map<std::size_t, std::vector<Tokens>> pragmas_;
  std::map<std::size_t, Tokens> inserted_;
  llvm::DenseSet<std::size_t> dropped_;
  Tokens result_;
};

class LoopPragma final : public clang::PragmaHandler {
public:
  LoopPragma(const char* name, Rewriter& rewriter) : PragmaHandler(name), rewriter_(rewriter) {}

  void HandlePragma(clang::Preprocessor& /*preprocessor*/, clang::PragmaIntroducer /*introducer*/,
                    Token& name) override {
    rewriter_.take_pragma(name);
  }

private:
  Rewriter& rewriter_;
};

class DialectPragma final : public clang::PragmaHandler {
public:
  DialectPragma() : PragmaHandler("triveni_fpga_dialect") {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer /*introducer*/,
                    Token& /*name*/) override {
    if (rewriter_) return;
    rewriter_.emplace(preprocessor);
    for (const char* name : loop_pragmas) preprocessor.AddPragmaHandler(new LoopPragma(name, *rewriter_));
    // Reading to the end destroys the file's lexer, so that must wait until the lexer has returned.
    preprocessor.setTokenWatcher([this, started = false](const Token&) mutable {
      if (!std::exchange(started, true)) rewriter_->run();
    });
  }

private:
  std::optional<Rewriter> rewriter_;
};

const clang::PragmaHandlerRegistry::Add<DialectPragma> dialect_pragma("triveni_fpga_dialect", "Intel's FPGA dialect");

}  // namespace
}  // namespace triveni::compiler
