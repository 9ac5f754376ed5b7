"""Usage: library_names.py SOURCES

Fails if a pass looks up a name of the class library that ilc/front/import/library_names.c does not check."""
import re
import sys
from pathlib import Path

LOOKUP = re.compile(
    r"\b(?:type_is_named|\w+_has_attribute|module_find_attribute|module_find_type|type_find_field|type_find_method"
    r"|required_field|library_type|library_method|library_code|call_library|has_\w*method)\([^;{]*?\)"
    r"|\b(?:roles|builtins)\[\] = \{.*?\};", re.S)
# These look into ilc's own assembly, or for a method that each type of some kind has.
NOT_IN_THE_LIBRARY = re.compile(
    r'"Ilc[."]|\((?:casts|literals),|"(?:\.cctor|Invoke|GetInstance|<Private\w+>|<>t__builder)"')
# What is looked up here is only a hint, and not worth opening the assembly in every build.
HINTS = re.compile(r'"System\.Text\.Json\.')
WORD = re.compile(r"[\w`<>]+")

sources = Path(sys.argv[1])
checked = set(WORD.findall((sources / "ilc/front/import/library_names.c").read_text()))
lookups = [(path, lookup) for path in sorted(sources.glob("ilc/**/*.c")) for lookup in LOOKUP.findall(path.read_text())]
assert len(lookups) > 100, "the pattern no longer finds the lookups"
unchecked = [f"{path.relative_to(sources)}: {literal} is not in ilc/front/import/library_names.c"
             for path, lookup in lookups if not NOT_IN_THE_LIBRARY.search(lookup) and not HINTS.search(lookup)
             for literal in re.findall(r'"([\w.`<>*]+)"', lookup) if not checked.issuperset(WORD.findall(literal))]
sys.exit("\n".join(unchecked) or 0)
