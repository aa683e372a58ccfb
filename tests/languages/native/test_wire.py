import json
import os

import pytest

from falsework.languages import Conditions, language_named
from falsework.languages.java.java_types import JAVA
from falsework.languages.native import stores
from falsework.languages.native.declarations import declarations
from falsework.languages.native.wire import HarnessRequest

CODE = "class Solution { public ListNode f(ListNode head) { return head; } }"


def outcome(report):
    entry = language_named("java").signatures(CODE)[0]
    request = HarnessRequest.of(declarations(JAVA, CODE), entry, ([1],), Conditions())
    return request.outcome(report if isinstance(report, bytes) else json.dumps(report).encode())


@pytest.mark.parametrize(
    "report",
    [
        b"\xff",
        ["returned", 0, []],
        ["returned", -1, [[1, []]]],
        ["returned", 0, [[{"node": 5}, []]]],
        ["returned", 0, [[{"a": 1, "b": 2}, []]]],
        ["compile-error", 0, "x", 1],
        ["raised", 0, 5, 1],
    ],
)
def test_a_forged_report_is_a_crash(report):
    assert outcome(report).ending == "crashed"


def test_a_list_that_leads_into_itself_is_a_failure():
    found = outcome(["returned", 0, [[{"node": 0}, [[0, "val", 1, "next", {"node": 0}]]]]])
    assert (found.ending, found.error) == ("raised", "the linked list has a cycle")


def test_an_error_message_cannot_drive_the_terminal():
    assert outcome(["raised", 0, "a\x1b[2J\nb", 3]).error == "a\\x1b[2J b"


def test_a_link_that_a_job_left_is_not_followed(tmp_path):
    (tmp_path / "canary").write_text("secret")
    (tmp_path / "program").symlink_to(tmp_path / "canary")
    os.mkfifo(tmp_path / "pipe")
    for name in ("program", "pipe"):
        with pytest.raises(OSError):
            stores.keep(tmp_path / name, tmp_path / "kept")
    assert not (tmp_path / "kept").exists()


def test_a_build_that_failed_is_made_again_and_one_that_ended_is_not(tmp_path):
    builds = []

    def build(folder):
        builds.append(list(folder.iterdir()))
        (folder / "part").touch()
        if len(builds) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stores.built(tmp_path, "kind", ["key"], build)
    assert len({stores.built(tmp_path, "kind", ["key"], build) for _ in range(2)}) == 1
    assert builds == [[], []]
