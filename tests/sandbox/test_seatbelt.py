"""The text of the macOS policy. Only the conformance suite on a Mac can show that it holds."""

from types import SimpleNamespace

from falsework.sandbox.seatbelt import policy


def order(scratch="/scratch", children=0, loopback=False):
    return SimpleNamespace(readable=[], writable=[scratch], children=children, loopback=loopback)


def test_a_path_cannot_add_rules():
    text = policy(order('/a") (allow default) ("'), [])
    assert r'(allow file-write* (subpath "/a\") (allow default) (\""))' in text


def test_only_a_profile_with_children_may_fork():
    assert "process-fork" not in policy(order(), [])
    assert "process-fork" in policy(order(children=1), [])


def test_only_a_project_gets_semaphores():
    assert "ipc-posix-sem" not in policy(order(children=1), [])
    assert "ipc-posix-sem" in policy(order(loopback=True), [])


def test_every_job_may_do_what_a_jvm_does_at_its_start():
    rules = policy(order(), []).splitlines()
    for needed in ("kern.grade_cputype", "opendirectoryd.libinfo", "/dev/fd"):
        assert any(rule.startswith("(allow") and needed in rule for rule in rules)
    assert all(rule.count("(") == rule.count(")") for rule in rules)
