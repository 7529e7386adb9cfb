// Dawn declares wgpu::ChainedStruct and wgpu::ChainedStructOut under this name.
#include <dawn/webgpu_cpp.h>
