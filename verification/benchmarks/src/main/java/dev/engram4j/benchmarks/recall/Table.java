package dev.engram4j.benchmarks.recall;

import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Means by row and column, printed as Markdown. */
final class Table {
  private final String corner;
  private final Set<String> columns = new LinkedHashSet<>();
  private final Map<String, Map<String, DoubleSummaryStatistics>> rows = new LinkedHashMap<>();

  Table(String corner) {
    this.corner = corner;
  }

  void add(String row, String column, double value) {
    columns.add(column);
    rows.computeIfAbsent(row, r -> new LinkedHashMap<>())
        .computeIfAbsent(column, c -> new DoubleSummaryStatistics())
        .accept(value);
  }

  @Override
  public String toString() {
    StringBuilder out = new StringBuilder("| " + corner + " | " + String.join(" | ", columns));
    out.append(" |\n|---").append("|---".repeat(columns.size())).append("|\n");
    rows.forEach(
        (row, cells) -> {
          out.append("| ").append(row);
          for (String column : columns) {
            DoubleSummaryStatistics cell = cells.get(column);
            out.append(" | ").append(cell == null ? "" : format(cell.getAverage()));
          }
          out.append(" |\n");
        });
    return out.toString();
  }

  private static String format(double value) {
    return String.format(Locale.ROOT, Math.abs(value) < 20 ? "%.3f" : "%,.0f", value);
  }
}
