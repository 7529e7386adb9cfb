# A script. It copies the archive INPUT to OUTPUT, putting core_ before the name of each exported
# function that the object files in LAYER define again.

execute_process(COMMAND ${NM} --defined-only --extern-only ${LAYER} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " wgpu[A-Za-z]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " (.+)" "--redefine-sym=\\1=core_\\1")
execute_process(COMMAND ${OBJCOPY} ${functions} ${INPUT} ${OUTPUT} COMMAND_ERROR_IS_FATAL ANY)
