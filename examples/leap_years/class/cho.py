def is_leap(year):
    return not year % 4
