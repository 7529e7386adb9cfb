# skua_export_api(TARGET [LISTS...]) makes a shared library export the C API and nothing else.
# Each of the LISTS is a file of a layer's, which names functions that it adds.
function(skua_export_api target)
  if(NOT WIN32 AND NOT APPLE)
    set(script ${PROJECT_SOURCE_DIR}/src/exports.map)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
    target_link_options(${target} PRIVATE LINKER:--version-script=${script}
                                          LINKER:-Bsymbolic-functions)
    if(NOT SKUA_SANITIZE)  # A sanitizer's run-time library belongs to the program.
      target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
  elseif(WIN32)
    # With dllexport instead, a program that links the static library would export them too.
    set(names)
    foreach(list ${PROJECT_SOURCE_DIR}/src/capi/procs.inc ${ARGN})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
      file(STRINGS ${list} lines REGEX "^SKUA_(PROC|ADDS)")
      list(APPEND names ${lines})
    endforeach()
    list(TRANSFORM names REPLACE ".+[(](.+)[)]" "  \\1")
    list(JOIN names "\n" names)
    set(definition ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
    file(CONFIGURE OUTPUT ${definition} CONTENT "LIBRARY ${target}.dll\nEXPORTS\n${names}\n")
    target_sources(${target} PRIVATE ${definition})
    set_target_properties(${target} PROPERTIES PREFIX "" SKUA_DEFINITION ${definition})
    target_compile_definitions(${target} INTERFACE WGPU_SHARED_LIBRARY)  # For dllimport.
  endif()
endfunction()

# What makes the header's declarations visible outside a library, where no list does that.
if(NOT WIN32)
  set(SKUA_EXPORTING WGPU_SHARED_LIBRARY WGPU_IMPLEMENTATION)
endif()
