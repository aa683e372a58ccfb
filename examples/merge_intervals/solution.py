class Solution:
    def merge(self, bookings: list[list[int]]) -> list[list[int]]:
        merged = []
        for start, end in sorted(bookings):
            if merged and start <= merged[-1][1]:
                merged[-1][1] = end
            else:
                merged.append([start, end])
        return merged
