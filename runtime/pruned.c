// Stands in for code that the compiler found nothing could reach.
#include "runtime/fatal.h"
#include "runtime/format/abi.h"

void ilc_wrong_inference(const char *method) {
    ilc_print("ilc: the program has contradicted what the compiler inferred");
    ilc_print(method ? " about " : "");
    ilc_print(method ? method : "");
    ilc_fatal(". Compile it with --analysis plain, and please report this.");
}
