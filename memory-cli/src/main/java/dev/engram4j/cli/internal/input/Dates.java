package dev.engram4j.cli.internal.input;

import dev.engram4j.cli.internal.input.Times.DateOrder;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Month;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a calendar date, in numbers or with the month's English name. */
final class Dates {
  private static final Pattern TOKEN = Pattern.compile("\\d+|\\p{L}+");
  private static final Set<String> FILLERS = Set.of("ST", "ND", "RD", "TH", "AT", "ON", "OF");

  private Dates() {}

  /**
   * Returns the date that the text holds, with nothing else but a weekday.
   *
   * @throws DateTimeException if it holds none
   * @throws IllegalArgumentException if it could be either of two, and no order is given
   */
  static LocalDate parse(String text, @Nullable DateOrder order) {
    List<Integer> numbers = new ArrayList<>();
    Month month = null;
    for (MatchResult match : TOKEN.matcher(text.toUpperCase(Locale.ROOT)).results().toList()) {
      String token = match.group();
      if (Character.isDigit(token.charAt(0))) {
        numbers.add(Integer.valueOf(token));
      } else if (!FILLERS.contains(token) && named(DayOfWeek.values(), token).isEmpty()) {
        month = named(Month.values(), token).orElseThrow(() -> new DateTimeException(token));
      }
    }
    if (numbers.size() != (month == null ? 3 : 2)) {
      throw new DateTimeException("not a day, month and year");
    }
    int first = numbers.get(0);
    int second = numbers.get(1);
    if (month != null) {
      return first > 31
          ? LocalDate.of(year(first), month, second)
          : LocalDate.of(year(second), month, first);
    }
    int third = numbers.get(2);
    if (first > 31) {
      return LocalDate.of(year(first), second, third);
    }
    return dayComesFirst(text, first, second, order)
        ? LocalDate.of(year(third), second, first)
        : LocalDate.of(year(third), first, second);
  }

  private static boolean dayComesFirst(
      String text, int first, int second, @Nullable DateOrder order) {
    if (order != null) {
      return order == DateOrder.DMY;
    }
    // No common convention puts the month first between dots.
    if (first > 12 || first == second || text.contains(".")) {
      return true;
    }
    if (second > 12) {
      return false;
    }
    throw new IllegalArgumentException(
        Fields.quote(text.strip())
            + " could have the day or the month first. Write it as year-month-day, or import"
            + " with --date-order dmy or mdy.");
  }

  private static int year(int written) {
    return written >= 100 ? written : written + (written < 70 ? 2000 : 1900);
  }

  private static <E extends Enum<E>> Optional<E> named(E[] constants, String word) {
    return Arrays.stream(constants)
        .filter(constant -> word.length() >= 3 && constant.name().startsWith(word))
        .findFirst();
  }
}
