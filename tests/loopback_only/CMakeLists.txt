# Preloaded into the daemons of the Slurm cluster in tests/sweep.
add_library(loopback_only MODULE loopback_only.cpp)
set_target_properties(loopback_only PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
