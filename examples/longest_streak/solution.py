def longest_streak(temps: list[int]) -> int:
    best = current = 1
    for i in range(1, len(temps)):
        if temps[i] > temps[i - 1]:
            current += 1
        best = max(best, current)
    return best
