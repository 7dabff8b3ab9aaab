package dev.engram4j.cli.internal.input;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * Streams the rows of a delimited table, whose header may stand below a title.
 *
 * @param headerLine the number of the header's line, from 1; 0 if the text has none
 */
public record CsvRecords(Text text, CSVFormat format, int headerLine, List<String> header) {
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
  private static final int TITLE_LINES = 20;
  private static final Pattern QUOTED = Pattern.compile("\"[^\"\\r\\n]*\"");

  /** What psql and other clients print around the rows. */
  private static final Pattern DECORATION = Pattern.compile("\\(\\d+ rows?\\)|[-+| ]+|#.*|\\\\\\.");

  /** Looks for the first line that, split by some delimiter, names the wanted columns. */
  public static Optional<CsvRecords> find(Text text, Predicate<Fields> isHeader)
      throws IOException {
    List<String> lines = text.head().lines().limit(TITLE_LINES).toList();
    for (int i = 0; i < lines.size(); i++) {
      for (char delimiter : DELIMITERS) {
        List<String> names = List.of(lines.get(i).split(Pattern.quote("" + delimiter), -1));
        if (isHeader.test(row(names, names))) {
          CSVFormat format = format(delimiter, lines.get(i).contains(delimiter + " "));
          return Optional.of(new CsvRecords(text, format, i + 1, names));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Takes the text for rows of these columns, parted by the delimiter that the most lines have.
   * Returns nothing if no one delimiter is ahead of the others.
   */
  public static Optional<CsvRecords> withoutHeader(Text text, List<String> columns) {
    List<String> lines = QUOTED.matcher(text.head()).replaceAll("").lines().toList();
    List<Long> counts =
        DELIMITERS.stream()
            .map(delimiter -> lines.stream().filter(line -> line.indexOf(delimiter) >= 0).count())
            .toList();
    Long most = Collections.max(counts);
    return Collections.frequency(counts, most) > 1
        ? Optional.empty()
        : Optional.of(
            new CsvRecords(text, format(DELIMITERS.get(counts.indexOf(most)), true), 0, columns));
  }

  private static CSVFormat format(char delimiter, boolean isPadded) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreSurroundingSpaces(isPadded)
        .get();
  }

  public void read(RecordHandler handler) throws IOException {
    var reader = new BufferedReader(text);
    for (int i = 0; i < headerLine; i++) {
      reader.readLine();
    }
    long line = headerLine + 1L;
    var clipped = new ClippedLines(reader);
    try (CSVParser parser = format.parse(clipped)) {
      Iterator<CSVRecord> rows = parser.iterator();
      for (; rows.hasNext(); line = headerLine + parser.getCurrentLineNumber() + 1) {
        List<String> cells = rows.next().toList();
        if (clipped.takeClipped()) {
          handler.reject(
              line,
              String.format(
                  Locale.ROOT,
                  "The row is past the limit of %,d characters.",
                  ClippedLines.MAX_CHARS));
        } else {
          offer(cells, line, handler);
        }
      }
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw new InputException(
            line, "A quoted value is not closed properly. A quote inside one is written twice.");
      }
      throw e;
    }
  }

  private void offer(List<String> cells, long line, RecordHandler handler) {
    if (holdsNoData(cells)) {
      return;
    }
    if (cells.size() < header.size() && !isBlank(header.subList(cells.size(), header.size()))) {
      handler.reject(line, "The row has " + cells.size() + " of " + header.size() + " columns.");
    } else if (cells.size() > header.size()
        && !isBlank(cells.subList(header.size(), cells.size()))) {
      handler.reject(
          line,
          headerLine == 0
              ? "The row has more than "
                  + header.size()
                  + " columns. Quote values that hold the delimiter, or add a header with "
                  + String.join(" and ", header)
                  + "."
              : "The row has more columns than the header. Quote values that hold the delimiter.");
    } else {
      handler.offer(row(header, cells), line);
    }
  }

  private boolean holdsNoData(List<String> cells) {
    return isBlank(cells)
        || (isBlank(cells.subList(1, cells.size())) && DECORATION.matcher(cells.get(0)).matches())
        || fold(cells).equals(fold(header));
  }

  private static List<String> fold(List<String> cells) {
    return cells.stream().map(Fields::fold).toList();
  }

  private static boolean isBlank(List<String> cells) {
    return cells.stream().allMatch(String::isBlank);
  }

  private static Fields row(List<String> names, List<String> cells) {
    ObjectNode row = JsonNodeFactory.instance.objectNode();
    for (int i = 0; i < Math.min(names.size(), cells.size()); i++) {
      row.put(names.get(i), cells.get(i));
    }
    return new Fields(row);
  }
}
