"""Dictionaries of characters, as spreadsheets and Windows save them."""

import pytest

from rrcdata.files.source import Source
from rrcdata.formats.parsing.charset_files import characters_in
from tests.helpers import files, refused

CHARACTERS = 'a7,"é; 口'
CELLS = ["a", "7", '","', '""""', "é", '";"', " ", "口"]
SAVED_AS = {
    "one on each line": "\n".join(CHARACTERS),
    "all in a row": CHARACTERS + "\n",
    "mark and CRLF": "\ufeff" + "\r\n".join(CHARACTERS) + "\r\n\r\n",
    "trailing blanks": " \n".join(CHARACTERS),
    "quoted": "\n".join(CELLS),
    "a row of cells": ",".join(CELLS),
    "titles": "sep=,\nCharacters of the menus\ncharacter\n" + "\n".join(CELLS),
    "empty column": "".join(f"{cell};\n" for cell in CELLS) + ";\n",
    "counts": "char,count\n" + "".join(f"{cell},{i % 3}\n" for i, cell in enumerate(CELLS)),
    "printed counts": "".join(f"{character},12\n" for character in CHARACTERS),
    "counts after a blank": "".join(f"{character} 12\n" for character in CHARACTERS),
    "numbers before a blank": "".join(f"{i} {character}\n" for i, character in enumerate(CHARACTERS)),
    "row numbers": "".join(f"{i}\t{character}\n" for i, character in enumerate(CHARACTERS)),
}


def characters(folder, content):
    return characters_in(Source(files(folder, {"dict.txt": content}) / "dict.txt"))


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_saved_dictionary_has_the_same_characters(tmp_path, how):
    assert characters(tmp_path, SAVED_AS[how]) == CHARACTERS


@pytest.mark.parametrize("content", ["abc def\n-\n.\n!\n", "abc xyz\n0123,;\n", "a\n"])
def test_rows_of_characters_stay_whole(tmp_path, content):
    assert characters(tmp_path, content) == content.replace("\n", "")


@pytest.mark.parametrize("content", ['Zeichen\na\n","\nb\n', '"a,b"\n'])
def test_a_table_has_a_header_in_any_language_and_quotes_round_a_row(tmp_path, content):
    assert characters_in(Source(files(tmp_path, {"dict.csv": content}) / "dict.csv")) == "a,b"


def test_two_columns_of_characters_are_refused(tmp_path):
    assert "several columns" in str(refused(characters, tmp_path, "a,A\nb,B\nc,C\n"))
