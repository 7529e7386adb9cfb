// A property: a random expression has the same value whether the compiler or the GPU evaluates it.
// The seeds are fixed, so a failure repeats.

#include <cctype>
#include <iterator>
#include <random>

#include "base/format.h"
#include "shader_test.h"
#include "wgsl/wgsl.h"

namespace skua::test {
namespace {

// `$i`, `$u`, `$f`, `$b`, `$l`, `$m` and `$d` stand for operands of type i32, u32, f32, bool, i64,
// u64 and f64; capitals for vectors of three. `$n` is an operand of the rule's own type.
// Floats stay multiples of a quarter with digits to spare, so that every operation on them is
// exact.
struct Rule {
  std::string_view types;
  std::string_view pattern;
};

constexpr Rule kRules[] = {
    {"iufIUFlmdLMD", "($n + $n)"},
    {"iufIUFlmdLMD", "($n - $n)"},
    {"iuIUlmLM", "($n * $n)"},
    {"iuIUlmLM", "($n / $n)"},
    {"iuIUlmLM", "($n % $n)"},
    {"iubIUBlmLM", "($n & $n)"},
    {"iubIUBlmLM", "($n | $n)"},
    {"iuIUlmLM", "($n ^ $n)"},
    {"iuIUlmLM", "(~$n)"},
    {"ifIFldLD", "(- $n)"},
    {"iulm", "($n << ($u % 32))"},
    {"iulm", "($n >> ($u % 32))"},
    {"IULM", "($n >> ($U % 32))"},
    {"fFdD", "($n * -3)"},
    {"I", "($n / $i)"},
    {"U", "($u % $n)"},
    {"F", "($n - $f)"},
    {"iufIUFlmdLMD", "abs($n)"},
    {"iufIUFlmdLMD", "min($n, $n)"},
    {"iufIUFlmdLMD", "max($n, $n)"},
    {"iufIUFlmdLMD", "clamp($n, $n, $n)"},
    {"iufbIUFBlmdLMD", "select($n, $n, $b)"},
    {"IUFBLMD", "select($n, $n, $B)"},
    {"ifIFldLD", "sign($n)"},
    {"iuIUlmLM", "countLeadingZeros($n)"},
    {"iuIUlmLM", "countTrailingZeros($n)"},
    {"iuIUlmLM", "countOneBits($n)"},
    {"iuIUlmLM", "firstLeadingBit($n)"},
    {"iuIUlmLM", "firstTrailingBit($n)"},
    {"iuIUlmLM", "reverseBits($n)"},
    {"iuIUlmLM", "extractBits($n, $u % 17, $u % 17)"},
    {"iuIUlmLM", "insertBits($n, $n, $u % 17, $u % 17)"},
    {"fFdD", "floor($n)"},
    {"fFdD", "ceil($n)"},
    {"fFdD", "round($n)"},
    {"fFdD", "trunc($n)"},
    {"fFdD", "fract($n)"},
    {"fFdD", "saturate($n)"},
    {"fFdD", "step($n, $n)"},
    {"fFdD", "modf($n).whole"},
    {"f", "ldexp($f, abs($i % 3))"},
    {"f", "dot($F, vec3f(1, -2, 3))"},
    {"F", "cross($F, vec3f(1, -2, 3))"},
    {"F", "(mat3x3($F, $F, $F) * vec3f(2, 0, -1))"},
    {"i", "dot($I, $I)"},
    {"u", "dot($U, $U)"},
    {"i", "dot4I8Packed($u, $u)"},
    {"u", "dot4U8Packed($u, $u)"},
    {"u", "pack4xI8(vec4($I, $i))"},
    {"u", "pack4xI8Clamp(vec4($i, $I))"},
    {"u", "pack4xU8Clamp(vec4($U, $u))"},
    {"I", "unpack4xI8($u).wyx"},
    {"U", "unpack4xU8($u).yzw"},
    {"i", "i32($u)"},
    {"i", "i32($f)"},
    {"i", "i32($b)"},
    {"u", "u32($f)"},
    {"u", "bitcast<u32>($i)"},
    {"f", "f32($i % 64)"},
    {"F", "vec3f($U % 64)"},
    {"I", "vec3i($F)"},
    {"B", "vec3<bool>($I)"},
    {"b", "($i < $i)"},
    {"b", "($u >= $u)"},
    {"b", "($f == $f)"},
    {"b", "($b && $b)"},
    {"b", "($b || $b)"},
    {"bB", "(!$n)"},
    {"b", "all($B)"},
    {"b", "any($B)"},
    {"B", "($I > $I)"},
    {"B", "($U != $U)"},
    {"B", "($F <= $F)"},
    {"i", "$I.y"},
    {"u", "$U[$u % 3]"},
    {"f", "$F.z"},
    {"iufblmd", "array($n, $n)[$u & 1]"},
    {"IUFBLMD", "$n.zxx"},
};

// Those that need 64-bit numbers whatever their own type.
constexpr Rule kWideRules[] = {
    {"lm", "($n << ($u % 64))"},
    {"lm", "(($n & 0xFF) << ($u % 56))"},
    {"lm", "($n >> ($u % 64))"},
    {"LM", "($n >> ($U % 64))"},
    {"lmLM", "extractBits($n, $u % 33, $u % 33)"},
    {"lmLM", "insertBits($n, $n, $u % 33, $u % 33)"},
    {"lmLM", "extractBits($n, $u % 2, 63)"},
    {"lmd", "array($n, $n)[$m & 1]"},
    {"L", "($n / $l)"},
    {"M", "($m % $n)"},
    {"D", "($n - $d)"},
    {"d", "ldexp($d, abs($i % 3))"},
    {"d", "dot($D, vec3(1, -2, 3))"},
    {"D", "cross($D, vec3(1, -2, 3))"},
    {"D", "(mat3x3($D, $D, $D) * vec3(2, 0, -1))"},
    {"l", "dot($L, $L)"},
    {"m", "dot($M, $M)"},
    {"l", "i64($i)"},
    {"l", "i64($u)"},
    {"l", "i64($m)"},
    {"l", "i64($d * 0x1p22)"},
    {"l", "i64($f * 0x1p60)"},
    {"m", "u64($i)"},
    {"m", "u64($b)"},
    {"m", "u64($d * 0x1p23)"},
    {"m", "u64($f * 0x1p61)"},
    {"m", "bitcast<u64>($U.xz)"},
    {"M", "bitcast<vec3<u64>>($L)"},
    {"L", "vec3<i64>($D)"},
    {"M", "vec3<u64>($U)"},
    {"d", "f64($f)"},
    {"d", "f64($u)"},
    {"d", "f64($l % 0x10000000000)"},
    {"D", "vec3<f64>($M >> vec3(24))"},
    {"i", "i32($l)"},
    {"i", "i32($m)"},
    {"i", "i32($d)"},
    {"u", "u32($l)"},
    {"u", "u32($d)"},
    {"u", "bitcast<vec2u>($m).y"},
    {"f", "f32($d % 64)"},
    {"f", "f32($l % 64)"},
    {"b", "bool($m)"},
    {"b", "($l < $l)"},
    {"b", "($m >= $m)"},
    {"b", "($d <= $d)"},
    {"B", "($M > $M)"},
    {"l", "$L.y"},
    {"m", "$M[$m % 3]"},
    {"d", "$D.z"},
};

// What the fixture has for the other types. A value is put as two words.
constexpr char kWideFunctions[] = R"(
  enable skua_f64, skua_int64;
  fn putM(x: u64) { putU(u32(x)); putU(u32(x >> 32)); }
  fn putL(x: i64) { putM(u64(x)); }
  fn putD(x: f64) { putM(select(bitcast<u64>(x), 0, x == 0)); }
  fn m(x: u64) -> u64 { return bitcast<u64>(bitcast<vec2u>(x) + hiddenZero); }
  fn l(x: i64) -> i64 { return i64(m(u64(x))); }
  fn d(x: f64) -> f64 { return bitcast<f64>(m(bitcast<u64>(x))); })";

// One expression, written with literals and with values that the compiler cannot see.
struct Expression {
  std::string constant;
  std::string runtime;

  void append(std::string_view text) {
    constant += text;
    runtime += text;
  }
};

class Generator {
 public:
  Generator(uint32_t seed, bool isWide) : random_(seed) {
    if (isWide) rules_.insert(rules_.end(), std::begin(kWideRules), std::end(kWideRules));
  }

  void generate(char type, int depth, Expression& out) {
    if (depth == 0 || below(8) == 0) {
      leaf(type, out);
      return;
    }
    const Rule* rule = nullptr;
    do {
      rule = &rules_[below(rules_.size())];
    } while (rule->types.find(type) == std::string_view::npos);
    for (size_t at = 0; at < rule->pattern.size(); ++at) {
      if (rule->pattern[at] != '$') {
        out.append(rule->pattern.substr(at, 1));
      } else {
        ++at;
        generate(rule->pattern[at] == 'n' ? type : rule->pattern[at], depth - 1, out);
      }
    }
  }

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }

  uint32_t bits() {
    constexpr uint32_t kEdges[] = {0, 1, 31, 32, 0x7fffffff, 0x80000000, 0xffffffff};
    switch (below(4)) {
      case 0: return kEdges[below(std::size(kEdges))];
      case 1: return static_cast<uint32_t>(random_());
      default: return below(40) - 10;
    }
  }

  uint64_t longBits() {
    const uint64_t high = bits();
    return below(3) == 0 ? static_cast<uint64_t>(static_cast<int32_t>(high)) : high << 32 | bits();
  }

  void leaf(char type, Expression& out) {
    if (std::isupper(type)) {
      out.append("vec3(");
      for (const char* after : {", ", ", ", ")"}) {
        leaf(static_cast<char>(std::tolower(type)), out);
        out.append(after);
      }
      return;
    }
    std::string literal = below(2) ? "bool(true)" : "bool(false)";
    if (type == 'i') literal = format("i32({})", static_cast<int32_t>(bits()));
    if (type == 'u') literal = format("u32({})", bits());
    if (type == 'f') literal = format("f32({})", below(129) * 0.25 - 16);
    if (type == 'l') literal = format("i64({}lu)", longBits());
    if (type == 'm') literal = format("{}lu", longBits());
    if (type == 'd') {
      const double large = 0x1p40 * below(5) - 0x1p41;
      literal = format("f64({})", large + below(129) * 0.25 - 16);
    }
    out.constant += literal;
    out.runtime += format("{}({})", type, literal);
  }

  std::mt19937 random_;
  std::vector<Rule> rules_ = {std::begin(kRules), std::end(kRules)};
};

class Agreement : public ShaderTest {
 protected:
  void expectAgreement(bool isWide) const;
};

void Agreement::expectAgreement(bool isWide) const {
  const std::string_view types = isWide ? "lmd" : "iufb";
  const size_t numbersEach = isWide ? 2 : 1;
  constexpr uint32_t kSeeds = 12;
  constexpr size_t kExpressionsPerShader = 24;
  for (uint32_t seed = 1; seed <= kSeeds; ++seed) {
    Generator generator(seed, isWide);
    std::vector<std::string> texts;
    std::string body;
    for (size_t tries = 0; texts.size() < kExpressionsPerShader; ++tries) {
      ASSERT_LT(tries, 20 * kExpressionsPerShader) << "the compiler rejects nearly everything";
      const char type = types[texts.size() % types.size()];
      Expression expression;
      generator.generate(type, 3, expression);
      // Overflow, division by zero and the like are errors in a constant.
      const auto constant =
          format("enable skua_f64, skua_int64; const c = {};", expression.constant);
      if (!wgsl::compile(constant)->valid()) continue;
      body += format("put{0}({1}); put{0}({2});\n", static_cast<char>(std::toupper(type)),
                     expression.constant, expression.runtime);
      texts.push_back(expression.constant);
    }
    const std::vector<double> values = run(isWide ? kWideFunctions : "", body);
    ASSERT_EQ(values.size(), 2 * numbersEach * texts.size()) << "seed " << seed;
    for (size_t i = 0; i < texts.size(); ++i) {
      for (size_t at = 2 * numbersEach * i; at < (2 * i + 1) * numbersEach; ++at) {
        EXPECT_EQ(values[at], values[at + numbersEach]) << "seed " << seed << ": " << texts[i];
      }
    }
  }
}

TEST_F(Agreement, ConstantEvaluationAndExecutionGiveTheSameValues) { expectAgreement(false); }

TEST_F(Agreement, TheyDoSoWith64BitNumbers) {
  if (!has(WGPUFeatureName_SkuaShaderF64) || !has(WGPUFeatureName_SkuaShaderInt64)) {
    GTEST_SKIP() << "the adapter lacks 64-bit numbers";
  }
  expectAgreement(true);
}

}  // namespace
}  // namespace skua::test
