// Where every compiled program starts.
#include <signal.h>

#include "runtime/faults.h"
#include "runtime/format/abi.h"
#include "runtime/processor.h"
#include "runtime/threads.h"

int main(int argc, char **argv) {
    ilc_check_processor();
    ilc_start_heap();
    signal(SIGPIPE, SIG_IGN); // the class library expects EPIPE
    ilc_handle_faults();
    return ilc_managed_main(argc, argv);
}
