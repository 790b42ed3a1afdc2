"""With --strict, a warning fails a check."""

from tests.helpers import QUAD, archive, files

PADDED = f"{QUAD}, OPEN\n"


def test_a_warning_fails_validate_only_if_strict(cli):
    files("gt", {"gt_img_1.txt": PADDED})
    assert cli("validate", "gt").status == 0
    assert cli("validate", "gt", "--strict").status == 1


def test_a_warning_fails_a_submission_only_if_strict(cli):
    archive("submit.zip", {"res_img_1.txt": PADDED})
    command = ["submission", "check", "submit.zip", "--task", "ic15-e2e"]
    assert cli(*command).status == 0
    assert cli(*command, "--strict").status == 1


def test_strict_does_not_change_what_the_portal_would_say(cli):
    archive("submit.zip", {"res_img_1.txt": PADDED})
    ran = cli("submission", "check", "submit.zip", "--task", "ic15-e2e", "--strict", "--json")
    assert ran.json["accepted"]
