"""What the benchmark programs measured, and its two forms: Markdown tables and JSON."""

import statistics
from dataclasses import dataclass, field

from rows import Row


@dataclass
class Cell:
    """One row for one contender, with a value for each round."""

    values: list[float] = field(default_factory=list)
    more_than: bool = False  # The measurement gave up waiting at this value.
    unmeasurable: str = ""

    def median(self) -> float:
        return statistics.median(self.values)

    def spread(self) -> float:
        """Half the range of the rounds, as a fraction of their median."""
        return (max(self.values) - min(self.values)) / 2 / (abs(self.median()) or 1)

    def doubt(self) -> float:
        """The spread, or a usual one if there was only one round."""
        return self.spread() if len(self.values) > 1 else 0.1


@dataclass
class Column:
    name: str
    adapter: str = ""
    cells: dict[str, Cell] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # By case.
    called: set[str] = field(default_factory=set)  # Functions of webgpu.h, in a quick run.

    def record(self, event: str, subject: str, detail: str) -> None:
        """Takes in one line of a program's output."""
        if event == "adapter":
            self.adapter = subject
        elif event == "called":
            self.called.add(subject)
        elif event == "failed":
            self.failures[subject] = detail
        elif event == "unmeasurable":
            self.cells.setdefault(subject, Cell()).unmeasurable = detail
        elif event in ("value", "more-than"):
            cell = self.cells.setdefault(subject, Cell())
            cell.values.append(float(detail))
            cell.more_than |= event == "more-than"

    def measured(self, row: Row) -> Cell | None:
        cell = self.cells.get(row.name)
        return cell if cell and cell.values else None


def ratio(row: Row, column: Column, base: Column) -> float | None:
    cell, base_cell = column.measured(row), base.measured(row)
    if not row.has_ratio or not cell or not base_cell or base_cell.median() <= 0:
        return None
    return cell.median() / base_cell.median()


def number(value: float) -> str:
    size = abs(value)
    decimals = 0 if size >= 100 or size == 0 else 1 if size >= 10 else 2 if size >= 0.1 else 3
    return f"{value:,.{decimals}f}"


def cell_text(row: Row, column: Column, base: Column) -> str:
    """The value, its spread and its ratio to the first column."""
    cell = column.measured(row)
    if not cell:
        return "n/a" if row.name in column.cells else ""
    quotient = ratio(row, column, base) if column is not base else None
    return ((">" if cell.more_than else "") + number(cell.median())
            + (f" ±{cell.spread():.0%}" if len(cell.values) > 1 else "")
            + ("" if quotient is None else f" ({number(quotient)}×)"))


def markdown(lines: list[list[str]], left_aligned: int) -> str:
    """The cells are padded, so that the table can be read in a terminal too."""
    lines = [[text.replace("|", r"\|") for text in line] for line in lines]
    widths = [max(3, *map(len, texts)) for texts in zip(*lines)]
    rule = ["-" * (width - 1) + ("-" if i < left_aligned else ":")
            for i, width in enumerate(widths)]

    def padded(line: list[str]) -> list[str]:
        return [text.ljust(width) if i < left_aligned else text.rjust(width)
                for i, (text, width) in enumerate(zip(line, widths))]

    return "\n".join(f"| {' | '.join(padded(line))} |" for line in [lines[0], rule, *lines[1:]])


def table(rows: list[Row], columns: list[Column]) -> str:
    lines = [[row.title, row.unit] + [cell_text(row, column, columns[0]) for column in columns]
             for row in rows]
    return markdown([["", ""] + [column.name for column in columns], *lines], left_aligned=2)


def growth_table(rows: list[Row], columns: list[Column]) -> str:
    """A line for each pair of rows: the cost among more items, and its ratio to the other."""
    def growth(few: Row, many: Row, column: Column) -> str:
        before, after = column.measured(few), column.measured(many)
        if not before or not after or before.median() <= 0:
            return ""
        return f"{number(after.median() / before.median())}×"

    lines = [["CPU ns for each", "Items"] + [text for column in columns
                                             for text in (column.name, "Growth")]]
    for few, many in zip(rows[::2], rows[1::2]):
        lines.append([many.title, f"{many.items:,}"] + [
            text for column in columns
            for text in (cell_text(many, column, columns[0]), growth(few, many, column))])
    return markdown(lines, left_aligned=1)


def leads(rows: list[Row], ahead: Column, behind: Column) -> list[str]:
    """The rows on which one column is lower than another by more than the spread of either."""
    found = []
    for row in rows:
        low, high, quotient = ahead.measured(row), behind.measured(row), ratio(row, behind, ahead)
        if low and high and quotient and quotient > 1 + max(low.doubt(), high.doubt()):
            found.append(f"`{row.name}`: {behind.name} {number(high.median())} {row.unit}, "
                         f"{ahead.name} {number(low.median())} ({number(quotient)}×)")
    return found


def notes(columns: list[Column]) -> list[str]:
    found = [f"{column.name} failed {case}: {reason}"
             for column in columns for case, reason in column.failures.items()]
    reasons = {cell.unmeasurable for column in columns for cell in column.cells.values()}
    found += [f"n/a: {reason}" for reason in sorted(reasons) if reason]
    if len({column.adapter for column in columns if column.adapter}) > 1:
        adapters = ", ".join(f"{column.name} on {column.adapter}" for column in columns)
        found.append(f"The adapters differ, so the columns do not compare: {adapters}")
    return found


def as_json(rows: list[Row], columns: list[Column]) -> dict[str, object]:
    def results(row: Row) -> dict[str, object]:
        return {column.name: {"median": cell.median(), "rounds": cell.values,
                              "spread": cell.spread(), "more_than": cell.more_than,
                              "ratio": ratio(row, column, columns[0])}
                for column in columns if (cell := column.measured(row))}

    return {
        "contenders": [{"name": column.name, "adapter": column.adapter,
                        "failures": column.failures} for column in columns],
        "rows": [{"name": row.name, "title": row.title, "unit": row.unit,
                  "results": results(row)} for row in rows],
    }
