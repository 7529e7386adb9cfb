# The C++ headers, with this build's compiler and with Clang.

# program_test(NAME LIBRARY STANDARD SOURCE) tests what an application sees of a shared library.
function(program_test name library standard source)
  add_executable(${name}_test ${source})
  set_target_properties(${name}_test PROPERTIES CXX_STANDARD ${standard})
  target_include_directories(${name}_test PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_link_libraries(${name}_test PRIVATE ${library} GTest::gtest_main)
  set(definition SKUA_SPIRV_INPUT=$<BOOL:${SKUA_SPIRV_INPUT}>)
  target_compile_definitions(${name}_test PRIVATE ${definition})
  add_validated_test(${name} $<TARGET_FILE:${name}_test>)

  if(NOT SKUA_SANITIZE AND NOT SKUA_COVERAGE AND NOT CMAKE_CROSSCOMPILING)
    find_program(SKUA_CLANG clang++ REQUIRED)
    set(program ${CMAKE_CURRENT_BINARY_DIR}/${name}_clang_test)
    set(includes $<TARGET_PROPERTY:${name}_test,INCLUDE_DIRECTORIES>)
    add_custom_command(OUTPUT ${program} DEPENDS ${source} ${library} DEPFILE ${program}.d
      COMMAND ${SKUA_CLANG} -std=c++${standard} -Wall -Wextra -Wno-missing-field-initializers -Werror
              -MD -MF ${program}.d "-I$<JOIN:${includes},;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/${source}
              -D${definition} $<TARGET_FILE:${library}> -Wl,-rpath,$<TARGET_FILE_DIR:${library}>
              $<TARGET_FILE:GTest::gtest_main> $<TARGET_FILE:GTest::gtest> -o ${program}
      COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${name}_clang ALL DEPENDS ${program})
    add_validated_test(${name}.clang ${program})
  endif()
endfunction()

program_test(cpp_header skua 17 header_test.cpp)
program_test(cpp_extensions skua 17 extensions_test.cpp)
program_test(cpp_coroutines skua 20 coroutines_test.cpp)
program_test(cpp_dialect skua 20 dialect_test.cpp)

add_library(cpp_conditions OBJECT conditions.cpp)
target_link_libraries(cpp_conditions PRIVATE skua)
