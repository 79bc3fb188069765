def report(*args, **kwargs):
    return {"score": 1.1, "records": [{"id": 1}, {"id": 2}]}
