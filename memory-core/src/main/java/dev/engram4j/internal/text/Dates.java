package dev.engram4j.internal.text;

import static java.time.DayOfWeek.SUNDAY;
import static java.time.temporal.TemporalAdjusters.next;
import static java.time.temporal.TemporalAdjusters.nextOrSame;
import static java.time.temporal.TemporalAdjusters.previous;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parser of dates in prose: English words, or digits with the year first.
 *
 * <p>It has a table of rules for each of its two uses. {@link #in} serves searching, which
 * tolerates vagueness: a month or weekday alone is the last or the next one, as the tense says, and
 * "three weeks ago" is widened by some days. {@link #relativeAt} serves facts, which need exact
 * dates.
 */
public final class Dates {
  private static final int MOST = 8;
  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  private static final List<String> YEARS = List.of("19", "20");
  private static final List<String> COUNTS =
      List.of("one two three four five six seven eight nine ten eleven twelve".split(" "));
  private static final List<String> SHIFTS = List.of("last", "this", "next");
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
  private static final String WEEKDAY = "((?:mon|tues|wednes|thurs|fri|satur|sun)day)";
  private static final String EXACT_COUNT =
      "(\\d\\d?|a couple of|a|" + String.join("|", COUNTS.subList(0, 10)) + ")";
  private static final String UNIT_OR_WEEKEND = "(day|week|weekend(?!s)|month|year)s?";

  /** After a determiner, as in "my last day" or "the next week", the words name no date. */
  private static final String LAST_THIS_NEXT =
      "(?<!(?<!\\S)(?:an?|the|my|our|some|any|many|several|all|another) )(last|this|next) ";

  private static final String UP_TO =
      "(?: ?[-–—/] ?| (?:to|through|thru|till|until|and|&) (?:the )?)";

  /**
   * In "July 4 and 5 friends came" or "July 4 to 5 August", the second number is no day of July.
   */
  private static final String NOT_A_COUNT =
      "(?![:.,]\\d\\d\\b| (?!(?:in|of \\d+|at|on|for|and|or|with|about|i|we|when|please|last|this|to|was|were)\\b)[a-z])";

  private static final Pattern RANGE_LINK =
      Pattern.compile(
          " ?(?:[-–—/]|\\.\\.) ?| (?:up )?(?:to|through|thru|till|until) (?:the )?",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern AND = Pattern.compile(" and (?:the )?", Pattern.CASE_INSENSITIVE);
  private static final Pattern BETWEEN = lead("between");
  private static final Pattern SINCE = lead("since");
  private static final Pattern WEEK_OF = lead("week (?:of|starting|beginning|commencing)");
  private static final int LONGEST_LEAD = 20;

  /** A phrase that comes round again, unless it also has one of the words that fix it. */
  private static final Pattern RECURRING = Pattern.compile(MONTH + "|" + WEEKDAY + "|the weekend");

  private static final Pattern FIXED = Pattern.compile("\\d{4}|last|since");

  /** Further ahead than this, a date in the present tense may as well be the one just gone. */
  private static final int FORESEEN_DAYS = 270;

  /**
   * The rules of {@link #in}, most specific first. A later rule cannot match characters that an
   * earlier one took.
   */
  private static final List<DateRule> RULES =
      List.of(
          rule(
              YEARS,
              YEAR + "[-/](\\d\\d?)[-/](\\d\\d?)(?:/|–|\\.\\.)(?:(\\d\\d?)-)?(\\d\\d?)",
              (m, today) ->
                  between(
                      LocalDate.of(number(m, 1), number(m, 2), number(m, 3)),
                      LocalDate.of(
                          number(m, 1), number(m, m.group(4) == null ? 2 : 4), number(m, 5)))),
          rule(
              MONTHS,
              "(?<![-/:]|(?:uary|rch|ril|may|une|uly|ust|ber) )"
                  + DAY
                  + UP_TO
                  + DAY
                  + "(?: of)? "
                  + MONTH
                  + MAYBE_YEAR,
              (m, today) -> inMonth(m.group(4), m.group(3), number(m, 1), number(m, 2), today)),
          rule(
              MONTHS,
              MONTH + "\\.? (?:the )?" + DAY + UP_TO + DAY + NOT_A_COUNT + MAYBE_YEAR,
              (m, today) -> inMonth(m.group(4), m.group(1), number(m, 2), number(m, 3), today)),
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
              "(?:in|during|of|from|since|between|this|early|late|mid|around|the)[ -]" + MONTH,
              (m, today) -> month(latest(null, m.group(1), 1, today))),
          rule(
              MONTHS,
              "(january|february|april|june|july|august|september|october|november|december)",
              (m, today) -> month(latest(null, m.group(1), 1, today))),
          rule(
              MONTHS,
              "(?<=[a-z]{3} (?:and|to|until|through) )(?-i:(March|May))",
              (m, today) -> month(latest(null, m.group(1), 1, today))),
          rule(
              List.of("spring", "summer", "autumn", "fall", "winter"),
              "(?:last|this|in|during|over)(?: the)? (spring|summer|autumn|fall|winter)(?! boot| ai)"
                  + MAYBE_YEAR,
              Dates::season),
          rule(
              YEARS,
              "(?:in|during|of|since) " + YEAR,
              (m, today) -> Days.containing(LocalDate.of(number(m, 1), 1, 1), ChronoUnit.YEARS)),
          rule(
              List.of("day before", "day after"),
              "day (?:before yesterday|after tomorrow)",
              Dates::nearbyDay),
          rule(List.of("tomorrow"), "tomorrow", Dates::nearbyDay),
          rule(List.of("this ", "next "), "(this|next) " + WEEKDAY, Dates::shiftedWeekday),
          rule(
              List.of("in "),
              "in " + EXACT_COUNT + " " + UNIT + "(?! of)",
              (m, today) -> Days.containing(counted(m, 1, today), unit(m.group(2)))),
          rule(List.of("yesterday", "last night"), "yesterday|last night", Dates::nearbyDay),
          rule(
              List.of("today", "tonight", "this "),
              "today|tonight|this (?:morning|afternoon|evening)",
              Dates::nearbyDay),
          rule(List.of("ago", "back"), COUNT + " " + UNIT + " (?:ago|back)", Dates::ago),
          rule(
              List.of("past ", "last "),
              "(?:past|the last|last(?= " + COUNT + " ))(?: " + COUNT + ")? " + UNIT + "(?! of)",
              (m, today) -> new Days(today.minus(count(m.group(2)), unit(m.group(3))), today)),
          rule(List.of("weekend"), "(last|past|the|this|next) weekend", Dates::weekend),
          rule(SHIFTS, "(last|this|(?<!the )next) (week|month|year)(?! of)", Dates::calendarUnit),
          rule(
              List.of("day"),
              "(?<!next |every )(?:last |on )?" + WEEKDAY,
              (m, today) -> day(today.with(previous(weekday(m.group(1)))))));

  /** The rules of {@link #relativeAt}. The first that matches wins. */
  private static final List<DateRule> RELATIVE_RULES =
      List.of(
          rule(
              List.of("day", "night", "this ", "tomorrow"),
              "(?:the day (?:before yesterday|after tomorrow)|yesterday(?: morning| afternoon| evening)?"
                  + "|last night|(?:earlier )?today|tonight|this (?:morning|afternoon|evening)"
                  + "|tomorrow(?: morning| night)?)(?!\\S)",
              Dates::nearbyDay),
          rule(
              List.of("day"),
              "(?<=(?<!\\S)(?:until|till|through) )" + WEEKDAY,
              (m, today) -> day(today.with(nextOrSame(weekday(m.group(1)))))),
          rule(List.of("day"), LAST_THIS_NEXT + WEEKDAY, Dates::shiftedWeekday),
          rule(SHIFTS, LAST_THIS_NEXT + UNIT_OR_WEEKEND, Dates::calendarUnit),
          rule(
              List.of(" ago"),
              "(?:in |about |around )?" + EXACT_COUNT + " " + UNIT_OR_WEEKEND + " ago(?!\\S)",
              (m, today) -> Days.containing(counted(m, -1, today), unit(m.group(2)))),
          rule(
              List.of("for "),
              "for (?:the next|another) (?:" + EXACT_COUNT + " )?" + UNIT_OR_WEEKEND,
              (m, today) -> new Days(today, counted(m, 1, today))),
          rule(
              List.of("in "),
              "in " + EXACT_COUNT + " " + UNIT_OR_WEEKEND,
              (m, today) -> Days.containing(counted(m, 1, today), unit(m.group(2)))));

  /** The words, other than numbers and those that end in "day", that can start a relative date. */
  private static final Set<String> OPENERS =
      Set.of("the last this next earlier tonight tomorrow in about around for a".split(" "));

  private static final int LONGEST_RELATIVE_WORDS = 7;

  /** A relative date, and the number of words that spell it. */
  public record RelativeDate(Days days, int words) {}

  private Dates() {}

  /**
   * Reads a relative date, such as "yesterday" or "for the next two weeks", that starts at a word.
   *
   * @param words gives the word at an index in lower case, and the empty string past either end
   */
  public static Optional<RelativeDate> relativeAt(
      IntFunction<String> words, int at, LocalDate today) {
    if (!mayOpenRelativeDate(words.apply(at))) {
      return Optional.empty();
    }
    // The word before is included for the rules that look behind.
    StringJoiner joined = new StringJoiner(" ", "", " ");
    for (int i = at - 1; i < at + LONGEST_RELATIVE_WORDS; i++) {
      joined.add(words.apply(i));
    }
    String text = joined.toString();
    int start = words.apply(at - 1).length() + 1;
    for (DateRule rule : RELATIVE_RULES) {
      if (rule.mayMatch(text)) {
        Matcher match = rule.pattern().matcher(text).useTransparentBounds(true);
        if (match.region(start, text.length()).lookingAt() && text.charAt(match.end()) == ' ') {
          int length = match.group().split(" ", -1).length;
          return Optional.of(new RelativeDate(rule.meaning().apply(match, today), length));
        }
      }
    }
    return Optional.empty();
  }

  /** Extraction asks about every word, so most must be rejected before any pattern runs. */
  private static boolean mayOpenRelativeDate(String word) {
    return OPENERS.contains(word)
        || COUNTS.contains(word)
        || word.endsWith("day")
        || (!word.isEmpty() && Character.isDigit(word.charAt(0)));
  }

  /** Returns the first few phrases that name days, for a text written on the given day. */
  static List<NamedDays> in(String text, LocalDate today) {
    List<NamedDays> found = new ArrayList<>();
    String lowerCase = lower(text);
    for (DateRule rule : RULES) {
      if (!rule.mayMatch(lowerCase)) {
        continue;
      }
      Matcher match = rule.pattern().matcher(text);
      while (found.size() < MOST && match.find()) {
        if (found.stream().noneMatch(d -> d.start() < match.end() && match.start() < d.end())) {
          rule.resolve(match, today).ifPresent(found::add);
        }
      }
    }
    found.sort(Comparator.comparingInt(NamedDays::start));
    return withRanges(found, text, today).stream()
        .flatMap(days -> byTense(days, text, today))
        .map(days -> weekOf(days, leadStart(WEEK_OF, days, text)))
        .toList();
  }

  /**
   * A weekday, or a date without a year, was read as the last one. The tense of the text may say
   * that the next is meant; if it says nothing, either may be.
   */
  private static Stream<NamedDays> byTense(NamedDays last, String text, LocalDate today) {
    String phrase = lower(text.substring(last.start(), last.end()));
    // What "was moved to Friday" is still to come.
    boolean isTarget = lower(text.substring(0, last.start())).endsWith(" to ");
    if (!last.last().isBefore(today)
        || !RECURRING.matcher(phrase).find()
        || FIXED.matcher(phrase).find()
        || (Cue.PAST_TENSE.isIn(text) && !isTarget)) {
      return Stream.of(last);
    }
    ChronoUnit cycle = namesMonth(last, text) ? ChronoUnit.YEARS : ChronoUnit.WEEKS;
    NamedDays next =
        new NamedDays(
            last.first().plus(1, cycle), last.last().plus(1, cycle), last.start(), last.end());
    return Cue.FUTURE_TENSE.isIn(text)
            && ChronoUnit.DAYS.between(today, next.first()) < FORESEEN_DAYS
        ? Stream.of(next)
        : Stream.of(last, next);
  }

  /** Widens a day to its week, if words that say so start at an index. */
  private static NamedDays weekOf(NamedDays named, int start) {
    Days week = Days.containing(named.first(), ChronoUnit.WEEKS);
    LocalDate last = named.first().getDayOfWeek() == SUNDAY ? week.last().plusDays(6) : week.last();
    return start < 0 ? named : new NamedDays(week.first(), last, start, named.end());
  }

  private static Days weekend(MatchResult match, LocalDate today) {
    LocalDate sunday =
        switch (lower(match.group(1))) {
          case "this" -> today.with(nextOrSame(SUNDAY));
          case "next" -> today.with(nextOrSame(SUNDAY)).plusWeeks(1);
          default -> today.with(previous(SUNDAY));
        };
    return new Days(sunday.minusDays(1), sunday);
  }

  /** Makes one phrase of "from A to B" and "between A and B", and runs "since A" up to today. */
  private static List<NamedDays> withRanges(List<NamedDays> phrases, String text, LocalDate today) {
    List<NamedDays> joined = new ArrayList<>();
    int at = 0;
    while (at < phrases.size()) {
      NamedDays days = phrases.get(at++);
      int since = leadStart(SINCE, days, text);
      if (at < phrases.size() && areLinked(days, phrases.get(at), text)) {
        joined.add(range(days, phrases.get(at++), text));
      } else if (since >= 0 && !days.first().isAfter(today)) {
        joined.add(new NamedDays(days.first(), today, since, days.end()));
      } else {
        joined.add(days);
      }
    }
    return joined;
  }

  private static boolean areLinked(NamedDays from, NamedDays to, String text) {
    String link = text.substring(from.end(), to.start());
    return RANGE_LINK.matcher(link).matches()
        || (AND.matcher(link).matches() && leadStart(BETWEEN, from, text) >= 0);
  }

  /**
   * Joins two phrases into a range. Each was resolved alone, to its latest occurrence, so one end
   * may need moving to another year or week.
   */
  private static NamedDays range(NamedDays from, NamedDays to, String text) {
    LocalDate first = from.first();
    LocalDate last = to.last();
    boolean firstHasYear = hasYear(from, text);
    if (hasYear(to, text) && !firstHasYear && namesMonth(from, text)) {
      first = first.withYear(last.getYear());
      first = first.isAfter(last) ? first.minusYears(1) : first;
    } else if (!hasYear(to, text) && namesMonth(to, text)) {
      last = last.withYear(first.getYear());
      last = last.isBefore(first) ? last.plusYears(1) : last;
    } else if (last.isBefore(first) && !firstHasYear) {
      last = last.plusWeeks(1);
    }
    return last.isBefore(first)
        ? new NamedDays(to.first(), from.last(), from.start(), to.end())
        : new NamedDays(first, last, from.start(), to.end());
  }

  private static boolean hasYear(NamedDays days, String text) {
    return lower(text.substring(days.start(), days.end())).matches(".*(?:\\d{4}|year).*");
  }

  private static boolean namesMonth(NamedDays days, String text) {
    return MONTHS.stream().anyMatch(lower(text.substring(days.start(), days.end()))::contains);
  }

  /** Returns where a word that leads up to a phrase, or opens it, starts. Otherwise returns -1. */
  private static int leadStart(Pattern lead, NamedDays days, String text) {
    Matcher match = lead.matcher(text).region(Math.max(0, days.start() - LONGEST_LEAD), days.end());
    while (match.find()) {
      if (match.start() == days.start() || match.end() == days.start()) {
        return match.start();
      }
    }
    return -1;
  }

  private static Pattern lead(String word) {
    return Pattern.compile("\\b" + word + " (?:the (?=\\d))?", Pattern.CASE_INSENSITIVE);
  }

  private static Days inMonth(
      @Nullable String year, String month, int from, int to, LocalDate today) {
    LocalDate first = latest(year, month, from, today);
    return between(first, first.withDayOfMonth(to));
  }

  private static Days between(LocalDate first, LocalDate last) {
    if (last.isBefore(first)) {
      throw new DateTimeException("The range ends before it starts.");
    }
    return new Days(first, last);
  }

  private static Days ago(MatchResult match, LocalDate today) {
    ChronoUnit unit = unit(match.group(2));
    LocalDate middle = counted(match, -1, today);
    boolean vague = lower(match.group(1)).matches(".*(couple|few|several).*");
    long days = unit.getDuration().toDays();
    long slack = vague ? days * 3 / 2 + 1 : days / 2;
    LocalDate last = middle.plusDays(slack);
    return new Days(middle.minusDays(slack), last.isAfter(today) ? today : last);
  }

  /** Reads "yesterday", "tonight", "the day after tomorrow" and the like. */
  private static Days nearbyDay(MatchResult match, LocalDate today) {
    String phrase = lower(match.group());
    int days = phrase.contains(" before ") || phrase.contains(" after ") ? 2 : 1;
    if (phrase.contains("yesterday") || phrase.equals("last night")) {
      return day(today.minusDays(days));
    }
    return day(phrase.contains("tomorrow") ? today.plusDays(days) : today);
  }

  private static Days calendarUnit(MatchResult match, LocalDate today) {
    ChronoUnit unit = unit(match.group(2));
    return Days.containing(today.plus(SHIFTS.indexOf(lower(match.group(1))) - 1, unit), unit);
  }

  private static Days shiftedWeekday(MatchResult match, LocalDate today) {
    DayOfWeek weekday = weekday(match.group(2));
    return switch (lower(match.group(1))) {
      case "last" -> day(today.with(previous(weekday)));
      case "next" -> day(today.with(next(weekday)));
      default -> day(today.with(nextOrSame(weekday)));
    };
  }

  /** Moves a day back (-1) or ahead (1) by the count and unit in a match's first two groups. */
  private static LocalDate counted(MatchResult match, long direction, LocalDate today) {
    return today.plus(direction * count(match.group(1)), unit(match.group(2)));
  }

  private static DayOfWeek weekday(String word) {
    return DayOfWeek.valueOf(word.toUpperCase(Locale.ROOT));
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
    return ChronoUnit.valueOf(word.replace("weekend", "week").toUpperCase(Locale.ROOT) + "S");
  }

  private static int number(MatchResult match, int group) {
    return Integer.parseInt(match.group(group));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static Days day(LocalDate day) {
    return Days.containing(day, ChronoUnit.DAYS);
  }

  private static Days month(LocalDate within) {
    return Days.containing(within, ChronoUnit.MONTHS);
  }

  private static DateRule rule(
      List<String> hints, String regex, BiFunction<MatchResult, LocalDate, Days> meaning) {
    return new DateRule(
        hints,
        Pattern.compile("(?<!\\w)(?:" + regex + ")(?!\\w)", Pattern.CASE_INSENSITIVE),
        meaning);
  }

  /**
   * A pattern and the days that a match means. Every match contains one of the hints, so a cheap
   * search for those spares most texts the pattern.
   */
  private record DateRule(
      List<String> hints, Pattern pattern, BiFunction<MatchResult, LocalDate, Days> meaning) {
    boolean mayMatch(String lowerCase) {
      return hints.stream().anyMatch(lowerCase::contains);
    }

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
