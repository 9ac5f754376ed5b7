"""The topic `rebuild`: what a build costs after one line has changed, against a build with an empty cache."""

from __future__ import annotations

import filecmp
import shutil
from collections.abc import Mapping
from pathlib import Path

from processes import Failure
from programs import MARKDIG_DOCS, MVC_CATALOG
from settings import Settings
from tables import table, two_digits
from toolchains import Toolchains, empty_folder

# Each replaces a text that the program has once.
EDITS: dict[Path, dict[str, tuple[str, str]]] = {
    MVC_CATALOG: {
        "A literal": ('"EUR"', '"USD"'),
        "A statement": ("found.Count));", "found.Count > 3 ? found.Count - 1 : 0));"),
        "A call": ("yield return product.Name;",
                   "yield return product.Name + System.Numerics.BigInteger.Pow(product.Id, 20);"),
        "A class": ("public enum Category", "public record Stock(int Count, string Place); "
                    'public class StockController : ControllerBase { [HttpGet("stock")] '
                    'public List<Stock> Get() => [new(1, "a")]; } public enum Category'),
    },
    MARKDIG_DOCS: {"A literal": ('AddClass("internal")', 'AddClass("local")')},
}
KEEP_LINE = '<Type Name="System.Text.StringBuilder" Dynamic="Required All"/>\n'


def edited(text: str, edit: tuple[str, str]) -> str:
    if text.count(edit[0]) != 1:
        raise Failure(f"the program must have {edit[0]} once, as the place to edit")
    return text.replace(*edit)


def rebuild_table(first: Mapping[Path, float], later: Mapping[tuple[Path, str], float]) -> str:
    return table(["Program", "Change", "Processor seconds, rebuild / first build", "Ratio"],
                 [[program.stem, change, f"{seconds:.1f} / {first[program]:.1f}", two_digits(seconds / first[program])]
                  for (program, change), seconds in later.items()])


def seconds_with_copy_of(cache: Path, tools: Toolchains, program: Path, *flags: str | Path) -> float:
    copy = shutil.copytree(cache, empty_folder(tools.folder / "later_cache"), dirs_exist_ok=True)
    return tools.with_ilc(program, flags, variant="rebuilt", cache=copy).cost.processor_seconds


def rebuild(tools: Toolchains, settings: Settings) -> list[str]:
    first, later = {}, {}
    for program in settings.choose(list(EDITS)):
        cache = empty_folder(tools.folder / "cache")
        fresh = tools.with_ilc(program, cache=cache)
        first[program] = fresh.cost.processor_seconds
        for change, edit in EDITS[program].items():
            copy = shutil.copytree(program, empty_folder(tools.folder / "edited") / program.name)
            source = copy / f"{program.name}.cs"
            source.write_text(edited(source.read_text(), edit))
            later[program, change] = seconds_with_copy_of(cache, tools, copy)
        again = tools.with_ilc(program, variant="again", cache=tools.folder / "later_cache")
        if not filecmp.cmp(fresh.executable, again.executable, shallow=False):
            raise Failure(f"{program.stem}: the cache changed the executable")
        if program == MVC_CATALOG:
            keep = tools.folder / "keep.xml"
            keep.write_text(KEEP_LINE)
            later[program, "A keep line"] = seconds_with_copy_of(cache, tools, program, "--keep", keep)
    return [rebuild_table(first, later)]
