// Programs include this name for what DawnNative.h has. Dawn's functions for Vulkan handles are
// absent.
#include <dawn/native/DawnNative.h>
