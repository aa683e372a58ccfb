"""The text of the macOS policy. Only the conformance suite on a Mac can show that it holds."""

from types import SimpleNamespace

from falsework.sandbox.seatbelt import policy


def order(scratch="/scratch", children=0):
    return SimpleNamespace(readable=[], writable=[scratch], children=children)


def test_a_path_cannot_add_rules():
    text = policy(order('/a") (allow default) ("'), [])
    assert r'(allow file-write* (subpath "/a\") (allow default) (\""))' in text


def test_only_a_profile_with_children_may_fork():
    assert "process-fork" not in policy(order(), [])
    assert "process-fork" in policy(order(children=1), [])
