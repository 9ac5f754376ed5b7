// Before glibc 2.34, an executable ran its own constructors, by a function that its start file gave to the C library.
// Later start files give none, though later libraries still call one. The start file in lib/ilc therefore comes here.
#include <stddef.h>

typedef int Main(int count, char **arguments, char **environment);
typedef void Constructor(int count, char **arguments, char **environment);
typedef void Destructor(void);

extern Constructor *const __init_array_start[], *const __init_array_end[];
void _init(void);
int __libc_start_main(Main *program, int count, char **arguments, Constructor *construct, Destructor *destroy,
                      Destructor *end_loader, void *stack_end);

static void construct_all(int count, char **arguments, char **environment) {
    _init();
    for (Constructor *const *constructor = __init_array_start; constructor != __init_array_end; constructor++)
        (*constructor)(count, arguments, environment);
}

int ilc_start_main(Main *program, int count, char **arguments, Constructor *none, Destructor *destroy,
                   Destructor *end_loader, void *stack_end) {
    (void)none;
    return __libc_start_main(program, count, arguments, construct_all, destroy, end_loader, stack_end);
}
