#include "wgsl/syntax/lexer.h"

#include <array>
#include <cstring>

#include "wgsl/diagnostics.h"
#include "wgsl/limits.h"
#include "wgsl/syntax/unicode.h"

namespace skua::wgsl {
namespace {

constexpr size_t kLongBatch = 4096;

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isHexDigit(char c) { return isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
constexpr bool isAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }

constexpr auto kWordCharacters = [] {
  std::array<bool, 256> table = {};
  for (char c = '0'; c <= 'z'; ++c) {
    table[static_cast<size_t>(c)] =
        isDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  }
  return table;
}();

bool isWordCharacter(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

// Whether all eight bytes are between 1 and 127.
bool isPlainAscii(const char* text) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return ((bytes | (bytes - 0x0101010101010101)) & 0x8080808080808080) == 0;
}

void checkEncoding(std::string_view source) {
  const bool hasWideMark = source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF");
  const bool hasWideText = source.size() >= 4 && (source[0] == 0) != (source[1] == 0) &&
                           (source[0] == 0) == (source[2] == 0) &&
                           (source[1] == 0) == (source[3] == 0);
  if (hasWideMark || hasWideText)
    fail(kNowhere, "the source is UTF-16\nWGSL must be saved as UTF-8");
  for (uint32_t i = 0; i < source.size();) {
    if (i + 8 <= source.size() && isPlainAscii(source.data() + i)) {
      i += 8;
      continue;
    }
    const CodePoint point = decodeUtf8(source.data() + i);
    if (point.length == 0) {
      fail({i, 1},
           "the source is not valid UTF-8: it has the byte 0x{:02X}\nWGSL must be saved as UTF-8",
           +static_cast<unsigned char>(source[i]));
    }
    if (point.value == 0) fail({i, 1}, "the source has a null character");
    i += point.length;
  }
}

const char* skipDigits(const char* text, bool hex) {
  while (hex ? isHexDigit(*text) : isDigit(*text)) ++text;
  return text;
}

// The end of an exponent such as `e-3`, or `text` itself if none starts there.
const char* skipExponent(const char* text, char letter) {
  if ((*text | 0x20) != letter) return text;
  const char* digits = text + (text[1] == '+' || text[1] == '-' ? 2 : 1);
  return isDigit(*digits) ? skipDigits(digits, false) : text;
}

}  // namespace

Lexer::Lexer(std::string_view source, NameTable& names)
    : source_(source), names_(names), next_(source.data()) {
  checkEncoding(source);
  batch_.reserve(128);
}

std::span<Token> Lexer::nextBatch() {
  batch_.clear();
  dropAllCandidates();
  while (scan()) {
    if (batch_.size() >= kLongBatch && canEndLongBatch()) break;
  }
  return batch_;
}

bool Lexer::canEndLongBatch() const {
  if (!candidates_.empty()) {
    const size_t first = candidates_.front().token;
    if (batch_.size() - first <= kMaxUndecidedTokens) return false;
    fail(batch_[first].span,
         "more than {} tokens follow this '<' before it is clear whether it starts a template "
         "list\nif it is a comparison, put it in parentheses",
         kMaxUndecidedTokens);
  }
  // A batch never ends with a word. Whether a `<` can start a template list depends on the word
  // before it, and the parser looks one token past a keyword.
  return batch_.back().name == nullptr;
}

Span Lexer::here(size_t length) const {
  return {static_cast<uint32_t>(next_ - source_.data()), static_cast<uint32_t>(length)};
}

inline void Lexer::push(TokenKind kind, uint32_t length, Operator op) {
  const Token token = {kind, op, here(length)};
  batch_.push_back(token);
  next_ += length;
}

// Pushes an operator that a following `=` would turn into a compound assignment.
void Lexer::pushOperator(Operator op, uint32_t length) {
  if (next_[length] != '=') return push(TokenKind::Operator, length, op);
  dropAllCandidates();
  push(TokenKind::CompoundAssignment, length + 1, op);
}

// Reads a token or a comment. Returns whether the batch goes on.
inline bool Lexer::scan() {
  while (*next_ == ' ' || (*next_ >= '\t' && *next_ <= '\r')) ++next_;
  const char c = *next_;
  if (c == 0) {
    push(TokenKind::End, 0);
    return false;
  }
  const char second = next_[1];
  if (isDigit(c) || (c == '.' && isDigit(second))) {
    scanNumber();
    return true;
  }
  switch (c) {
    case ';': push(TokenKind::Semicolon, 1); return false;
    case '{': push(TokenKind::LeftBrace, 1); return false;
    case '}': push(TokenKind::RightBrace, 1); break;
    case ',': push(TokenKind::Comma, 1); break;
    case '.': push(TokenKind::Period, 1); break;
    case '@': push(TokenKind::At, 1); break;
    case '~': push(TokenKind::Operator, 1, Operator::Complement); break;
    case '*': pushOperator(Operator::Multiply, 1); break;
    case '%': pushOperator(Operator::Remainder, 1); break;
    case '^': pushOperator(Operator::Xor, 1); break;
    case '&': scanAmpersandOrBar(Operator::And, Operator::LogicalAnd); break;
    case '|': scanAmpersandOrBar(Operator::Or, Operator::LogicalOr); break;
    case '<': scanLess(); break;
    case '>': scanGreater(); break;
    case '(':
    case '[':
      ++depth_;
      push(c == '(' ? TokenKind::LeftParen : TokenKind::LeftBracket, 1);
      break;
    case ')':
    case ']':
      dropCandidatesAtThisDepth();
      if (depth_ > 0) --depth_;
      push(c == ')' ? TokenKind::RightParen : TokenKind::RightBracket, 1);
      break;
    case ':':
    case '=':
    case '!': scanColonEqualOrBang(); break;
    case '+':
    case '-': scanSign(); break;
    case '/': scanSlash(); break;
    default: isWordCharacter(c) ? scanWord() : scanUnicode();
  }
  return true;
}

void Lexer::scanColonEqualOrBang() {
  const char c = *next_;
  if (c != ':' && next_[1] == '=') {
    return push(TokenKind::Operator, 2, c == '=' ? Operator::Equal : Operator::NotEqual);
  }
  if (c == '!') return push(TokenKind::Operator, 1, Operator::Not);
  dropAllCandidates();
  push(c == ':' ? TokenKind::Colon : TokenKind::Equal, 1);
}

void Lexer::scanSign() {
  const bool isPlus = *next_ == '+';
  if (next_[1] == *next_) return push(isPlus ? TokenKind::PlusPlus : TokenKind::MinusMinus, 2);
  if (!isPlus && next_[1] == '>') return push(TokenKind::Arrow, 2);
  pushOperator(isPlus ? Operator::Add : Operator::Subtract, 1);
}

void Lexer::scanSlash() {
  if (next_[1] == '/') return skipLineComment();
  if (next_[1] == '*') return skipBlockComment();
  pushOperator(Operator::Divide, 1);
}

void Lexer::checkLength(const char* end, const char* what) const {
  const auto length = static_cast<size_t>(end - next_);
  if (length > kMaxTokenBytes) {
    fail(here(length), "this {} has {} bytes; the limit is {}", what, length, kMaxTokenBytes);
  }
}

// Reads a keyword, a reserved word or an identifier (WGSL, "Identifiers").
void Lexer::scanWord() {
  const char* end = next_;
  uint32_t hash = NameTable::kEmptyHash;
  while (true) {
    while (isWordCharacter(*end)) hash = NameTable::addToHash(hash, *end++);
    if (isAscii(*end)) break;
    const CodePoint point = decodeUtf8(end);
    if (!isUnicodeIdentifierPart(point.value)) break;
    for (uint32_t i = 0; i < point.length; ++i) hash = NameTable::addToHash(hash, *end++);
  }
  const std::string_view text(next_, static_cast<size_t>(end - next_));
  checkLength(end, "name");
  if (next_[0] == '_' && next_[1] == '_') {
    fail(here(text.size()), "a name cannot start with two underscores");
  }
  Name* name = names_.intern(text, hash);
  const Token token = {name->token, Operator::None, here(text.size()), name};
  batch_.push_back(token);
  next_ = end;
}

// WGSL, "Numeric Literals". Only the extent is found here: numbers.cpp computes the value.
void Lexer::scanNumber() {
  const bool hex = next_[0] == '0' && (next_[1] | 0x20) == 'x' &&
                   (isHexDigit(next_[2]) || (next_[2] == '.' && isHexDigit(next_[3])));
  const char* const integerEnd = skipDigits(next_ + (hex ? 2 : 0), hex);
  const char* const fractionEnd = *integerEnd == '.' ? skipDigits(integerEnd + 1, hex) : integerEnd;
  const char* end = skipExponent(fractionEnd, hex ? 'p' : 'e');
  bool isFloat = end != integerEnd;
  if (!hex && !isFloat && next_[0] == '0' && integerEnd - next_ > 1) {
    fail(here(static_cast<size_t>(end - next_)), "a whole number cannot have a leading zero");
  }
  const char* const letter = *end == 'l' ? end + 1 : end;  // An `l` before it means 64 bits.
  if ((*letter == 'f' || *end == 'h') && (!hex || end != fractionEnd)) {
    isFloat = true;
    end = letter + 1;
  } else if (!isFloat && (*letter == 'i' || *letter == 'u')) {
    end = letter + 1;
  }
  const bool isMalformed = isWordCharacter(*end);
  while (isWordCharacter(*end)) ++end;
  checkLength(end, "number");
  if (isMalformed) {
    const std::string_view text(next_, static_cast<size_t>(end - next_));
    fail(here(text.size()),
         "'{}' is not a number\nthe suffixes are i, u, f and h, and li, lu and lf for 64 bits",
         text);
  }
  push(isFloat ? TokenKind::Float : TokenKind::Integer, static_cast<uint32_t>(end - next_));
}

void Lexer::scanLess() {
  if (next_[1] == '<') return pushOperator(Operator::ShiftLeft, 2);
  if (next_[1] == '=') return push(TokenKind::Operator, 2, Operator::LessEqual);
  const TokenKind previous = batch_.empty() ? TokenKind::End : batch_.back().kind;
  if (previous == TokenKind::Identifier || previous == TokenKind::Var) {
    candidates_.push_back({batch_.size(), depth_});
  }
  push(TokenKind::Operator, 1, Operator::Less);
}

void Lexer::scanGreater() {
  if (!candidates_.empty() && candidates_.back().depth == depth_) {
    Token& start = batch_[candidates_.back().token];
    start = {TokenKind::TemplateStart, Operator::None, start.span};
    candidates_.pop_back();
    return push(TokenKind::TemplateEnd, 1);
  }
  if (next_[1] == '>') return pushOperator(Operator::ShiftRight, 2);
  if (next_[1] == '=') return push(TokenKind::Operator, 2, Operator::GreaterEqual);
  push(TokenKind::Operator, 1, Operator::Greater);
}

void Lexer::scanAmpersandOrBar(Operator single, Operator doubled) {
  if (next_[1] != next_[0]) return pushOperator(single, 1);
  dropCandidatesAtThisDepth();
  push(TokenKind::Operator, 2, doubled);
}

// Reads a character that starts no ASCII token: it starts a name, is blank, or is an error.
void Lexer::scanUnicode() {
  const CodePoint point = decodeUtf8(next_);
  if (isUnicodeIdentifierStart(point.value)) return scanWord();
  if (isUnicodeBlank(point.value)) {
    next_ += point.length;
    return;
  }
  const Span span = here(point.length);
  if (point.value == '#') fail(span, "unexpected '#'\nWGSL has no preprocessor");
  if (point.value == '?') fail(span, "unexpected '?'\nuse select(ifFalse, ifTrue, condition)");
  if (point.value == 0xFEFF) fail(span, "unexpected byte-order mark (U+FEFF)");
  if (point.value > ' ' && point.value < 0x7F) fail(span, "unexpected '{}'", *next_);
  fail(span, "unexpected character U+{:04X}", static_cast<uint32_t>(point.value));
}

void Lexer::skipLineComment() {
  const char* end = next_;
  while (true) {
    while (*end > '\r' && isAscii(*end)) ++end;
    if (*end == 0 || lineBreakLength(end) != 0) break;
    ++end;
  }
  next_ = end;
}

void Lexer::skipBlockComment() {
  const char* end = next_ + 2;
  for (size_t open = 1; open > 0; ++end) {
    if (*end == 0) fail(here(2), "this comment is never closed\nblock comments nest");
    if (end[0] == '/' && end[1] == '*') {
      ++open;
      ++end;
    } else if (end[0] == '*' && end[1] == '/') {
      --open;
      ++end;
    }
  }
  next_ = end;
}

void Lexer::dropCandidatesAtThisDepth() {
  while (!candidates_.empty() && candidates_.back().depth >= depth_) candidates_.pop_back();
}

void Lexer::dropAllCandidates() {
  candidates_.clear();
  depth_ = 0;
}

Span findToken(std::string_view source, uint32_t offset, size_t skipped) {
  Arena arena;
  Budget budget;
  NameTable names(arena, 0, budget);
  const Span span = Lexer(source.substr(offset), names).nextBatch()[skipped].span;
  return {offset + span.offset, span.length};
}

}  // namespace skua::wgsl
