"""Specimen codes such as A5L40A5L30B2L50: stock parts, each with the cavity behind it in mm."""

import re

import numpy as np

from absorblab.datasets.specimens import Geometry, is_text, labels
from absorblab.errors import InputError, at, not_one_of
from absorblab.records import Record

_LAYER = re.compile(r"([A-Z]+?\d+)L(\d+(?:\.\d+)?)")
_PART = re.compile(r"part_(\d+)")


class Catalogue(Record):
    """Parts by name, with the descriptors that each gives to its layer."""

    parts: Geometry

    def expand(self, geometry: Geometry) -> Geometry:
        """Replace a `code` column, or `part_1`, `part_2` …, by numbered descriptors."""
        given = dict(geometry.columns)
        if "code" in given:
            given |= _decode(geometry)
            del given["code"]
        stock = np.char.upper(self.parts.names)
        order = np.argsort(stock)
        columns = {}
        for name, column in given.items():
            if not (match := _PART.fullmatch(name)):
                columns[name] = column
                continue
            wanted, which = np.unique(labels(column), return_inverse=True)
            wanted = np.char.upper(wanted)
            if (unknown := ~np.isin(wanted, stock)[which]).any():
                with at(geometry.place(int(unknown.argmax()))):
                    raise not_one_of("part", str(column[unknown][0]), self.parts.names)
            rows = order[np.searchsorted(stock[order], wanted)][which]
            for descriptor, values in self.parts.columns.items():
                columns[numbered(descriptor, match[1])] = values[rows]
        return geometry.replace(columns=columns)


def numbered(descriptor: str, layer: object) -> str:
    """`thickness_mm` of layer 2 is `layer2_thickness_mm`."""
    return f"layer{layer}_{descriptor}"


def encode(row: dict[str, object]) -> str | None:
    """The code of a table row that names its parts, if it does."""
    layers = [match[1] for match in map(_PART.fullmatch, row) if match]
    gaps = [row.get(numbered("cavity_mm", layer)) for layer in sorted(layers)]
    if not layers or None in gaps:
        return None
    return "".join(
        f"{row[f'part_{n}']}L{gap:g}" for n, gap in zip(sorted(layers), gaps, strict=True)
    )


def _decode(geometry: Geometry) -> dict[str, np.ndarray]:
    codes = geometry.columns["code"]
    stacks: list[list[tuple[str, str]]] = []
    for row, code in enumerate(codes if is_text(codes) else labels(codes)):
        compact = "".join(code.upper().split())
        layers = _LAYER.findall(compact)
        whole = layers and "".join(f"{part}L{gap}" for part, gap in layers) == compact
        if not whole or (stacks and len(layers) != len(stacks[0])):
            raise InputError(
                f"{geometry.place(row)}: {str(code)!r} is not a code like A5L40A5L30B2L50. "
                "Give each layer's part, then L and its cavity in mm, for equally many layers."
            )
        stacks.append(layers)
    columns = {}
    for number, layer in enumerate(np.array(stacks).transpose(1, 2, 0), 1):
        columns[f"part_{number}"] = layer[0]
        columns[numbered("cavity_mm", number)] = layer[1].astype(float)
    return columns
