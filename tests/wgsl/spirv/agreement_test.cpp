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

// `$i`, `$u`, `$f` and `$b` stand for operands of type i32, u32, f32 and bool; capitals for vectors
// of three. `$n` is an operand of the rule's own type.
// Floats stay small multiples of a quarter, so that every float operation here is exact.
struct Rule {
  std::string_view types;
  std::string_view pattern;
};

constexpr Rule kRules[] = {
    {"iufIUF", "($n + $n)"},
    {"iufIUF", "($n - $n)"},
    {"iuIU", "($n * $n)"},
    {"iuIU", "($n / $n)"},
    {"iuIU", "($n % $n)"},
    {"iubIUB", "($n & $n)"},
    {"iubIUB", "($n | $n)"},
    {"iuIU", "($n ^ $n)"},
    {"iuIU", "(~$n)"},
    {"ifIF", "(- $n)"},
    {"iu", "($n << ($u % 32))"},
    {"iu", "($n >> ($u % 32))"},
    {"IU", "($n >> ($U % 32))"},
    {"fF", "($n * -3)"},
    {"I", "($n / $i)"},
    {"U", "($u % $n)"},
    {"F", "($n - $f)"},
    {"iufIUF", "abs($n)"},
    {"iufIUF", "min($n, $n)"},
    {"iufIUF", "max($n, $n)"},
    {"iufIUF", "clamp($n, $n, $n)"},
    {"iufbIUFB", "select($n, $n, $b)"},
    {"IUFB", "select($n, $n, $B)"},
    {"ifIF", "sign($n)"},
    {"iuIU", "countLeadingZeros($n)"},
    {"iuIU", "countTrailingZeros($n)"},
    {"iuIU", "countOneBits($n)"},
    {"iuIU", "firstLeadingBit($n)"},
    {"iuIU", "firstTrailingBit($n)"},
    {"iuIU", "reverseBits($n)"},
    {"iuIU", "extractBits($n, $u % 17, $u % 17)"},
    {"iuIU", "insertBits($n, $n, $u % 17, $u % 17)"},
    {"fF", "floor($n)"},
    {"fF", "ceil($n)"},
    {"fF", "round($n)"},
    {"fF", "trunc($n)"},
    {"fF", "fract($n)"},
    {"fF", "saturate($n)"},
    {"fF", "step($n, $n)"},
    {"fF", "modf($n).whole"},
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
    {"iufb", "array($n, $n)[$u & 1]"},
    {"IUFB", "$n.zxx"},
};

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
  explicit Generator(uint32_t seed) : random_(seed) {}

  void generate(char type, int depth, Expression& out) {
    if (depth == 0 || below(8) == 0) {
      leaf(type, out);
      return;
    }
    const Rule* rule = nullptr;
    do {
      rule = &kRules[below(std::size(kRules))];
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
    out.constant += literal;
    out.runtime += format("{}({})", type, literal);
  }

  std::mt19937 random_;
};

class Agreement : public ShaderTest {};

TEST_F(Agreement, ConstantEvaluationAndExecutionGiveTheSameValues) {
  constexpr uint32_t kSeeds = 12;
  constexpr size_t kExpressionsPerShader = 24;
  for (uint32_t seed = 1; seed <= kSeeds; ++seed) {
    Generator generator(seed);
    std::vector<std::string> texts;
    std::string body;
    for (size_t tries = 0; texts.size() < kExpressionsPerShader; ++tries) {
      ASSERT_LT(tries, 20 * kExpressionsPerShader) << "the compiler rejects nearly everything";
      const char type = "iufb"[texts.size() % 4];
      Expression expression;
      generator.generate(type, 3, expression);
      // Overflow, division by zero and the like are errors in a constant.
      if (!wgsl::compile(format("const c = {};", expression.constant))->valid()) continue;
      body += format("put{0}({1}); put{0}({2});\n", static_cast<char>(std::toupper(type)),
                     expression.constant, expression.runtime);
      texts.push_back(expression.constant);
    }
    const std::vector<double> values = run("", body);
    ASSERT_EQ(values.size(), 2 * texts.size()) << "seed " << seed;
    for (size_t i = 0; i < texts.size(); ++i) {
      EXPECT_EQ(values[2 * i], values[2 * i + 1]) << "seed " << seed << ": " << texts[i];
    }
  }
}

}  // namespace
}  // namespace skua::test
