def double(n):
    return 0
