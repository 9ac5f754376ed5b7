#include "runtime/format/area.h"

IlcArea ilc_area;
