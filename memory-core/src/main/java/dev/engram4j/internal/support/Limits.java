package dev.engram4j.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;

/** The stated limits on input, and the checks that refuse what passes them. */
public final class Limits {
  public static final int ID_CHARS = 1_024;
  public static final int TEXT_CHARS = 1_000_000;
  public static final int FACT_CHARS = 10_000;
  public static final int METADATA_ENTRIES = 100;
  public static final int METADATA_CHARS = 65_536;
  public static final int EPISODES_PER_WRITE = 1_000;
  public static final int CHARS_PER_WRITE = 4_000_000;
  public static final int WINDOW_MESSAGE_CHARS = 16_000_000;
  public static final int MEMORIES_PER_OWNER = 1_000_000;
  public static final int PAGE_SIZE = 1_000;

  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

  private Limits() {}

  /** Returns the size of a page, or refuses it. */
  public static int pageSize(int limit, String of) {
    if (limit < 1 || limit > PAGE_SIZE) {
      throw new IllegalArgumentException(
          "A page holds 1 to " + PAGE_SIZE + " " + of + ", not " + limit + ".");
    }
    return limit;
  }

  /** Returns the refusal of a cursor. */
  public static IllegalArgumentException badCursor(String cursor) {
    return new IllegalArgumentException(
        "The cursor " + Quoting.quote(id("cursor", cursor)) + " did not come from a page.");
  }

  /** Returns a name or id that is neither blank nor too long. */
  public static String id(String what, String value) {
    return nonBlank(what, value, ID_CHARS);
  }

  /** Returns text that is neither blank nor too long. */
  public static String nonBlank(String what, String value, int limit) {
    if (text(what, value, limit).isBlank()) {
      throw new IllegalArgumentException("The " + what + " is blank.");
    }
    return value;
  }

  /** Returns text that is not too long. */
  public static String text(String what, String value, int limit) {
    atMost(what, requireNonNull(value, what).length(), limit, "characters");
    return value;
  }

  /** Returns as much of a text as an episode can hold. */
  public static String clip(String text) {
    return Clip.head(text, TEXT_CHARS);
  }

  /** Returns an immutable copy of metadata that is within the limits. */
  public static Map<String, String> metadata(Map<String, String> metadata) {
    atMost("metadata", metadata.size(), METADATA_ENTRIES, "entries");
    long chars = 0;
    for (Map.Entry<String, String> entry : metadata.entrySet()) {
      if (!UTF_8.newEncoder().canEncode(id("metadata key", entry.getKey()))) {
        throw new IllegalArgumentException("A metadata key holds half of a surrogate pair.");
      }
      chars +=
          entry.getKey().length() + requireNonNull(entry.getValue(), "metadata value").length();
    }
    atMost("metadata", chars, METADATA_CHARS, "characters");
    return Map.copyOf(metadata);
  }

  /** Returns a time that calendar arithmetic can handle. */
  public static Instant time(String what, Instant time) {
    if (requireNonNull(time, what).isBefore(EARLIEST) || time.isAfter(LATEST)) {
      throw new IllegalArgumentException(
          "The " + what + " must be in the years 1 to 9999, not " + time + ".");
    }
    return time;
  }

  /** Returns a number from 0 to 1. */
  public static double fraction(String what, double value) {
    if (!(value >= 0 && value <= 1)) {
      throw new IllegalArgumentException(
          "The " + what + " must be from 0 to 1, not " + value + ".");
    }
    return value;
  }

  /** Returns a duration that is longer than zero. */
  public static Duration positive(String what, Duration value) {
    if (requireNonNull(value, what).isNegative() || value.isZero()) {
      throw new IllegalArgumentException("The " + what + " must be positive, not " + value + ".");
    }
    return value;
  }

  /** Returns a number that is not negative. */
  public static int count(String what, int value) {
    if (value < 0) {
      throw new IllegalArgumentException("The " + what + " must be 0 or more, not " + value + ".");
    }
    return value;
  }

  /** Refuses an amount above its limit. */
  public static void atMost(String what, long amount, long limit, String unit) {
    if (amount > limit) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT, "The %s has %,d %s; the limit is %,d.", what, amount, unit, limit));
    }
  }

  /** Returns a memory as a type that the library's own implementation has. */
  public static <T> T opened(Object memory, Class<T> type) {
    if (type.isInstance(requireNonNull(memory, "memory"))) {
      return type.cast(memory);
    }
    throw new IllegalArgumentException(
        "This needs an Engram that the library opened, not a "
            + memory.getClass().getName()
            + ". In a test, use Engram.inMemory().");
  }
}
