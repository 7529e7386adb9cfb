// Writes a WGSL module that obeys every rule of the language, except that the value of a const- or
// override-expression may be one that is an error. Its parts are in this folder's other files.
//
// - Barriers stand only where control flow is uniform. Other uniformity rules are made warnings.
// - No two views of writable memory alias: the arguments of a call have different roots, and a
//   module-scope variable that can be a root is named only by entry points.
// - Every buffer has at least `leastBufferSize_` bytes, which is all that a function asks of one
//   whose size it does not know. A runtime-sized array in a view has room for any subgroup matrix.
//
// A comment in the module names a construct that its text alone does not show, for the test that
// each is still generated.

#pragma once

#include <array>
#include <functional>
#include <optional>

#include "base/format.h"
#include "choices.h"
#include "types.h"

namespace skua::fuzz {

// A product of subgroup matrices: M × K components times K × N.
struct Product {
  const Component* component;
  const Component* resultComponent;
  uint32_t m;
  uint32_t n;
  uint32_t k;
};

// What a module may ask of a device.
struct Target {
  bool hasWideAtomics = true;
  std::optional<std::vector<Product>> products;  // With no list, it has every one.
  uint32_t subgroupMaxSize = 8;
  bool has64BitNumbers = true;  // With all their atomics.
  bool hasFloatAtomics = true;
  bool hasVertexSubgroups = true;
  bool hasBarycentrics = true;  // And inputs per vertex.
  bool hasMultiview = true;
  bool hasBindingArrays = false;
};

class Generator {
 public:
  explicit Generator(std::span<const uint8_t> bytes, Target target = {})
      : choose_(bytes), target_(std::move(target)) {}

  std::string module();
  // Those whose matrices the module may have.
  const std::vector<Product>& products() const { return products_; }

 private:
  enum class Stage : uint8_t { Vertex, Fragment, Compute };
  enum class Phase : uint8_t { Const, Override, Runtime };

  // An expression that is in scope, usually a name.
  struct Symbol {
    std::string text;
    const Type* type = nullptr;
    Phase phase = Phase::Runtime;
    std::string space;  // Empty unless it is a reference.
    bool isWritable = false;
    std::string root;  // The variable or parameter; empty if a pointer to it may not be passed.
    bool isInView = false;
  };
  using Filter = std::function<bool(const Symbol&)>;

  struct Function {
    std::string name;
    std::vector<Symbol> parameters;  // A pointer is given as the reference that it points to.
    const Type* result = nullptr;
    bool needsUniformFlow = false;
  };

  // What may stand at the current position in a function.
  struct Position {
    bool canBreak = false;
    bool canContinue = false;
    bool canReturn = true;
    bool isUniform = false;
    uint32_t depth = 0;
  };

  // declarations.cpp
  std::string newName(const char* prefix) { return format("{}_{}", prefix, names_++); }
  std::string directives();
  Kind anyKind();
  Kind integerKind();
  Kind floatKind();
  const Type* flatType();
  const Type* valueType();
  const Type* localType();
  const Type* storeType(const std::string& space, bool isWritable);
  const Type* declareStruct(const std::vector<const Type*>& types);
  void declareConstant(std::string& out);
  void declareOverride();
  std::string declareCount(uint32_t value);
  void declareAnyVariable();
  Symbol declareVariable(const std::string& space, bool isWritable, const Type* type);
  void addToScope(Symbol variable, bool isForPointers);
  Symbol declareResource(const std::string& space, const Type* type);
  Symbol parameter();
  void declareFunction();
  std::string functionBody(const Function& function);

  // entry_points.cpp
  struct Io {
    std::string attributes;
    const Type* type;
  };
  std::vector<Io> builtinInputs();
  std::vector<Io> outputs();
  void addLocations(std::vector<Io>& list, bool isInterpolated);
  const Type* declareIoStruct(std::span<const Io> members);
  void declareEntryPoint();

  // statements.cpp
  std::string statements();
  std::string block(Position position);
  Position branch() const;
  std::string statement();
  std::string declaration();
  std::string assignment();
  Symbol swizzleOf(Symbol vector);
  std::string callStatement();
  std::string jump();
  std::string ifStatement();
  std::string switchStatement();
  std::string countedLoop();
  std::string generalLoop();
  std::string uniformStatement();

  // expressions.cpp
  std::string exact(const Type* type);
  std::string loose(const Type* type);
  std::string atPhase(Phase phase, const Type* type);
  std::string runtimeOr(const Type* type, const std::string& constant);
  std::string leaf(const Type* type);
  std::string literal(Kind kind);
  std::string construct(const Type* type);
  std::string composite(const Type* type);
  std::string adapt(const Symbol& value, const Type* type);
  std::string index(uint32_t count);
  std::string oneOf(uint32_t first, uint32_t step, uint32_t most);
  std::string addressOf(const Symbol& reference);
  void mayOmitIndirection(Symbol& reference);
  std::optional<Symbol> find(const Filter& filter);
  Symbol partOf(Symbol whole, uint32_t part);
  Symbol descendTo(Symbol whole, const Type* type);
  Symbol anyPart(Symbol whole, bool mayBeComponent);
  std::optional<std::string> call(const Function& function);
  std::string pointerArgument(const Symbol& whole, const Type* type);

  // operations.cpp
  std::string operation(const Type* type);
  std::string expand(std::string_view pattern, const Type* type);
  const Type* operandType(char code, const Type* type, uint32_t width);

  // resource_calls.cpp
  std::string handle(const Type* type);
  const Type* anyTextureType();
  Symbol resourceCall();
  std::optional<Symbol> lengthCall();
  Symbol textureQuery(const Type* type);
  std::optional<Symbol> textureSampling(const Type* type);
  std::string textureStore();
  const Type* atomicTextureType();
  std::string textureAtomic();
  std::optional<Symbol> atomicCall(bool stores);
  std::string integers(uint32_t width);

  // buffers.cpp
  const Type* bufferType(const std::string& space);
  const Type* bufferParameterType(const Type* argument);
  bool canView(const Type* buffer, const Type* type) const;
  bool canPass(const Type* whole, const Type* type) const;
  const Type* anyViewType(const Type* buffer);
  Symbol view(Symbol buffer, const Type* type);
  Symbol partOfView(const Symbol& buffer, const Type* type);

  // subgroup_matrices.cpp
  void chooseProducts();
  std::array<const Type*, 3> matricesOf(const Product& product);
  const Type* anyMatrixType() { return choose_.pick(matricesOf(choose_.pick(products_))); }
  const Type* matrixHolderType();
  const Type* matrixArrayType(const Type* matrix, const std::string& space);
  Symbol declareMatrixMemory(const Type* matrix, bool isWritable);
  Symbol matrixMemory(const Type* matrix, bool isWritable);
  std::string matrixAccess(const Type* matrix, bool stores);
  std::string matrixOperation(const Type* type);

  Choices choose_;
  Target target_;
  Types types_;
  Stage stage_ = Stage::Compute;
  std::string text_;  // The module-scope declarations that are finished.
  uint32_t names_ = 0;
  bool isMostlyControlFlow_ = false;
  bool hasImmediate_ = false;
  bool hasWideAtomics_ = false;
  bool has64BitNumbers_ = false;
  uint32_t leastBufferSize_ = 0;
  std::vector<Product> products_;
  uint32_t mostMatrixBytes_ = 0;  // That one takes in memory, with the least stride.
  std::vector<const Type*> structs_;
  std::vector<const Type*> matrixStructs_;
  std::vector<Function> functions_;
  std::vector<Symbol> scope_;
  std::vector<Symbol> forPointers_;  // The variables that only entry points name.

  const Type* result_ = nullptr;  // Of the function being written.
  Position position_;
  uint32_t returns_ = 0;

  Phase phase_ = Phase::Const;  // The latest that the expression being written may have.
  uint32_t depth_ = 0;
  uint32_t runtimeUses_ = 0;
  int fuel_ = 0;  // Once it is spent, statements and expressions are as small as they can be.
};

}  // namespace skua::fuzz
