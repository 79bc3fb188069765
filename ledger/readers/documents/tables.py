"""An HTML table as a grid, with cells that span rows or columns repeated in each."""

from dataclasses import dataclass

from bs4.element import Tag

_WIDEST_SPAN = 200


@dataclass(frozen=True)
class Row:
    tag: Tag
    cells: list[Tag]
    # For each cell, the header cells above it.
    headers: list[list[Tag]]


def rows_of(table: Tag) -> list[Row]:
    tags = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    grid: list[dict[int, Tag]] = [{} for _ in tags]
    for number, tag in enumerate(tags):
        column = 0
        for cell in tag.find_all(["td", "th"]):
            if cell.find_parent("tr") is not tag:
                continue
            while column in grid[number]:
                column += 1
            for row in grid[number : number + _span(cell, "rowspan")]:
                row.update(dict.fromkeys(range(column, column + _span(cell, "colspan")), cell))
    header_count = 1
    while header_count < len(tags) and not tags[header_count].find("td"):
        header_count += 1
    rows = []
    for number, (tag, cells) in enumerate(zip(tags, grid, strict=True)):
        above = grid[:header_count] if number >= header_count else []
        headers = [[row[column] for row in above if column in row] for column in sorted(cells)]
        rows.append(Row(tag, [cells[column] for column in sorted(cells)], headers))
    return rows


def _span(cell: Tag, name: str) -> int:
    written = str(cell.get(name, ""))
    return max(1, min(int(written), _WIDEST_SPAN)) if written.isdecimal() else 1
