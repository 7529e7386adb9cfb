// The recursive-descent parser, whose parts are in the parse_*.cpp files.

#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "wgsl/syntax/lexer.h"
#include "wgsl/syntax/syntax.h"

namespace skua::wgsl {

// Collects the items of lists, which may nest, and moves each finished list to an arena.
template <typename T>
class ListBuilder {
 public:
  size_t start() const { return items_.size(); }
  void add(const T& item) { items_.push_back(item); }
  std::span<T> finish(size_t start, Arena& arena) {
    const std::span<T> list = arena.copy(items_.data() + start, items_.size() - start);
    items_.resize(start);
    return list;
  }

 private:
  std::vector<T> items_;
};

class Parser {
 public:
  Parser(Program& program, Syntax& syntax, EnumSet<Extension> allowed,
         std::vector<Report>& warnings);

  void parseModule();

 private:
  using Attributes = std::span<const Attribute>;
  // The severity that each triggering rule has been given in one place.
  using Filters = std::map<std::string, Severity>;

  // What `break`, `continue` and `return` would do at the current position.
  struct Jumps {
    bool canBreak = false;
    bool canContinue = false;
    bool inContinuing = false;
    uint32_t firstSkipped = UINT32_MAX;  // The first local that follows a `continue` of this loop.
  };

  struct Shadowed {
    Name* name;
    LocalBinding binding;
  };

  // Tokens: parser.cpp
  bool at(TokenKind kind) const { return token_->kind == kind; }
  bool at(Operator op) const { return token_->op == op && at(TokenKind::Operator); }
  void advance() {
    previousEnd_ = token_->span.end();
    if (++token_ == batchEnd_) refill();
  }
  bool accept(TokenKind kind) {
    if (!at(kind)) return false;
    advance();
    return true;
  }
  void expect(TokenKind kind) {
    if (!accept(kind)) failExpected(kind);
  }
  Span from(uint32_t offset) const { return {offset, previousEnd_ - offset}; }
  std::string_view text(Span span) const {
    return program_.source.substr(span.offset, span.length);
  }
  void refill();
  Token expectName(const char* what);
  [[noreturn]] void failExpected(TokenKind kind) const;
  // `hint` is any further lines of the message.
  [[noreturn]] void failExpected(std::string_view what, std::string_view hint = "") const;
  template <typename Enum>
  Enum parseWord(const char* what) {
    return kAll<Enum>[parseWord(what, kSpellings<Enum>)];
  }
  size_t parseWord(const char* what, Spellings choices);

  // parse_declarations.cpp
  void parseDirectives();
  void parseRequires();
  Extension parseExtension();
  void parseEnable();
  void parseDeclaration();
  void declareGlobal(DeclarationKind kind, const Token& name);
  Variable* parseVariable(Token& name);
  void parseGlobalVariable(Attributes attributes);
  void parseAlias();
  void parseStruct();
  void parseFunction(Attributes attributes);
  Variable* parseParameter();

  // parse_attributes.cpp
  Attributes parseAttributes() { return at(TokenKind::At) ? parseAttributeList() : Attributes(); }
  Attributes parseAttributeList();
  Attribute parseAttribute(Filters& filters);
  void parseAttributeExpressions(Attribute& attribute, size_t most, const char* rule);
  void parseBuiltinValue(Attribute& attribute);
  void parseInterpolation(Attribute& attribute);
  void parseDiagnosticControl(Attribute& attribute, Filters& filters, bool mayRepeat);
  // Fails unless all the attributes can be applied to `place`, which a message calls `what`.
  static void checkPlace(Attributes attributes, AttributePlace place, const char* what);
  Attributes parseDiagnosticAttributes();

  // parse_statements.cpp
  template <typename T>
  T* makeStmt(StmtKind kind);
  void openScope();
  void closeScope();
  void declareLocal(Name& name, Variable& variable);
  BlockStmt* openBlock(Attributes attributes);
  void parseStatements(BlockStmt& block, Expr** breakIf = nullptr);
  void closeBlock();
  BlockStmt* parseBlock(Attributes attributes);
  Stmt* parseStatement();
  Stmt* parseSimpleStatement();
  Stmt* parseLocalDeclaration();
  Stmt* parseAssignmentOrCall();
  Stmt* parseValueStatement(StmtKind kind);
  Stmt* parseJump();
  Stmt* parseIf(Attributes attributes);
  Stmt* parseSwitch(Attributes attributes);
  SwitchClause parseSelectors(bool& hasDefault);
  Stmt* parseLoop(Attributes attributes);
  void parseContinuing(LoopStmt& loop);
  Stmt* parseForOrWhile(Attributes attributes);
  void parseForHeader(LoopStmt& loop);

  // parse_expressions.cpp
  Expr* makeExpr(ExprKind kind, uint32_t offset, std::span<Expr*> operands);
  Expr* makeExpr(ExprKind kind, uint32_t offset, Expr* first, Expr* second = nullptr);
  Expr* makeLiteral(Span span, Number number);
  Operator binaryOperator() const;
  void skipOperator();
  Expr* parseExpression();
  Expr* parseOperations(Expr* left, int floor, Operator& top);
  Expr* parseEnclosed(TokenKind closer);
  Expr* parseUnary();
  Expr* parsePostfix(Expr* base);
  Expr* parsePrimary();
  Expr* parseLiteral();
  Expr* parseReference(const char* what);
  Expr* parseType() { return parseReference("a type"); }
  std::span<Expr*> parseExpressionList(TokenKind closer);
  void enterExpression();

  Program& program_;
  Arena& arena_;
  Syntax& syntax_;
  EnumSet<Extension> allowed_;
  std::vector<Report>& warnings_;

  Lexer lexer_;
  Token* token_ = nullptr;
  Token* batchEnd_ = nullptr;
  uint32_t previousEnd_ = 0;

  Declaration* declaration_ = nullptr;
  std::vector<Use> uses_;
  std::vector<const Variable*> locals_;
  std::vector<Shadowed> shadowed_;
  std::vector<size_t> scopes_;  // Where each starts in `shadowed_`.
  Jumps jumps_;
  uint32_t expressionDepth_ = 0;
  uint32_t blockDepth_ = 0;
  uint32_t elseIfDepth_ = 0;

  // By a hash of the value. Equal literals share a constant, which makes dense tables smaller.
  std::array<const Constant*, 256> recentLiterals_ = {};

  ListBuilder<Expr*> expressions_;
  ListBuilder<IfClause> ifClauses_;
  ListBuilder<SwitchClause> switchClauses_;
  ListBuilder<Attribute> attributes_;
  ListBuilder<MemberSyntax> members_;
  ListBuilder<Variable*> parameters_;
};

}  // namespace skua::wgsl
