// Parses expressions into Expr nodes that have no types yet (WGSL, "Expression Grammar Summary").
// Binary operators are first bound as C binds them. WGSL lets only some pairs of them meet without
// parentheses, so `mayNest` then rejects the other pairs.

#include <algorithm>
#include <bit>

#include "wgsl/limits.h"
#include "wgsl/syntax/parser.h"

namespace skua::wgsl {
namespace {

constexpr int strength(Operator op) { return rowOf(op).strength; }

// Whether WGSL lets an `inner` operation be an operand of `outer` without parentheses, given that
// C would bind them in that way (WGSL, "Operator Precedence and Associativity").
bool mayNest(Operator outer, Operator inner) {
  if (inner == Operator::None) return true;
  switch (rowOf(outer).group) {
    case OperatorGroup::Arithmetic: return true;
    case OperatorGroup::Bitwise: return inner == outer;
    case OperatorGroup::Shift: return false;
    case OperatorGroup::Equality:
    case OperatorGroup::Ordering: return strength(inner) > strength(outer);
    case OperatorGroup::ShortCircuit:
      return inner == outer || strength(inner) >= strength(Operator::Equal);
    case OperatorGroup::None:
    case OperatorGroup::Unary: break;
  }
  failUnreachable();
}

}  // namespace

// Makes a node whose text runs from `offset` to the previous token.
Expr* Parser::makeExpr(ExprKind kind, uint32_t offset, std::span<Expr*> operands) {
  Expr* expr = arena_.make<Expr>();
  expr->kind = kind;
  expr->span = from(offset);
  expr->operandList = operands.data();
  expr->operandCount = static_cast<uint32_t>(operands.size());
  for (const Expr* operand : operands)
    expr->setHeight(std::max(expr->height(), operand->height() + 1));
  if (expr->height() > kMaxExpressionHeight) {
    fail(expr->span, "this expression is more than {} operations deep\nname its parts with 'let'",
         kMaxExpressionHeight);
  }
  return expr;
}

Expr* Parser::makeExpr(ExprKind kind, uint32_t offset, Expr* first, Expr* second) {
  const std::span<Expr*> operands(arena_.allocate<Expr*>(second ? 2 : 1), second ? 2 : 1);
  operands.back() = second;
  operands.front() = first;
  return makeExpr(kind, offset, operands);
}

Expr* Parser::makeLiteral(Span span, Number number) {
  const Type* type = scalarType(number.kind);
  const auto bits = std::bit_cast<uint64_t>(number.value);
  const Constant*& value = recentLiterals_[(bits ^ bits >> 48) % recentLiterals_.size()];
  if (!value || value->type != type || std::bit_cast<uint64_t>(value->components[0]) != bits) {
    Constant* made = arena_.make<Constant>(type);
    made->components = arena_.make<Scalar>(number.value);
    value = made;
  }
  Expr* expr = arena_.make<Expr>();
  expr->span = span;
  expr->phase = Phase::Const;
  expr->type = value->type;
  expr->value = value;
  return expr;
}

// The binary operator at the current token, if any. Between operands, `--` is two minus signs.
Operator Parser::binaryOperator() const {
  if (at(TokenKind::MinusMinus)) return Operator::Subtract;
  return at(TokenKind::Operator) && strength(token_->op) > 0 ? token_->op : Operator::None;
}

// Consumes an operator, or the first half of `--`.
void Parser::skipOperator() {
  if (!at(TokenKind::MinusMinus)) return advance();
  *token_ = {TokenKind::Operator, Operator::Subtract, {token_->span.offset + 1, 1}};
}

Expr* Parser::parseExpression() {
  Operator top = Operator::None;
  return parseOperations(parseUnary(), 0, top);
}

// Parses the binary operators that follow the operand `left`, and their right operands, for as long
// as they have a greater strength than `floor`. Sets `top` to the operator at the root of the
// result, and leaves it alone if there is no such operator.
Expr* Parser::parseOperations(Expr* left, int floor, Operator& top) {
  for (Operator op = binaryOperator(); strength(op) > floor; op = binaryOperator()) {
    const Span span = token_->span;
    skipOperator();
    Operator rightTop = Operator::None;
    Expr* right = parseUnary();
    if (strength(binaryOperator()) > strength(op)) {
      enterExpression();
      right = parseOperations(right, strength(op), rightTop);
      --expressionDepth_;
    }
    if (!program_.lenient && (!mayNest(op, top) || !mayNest(op, rightTop))) {
      fail(span, "'{}' and '{}' need parentheses to say which comes first", op,
           mayNest(op, top) ? rightTop : top);
    }
    left = makeExpr(ExprKind::Binary, left->span.offset, left, right);
    left->op = top = op;
  }
  return left;
}

void Parser::enterExpression() {
  if (++expressionDepth_ > kMaxExpressionNesting) {
    fail(token_->span, "expressions nest more than {} deep", kMaxExpressionNesting);
  }
}

Expr* Parser::parseUnary() {
  if (!at(TokenKind::Operator) && !at(TokenKind::MinusMinus)) return parsePostfix(parsePrimary());
  ExprKind kind = ExprKind::Unary;
  Operator op = at(TokenKind::MinusMinus) ? Operator::Subtract : token_->op;
  if (op == Operator::Subtract) {
    op = Operator::Negate;
  } else if (op == Operator::Multiply) {
    kind = ExprKind::Dereference;
  } else if (op == Operator::And) {
    kind = ExprKind::AddressOf;
  } else if (rowOf(op).group != OperatorGroup::Unary) {
    failExpected("an expression");
  }
  const uint32_t offset = token_->span.offset;
  skipOperator();
  enterExpression();
  Expr* expr = makeExpr(kind, offset, parseUnary());
  --expressionDepth_;
  if (kind == ExprKind::Unary) expr->op = op;
  return expr;
}

Expr* Parser::parsePostfix(Expr* base) {
  while (true) {
    if (accept(TokenKind::Period)) {
      Name* name = token_->name;
      if (!accept(TokenKind::Identifier)) failExpected("the name of a member");
      base = makeExpr(ExprKind::Member, base->span.offset, base);
      base->setName(name);
    } else if (accept(TokenKind::LeftBracket)) {
      Expr* index = parseEnclosed(TokenKind::RightBracket);
      base = makeExpr(ExprKind::Index, base->span.offset, base, index);
    } else {
      return base;
    }
  }
}

// Parses an expression and the bracket or parenthesis that closes it.
Expr* Parser::parseEnclosed(TokenKind closer) {
  enterExpression();
  Expr* expr = parseExpression();
  --expressionDepth_;
  expect(closer);
  return expr;
}

Expr* Parser::parsePrimary() {
  const uint32_t offset = token_->span.offset;
  if (accept(TokenKind::LeftParen)) {
    Expr* inner = parseEnclosed(TokenKind::RightParen);
    inner->span = from(offset);
    return inner;
  }
  if (!at(TokenKind::Identifier)) return parseLiteral();
  Expr* reference = parseReference("an expression");
  if (!accept(TokenKind::LeftParen)) return reference;
  Expr* call = makeExpr(ExprKind::Call, offset, parseExpressionList(TokenKind::RightParen));
  call->setCallee(reference);
  call->setHeight(std::max(call->height(), reference->height() + 1));
  return call;
}

Expr* Parser::parseLiteral() {
  const Span span = token_->span;
  Number number = {ScalarKind::Bool, {.i = at(TokenKind::True) ? 1 : 0}};
  if (at(TokenKind::Integer)) {
    number = parseInteger(text(span), span);
  } else if (at(TokenKind::Float)) {
    number = parseFloat(text(span), span);
  } else if (!at(TokenKind::True) && !at(TokenKind::False)) {
    failExpected("an expression");
  }
  requireExtension(program_, rowOf(number.kind).extension, span);
  advance();
  return makeLiteral(span, number);
}

// Parses a name with any template list. A local name becomes an Identifier at once. Any other stays
// Unresolved, since its declaration may come later in the module.
Expr* Parser::parseReference(const char* what) {
  const Span span = token_->span;
  Name* name = token_->name;
  if (!accept(TokenKind::Identifier)) failExpected(what);
  std::span<Expr*> arguments;
  if (accept(TokenKind::TemplateStart)) arguments = parseExpressionList(TokenKind::TemplateEnd);
  Expr* expr = makeExpr(ExprKind::Unresolved, span.offset, arguments);
  if (Variable* local = name->local.variable) {
    if (!arguments.empty()) failTemplateArguments(expr->span, name->text);
    if (name->local.isSkipped) {
      failWithNote(span, local->span, "a 'continue' before this declaration skips it",
                   "the 'continuing' block uses '{}', which may not exist yet", name->text);
    }
    expr->kind = ExprKind::Identifier;
    expr->setVariable(local);
    return expr;
  }
  if (std::exchange(name->lastUser, declaration_) != declaration_) uses_.push_back({name, span});
  expr->setName(name);
  return expr;
}

// Parses what follows an opening `(` or `<`. A list of arguments may be empty, but a template list
// may not.
std::span<Expr*> Parser::parseExpressionList(TokenKind closer) {
  if (at(TokenKind::TemplateEnd)) failExpected("a template argument");
  const size_t start = expressions_.start();
  enterExpression();
  while (!accept(closer)) {
    expressions_.add(parseExpression());
    if (!accept(TokenKind::Comma) && !at(closer)) {
      failExpected(closer == TokenKind::RightParen ? "',' or ')'" : "',' or '>'");
    }
  }
  --expressionDepth_;
  return expressions_.finish(start, arena_);
}

}  // namespace skua::wgsl
