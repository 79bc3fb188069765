def f(number):
    return number == 1.1
