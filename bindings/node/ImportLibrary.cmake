# A DLL must name the file that has each function that it calls. link_to_node_exe(TARGET) makes an
# import library which says that node.exe has all that Node-API's headers declare.

function(link_to_node_exe target)
  set(names)
  foreach(header js_native_api.h node_api.h)
    file(READ ${SKUA_NODE_INCLUDE_DIR}/${header} text)
    string(REGEX MATCHALL "NAPI_CDECL[ \r\n]+napi_[a-z0-9_]+" declared "${text}")
    list(APPEND names ${declared})
  endforeach()
  list(TRANSFORM names REPLACE "NAPI_CDECL[ \r\n]+" "  ")
  list(REMOVE_DUPLICATES names)
  list(JOIN names "\n" names)
  set(definition ${CMAKE_CURRENT_BINARY_DIR}/node.def)
  file(CONFIGURE OUTPUT ${definition} CONTENT "NAME node.exe\nEXPORTS\n${names}\n")

  set(library ${CMAKE_CURRENT_BINARY_DIR}/node${CMAKE_STATIC_LIBRARY_SUFFIX})
  if(MSVC)
    set(command ${CMAKE_AR} /nologo /machine:${CMAKE_CXX_COMPILER_ARCHITECTURE_ID}
                /def:${definition} /out:${library})
  else()
    set(command ${CMAKE_DLLTOOL} --input-def ${definition} --output-lib ${library})
  endif()
  add_custom_command(OUTPUT ${library} DEPENDS ${definition} COMMAND ${command} VERBATIM)
  add_custom_target(${target}_imports DEPENDS ${library})
  add_dependencies(${target} ${target}_imports)
  target_link_libraries(${target} PRIVATE ${library})
endfunction()
