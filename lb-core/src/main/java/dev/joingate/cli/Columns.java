package dev.joingate.cli;

import dev.joingate.probes.Text;
import java.util.ArrayList;
import java.util.List;

/** Lines up rows of text. Every cell is made safe for a terminal. */
final class Columns {
  private final List<List<String>> rows = new ArrayList<>();

  void add(List<String> cells) {
    rows.add(cells.stream().map(cell -> Text.printable(cell, 1000)).toList());
  }

  List<String> lines() {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int at = 0; at < row.size(); at++) {
        widths[at] = Math.max(widths[at], row.get(at).length());
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int at = 0; at < row.size(); at++) {
        line.append(row.get(at)).append(" ".repeat(widths[at] - row.get(at).length() + 2));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }
}
