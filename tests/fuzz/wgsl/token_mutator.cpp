// Mutates WGSL by tokens, bracketed groups and statements. Changing bytes, which it also does at
// times, seldom gets past the parser.

#include <algorithm>
#include <cctype>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "wgsl/subgroup_matrix.h"
#include "wgsl/syntax/names.h"
#include "wgsl/syntax/syntax.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace skua::fuzz {
namespace {

using Tokens = std::vector<std::string_view>;

bool isWordByte(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c < 0; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// Roughly WGSL's tokens. It needs to be right only most of the time.
Tokens split(std::string_view text) {
  Tokens tokens;
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    const char first = text[end++];
    const auto continues = [&](char c) {
      if (isWordByte(first)) return isWordByte(c) || (c == '.' && isDigit(first));
      return isOneOf(first, "+-*/%&|^<>=!") && (c == first || c == '=' || c == '>');
    };
    while (end < text.size() && continues(text[end])) ++end;
    if (first != ' ' && first != '\n') tokens.push_back(text.substr(start, end - start));
  }
  return tokens;
}

// Words that can stand in for one another.
struct Families {
  std::vector<Tokens> all;
  std::unordered_map<std::string_view, size_t> indexOf;

  Families() {
    add(split(
        "0 1 2 3 4 16 31 32 33 64 255 65535 65536 262144 2147483647 2147483648 4294967295 0u 1u 2u "
        "32u 4294967295u 0i 1i 2147483647i 9223372036854775807 0.0 0.5 1.0 1f 0f 1h 65504h 3e38f "
        "1e308 0x1p127f true false"));
    add(split("+ - * / % & | ^ << >> == != < <= > >= && ||"));
    add(split("= += -= *= /= %= &= |= ^= <<= >>="));
    add(split("let var const override"));
    add(split("break continue return discard"));
    add(split("if while switch"));
    add(split("x y z w xy yx xx xyz zzy wzyx rgba fract whole old_value exchanged"));
    add(
        split("bool i32 u32 f32 f16 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u vec2h "
              "vec3h vec4h mat2x2f mat3x2f mat4x2h mat2x3f mat3x3h mat4x4f"));
    add(split(
        "vec2 vec3 vec4 mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat4x2 mat4x4 array atomic buffer"));
    add(split("u8 i8 u32 i32 f16 f32"));
    Tokens handles;
    for (const wgsl::HandleTypeName& name : wgsl::handleTypeNames()) handles.push_back(name.text);
    add(handles);
    addSpellings<wgsl::Builtin, wgsl::AddressSpace, wgsl::Access, wgsl::TexelFormat,
                 wgsl::BuiltinValue, wgsl::Interpolation, wgsl::Sampling, wgsl::Severity,
                 wgsl::Extension, wgsl::AttributeKind, wgsl::DepthMode, wgsl::EarlyDepthTest,
                 wgsl::MatrixRole, wgsl::Majorness>();
    Tokens fixed;
    for (const wgsl::TokenKind kind : wgsl::kAll<wgsl::TokenKind>) {
      if (rowOf(kind).tokenClass != wgsl::TokenClass::VaryingText) fixed.push_back(toText(kind));
    }
    add(fixed);
  }

  void add(std::span<const std::string_view> family) {
    for (const std::string_view word : family) indexOf.emplace(word, all.size());
    all.emplace_back(family.begin(), family.end());
  }

  template <typename... Enums>
  void addSpellings() {
    (add(wgsl::kSpellings<Enums>), ...);
  }
};

// How far the token changes the depth of brackets.
int nesting(std::string_view token) {
  return isOneOf(token[0], "([{") ? 1 : isOneOf(token[0], ")]}") ? -1 : 0;
}

class Mutator {
 public:
  Mutator(std::string_view text, unsigned seed) : random_(seed), tokens_(split(text)) {}

  void mutate() {
    if (tokens_.empty()) return;
    const size_t at = below(tokens_.size());
    switch (below(12)) {
      case 0: replace({at, at + 1}, {}); break;
      case 1: replace({at, at + below(2)}, {pick(pick(families().all))}); break;
      case 2: replace(statement(tokens_), {}); break;
      case 3: wrap(statement(tokens_), pick(kStatementWrappers)); break;
      case 4:
      case 5: wrap(operand(tokens_), pick(kExpressionWrappers)); break;
      case 6:
      case 7: graft(tokens_); break;
      default: replaceByRelative(at);
    }
  }

  // Copies a statement, declaration or operand of `donor` to a place for one.
  void graft(const Tokens& donor) {
    if (tokens_.empty() || donor.empty()) return;
    if (below(2) == 0) return replace(operand(tokens_), slice(donor, operand(donor)));
    const size_t at = statement(tokens_).begin;
    replace({at, at}, slice(donor, statement(donor)));
  }

  // Returns the size, or 0 if it does not fit.
  size_t write(uint8_t* out, size_t maxSize) const {
    std::string text;
    for (const std::string_view token : tokens_) {
      const bool wouldJoin =
          !text.empty() && !isOneOf(text.back(), "()[]{},;@") && !isOneOf(token[0], "()[]{},;");
      text.append(wouldJoin ? " " : "").append(token);
    }
    if (text.size() > maxSize) return 0;
    std::copy(text.begin(), text.end(), out);
    return text.size();
  }

 private:
  struct Range {
    size_t begin;
    size_t end;
  };

  // `$` is what is wrapped.
  static constexpr std::string_view kStatementWrappers[] = {
      "{$}",
      "if true {$}",
      "if false {} else {$}",
      "loop {$}",
      "loop {$ break;}",
      "loop {continuing {$ break if true;}}",
      "loop {$ continuing {break if false;}}",
      "for (var i = 0; i < 4; i++) {$}",
      "switch 1 {case 0 {} default {$}}",
      "$ return;",
      "$ continue;",
      "$ discard;",
  };
  static constexpr std::string_view kExpressionWrappers[] = {
      "(-$)",
      "(!$)",
      "(~$)",
      "(*&$)",
      "(&$)",
      "($ + $)",
      "($ * 2)",
      "($ / $)",
      "($ << 1)",
      "($ && $)",
      "(false && $)",
      "$[0]",
      "$.x",
      "$.yx",
      "abs($)",
      "f32($)",
      "u32($)",
      "vec2($).y",
      "array($, $)[1]",
      "array($)",
      "max($,1)",
      "vec4($)",
      "modf($).whole",
      "select($, $, true)",
      "bitcast<u32>($)",
  };

  static const Families& families() {
    static const Families kFamilies;
    return kFamilies;
  }

  size_t below(size_t count) { return random_() % count; }

  template <typename List>
  auto pick(const List& list) -> decltype(list[0]) {
    return list[below(std::size(list))];
  }

  static Tokens slice(const Tokens& tokens, Range range) {
    return {tokens.data() + range.begin, tokens.data() + range.end};
  }

  void replace(Range range, const Tokens& with) {
    const auto at = [&](size_t index) { return tokens_.begin() + static_cast<ptrdiff_t>(index); };
    tokens_.insert(tokens_.erase(at(range.begin), at(range.end)), with.begin(), with.end());
  }

  void wrap(Range range, std::string_view wrapper) {
    const Tokens inner = slice(tokens_, range);
    Tokens result;
    for (const std::string_view token : split(wrapper)) {
      if (token == "$") {
        result.insert(result.end(), inner.begin(), inner.end());
      } else {
        result.push_back(token);
      }
    }
    replace(range, result);
  }

  // Changes the first word from `at` on to another of its family, or a name to another name.
  void replaceByRelative(size_t at) {
    while (at + 1 < tokens_.size() && isOneOf(tokens_[at][0], "()[]{},;:.@")) ++at;
    const auto& indexOf = families().indexOf;
    const auto found = indexOf.find(isDigit(tokens_[at][0]) ? "0" : tokens_[at]);
    if (found == indexOf.end()) {
      std::string_view name = pick(tokens_);
      for (int i = 0; i < 16 && (!isWordByte(name[0]) || indexOf.contains(name)); ++i) {
        name = pick(tokens_);
      }
      tokens_[at] = name;
      return;
    }
    // Neighbours in a family are the most alike.
    const Tokens& family = families().all[found->second];
    const auto place =
        static_cast<size_t>(std::find(family.begin(), family.end(), found->first) - family.begin());
    const std::string_view old = tokens_[at];
    const std::string_view relative = tokens_[at] =
        below(2) == 0 ? pick(family)
                      : family[(place + 4 * family.size() + below(9) - 4) % family.size()];
    if (below(4) == 0) std::replace(tokens_.begin(), tokens_.end(), old, relative);
  }

  // From after a `;` or a brace to the next one at that depth.
  Range statement(const Tokens& tokens) {
    size_t begin = below(tokens.size());
    while (begin > 0 && !isOneOf(tokens[begin - 1][0], ";{}")) --begin;
    size_t end = begin;
    for (int depth = 0; end < tokens.size() && depth + nesting(tokens[end]) >= 0;) {
      depth += nesting(tokens[end]);
      if (isOneOf(tokens[end++][0], ";}") && depth == 0) break;
    }
    return {begin, end};
  }

  // A word where an expression is likely, with the brackets and members that follow it.
  Range operand(const Tokens& tokens) {
    size_t begin = below(tokens.size());
    const auto isOperand = [&](size_t i) {
      return i > 2 && isWordByte(tokens[i][0]) && isOneOf(tokens[i - 1].back(), "=(,[+-*/") &&
             tokens[i - 3] != "@";
    };
    while (begin + 1 < tokens.size() && !isOperand(begin)) ++begin;
    size_t end = begin + 1;
    for (int depth = 0; end < tokens.size(); depth += nesting(tokens[end++])) {
      if (depth == 0 && !isOneOf(tokens[end][0], "([.") && tokens[end - 1] != ".") break;
    }
    return {begin, end};
  }

  std::minstd_rand random_;
  Tokens tokens_;
};

std::string_view asText(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace
}  // namespace skua::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize,
                                          unsigned seed) {
  if (seed % 8 != 0) {
    skua::fuzz::Mutator mutator(skua::fuzz::asText(data, size), seed);
    mutator.mutate();
    if (const size_t written = mutator.write(data, maxSize)) return written;
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor,
                                            size_t donorSize, uint8_t* out, size_t maxSize,
                                            unsigned seed) {
  skua::fuzz::Mutator mutator(skua::fuzz::asText(data, size), seed);
  mutator.graft(skua::fuzz::split(skua::fuzz::asText(donor, donorSize)));
  return mutator.write(out, maxSize);
}
