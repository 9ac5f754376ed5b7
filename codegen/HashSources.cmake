# Cached code is only valid for the sources that made it. This hashes every file of codegen, of any kind and at any depth,
# and the formats that it shares with the runtime. Further arguments are options of file(GLOB_RECURSE).
function(hash_codegen_sources root hash_variable files_variable)
    file(GLOB_RECURSE files ${ARGN} ${root}/codegen/* ${root}/runtime/format/*)
    list(FILTER files EXCLUDE REGEX "/\\.[^/]*$|~$") # what editors leave
    set(hash "")
    foreach(path IN LISTS files)
        file(SHA256 ${path} file_hash)
        string(SHA256 hash ${hash}${file_hash})
    endforeach()
    set(${hash_variable} ${hash} PARENT_SCOPE)
    set(${files_variable} ${files} PARENT_SCOPE)
endfunction()
