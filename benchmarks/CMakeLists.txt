# Tells the harness where the tools are. `./dev bench` and `./dev train` pass it this file.
set(csc ${CSC} @${SDK_REFERENCES})
list(TRANSFORM csc PREPEND --csc=)
string(JOIN "\n" tools ${csc} --ilc=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ilc --dotnet=${DOTNET}
       --folder=${CMAKE_CURRENT_BINARY_DIR})
file(CONFIGURE OUTPUT tools.txt CONTENT "${tools}\n" @ONLY)
