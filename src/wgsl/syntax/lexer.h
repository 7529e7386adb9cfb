// The lexer turns text into tokens (WGSL, "Tokens"). On the way it decides which `<` and `>`
// enclose a template list and which are comparisons (WGSL, "Template Lists").
//
// That decision can depend on text far ahead, so the lexer hands tokens to the parser in batches,
// and no template list spans two batches. A batch ends at a `;` or a `{`, or sooner if it grows
// long. Only one batch is held at a time.

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "wgsl/syntax/names.h"
#include "wgsl/syntax/token.h"

namespace skua::wgsl {

class Lexer {
 public:
  // Fails unless `source` is UTF-8 with no null character. A null byte must follow it.
  Lexer(std::string_view source, NameTable& names);

  // Returns one token or more, which stay valid until the next call. Once the text has run out,
  // every batch is a single End token.
  std::span<Token> nextBatch();

 private:
  // A `<` that may turn out to start a template list.
  struct Candidate {
    size_t token;    // Its index in the batch.
    uint32_t depth;  // How many parentheses and brackets are open around it.
  };

  bool scan();
  bool canEndLongBatch() const;
  void push(TokenKind kind, uint32_t length, Operator op = Operator::None);
  void pushOperator(Operator op, uint32_t length);
  void checkLength(const char* end, const char* what) const;
  void scanWord();
  void scanNumber();
  void scanColonEqualOrBang();
  void scanSign();
  void scanSlash();
  void scanLess();
  void scanGreater();
  void scanAmpersandOrBar(Operator single, Operator doubled);
  void scanUnicode();
  void skipLineComment();
  void skipBlockComment();
  void dropCandidatesAtThisDepth();
  void dropAllCandidates();
  Span here(size_t length) const;

  std::string_view source_;
  NameTable& names_;
  const char* next_;
  std::vector<Token> batch_;
  std::vector<Candidate> candidates_;
  uint32_t depth_ = 0;  // How many parentheses and brackets are open.
};

// Finds a token that the tree does not keep, such as an operator: the one that has `skipped` others
// between `offset` and itself, all in one statement. This reads the source again, so it is only for
// error messages.
Span findToken(std::string_view source, uint32_t offset, size_t skipped = 0);

// The value of an Integer or Float token. Fails if its type cannot hold it.
struct Number {
  ScalarKind kind;
  Scalar value;
};
Number parseInteger(std::string_view text, Span span);
Number parseFloat(std::string_view text, Span span);

}  // namespace skua::wgsl
