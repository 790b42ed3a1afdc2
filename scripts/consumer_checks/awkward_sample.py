"""Give the sample in the working folder the kinds of text that trainers drop or change."""

from dataclasses import replace

import rrcdata

TEXTS = {
    "BAKERY": "Café Ünï",
    "OPEN": "北京烤鸭店（总店）",
    "Tea,": "a]b\\c-d^[e",
    "Coffee": 'it\'s "${so}"',
    "HARBOUR": "ΟΔΟΣ İz",
    "MARKET": "Twenty-eight letters go here",
    "PHARMACY": "𠮷野家　本店",
}


def awkward(sample):
    regions = [replace(region, text=TEXTS.get(region.text, region.text)) for region in sample.regions]
    return replace(sample, regions=regions)


rrcdata.write(rrcdata.Dataset(map(awkward, rrcdata.read("gt"))), "gt", format="polygons", force=True)
