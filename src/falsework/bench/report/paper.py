"""The published figures of Hsieh, Chen, Li and Chang, for DebugBench's 1,414 Python items.

They are from the tables of "Dual-Process Scaffold Reasoning for Enhancing LLM Code Debugging",
whose prose gives two of them differently. Pass rates are percentages, and times are seconds.
"""

from typing import NamedTuple

DATASET, LANGUAGE, ITEMS = "debugbench", "python", 1414
MODELS = ("GPT-4o", "GPT-4.1-mini", "Devstral-Small-1.1", "CodeQwen2.5-32B")


class Method(NamedTuple):
    name: str
    by_model: tuple[float, ...]
    mean: float
    seconds: float


class Ablation(NamedTuple):
    name: str
    passed: float
    seconds: float
    by_difficulty: tuple[float, ...]
    by_category: tuple[float, ...]


DIFFICULTIES = ("easy", "medium", "hard")
CATEGORIES = ("syntax", "logic", "reference", "multiple")

TABLE_1 = {
    "base": Method("Base", (84.33, 85.56, 67.80, 84.04), 80.43, 5.62),
    "cot": Method("CoT", (84.22, 85.21, 67.61, 83.80), 80.21, 6.93),
    "pearl": Method("Pearl", (85.25, 84.59, 66.61, 82.16), 79.65, 7.17),
    "react": Method("ReAct", (85.65, 86.40, 67.90, 83.69), 80.91, 5.49),
    "ldb": Method("LDB", (86.97, 86.43, 67.81, 84.79), 81.50, 5.47),
    "coa": Method("CoA", (84.97, 83.50, 67.27, 77.91), 78.41, 6.36),
    "sr": Method("SR", (87.23, 88.91, 69.52, 85.69), 82.84, 5.36),
}

TABLE_2 = {
    "sr": Ablation("SR", 88.91, 5.36, (95.13, 92.77, 77.78), (92.82, 95.52, 91.28, 85.01)),
    "sr-no-scaffold": Ablation(
        "SR-S", 86.70, 6.20, (92.64, 92.59, 75.14), (90.39, 87.90, 89.50, 84.19)
    ),
    "sr-no-analysis": Ablation(
        "SR-A", 88.30, 6.34, (96.39, 93.70, 75.43), (89.50, 90.70, 91.54, 86.22)
    ),
    "sr-typed-compare": Ablation(
        "SR-I2+I2*", 87.07, 5.77, (94.00, 90.16, 77.50), (92.23, 88.96, 90.06, 83.80)
    ),
    "sr-pseudocode": Ablation(
        "SR-S2+S2*", 86.96, 5.17, (93.82, 90.51, 76.06), (92.05, 87.95, 89.63, 84.05)
    ),
    "sr-no-tests-no-explain": Ablation(
        "SR-S1-S3", 87.98, 5.59, (93.81, 93.08, 77.10), (91.51, 90.74, 91.44, 84.90)
    ),
}
