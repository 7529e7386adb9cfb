#include "base/plug_in.h"

namespace skua {

void* PlugIn::findUnexported(std::string_view) const { return nullptr; }

}  // namespace skua
