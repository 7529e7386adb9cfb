// Parsing statements, and keeping track of the scopes and jumps among them.

#include <algorithm>

#include "wgsl/limits.h"
#include "wgsl/syntax/parser.h"

namespace skua::wgsl {

// A statement that is placed at the current token.
template <typename T>
T* Parser::makeStmt(StmtKind kind) {
  T* stmt = arena_.make<T>();
  stmt->kind = kind;
  stmt->span = token_->span;
  return stmt;
}

void Parser::openScope() { scopes_.push_back(shadowed_.size()); }

void Parser::closeScope() {
  for (; shadowed_.size() > scopes_.back(); shadowed_.pop_back()) {
    shadowed_.back().name->local = shadowed_.back().binding;
  }
  scopes_.pop_back();
}

void Parser::declareLocal(Name& name, Variable& variable) {
  const auto depth = static_cast<uint32_t>(scopes_.size());
  if (name.local.scopeDepth == depth) {
    failWithNote(variable.span, name.local.variable->span, "it was first declared here",
                 "'{}' is declared twice", name.text);
  }
  shadowed_.push_back({&name, name.local});
  name.local = {&variable, depth};
  variable.index = static_cast<uint32_t>(locals_.size());
  locals_.push_back(&variable);
}

BlockStmt* Parser::openBlock(Attributes attributes) {
  auto* block = makeStmt<BlockStmt>(StmtKind::Block);
  block->attributes = attributes;
  expect(TokenKind::LeftBrace);
  if (blockDepth_++ > kMaxStatementNesting) {
    fail(block->span, "statements nest more than {} deep", kMaxStatementNesting);
  }
  openScope();
  return block;
}

void Parser::closeBlock() {
  if (at(TokenKind::Continuing))
    fail(token_->span, "'continuing' must be the last part of a 'loop'");
  expect(TokenKind::RightBrace);
  closeScope();
  --blockDepth_;
}

// Stops before `}` or `continuing`. In a `continuing` block, `breakIf` receives that condition.
void Parser::parseStatements(BlockStmt& block, Expr** breakIf) {
  Stmt** link = &block.first;
  while (!at(TokenKind::RightBrace) && !at(TokenKind::Continuing) && !at(TokenKind::End)) {
    if (accept(TokenKind::Semicolon)) continue;
    // No batch ends with a keyword, so the token after `break` is at hand.
    if (at(TokenKind::Break) && token_[1].kind == TokenKind::If) {
      const Span span = token_->span;
      advance();
      advance();
      Expr* condition = parseExpression();
      expect(TokenKind::Semicolon);
      if (!breakIf || !at(TokenKind::RightBrace)) {
        fail(span, "'break if' must be the last statement of a 'continuing' block");
      }
      *breakIf = condition;
      return;
    }
    *link = parseStatement();
    link = &(*link)->next;
  }
}

BlockStmt* Parser::parseBlock(Attributes attributes) {
  BlockStmt* block = openBlock(attributes);
  parseStatements(*block);
  closeBlock();
  return block;
}

Stmt* Parser::parseStatement() {
  const Attributes attributes = parseDiagnosticAttributes();
  if (at(TokenKind::LeftBrace)) return parseBlock(attributes);
  if (at(TokenKind::If)) return parseIf(attributes);
  if (at(TokenKind::Switch)) return parseSwitch(attributes);
  if (at(TokenKind::Loop)) return parseLoop(attributes);
  if (at(TokenKind::For) || at(TokenKind::While)) return parseForOrWhile(attributes);
  checkPlace(attributes, AttributePlace::Other, "this statement");
  Stmt* stmt = parseSimpleStatement();
  expect(TokenKind::Semicolon);
  return stmt;
}

Stmt* Parser::parseSimpleStatement() {
  if (at(TokenKind::Var) || at(TokenKind::Let) || at(TokenKind::Const))
    return parseLocalDeclaration();
  if (at(TokenKind::ConstAssert)) return parseValueStatement(StmtKind::Assert);
  if (at(TokenKind::Return)) {
    if (jumps_.inContinuing) fail(token_->span, "a 'continuing' block cannot return");
    return parseValueStatement(StmtKind::Return);
  }
  if (at(TokenKind::Break) || at(TokenKind::Continue) || at(TokenKind::Discard)) return parseJump();
  if (at(TokenKind::Fn) || at(TokenKind::Struct) || at(TokenKind::Alias) ||
      at(TokenKind::Override)) {
    fail(token_->span, "'{}' is allowed only at module scope", token_->kind);
  }
  return parseAssignmentOrCall();
}

Stmt* Parser::parseLocalDeclaration() {
  auto* stmt = makeStmt<DeclareStmt>(StmtKind::Declare);
  Token name;
  stmt->variable = parseVariable(name);
  declareLocal(*name.name, *stmt->variable);
  return stmt;
}

Stmt* Parser::parseValueStatement(StmtKind kind) {
  auto* stmt = makeStmt<ValueStmt>(kind);
  advance();
  if (kind != StmtKind::Return || !at(TokenKind::Semicolon)) stmt->value = parseExpression();
  return stmt;
}

Stmt* Parser::parseAssignmentOrCall() {
  if (at(TokenKind::Underscore)) {
    auto* stmt = makeStmt<ValueStmt>(StmtKind::Evaluate);
    advance();
    expect(TokenKind::Equal);
    stmt->isPhony = true;
    stmt->value = parseExpression();
    return stmt;
  }
  const bool startsWithName = at(TokenKind::Identifier);
  if (!startsWithName && !at(TokenKind::LeftParen) && !at(Operator::Multiply) &&
      !at(Operator::And)) {
    failExpected("a statement");
  }
  Expr* target = parseUnary();
  const bool isIncrement = at(TokenKind::PlusPlus) || at(TokenKind::MinusMinus);
  if (!isIncrement && !at(TokenKind::Equal) && !at(TokenKind::CompoundAssignment)) {
    if (target->kind != ExprKind::Call || !startsWithName) {
      failExpected(
          "an assignment or a call",
          at(TokenKind::Identifier) ? "\na variable is declared as in 'var x: f32 = 1;'" : "");
    }
    auto* stmt = makeStmt<ValueStmt>(StmtKind::Evaluate);
    stmt->span = target->span;
    stmt->value = target;
    return stmt;
  }
  auto* stmt = makeStmt<AssignStmt>(StmtKind::Assign);
  stmt->target = target;
  stmt->isIncrement = isIncrement;
  stmt->op = token_->op;
  if (isIncrement) stmt->op = at(TokenKind::PlusPlus) ? Operator::Add : Operator::Subtract;
  advance();
  stmt->value = isIncrement ? makeLiteral(stmt->span, {ScalarKind::AbstractInt, {.i = 1}})
                            : parseExpression();
  return stmt;
}

Stmt* Parser::parseJump() {
  Stmt* stmt = makeStmt<Stmt>(StmtKind::Discard);
  if (at(TokenKind::Break)) {
    stmt->kind = StmtKind::Break;
    if (!jumps_.canBreak && jumps_.inContinuing) {
      fail(stmt->span, "'break' cannot leave a 'continuing' block\nend the block with 'break if'");
    }
    if (!jumps_.canBreak) fail(stmt->span, "'break' must be inside a loop or a 'switch'");
  } else if (at(TokenKind::Continue)) {
    stmt->kind = StmtKind::Continue;
    if (!jumps_.canContinue) {
      fail(stmt->span, "'continue' must be inside the body of a loop{}",
           jumps_.inContinuing ? ", not its 'continuing' block" : "");
    }
    jumps_.firstSkipped = std::min(jumps_.firstSkipped, static_cast<uint32_t>(locals_.size()));
  }
  advance();
  return stmt;
}

Stmt* Parser::parseIf(Attributes attributes) {
  auto* stmt = makeStmt<IfStmt>(StmtKind::If);
  stmt->attributes = attributes;
  const size_t start = ifClauses_.start();
  const uint32_t outerDepth = elseIfDepth_;
  while (true) {
    advance();
    Expr* condition = parseExpression();
    BlockStmt* body = parseBlock(parseDiagnosticAttributes());
    ifClauses_.add({condition, body});
    if (!accept(TokenKind::Else)) break;
    if (!at(TokenKind::If)) {
      stmt->otherwise = parseBlock(parseDiagnosticAttributes());
      break;
    }
    if (++elseIfDepth_ > kMaxElseIfClauses) {
      fail(token_->span, "there are more than {} 'else if' clauses in a row\nuse a 'switch'",
           kMaxElseIfClauses);
    }
  }
  elseIfDepth_ = outerDepth;
  stmt->clauses = ifClauses_.finish(start, arena_);
  return stmt;
}

Stmt* Parser::parseSwitch(Attributes attributes) {
  auto* stmt = makeStmt<SwitchStmt>(StmtKind::Switch);
  stmt->attributes = attributes;
  advance();
  stmt->selector = parseExpression();
  stmt->bodyAttributes = parseDiagnosticAttributes();
  expect(TokenKind::LeftBrace);
  const bool couldBreak = std::exchange(jumps_.canBreak, true);
  const size_t start = switchClauses_.start();
  bool hasDefault = false;
  size_t selectors = 0;
  while (!accept(TokenKind::RightBrace)) {
    SwitchClause clause = parseSelectors(hasDefault);
    selectors += clause.selectors.size();
    if (selectors > kMaxCaseSelectors) {
      fail(stmt->span, "a 'switch' can have at most {} case values", kMaxCaseSelectors);
    }
    clause.body = parseBlock(parseDiagnosticAttributes());
    switchClauses_.add(clause);
  }
  if (!hasDefault)
    fail(
        stmt->span,
        "this 'switch' has no 'default' clause\nit needs one, even if that is only 'default {{}}'");
  jumps_.canBreak = couldBreak;
  stmt->clauses = switchClauses_.finish(start, arena_);
  return stmt;
}

// A clause of a `switch`, up to its body.
SwitchClause Parser::parseSelectors(bool& hasDefault) {
  SwitchClause clause;
  const bool isCase = accept(TokenKind::Case);
  if (!isCase && !at(TokenKind::Default)) failExpected("'case', 'default' or '}'");
  const size_t start = expressions_.start();
  do {
    if (at(TokenKind::Default)) {
      if (hasDefault) fail(token_->span, "this 'switch' already has a 'default'");
      hasDefault = clause.isDefault = true;
      advance();
    } else {
      expressions_.add(parseExpression());
    }
  } while (isCase && accept(TokenKind::Comma) && !at(TokenKind::Colon) &&
           !at(TokenKind::LeftBrace) && !at(TokenKind::At));
  accept(TokenKind::Colon);
  clause.selectors = expressions_.finish(start, arena_);
  return clause;
}

Stmt* Parser::parseLoop(Attributes attributes) {
  auto* loop = makeStmt<LoopStmt>(StmtKind::Loop);
  loop->attributes = attributes;
  advance();
  const Jumps outer = std::exchange(jumps_, {true, true, jumps_.inContinuing});
  loop->body = openBlock(parseDiagnosticAttributes());
  parseStatements(*loop->body);
  if (accept(TokenKind::Continuing)) parseContinuing(*loop);
  closeBlock();
  jumps_ = outer;
  return loop;
}

void Parser::parseContinuing(LoopStmt& loop) {
  for (size_t i = scopes_.back(); i < shadowed_.size(); ++i) {
    LocalBinding& binding = shadowed_[i].name->local;
    binding.isSkipped = binding.variable->index >= jumps_.firstSkipped;
  }
  jumps_ = {false, false, true};
  loop.continuing = openBlock(parseDiagnosticAttributes());
  parseStatements(*loop.continuing, &loop.breakIf);
  closeBlock();
  loop.continuingIsInBody = true;
}

Stmt* Parser::parseForOrWhile(Attributes attributes) {
  auto* loop = makeStmt<LoopStmt>(StmtKind::Loop);
  loop->attributes = attributes;
  openScope();
  if (accept(TokenKind::While)) {
    loop->condition = parseExpression();
  } else {
    advance();
    parseForHeader(*loop);
  }
  const Jumps outer = std::exchange(jumps_, {true, true, jumps_.inContinuing});
  loop->body = parseBlock(parseDiagnosticAttributes());
  jumps_ = outer;
  closeScope();
  return loop;
}

void Parser::parseForHeader(LoopStmt& loop) {
  expect(TokenKind::LeftParen);
  if (at(TokenKind::Var) || at(TokenKind::Let) || at(TokenKind::Const)) {
    loop.initializer = parseLocalDeclaration();
  } else if (!at(TokenKind::Semicolon)) {
    loop.initializer = parseAssignmentOrCall();
  }
  expect(TokenKind::Semicolon);
  if (!at(TokenKind::Semicolon)) loop.condition = parseExpression();
  expect(TokenKind::Semicolon);
  if (!at(TokenKind::RightParen)) {
    loop.continuing = makeStmt<BlockStmt>(StmtKind::Block);
    loop.continuing->first = parseAssignmentOrCall();
  }
  expect(TokenKind::RightParen);
}

}  // namespace skua::wgsl
