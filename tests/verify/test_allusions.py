import pytest

from falsework.verify.allusions import with_alluded_code
from falsework.workspace.protocol import RefusedEdit

BRANCH = "        n = n // 10\n        return n * 7\n"
OLD = f"def fee(n, bulk):\n    if bulk:\n{BRANCH}    return n - 1\n"
NEW = OLD.replace("n - 1", "n + 1")


@pytest.mark.parametrize(
    "allusion",
    ["...", "pass  # (stays the same)", "# ... existing logic ...", "pass  # keep", "// unchanged"],
)
def test_code_that_is_only_alluded_to_stays(allusion):
    assert with_alluded_code(OLD, NEW.replace(BRANCH, f"        {allusion}\n")) == NEW


@pytest.mark.parametrize("rows", ["        pass\n", "        # Keep it simple.\n        yield\n"])
def test_a_real_change_is_no_allusion(rows):
    assert with_alluded_code(OLD, NEW.replace(BRANCH, rows)) == NEW.replace(BRANCH, rows)


def test_an_allusion_beside_new_code_is_refused():
    with pytest.raises(RefusedEdit, match="only alludes"):
        with_alluded_code(OLD, NEW.replace(BRANCH, "        log('bulk')\n        ...\n"))
