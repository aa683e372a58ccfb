def merge(bookings):
    busy = {hour for start, end in bookings for hour in range(start, end)}
    starts = sorted(hour for hour in busy if hour - 1 not in busy)
    ends = sorted(hour + 1 for hour in busy if hour + 1 not in busy)
    return [list(pair) for pair in zip(starts, ends, strict=True)]
