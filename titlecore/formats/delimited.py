def looks_like_table(lines: list[str], by_number: bool) -> bool:
    return False
