// The class library's imports that ilc bypasses or has no counterpart for. Each ends the process with its name.
#include "runtime/fatal.h"

static _Noreturn void refuse(const char *name) {
    ilc_print("Fatal error. ilc's runtime does not support ");
    ilc_fatal(name);
}

// The name has a section of its own, so that the linker drops it with the function.
#define UNSUPPORTED(name)                                                            \
    _Noreturn void name(void) {                                                      \
        static const char text[] __attribute__((section(".rodata." #name))) = #name; \
        refuse(text);                                                                \
    }

// Modules and their tables: a program is one image, whose data the compiler lays out.
UNSUPPORTED(RhFindBlob)
UNSUPPORTED(RhGetLoadedOSModules)
UNSUPPORTED(RhpCreateTypeManager)
UNSUPPORTED(RhpGetModuleSection)
UNSUPPORTED(RhpRegisterOsModule)
UNSUPPORTED(RhGetThreadStaticStorage)
UNSUPPORTED(RhRegisterInlinedThreadStaticRoot)
UNSUPPORTED(RhGetGCDescSize)
UNSUPPORTED(RhGetTargetOfUnboxingAndInstantiatingStub)
UNSUPPORTED(RhpGetClasslibFunctionFromCodeAddress)
UNSUPPORTED(RhpGetClasslibFunctionFromEEType)

// The class library's own exception dispatch, stack walk and crash dumps.
UNSUPPORTED(RhpCallCatchFunclet)
UNSUPPORTED(RhpCallFilterFunclet)
UNSUPPORTED(RhpCallFinallyFunclet)
UNSUPPORTED(RhpEHEnumInitFromStackFrameIterator)
UNSUPPORTED(RhpEHEnumNext)
UNSUPPORTED(RhpSfiInit)
UNSUPPORTED(RhpSfiNext)
UNSUPPORTED(RhpValidateExInfoStack)
UNSUPPORTED(RhpSetThreadDoNotTriggerGC)
UNSUPPORTED(RhpFallbackFailFast)
UNSUPPORTED(RhpGetCurrentThreadStackTrace)
UNSUPPORTED(RhGetCrashInfoBuffer)
UNSUPPORTED(RhGetRuntimeVersion)
UNSUPPORTED(RhCreateCrashDumpIfEnabled)

// Its interface dispatch.
UNSUPPORTED(RhNewInterfaceDispatchCell)
UNSUPPORTED(RhpGetDispatchCellInfo)
UNSUPPORTED(RhpSearchDispatchCellCache)
UNSUPPORTED(RhpUpdateDispatchCellCache)

// Aborting threads.
UNSUPPORTED(RhpGetCurrentThread)
UNSUPPORTED(RhpInitiateThreadAbort)
UNSUPPORTED(RhpCancelThreadAbort)
UNSUPPORTED(RhpGetThreadAbortException)

// COM and Java objects.
UNSUPPORTED(RhRegisterGcCallout)
UNSUPPORTED(RhUnregisterGcCallout)
UNSUPPORTED(RhRegisterRefCountedHandleCallback)
UNSUPPORTED(RhUnregisterRefCountedHandleCallback)
UNSUPPORTED(RhIUnknown_AddRef)
UNSUPPORTED(RhUntracked_AddRefRelease)
UNSUPPORTED(RhpHandleAllocCrossReference)
UNSUPPORTED(RhHandleTryGetCrossReferenceContext)
UNSUPPORTED(RhIsGCBridgeActive)
