"""Reading hOCR, ALTO and PAGE as programs write them."""

import pytest

import rrcdata
from tests.helpers import QUAD, codes, files, finding, ids, picture, rect, refused, regions, texts

XHTML = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "no-such.dtd">'
PLACE = 'HPOS="10" VPOS="10" WIDTH="80" HEIGHT="20"'
COORDS = '<Coords points="10,10 90,10 90,30 10,30"/>'
TSV = "level page_num block_num par_num line_num word_num left top width height conf text\n5 1 1 1 1 1 1 1 8 4 96 a\n"


def span(kind, inside="", title="bbox 10 10 90 30"):
    return f"<span class='{kind}' title='{title}'>{inside}</span>"


def hocr(inside, title="bbox 0 0 200 100", head=""):
    return f"<html><head>{head}</head><body><div class='ocr_page' title='{title}'>{inside}</div></body></html>"


def alto(inside, description=""):
    layout = f'<Layout><Page WIDTH="200" HEIGHT="100"><TextBlock>{inside}</TextBlock></Page></Layout>'
    return f'<alto xmlns="urn:any"><Description>{description}</Description>{layout}</alto>'


def page(inside, name=""):
    return f'<PcGts><Page imageFilename="{name}" imageWidth="200" imageHeight="100">{inside}</Page></PcGts>'


def equiv(text, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{text}</Unicode></TextEquiv>"


def one_word(format, text="café"):
    return {
        "hocr": hocr(span("ocrx_word", text)),
        "alto": alto(f'<TextLine><String {PLACE} CONTENT="{text}"/></TextLine>'),
        "page": page(f"<TextRegion><TextLine><Word>{COORDS}{equiv(text)}</Word></TextLine></TextRegion>"),
    }[format]


each_format = pytest.mark.parametrize("format", ["hocr", "alto", "page"])


@pytest.fixture
def read(tmp_path):
    return lambda content, name="a.xml", **options: rrcdata.read(files(tmp_path, {name: content}) / name, **options)


def described(dataset):
    return [(region.level, region.text, region.parent) for region in regions(dataset)]


@each_format
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1", "windows-1252"])
def test_the_declared_encoding_counts_under_any_extension(read, format, encoding):
    dataset = read(f'<?xml version="1.0" encoding="{encoding}"?>\r\n{one_word(format)}'.encode(encoding), "a.out")
    word = regions(dataset)[-1]
    assert (dataset.format, dataset.role, dataset[0].width) == (format, "truth", 200)
    assert (word.level, word.text, word.points) == ("word", "café", rect(10, 10, 90, 30))


@pytest.mark.parametrize("format", ["alto", "page"])
def test_tags_may_have_a_prefix(read, format):
    prefixed = one_word(format).replace("<", "<n:").replace("<n:/", "</n:").replace(">", ' xmlns:n="urn:n">', 1)
    assert list(read(prefixed)) == list(read(one_word(format)))


@each_format
def test_a_file_cut_short_is_refused(read, format):
    whole = one_word(format)
    end = whole.index("</body>") if format == "hocr" else len(whole) - 1
    for length in range(1, end + 1, 7):
        assert "bad-file" in codes(refused(read, whole[:length].encode(), format=format)), whole[:length]


@each_format
def test_declared_entities_and_deep_nesting_are_refused(read, format):
    assert "entities" in str(refused(read, '<!DOCTYPE x [<!ENTITY e "a">]>' + one_word(format, "&e;")))
    deep = one_word(format).replace("</", "<b>" * 5000 + "</b>" * 5000 + "</", 3)
    # The parser of HTML does not say why it stopped.
    assert ("bad-file" if format == "hocr" else "limit") in codes(refused(read, deep))


@each_format
def test_a_bad_number_names_its_line(read, format):
    error = refused(read, one_word(format).replace("><", ">\n<").replace("90", "ten").replace("80", "ten"))
    assert "ten" in str(error)
    assert finding(error, "bad-record").places[0].line > 3


@each_format
def test_hashes_are_do_not_care_only_in_truth(read, format):
    assert regions(read(one_word(format, "###")))[-1].ignore
    assert texts(read(one_word(format, "###"), format=f"{format}:role=results"))[-1] == "###"


@pytest.mark.parametrize("start", [XHTML, "", "<!doctype html><meta charset=utf-8><title/>"])
def test_hocr_may_have_named_entities_and_self_closed_words(read, start):
    words = "<span class='ocrx_word' title='bbox 1 1 2 2'/>" + span("ocrx_word", "<em>a</em>&shy;&nbsp;b &amp;\n c")
    assert texts(read(start + hocr(span("ocr_line", words)))) == ["a\xad\xa0b & c", None, "a\xad\xa0b & c"]


def test_html_4_with_unclosed_tags(read):
    word = span("ocr_word", span("ocrx_word", "é", "x_wconf -3"))
    paragraph = f"<P CLASS=ocr_par>{span('ocr_line', word)}<BR>"
    head = '<META HTTP-EQUIV=Content-Type CONTENT="text/html; charset=iso-8859-1">'
    dataset = read(hocr(2 * paragraph, head=head).encode("latin-1"), "a.htm")
    assert [(level, parent) for level, _, parent in described(dataset)][2:4] == [("word", 1), ("paragraph", None)]
    assert texts(dataset) == 6 * ["é"]


def test_pages_without_their_document_and_documents_end_to_end(read):
    bare = f"<div class='ocr_page'>{span('ocr_line', 'a')}</div>"
    for content in (2 * bare, 2 * hocr(span("ocr_line", "a"))):
        dataset = read(content, "scan.hocr")
        assert (ids(dataset), texts(dataset)) == (["scan_p1", "scan_p2"], ["a", "a"])
    assert "cut short" in str(refused(read, bare + "<div class='ocr_page'><div>a</div>"))


def test_hocr_properties(read):
    word = span("bold ocrx_word", "a", "x_font &quot;A; bbox 1&quot;;poly 1 1 9 1 9 5;x_conf 92.5; bbox 1 1 9 5")
    (sample,) = read(hocr(word, 'bbox 0 0 200 100; image "C:\\scans\\a; b.png"'))
    assert (sample.id, sample.regions[0].points, sample.regions[0].confidence) == (
        "a; b",
        ((1, 1), (9, 1), (9, 5)),
        0.925,
    )
    assert read(hocr("", "bbox 50 50 200 100; image b.png"))[0].width is None


def test_a_caption_is_a_line_unless_it_holds_lines(read):
    dataset = read(hocr(span("ocr_caption", "a<br/>b") + span("ocr_caption", span("ocr_line", "c"))))
    assert described(dataset) == [("line", "a b", None), ("line", "c", None)]


def test_alternatives_are_no_text_and_characters_are(read):
    choices = span("ocr_symbol", span("ocrx_cinfo", span("ocrx_cinfo", "x", "x_confs 9"), ""), "")
    characters = "".join(f"\n {span('ocrx_cinfo', letter, 'x_bboxes 1 1 5 5')}{choices}" for letter in "ab")
    dataset = read(hocr(span("ocrx_word", characters) + span("ocrx_word", f"<ins>c</ins><del>e</del>{choices}")))
    assert described(dataset) == [("word", "ab", None), ("char", "a", 0), ("char", "b", 0), ("word", "c", None)]
    assert finding(dataset, "lost-extra").severity == "info"


def test_text_outside_the_regions_is_reported(read):
    assert "'stray'" in str(finding(read(hocr(span("ocr_carea", "stray") + span("ocr_line", "a"))), "lost-text"))


def test_a_word_without_its_end_tag_is_refused(read):
    assert "end tag" in str(refused(read, hocr(span("ocrx_word", "a")[:-7] + span("ocrx_word", "b"))))


@pytest.mark.parametrize(("producer", "count"), [("Tesseract 5", 0), ("other", 1)])
def test_only_tesseracts_blank_words_are_dropped(read, producer, count):
    from_hocr = read(hocr(span("ocrx_word", " "), head=f"<meta name='ocr-system' content='{producer}'/>"))
    from_alto = read(alto("", f"<softwareName>{producer}</softwareName>"))
    assert len(regions(from_hocr)) == len(regions(from_alto)) == count


def test_alto_hyphens_polygons_and_glyphs(read):
    glyph = '<Shape><Polygon POINTS="1,1 9,1 9,5"/></Shape><Glyph CONTENT="a" GC="0,5"/>'
    first = f'<String {PLACE} CONTENT="a">{glyph}</String><SP/><String CONTENT="di" SUBS_CONTENT="divided"/>'
    second = '<String CONTENT="b-"/>'
    dataset = read(alto("".join(f'<TextLine>{line}<HYP CONTENT="&#173;"/></TextLine>' for line in (first, second))))
    found = regions(dataset)
    assert texts(dataset) == ["a di-\nb-", "a di-", "a", "a", "di-", "b-", "b-"]
    assert (found[2].points, found[3].confidence) == (((1, 1), (9, 1), (9, 5)), 0.5)
    assert found[4].extra == {"alto": {"SUBS_CONTENT": "divided"}}


def test_alto_in_other_units_needs_the_size(read):
    content = alto(f"<TextLine {PLACE}/>", "<MeasurementUnit>inch1200</MeasurementUnit>")
    assert "--image-size" in str(refused(read, content))
    assert regions(read(content, image_size="100x200"))[1].points == rect(5, 20, 45, 60)
    assert "'cm'" in str(refused(read, content.replace("inch1200", "cm")))


def test_page_follows_its_reading_order(read):
    def region(name, inside=""):
        return f'<TextRegion id="{name}">{COORDS}{inside}{equiv(name)}</TextRegion>'

    group = (
        '<UnorderedGroupIndexed index="2"><RegionRef regionRef="c"/><RegionRef regionRef="t"/></UnorderedGroupIndexed>'
    )
    listed = [(10, "a"), (1, "inner"), (0, "photo")]
    members = "".join(f'<RegionRefIndexed index="{index}" regionRef="{name}"/>' for index, name in listed)
    table = f'<TableRegion id="t"><TableCell><TextLine>{equiv("cell")}</TextLine></TableCell></TableRegion>'
    order = f"<ReadingOrder><OrderedGroup>{members}{group}</OrderedGroup></ReadingOrder>"
    dataset = read(page(order + table + region("omitted") + region("a", region("inner")) + region("c")))
    assert texts(dataset) == ["inner", "c", "cell", "a", "omitted"]
    assert {region.parent for region in regions(dataset)} == {None}


def test_page_takes_the_lowest_index_and_old_points(read):
    coords = '<Coords><Point x="1" y="1"/><Point x="9" y="1"/><Point x="9" y="5"/></Coords>'
    readings = equiv("worse", 'index="2" conf="0.25"') + equiv("best\n", 'index="1" conf="0.5"')
    (line,) = regions(read(page(f'<TextLine>{coords}<Baseline points="1,5 9,5"/>{readings}</TextLine>')))
    assert (line.text, line.confidence, line.points) == ("best", 0.5, ((1, 1), (9, 1), (9, 5)))
    assert line.extra == {"page": {"Baseline": "1,5 9,5"}}


@pytest.mark.parametrize("count", [1, 16])
def test_one_run_in_several_formats_needs_from(tmp_path, count):
    run = {".hocr": one_word("hocr"), ".xml": one_word("alto"), ".page.xml": one_word("page")}
    run[".tsv"] = TSV.replace(" ", "\t")
    files(tmp_path, {f"{n}{suffix}": content for n in range(count) for suffix, content in run.items()})
    files(tmp_path, {"mets.xml": '<mets:mets xmlns:mets="urn:mets"/>'} if count == 1 else {})
    message = str(refused(rrcdata.read, tmp_path))
    for format in ("hocr", "alto", "page", "tesseract"):
        dataset = rrcdata.read(tmp_path, format=format)
        assert f"--from {format}" in message
        assert (len(dataset), dataset.findings) == (count, ())


def test_another_picture_in_another_format_is_not_passed_over_silently(tmp_path):
    files(tmp_path, {"a.xml": one_word("alto"), "b.xml": one_word("page")})
    assert codes(rrcdata.read(tmp_path, format="alto")) == {"passed-over": 1}


@pytest.mark.parametrize("labels", [{}, {"gt_a.txt": f"{QUAD},a"}, {"a.html": one_word("hocr")}, {"res_a.txt": ""}])
def test_a_web_page_beside_a_source_changes_nothing(tmp_path, labels):
    def outcome():
        try:
            dataset = rrcdata.read(tmp_path)
        except rrcdata.RrcdataError as error:
            return codes(error)
        return dataset.format, list(dataset), [each for each in dataset.findings if each.severity != "info"]

    if not labels:
        picture(tmp_path / "a.png")
    files(tmp_path, labels)
    before = outcome()
    name = "report.html" if labels else "readme.html"
    files(tmp_path, {name: "<html><p>About ocr_page<br>\n<img src=a.png>\n<img src=a.png>"})
    assert outcome() == before
