"""Reads the items of `feature` and `driver` blocks. README.md gives their syntax."""

from blocks import Block, TableError, match
from model import DriverPart, Feature

_EXTENSION = r"VK_[A-Z]+_\w+"


def _part(text: str, pattern: str, form: str) -> DriverPart:
    """`pattern` is for what follows the extension. Its groups are the struct and its bits."""
    whole = rf"(?:({_EXTENSION})(?: after ({_EXTENSION}))? )?{pattern}"
    extension, after, struct, bits = match(whole, f"{text} ", form)
    if not extension and not struct.startswith(("Features", "Vulkan1")):
        raise TableError(f"{struct} is not in Vulkan's core, so its extension must come before it")
    return DriverPart(extension, after, struct, tuple(bits.split()))


def read(name: str, block: Block) -> Feature:
    feature = Feature(name, block.contract)
    for each in block.items:
        item = each.text
        match item.split():
            case ["needs" | "uses" as rule, _, *_]:
                part = _part(item.partition(" ")[2], r"(?:(\w*Features[A-Z]*): ((?:\w+ )+))?",
                             "an extension, 'Struct: bits' or both")
                (feature.needs if rule == "needs" else feature.uses).append(part)
            case ["reads", _, *_]:
                feature.reads.append(_part(item.partition(" ")[2], r"(\w+Properties[A-Z]*) ()",
                                           "a struct of properties"))
            case ["implies", *names] if name and names:
                feature.implies += names
            case ["if", function] if name and not feature.condition:
                feature.condition, feature.condition_contract = function, each.contract
            case ["wgsl", extension] if name and not feature.wgsl:
                feature.wgsl = extension
            case ["javascript", *strings] if name and strings and not feature.javascript:
                feature.javascript = strings
            case _:
                raise TableError(f"'{item}' is not a rule that this block can have")
    return feature
