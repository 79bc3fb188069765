# numpy 1.26.4 2.1.3
import numpy as np


def removed_alias():
    return float(np.float_(1))


def removed_constant():
    return str(np.NaN)


def removed_function():
    return int(np.product([2, 3]))


def removed_method_on_an_array():
    return int(np.array([1, 5]).ptp())


def newly_deprecated_function():
    return np.in1d([1], [1]).tolist()


def kept_function():
    return np.linspace(0, 1, num=3).tolist()


def guarded_by_version():
    if int(np.__version__.split(".")[0]) < 2:
        return str(np.NaN)
    return str(np.nan)


def not_a_guard():
    conversion_rate = 3
    if conversion_rate > 2:
        return str(np.Inf)
    return None
