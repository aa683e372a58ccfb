"""A tiny dataset in DebugBench's layout, with problems of our own."""

import json


def solution(body, head="spread(self, nums: List[int]) -> int"):
    return f"class Solution:\n    def {head}:\n        " + body.replace("\n", "\n        ") + "\n"


SPREAD = solution("return max(nums) - min(nums)")
PROBLEMS = {
    "spread": (
        "Return the greatest difference between two items of nums.",
        ["Input: nums = [4,1,9]\nOutput: 8"],
        "1 <= nums.length <= 105\n-1000 <= nums[i] <= 1000",
        SPREAD,
    ),
    "broken": ("Return 1.", ["Input: nums = [4]\nOutput: 1"], "", solution("return 2")),
    "find-peak-element": (
        "Return the index of an item above its neighbours. If there are several, return any.",
        ["Input: nums = [1,5,2]\nOutput: 1"],
        "1 <= nums.length <= 20\n0 <= nums[i] <= 9\nnums[i] != nums[i + 1]",
        solution("return nums.index(max(nums))"),
    ),
    "linked-list-cycle": (
        "Say whether the list runs in a circle. Its last node leads to the one at pos.",
        ["Input: head = [7,7], pos = 1\nOutput: true"],
        "",
        solution(
            "for _ in range(10_001):\n    head = head and head.next\nreturn bool(head)",
            "hasCycle(self, head: Optional[ListNode]) -> bool",
        ),
    ),
}


def write_dataset(folder):
    rows = [
        {
            "slug": slug,
            "description": description,
            "examples": examples,
            "constraints": constraints,
            "oracle_code": code,
            "buggy_code": "",
            "level": "easy",
        }
        for slug, (description, examples, constraints, code) in PROBLEMS.items()
    ]
    (folder / "benchmark").mkdir(parents=True)
    (folder / "benchmark" / "python3_other error.json").write_text(json.dumps(rows))
    return folder
