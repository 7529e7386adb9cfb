// Skua's own compiler finds the first fault, the text is mended there, and so on until it is valid.

#include "portable_wgsl.h"

#include <algorithm>
#include <vector>

#include "wgsl/limits.h"
#include "wgsl/syntax/lexer.h"
#include "wgsl/wgsl.h"

namespace skua::cli {
namespace {

using wgsl::Token;
using wgsl::TokenKind;

constexpr int kMostRepairs = 200;

// The source has been lexed before, so this cannot fail.
std::vector<Token> tokensOf(const std::string& source) {
  Arena arena;
  wgsl::Budget budget;
  wgsl::NameTable names(arena, 0, budget);
  const std::string padded = source + std::string(4, '\0');
  wgsl::Lexer lexer(std::string_view(padded).substr(0, source.size()), names);
  std::vector<Token> tokens;
  while (tokens.empty() || tokens.back().kind != TokenKind::End) {
    const std::span<const Token> batch = lexer.nextBatch();
    tokens.insert(tokens.end(), batch.begin(), batch.end());
  }
  return tokens;
}

bool isAnyOf(const Token& token, std::initializer_list<TokenKind> kinds) {
  return std::find(kinds.begin(), kinds.end(), token.kind) != kinds.end();
}

// 1 for an opening bracket of any kind, -1 for a closing one.
int nestingOf(const Token& token) {
  using enum TokenKind;
  return int{isAnyOf(token, {LeftParen, LeftBracket, TemplateStart})} -
         int{isAnyOf(token, {RightParen, RightBracket, TemplateEnd})};
}

bool endsOperand(const Token& token) {
  using enum TokenKind;
  return nestingOf(token) < 0 || isAnyOf(token, {Identifier, Integer, Float, True, False});
}

// The furthest token of the operand that lies in `direction` from `at`. Outside brackets, it has
// only binary operators of at least `strength`.
size_t farEnd(const std::vector<Token>& tokens, size_t at, int direction, int strength) {
  for (int depth = 0; at > 1 && at + 2 < tokens.size(); at += direction) {
    const Token& next = tokens[at + direction];
    depth += direction * nestingOf(next);
    if (depth < 0) break;
    if (depth > 0 || nestingOf(next) != 0 || endsOperand(next) || next.kind == TokenKind::Period) {
      continue;
    }
    if (next.kind != TokenKind::Operator) break;
    const bool isBinary = endsOperand(tokens[at + direction - 1]);
    if (isBinary && rowOf(next.op).strength < strength) break;
  }
  return at;
}

void enclose(std::string& source, const Token& first, const Token& last, std::string_view opening) {
  source.insert(last.span.offset + last.span.length, ")");
  source.insert(first.span.offset, opening);
}

// Returns whether it knows a remedy.
bool repair(std::string& source, const wgsl::Diagnostic& fault) {
  const auto says = [&](std::string_view part) { return fault.message.find(part) != part.npos; };
  if (says("needs @interpolate(flat)")) {
    source.insert(fault.offset, "@interpolate(flat) ");
    return true;
  }
  if (says("uniform control flow") || says("must be uniform")) {
    source.insert(0, "diagnostic(off, derivative_uniformity); ");
    return true;
  }
  const std::vector<Token> tokens = tokensOf(source);
  const size_t at =
      std::find_if(tokens.begin(), tokens.end() - 1,
                   [&](const Token& token) { return token.span.offset >= fault.offset; }) -
      tokens.begin();
  if (at == 0 || at + 5 >= tokens.size()) return false;
  if (says("need parentheses")) {
    const int strength = rowOf(tokens[at].op).strength;
    const size_t first = farEnd(tokens, at, -1, strength),
                 last = farEnd(tokens, at, 1, strength + 1);
    enclose(source, tokens[at + 1], tokens[last], "(");
    enclose(source, tokens[first], tokens[at - 1], "(");
    return true;
  }
  // A NaN or an infinity that is made from its bits is legal once those are no constant.
  if (says("this constant is") && source.substr(fault.offset).starts_with("bitcast<f32>(")) {
    constexpr std::string_view kFunction = "\nfn skuaAtRunTime(bits: u32) -> u32 { return bits; }";
    source.insert(fault.offset + fault.length, "))");
    source.insert(tokens[at + 4].span.offset, "(skuaAtRunTime(bitcast<u32>");
    if (source.find(kFunction) == source.npos) source += kFunction;
    return true;
  }
  return false;
}

}  // namespace

std::string makePortable(std::string_view source) {
  std::string text(source);
  for (int i = 0; i < kMostRepairs; ++i) {
    const std::unique_ptr<const wgsl::Module> module = wgsl::compile(text, {});
    if (module->valid()) return text;
    if (i == 0 && !wgsl::compile(text, {.lenient = true})->valid()) break;
    if (!repair(text, module->diagnostics.back())) break;
  }
  return std::string(source);
}

}  // namespace skua::cli
