add_custom_target(fuzzers)

# skua_fuzzer(NAME RUNS n SOURCES files... [LIBRARIES targets...] [OPTIONS flags...] [SEEDS folder])
# builds fuzz_NAME, and a script run_NAME that starts it with its options, seeds and growing corpus.
# Its test makes RUNS inputs from the seeds alone, and the same ones every time.
function(skua_fuzzer name)
  if(NOT SKUA_FUZZ AND NOT SKUA_LINT)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS;SEEDS" "SOURCES;LIBRARIES;OPTIONS")
  add_executable(fuzz_${name} ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
  if(NOT SKUA_FUZZ)
    return()
  endif()
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})

  list(JOIN arg_OPTIONS " " options)
  set(folder ${PROJECT_BINARY_DIR}/tests/fuzz)
  file(GENERATE OUTPUT ${folder}/run_${name} CONTENT "#!/bin/sh
corpus='${folder}/corpus_${name}'
if [ \"$1\" = --fresh ]; then
  shift && corpus=$corpus.fresh && rm -rf \"$corpus\"
fi
mkdir -p \"$corpus\"
exec '$<TARGET_FILE:fuzz_${name}>' ${options} \"$@\" \"$corpus\" ${arg_SEEDS}
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  add_test(NAME fuzz_${name} COMMAND ${folder}/run_${name} --fresh -seed=1 -runs=${arg_RUNS})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz TIMEOUT 600)
endfunction()

add_subdirectory(wgsl)
if(SKUA_FUZZ OR SKUA_LINT)
  add_subdirectory(api)
  add_subdirectory(capture)
endif()
