def length():
    return len("postgres")
