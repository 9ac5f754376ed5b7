// The alias classes that the importer gives to loads and stores. Accesses of two different classes never overlap.
#ifndef ILC_FRONT_IMPORT_ALIASES_H
#define ILC_FRONT_IMPORT_ALIASES_H

// Array elements, statics and the fields at each offset of an object never overlap, whatever Unsafe.As claims the
// object's class is. Each of these has ALIAS_STEP classes, one for each scalar IrType. The field at offset n starts at
// ALIAS_FIELDS + n * ALIAS_STEP.
enum { ALIAS_STEP = 16, ALIAS_ELEMENTS = ALIAS_STEP, ALIAS_STATICS = 2 * ALIAS_STEP, ALIAS_FIELDS = 3 * ALIAS_STEP };

#endif
