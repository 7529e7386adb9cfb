add_test(NAME table
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/table_test.py ${CMAKE_C_COMPILER}
                 ${CMAKE_CXX_COMPILER} ${SKUA_VULKAN_INCLUDE_DIR} ${SKUA_FMT_INCLUDE_DIR}
                 "$<$<BOOL:${SKUA_NODE}>:--node;$<TARGET_PROPERTY:skua_node,INCLUDE_DIRECTORIES>>"
         COMMAND_EXPAND_LISTS)
add_test(NAME table.reference COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/reference_test.py)
