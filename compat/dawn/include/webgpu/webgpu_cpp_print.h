// For programs written for Dawn, this name gives its additions too.
#include <dawn/webgpu_cpp_print.h>
