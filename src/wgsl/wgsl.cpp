#include "wgsl/wgsl.h"

#include <algorithm>

#include "wgsl/limits.h"
#include "wgsl/sema/analysis.h"

namespace skua::wgsl {
namespace {

// The lexer stops at the null byte after the text, and may look a little beyond it.
constexpr size_t kSourcePadding = 4;

void keepSource(Program& program, std::string_view source) {
  if (source.size() > kMaxSourceBytes) {
    fail(kNowhere, "the source has {} bytes; the limit is {}", source.size(), kMaxSourceBytes);
  }
  char* copy = program.arena.allocate<char>(source.size() + kSourcePadding);
  std::fill_n(std::copy(source.begin(), source.end(), copy), kSourcePadding, '\0');
  program.source = {copy, source.size()};
}

void analyze(Program& program, Module& module, EnumSet<Extension> allowed,
             std::vector<Report>& warnings) {
  Budget budget;
  Syntax syntax(program.source.size(), budget);
  parse(program, syntax, allowed, warnings);
  Analysis analysis = {program, syntax, warnings, budget};
  checkDeclarations(analysis, orderDeclarations(syntax));
  checkGlobalAliasing(analysis);
  checkEntryPoints(analysis, module);
  checkUniformity(analysis);
}

// If the module is invalid, `reports` ends with the error.
std::unique_ptr<Module> attempt(std::string_view source, const Options& options, bool lenient,
                                std::vector<Report>& reports) {
  auto module = std::make_unique<Module>();
  auto program = std::make_unique<Program>();
  program->name = options.name;
  program->lenient = lenient && options.lenient;
  program->lenientBitcasts = lenient && options.lenientBitcasts;
  program->printsLikeDawn = options.printsLikeDawn;
  program->extensions = options.enabled;
  if (program->lenient && options.extensions.has(Extension::Subgroups)) {
    program->extensions.add(Extension::Subgroups);
  }
  bool isValid = true;
  try {
    keepSource(*program, source);
    analyze(*program, *module, options.extensions, reports);
  } catch (Report& error) {
    reports.push_back(std::move(error));
    module->entryPoints.clear();
    module->overrides.clear();
    isValid = false;
  }
  module->diagnostics = render(reports, program->name, program->source);
  if (isValid) module->program = std::move(program);
  return module;
}

}  // namespace

Module::Module() = default;
Module::~Module() = default;

std::unique_ptr<const Module> compile(std::string_view source, const Options& options) {
  std::vector<Report> reports;
  std::unique_ptr<const Module> strict = attempt(source, options, false, reports);
  if (strict->valid() || !(options.lenient || options.lenientBitcasts)) return strict;

  Report excused = std::move(reports.back());
  reports.clear();
  std::unique_ptr<Module> lenient = attempt(source, options, true, reports);
  if (lenient->valid()) {
    excused.severity = Severity::Warning;
    excused.message += "\nthis is accepted here, but browsers reject it; change it to be portable";
    if (lenient->diagnostics.size() == kMaxWarnings) lenient->diagnostics.pop_back();
    lenient->diagnostics.push_back(render(excused, options.name, lenient->program->source));
  }
  return lenient;
}

}  // namespace skua::wgsl
