find_package(SPIRV-Tools REQUIRED CONFIG)

# These are libraries so that they are not instrumented: only the compiler's coverage should count.
add_library(wgsl_oracle OBJECT oracle.cpp validator.cpp)
add_library(wgsl_programs OBJECT programs.cpp)
add_library(wgsl_mutator OBJECT token_mutator.cpp)
target_link_libraries(wgsl_oracle PUBLIC skua_internal SPIRV-Tools-static)
target_link_libraries(wgsl_programs PUBLIC skua_internal)
target_link_libraries(wgsl_mutator PUBLIC skua_internal)

set(compiler wgsl_oracle skua_wgsl skua_base)
set(programs wgsl_programs wgsl_generator ${compiler})

add_executable(wgsl_fuzzers_test fuzzers_test.cpp)
target_link_libraries(wgsl_fuzzers_test PRIVATE ${programs} GTest::gtest_main)
add_test(NAME wgsl_fuzzers COMMAND wgsl_fuzzers_test)

# An input that is slow or large is a finding too.
set(budget -timeout=20 -malloc_limit_mb=256)

skua_fuzzer(wgsl_text RUNS 20000 SOURCES text_fuzzer.cpp LIBRARIES wgsl_mutator ${compiler}
            SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds
            OPTIONS ${budget} -max_len=3000 -dict=${CMAKE_CURRENT_SOURCE_DIR}/wgsl.dict)
# Each program reaches so many features that weighing their rarity would take most of the time.
skua_fuzzer(wgsl_programs RUNS 2000 SOURCES programs_fuzzer.cpp LIBRARIES ${programs}
            OPTIONS ${budget} -max_len=1024 -len_control=0 -entropic=0)
