if(SKUA_CLI)
  skua_fuzzer(capture RUNS 3000 SOURCES fuzzer.cpp strict_library.cpp
              LIBRARIES skua_replay skua_static SEEDS ${PROJECT_SOURCE_DIR}/tests/capture/files
              OPTIONS -timeout=20 -malloc_limit_mb=256 -max_len=32768)
endif()
