import pytest


@pytest.fixture
def offered(cli, monkeypatch, capsys):
    """What bash is offered for the last word of a line. Where that is nothing, it offers paths."""

    def complete(line):
        words = f"rrcdata {line}".split(" ")
        monkeypatch.setenv("_RRCDATA_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", "\n".join(words))
        monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
        with pytest.raises(SystemExit):
            cli()
        return capsys.readouterr().out.split()

    return complete


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("con", ["convert"]),
        ("lexicon a", ["audit", "apply"]),
        ("evaluate gt pred --pro", ["--protocol"]),
        ("evaluate gt pred --protocol iou --protocol video", ["video-tracking", "video-e2e"]),
        ("evaluate gt pred --by h", ["height"]),
        ("crop gt words --style i", ["ic13", "ic15"]),
        ("repair gt mended --only u", ["untangle"]),
        ("info gt --from tess", ["tesseract-box", "tesseract"]),
        ("convert gt out --to tex", ["textocr"]),  # text-renderer and textract cannot be written
        ("formats yo", ["yolo"]),
        ("submission pack pred out.zip --task ic15-e", ["ic15-e2e"]),
        ("convert gt out --to coco --to coco --stri", ["--strict"]),
        ("convert ", []),
        ("convert gt out --images ", []),
    ],
)
def test_a_shell_is_offered_the_names_that_fit(offered, line, expected):
    assert offered(line) == expected


def test_a_long_description_stays_on_its_options_line(cli, monkeypatch, capsys):
    monkeypatch.setenv("_RRCDATA_COMPLETE", "complete_powershell")
    monkeypatch.setenv("_TYPER_COMPLETE_ARGS", "rrcdata crop gt words --sty")
    monkeypatch.setenv("_TYPER_COMPLETE_WORD_TO_COMPLETE", "--sty")
    with pytest.raises(SystemExit):
        cli()
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("--style:::") and len(line) > 100


@pytest.mark.parametrize("shell", ["powershell", "pwsh"])
def test_installing_never_lowers_the_execution_policy_of_powershell(cli, monkeypatch, shell):
    monkeypatch.setattr("shellingham.detect_shell", lambda: (shell, shell))
    monkeypatch.setattr("subprocess.run", lambda *arguments, **options: pytest.fail("PowerShell was run"))
    ran = cli("--install-completion")
    assert ran.status == 2 and "--show-completion | Out-String" in ran.err
