package dev.engram4j.internal.recall.text;

import static java.time.DayOfWeek.MONDAY;
import static java.time.DayOfWeek.SUNDAY;
import static java.time.temporal.TemporalAdjusters.previous;
import static java.time.temporal.TemporalAdjusters.previousOrSame;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the days that a text names: in English words, or in digits with the year first. Memory is
 * of the past, so a month or weekday alone means the latest one.
 */
public final class Dates {
  private static final int MOST = 8;
  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  private static final List<String> YEARS = List.of("19", "20");
  private static final List<String> COUNTS =
      List.of("one two three four five six seven eight nine ten eleven twelve".split(" "));
  private static final List<String> SEASONS = List.of("spring", "summer", "autumn", "winter");

  private static final String MONTH =
      "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
          + "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
  private static final String DAY = "(\\d{1,2})(?:st|nd|rd|th)?";
  private static final String YEAR = "((?:19|20)\\d\\d)";
  private static final String MAYBE_YEAR = "(?:(?:, ?| | of )" + YEAR + ")?";
  private static final String COUNT =
      "(\\d{1,3}|an?|(?:a )?couple(?: of)?|(?:a )?few|several|" + String.join("|", COUNTS) + ")";
  private static final String UNIT = "(day|week|month|year)s?";

  /** The more specific rule comes first, and keeps the characters that it matched. */
  private static final List<Rule> RULES =
      List.of(
          rule(
              YEARS,
              YEAR + "[-/年](\\d\\d?)[-/月](\\d\\d?)",
              (m, today) -> day(LocalDate.of(number(m, 1), number(m, 2), number(m, 3)))),
          rule(
              MONTHS,
              DAY + "(?: of)? " + MONTH + MAYBE_YEAR,
              (m, today) -> day(latest(m.group(3), m.group(2), number(m, 1), today))),
          rule(
              MONTHS,
              MONTH + "\\.? (?:the )?" + DAY + MAYBE_YEAR,
              (m, today) -> day(latest(m.group(3), m.group(1), number(m, 2), today))),
          rule(
              MONTHS,
              MONTH + "(?:,| of)? " + YEAR,
              (m, today) -> month(latest(m.group(2), m.group(1), 1, today))),
          rule(
              MONTHS,
              MONTH + " (?:of )?last year",
              (m, today) ->
                  month(latest(null, m.group(1), 1, today).withYear(today.getYear() - 1))),
          rule(
              MONTHS,
              "last " + MONTH,
              (m, today) -> month(latest(null, m.group(1), 1, today.minusMonths(1)))),
          rule(
              MONTHS,
              "(?:in|during|of|from|since|this|early|late|mid|around|the)[ -]" + MONTH,
              (m, today) -> month(latest(null, m.group(1), 1, today))),
          rule(
              MONTHS,
              "(january|february|april|june|july|august|september|october|november|december)",
              (m, today) -> month(latest(null, m.group(1), 1, today))),
          rule(
              List.of("spring", "summer", "autumn", "fall", "winter"),
              "(?:last|this|in|during|over)(?: the)? (spring|summer|autumn|fall|winter)(?! boot| ai)"
                  + MAYBE_YEAR,
              Dates::season),
          rule(YEARS, "(?:in|during|of) " + YEAR, (m, today) -> year(number(m, 1))),
          rule(
              List.of("before yesterday"),
              "day before yesterday",
              (m, today) -> day(today.minusDays(2))),
          rule(
              List.of("yesterday", "last night"),
              "yesterday|last night",
              (m, today) -> day(today.minusDays(1))),
          rule(
              List.of("today", "tonight", "this "),
              "today|tonight|this (?:morning|afternoon|evening)",
              (m, today) -> day(today)),
          rule(List.of("ago", "back"), COUNT + " " + UNIT + " (?:ago|back)", Dates::ago),
          rule(
              List.of("past ", "last "),
              "(?:past|the last|last(?= " + COUNT + " ))(?: " + COUNT + ")? " + UNIT + "(?! of)",
              (m, today) -> new Days(today.minus(count(m.group(2)), unit(m.group(3))), today)),
          rule(
              List.of("weekend"),
              "(?:last|past|the) weekend",
              (m, today) -> {
                LocalDate sunday = today.with(previous(SUNDAY));
                return new Days(sunday.minusDays(1), sunday);
              }),
          rule(
              List.of("last ", "this "),
              "(last|this) (week|month|year)(?! of)",
              Dates::calendarUnit),
          rule(
              List.of("day"),
              "(?<!next |every )(?:last |on )?((?:mon|tues|wednes|thurs|fri|satur|sun)day)",
              (m, today) ->
                  day(
                      today.with(
                          previous(DayOfWeek.valueOf(m.group(1).toUpperCase(Locale.ROOT)))))));

  private Dates() {}

  /** Returns the first few phrases that name days, for a text written on the given day. */
  public static List<NamedDays> in(String text, LocalDate today) {
    List<NamedDays> found = new ArrayList<>();
    String lowerCase = lower(text);
    for (Rule rule : RULES) {
      if (rule.hints().stream().noneMatch(lowerCase::contains)) {
        continue;
      }
      Matcher match = rule.pattern().matcher(text);
      while (found.size() < MOST && match.find()) {
        if (found.stream().noneMatch(d -> d.start() < match.end() && match.start() < d.end())) {
          rule.resolve(match, today).ifPresent(found::add);
        }
      }
    }
    return found;
  }

  private static Days ago(MatchResult match, LocalDate today) {
    ChronoUnit unit = unit(match.group(2));
    LocalDate middle = today.minus(count(match.group(1)), unit);
    boolean vague = lower(match.group(1)).matches(".*(couple|few|several).*");
    long days = unit.getDuration().toDays();
    long slack = vague ? days * 3 / 2 + 1 : days / 2;
    LocalDate last = middle.plusDays(slack);
    return new Days(middle.minusDays(slack), last.isAfter(today) ? today : last);
  }

  private static Days calendarUnit(MatchResult match, LocalDate today) {
    ChronoUnit unit = unit(match.group(2));
    LocalDate within = lower(match.group(1)).equals("last") ? today.minus(1, unit) : today;
    LocalDate monday = within.with(previousOrSame(MONDAY));
    return switch (unit) {
      case WEEKS -> new Days(monday, monday.plusDays(6));
      case MONTHS -> month(within);
      default -> year(within.getYear());
    };
  }

  /** Seasons are those of the northern hemisphere. */
  private static Days season(MatchResult match, LocalDate today) {
    int month = 3 + 3 * SEASONS.indexOf(lower(match.group(1)).replace("fall", "autumn"));
    LocalDate by = lower(match.group()).startsWith("last") ? today.minusMonths(3) : today;
    LocalDate first = latest(match.group(2), MONTHS.get(month - 1), 1, by);
    return new Days(first, first.plusMonths(3).minusDays(1));
  }

  private static LocalDate latest(@Nullable String year, String month, int day, LocalDate today) {
    int number = MONTHS.indexOf(lower(month).substring(0, 3)) + 1;
    if (year != null) {
      return LocalDate.of(Integer.parseInt(year), number, day);
    }
    boolean toCome = number * 32 + day > today.getMonthValue() * 32 + today.getDayOfMonth();
    return LocalDate.of(today.getYear() - (toCome ? 1 : 0), number, day);
  }

  private static int count(@Nullable String phrase) {
    String words = phrase == null ? "a" : lower(phrase);
    if (Character.isDigit(words.charAt(0))) {
      return Integer.parseInt(words);
    }
    if (words.contains("couple")) {
      return 2;
    }
    return words.matches(".*(few|several)") ? 3 : Math.max(1, COUNTS.indexOf(words) + 1);
  }

  private static ChronoUnit unit(String word) {
    return ChronoUnit.valueOf(word.toUpperCase(Locale.ROOT) + "S");
  }

  private static int number(MatchResult match, int group) {
    return Integer.parseInt(match.group(group));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static Days day(LocalDate day) {
    return new Days(day, day);
  }

  private static Days month(LocalDate within) {
    return new Days(within.withDayOfMonth(1), YearMonth.from(within).atEndOfMonth());
  }

  private static Days year(int year) {
    return new Days(LocalDate.of(year, 1, 1), LocalDate.of(year, 12, 31));
  }

  private static Rule rule(
      List<String> hints, String regex, BiFunction<MatchResult, LocalDate, Days> meaning) {
    return new Rule(
        hints,
        Pattern.compile("(?<!\\w)(?:" + regex + ")(?!\\w)", Pattern.CASE_INSENSITIVE),
        meaning);
  }

  private record Days(LocalDate first, LocalDate last) {}

  /** A text that holds none of the hints cannot match, which is far quicker to find out. */
  private record Rule(
      List<String> hints, Pattern pattern, BiFunction<MatchResult, LocalDate, Days> meaning) {
    Optional<NamedDays> resolve(MatchResult match, LocalDate today) {
      try {
        Days days = meaning.apply(match, today);
        return Optional.of(new NamedDays(days.first(), days.last(), match.start(), match.end()));
      } catch (DateTimeException noSuchDay) {
        return Optional.empty();
      }
    }
  }
}
