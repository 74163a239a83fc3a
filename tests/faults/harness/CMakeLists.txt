add_library(faults_shim MODULE shim.c)
target_compile_definitions(faults_shim PRIVATE _GNU_SOURCE)
target_compile_options(faults_shim PRIVATE -Wall -Wextra -U_FORTIFY_SOURCE)
set_target_properties(faults_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(rowhaul-faults main.c audit.c proxy.c scene.c schedule.c)
target_link_libraries(rowhaul-faults PRIVATE bench_host rowhaul_datasets)
target_compile_definitions(rowhaul-faults PRIVATE
    ROWHAUL_PROGRAM="${PROJECT_BINARY_DIR}/rowhaul" SHIM_LIBRARY="$<TARGET_FILE:faults_shim>")
set_target_properties(rowhaul-faults PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(rowhaul-faults faults_shim)
