# Language level, warnings and sanitizers, for every target of the project.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Every flag that only some compilers know is set here, or under an option that needs such a one.
# Dev is the build type for working on Skua: quick to compile, and quick enough to run.
if(MSVC)
  set(dev_flags "/O1 /Z7")
  # The sources are UTF-8, and their macros need the standard preprocessor.
  add_compile_options(/W3 /utf-8 /Zc:preprocessor /Zc:__cplusplus /bigobj /EHsc)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  set(SKUA_WARNINGS_ARE_ERRORS /WX)
  set(SKUA_MISSING_CASE_IS_ERROR /we4062)
  set(SKUA_ALLOW_UNUSED_PARAMETERS /wd4100)
  set(SKUA_UNOPTIMISED /Od)
  set(SKUA_SMALL /Os)
else()
  set(dev_flags "-O1 -g1")
  # Designated initialisers leave out the fields of Vulkan and WebGPU structs that are zero.
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
  # Running out of memory is an exception inside Skua, even if the project around it has none.
  add_compile_options(-fexceptions)
  set(SKUA_WARNINGS_ARE_ERRORS -Werror)
  set(SKUA_MISSING_CASE_IS_ERROR -Werror=switch)
  set(SKUA_ALLOW_UNUSED_PARAMETERS -Wno-unused-parameter)
  set(SKUA_UNOPTIMISED -O0)
  set(SKUA_SMALL -Os)
endif()
set(CMAKE_C_FLAGS_DEV ${dev_flags})
set(CMAKE_CXX_FLAGS_DEV ${dev_flags})

# Where every processor can fuse a multiplication and an addition, compilers do, and round once.
# WGSL's constants must come out the same everywhere.
if(NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64|ARM64")
  add_compile_options(-ffp-contract=off)
endif()

if(WIN32)
  add_compile_definitions(_WIN32_WINNT=0x0A00)  # Windows 10
endif()
if(MINGW)
  # Windows has none of the compiler's run-time libraries, so each program and DLL holds its own.
  add_link_options(-static)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(-Wa,-mbig-obj)  # A folder as one unit may have too many sections otherwise.
  endif()
endif()

if(SKUA_WERROR)
  add_compile_options(${SKUA_WARNINGS_ARE_ERRORS})
endif()
if(SKUA_SANITIZE)
  add_compile_options(-fsanitize=${SKUA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SKUA_SANITIZE})
  # A C program may put any 32 bits in an enum. That is an error to report, and not undefined.
  add_compile_options(-fno-sanitize=enum)
endif()
if(SKUA_COVERAGE)
  add_link_options(--coverage)
endif()

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
